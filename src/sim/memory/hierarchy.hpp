// Two L1 caches above an L2: write-back, write-allocate, LRU, and neither inclusive nor exclusive.
//
// Fetch is coherent with stores through data alone: a store updates the L1I's copy, and the L1I
// fills from the L1D if the line is dirty there.
#pragma once

#include "sim/memory/copies.hpp"
#include "sim/memory/observer.hpp"

namespace upset::sim {

struct CacheCounters {
    PerCache<std::uint64_t> misses{};
    std::uint64_t l1d_write_backs = 0;
};

class Hierarchy {
public:
    struct Image {
        PerCache<TagArray::Image> tags;
        Copies::Image copies;
        CacheCounters counters;
    };

    Hierarchy(Arena& arena, AddressSpace& space, Originals& originals, const MemoryConfig& config);

    [[nodiscard]] const TagArray& tags(Level level) const { return tags_[level]; }
    [[nodiscard]] const Copies& copies() const { return copies_; }
    [[nodiscard]] const CacheCounters& counters() const { return counters_; }
    void set_observer(MemoryObserver* observer) { observer_ = observer; }

    /// An access in an undisturbed column, whose data is that in the address space. For a store,
    /// `bytes` is the line before it. Returns the L1's slot.
    Slot access(Access access, PhysicalLine line, const Line& bytes);

    /// Accesses in a disturbed column, which move data. They return what to grant for a repeat.
    Grant read(Access access, PhysicalLine line, std::size_t offset, std::span<std::byte> bytes);
    Grant write(PhysicalLine line, std::size_t offset, std::span<const std::byte> bytes);

    /// The kernel's write, which changes every copy and no tag. The caller changes the address
    /// space, unless the line is tracked.
    void write_through(PhysicalLine line, std::size_t offset, std::span<const std::byte> bytes);

    /// Changes a cell once.
    void strike(Cell cell, Forcing forcing);
    /// Changes whatever is written to a cell from now on, in place of any earlier forcing.
    void hold(Cell cell, Forcing forcing);

    Image snapshot();
    void restore(const Image& image);
    /// While nothing is disturbed, the caches' state has no bearing on values.
    [[nodiscard]] bool acts_like(const Image& image) const;

private:
    template <bool MovesData>
    Slot bring(Level level, PhysicalLine line, bool is_fetch);
    template <bool MovesData>
    Slot make_room(Level level, PhysicalLine line);
    template <bool MovesData>
    void write_back(Level level, Slot slot, PhysicalLine line);
    template <bool MovesData>
    void set_entry(Level level, Slot slot, TagEntry entry);

    void track_entry(Level level, Slot slot, TagEntry entry);
    void track_place(Place place);
    [[nodiscard]] bool would_hit_again(Level level, PhysicalLine line, Slot slot) const;

    bool has_caches_;
    PerCache<TagArray> tags_;
    Copies copies_;
    CacheCounters counters_;
    MemoryObserver* observer_ = nullptr;
};

} // namespace upset::sim
