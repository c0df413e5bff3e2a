// The tags of one set-associative cache with LRU replacement.
#pragma once

#include "sim/memory/config.hpp"
#include "sim/memory/line.hpp"
#include "sim/memory/shared_array.hpp"

#include <bit>

namespace upset::sim {

/// A block of a cache: set * ways + way.
using Slot = std::uint32_t;
inline constexpr Slot no_slot = ~Slot{0};

/// From bit 0 up: the tag, the valid bit, and the dirty bit.
using TagEntry = std::uint32_t;

struct CacheShape {
    std::uint32_t sets; ///< a power of two
    std::uint32_t ways;
    unsigned set_bits;
    unsigned tag_bits;   ///< as many as physical memory needs
    unsigned entry_bits; ///< an instruction cache has no dirty bit

    CacheShape(const MemoryConfig& config, Level level)
        : sets(config.caches[level].size / line_size / config.caches[level].ways),
          ways(config.caches[level].ways), set_bits(std::countr_zero(sets)),
          tag_bits(std::bit_width((config.size - 1) >> (line_bits + set_bits))),
          entry_bits(tag_bits + (level == Level::l1i ? 1 : 2)) {}

    [[nodiscard]] std::uint32_t slots() const { return sets * ways; }
};

struct Way {
    TagEntry entry = 0;
    std::uint16_t age = 0;    ///< how many ways of the set were used since
    bool was_fetched = false; ///< filled for a fetch, and not written back to since

    bool operator==(const Way&) const = default;
};

class TagArray {
public:
    using Image = SharedArray<Way>::Image;

    explicit TagArray(const CacheShape& shape)
        : shape_(shape), valid_(TagEntry{1} << shape.tag_bits), dirty_(valid_ << 1),
          ways_(shape.slots()) {}

    [[nodiscard]] const CacheShape& shape() const { return shape_; }
    [[nodiscard]] std::uint32_t set_of(PhysicalLine line) const {
        return line.value & (shape_.sets - 1);
    }

    [[nodiscard]] TagEntry entry(Slot slot) const { return ways_[slot].entry; }
    void set_entry(Slot slot, TagEntry entry) { ways_.edit(slot).entry = entry; }
    [[nodiscard]] bool was_fetched(Slot slot) const { return ways_[slot].was_fetched; }
    void set_fetched(Slot slot, bool fetched) { ways_.edit(slot).was_fetched = fetched; }
    [[nodiscard]] TagEntry clean_entry(PhysicalLine line) const {
        return (line.value >> shape_.set_bits) | valid_;
    }
    [[nodiscard]] TagEntry dirtied(TagEntry entry) const { return entry | dirty_; }
    [[nodiscard]] bool is_valid(TagEntry entry) const { return (entry & valid_) != 0; }
    /// False for `no_slot`.
    [[nodiscard]] bool holds_dirty(Slot slot) const {
        return slot != no_slot && entry(slot) >= (valid_ | dirty_);
    }
    [[nodiscard]] PhysicalLine line_in(std::uint32_t set, TagEntry entry) const {
        return PhysicalLine((std::uint64_t{entry & (valid_ - 1)} << shape_.set_bits) | set);
    }

    /// If a fault has given several ways the same tag, the first answers.
    [[nodiscard]] Slot find(PhysicalLine line, Slot from = 0) const {
        const Slot first = set_of(line) * shape_.ways;
        const TagEntry wanted = dirtied(clean_entry(line));
        // No early exit, since the host could not predict it.
        Slot found = no_slot;
        for (Slot slot = first + shape_.ways; slot-- > std::max(first, from);) {
            found = dirtied(entry(slot)) == wanted ? slot : found;
        }
        return found;
    }

    /// The first invalid way, or else the one used longest ago.
    [[nodiscard]] Slot victim(std::uint32_t set) const {
        const Slot first = set * shape_.ways;
        std::uint64_t best = 0;
        for (Slot slot = first; slot < first + shape_.ways; ++slot) {
            const std::uint64_t age = is_valid(entry(slot)) ? ways_[slot].age : ~std::uint32_t{0};
            best = std::max(best, age << 32 | ~slot);
        }
        return ~static_cast<Slot>(best);
    }

    /// Touching the same slot twice changes nothing, which is what makes grants possible.
    void touch(std::uint32_t set, Slot used) {
        const Slot first = set * shape_.ways;
        const std::uint16_t age = ways_[used].age;
        for (Way& way : ways_.edit(first, shape_.ways)) {
            way.age += way.age <= age ? 1 : 0;
        }
        ways_.edit(used).age = 0;
    }

    Image snapshot() { return ways_.snapshot(); }
    void restore(const Image& image) { ways_.restore(image); }
    [[nodiscard]] bool equals(const Image& image) const { return ways_.equals(image); }

private:
    CacheShape shape_;
    TagEntry valid_;
    TagEntry dirty_;
    SharedArray<Way> ways_;
};

} // namespace upset::sim
