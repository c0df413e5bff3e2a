// The oracle for the cache model: caches that simply hold their data, above a separate memory.
#pragma once

#include "common/forcing.hpp"
#include "sim/memory/cell.hpp"
#include "sim/memory/line.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <numeric>
#include <vector>

namespace upset::test {

/// Addresses are physical. Beyond `mapped_size`, memory reads as zero and ignores writes.
class PlainCaches {
    using Level = sim::Level;

public:
    PlainCaches(const sim::MemoryConfig& config, std::size_t mapped_size)
        : has_caches_(config.has_caches), memory_(mapped_size / sim::line_size) {
        for (const Level level : sim::cache_levels) {
            Cache& cache = caches_[level];
            cache.ways = config.caches[level].ways;
            cache.sets = config.caches[level].size / sim::line_size / cache.ways;
            cache.valid = config.size / sim::line_size / cache.sets;
            cache.blocks.resize(has_caches_ ? cache.sets * cache.ways : 0);
        }
    }

    [[nodiscard]] unsigned entry_bits(Level level) const {
        return std::bit_width(caches_[level].valid) + (level == Level::l1i ? 0 : 1);
    }
    [[nodiscard]] std::uint64_t misses(Level level) const { return caches_[level].misses; }

    /// The processor's accesses, within one line.
    sim::Line read(Level l1, std::uint64_t line) { return data(bring(l1, line)); }
    void write(std::uint64_t line, std::size_t offset, std::span<const std::byte> bytes) {
        const sim::Place place = bring(Level::l1d, line);
        put(place, offset, bytes);
        if (has_caches_ && !is_dirty(place)) {
            label(place, line, true);
        }
        if (const auto fetched = matches(Level::l1i, line); !fetched.empty()) {
            put(fetched.front(), offset, bytes);
        }
    }

    /// The kernel's.
    sim::Line peek(std::uint64_t line) {
        for (const Level level : {Level::l1d, Level::l2}) {
            if (const auto found = matches(level, line); !found.empty()) {
                return data(found.front());
            }
        }
        return data({Level::memory, line});
    }
    void poke(std::uint64_t line, std::size_t offset, std::span<const std::byte> bytes) {
        for (const Level level : sim::cache_levels) {
            for (const sim::Place place : matches(level, line)) {
                put(place, offset, bytes);
            }
        }
        put({Level::memory, line}, offset, bytes);
    }

    void strike(sim::Cell cell, Forcing forcing) {
        if (cell.byte == sim::Cell::tag) {
            block(cell.place).entry = forcing.apply(block(cell.place).entry);
        } else {
            force(data(cell.place)[cell.byte], forcing);
        }
    }
    void hold(sim::Cell cell, Forcing forcing) { held_[cell] = forcing; }

private:
    struct Block {
        std::uint64_t entry = 0;
        std::uint64_t last_use = 0;
        sim::Line data{};
    };
    struct Cache {
        std::uint64_t sets = 0;
        std::uint64_t ways = 0;
        std::uint64_t valid = 0; ///< the bit above the tag; the dirty bit is next
        std::uint64_t misses = 0;
        std::vector<Block> blocks;
    };

    static void force(std::byte& value, Forcing forcing) {
        value = static_cast<std::byte>(forcing.apply(std::to_integer<unsigned>(value)));
    }
    Block& block(sim::Place place) { return caches_[place.level].blocks.at(place.index); }
    bool is_valid(sim::Place place) {
        return (block(place).entry & caches_[place.level].valid) != 0;
    }
    bool is_dirty(sim::Place place) {
        return is_valid(place) && (block(place).entry & 2 * caches_[place.level].valid) != 0;
    }
    std::uint64_t line_in(sim::Place place) {
        const Cache& cache = caches_[place.level];
        return (block(place).entry % cache.valid * cache.sets) + (place.index / cache.ways);
    }
    sim::Line& data(sim::Place place) {
        if (place.level != Level::memory) {
            return block(place).data;
        }
        return place.index < memory_.size() ? memory_[place.index] : (nowhere_ = {});
    }
    Forcing held(sim::Cell cell) { return held_.contains(cell) ? held_[cell] : Forcing{}; }

    void put(sim::Place place, std::size_t offset, std::span<const std::byte> bytes) {
        for (const std::byte value : bytes) {
            std::byte& target = data(place)[offset];
            target = value;
            force(target, held({place, static_cast<std::uint8_t>(offset++)}));
        }
    }
    void label(sim::Place place, std::uint64_t line, bool dirty) {
        const Cache& cache = caches_[place.level];
        block(place).entry = held({place, sim::Cell::tag})
                                 .apply((line / cache.sets) + (cache.valid * (dirty ? 3 : 1)));
    }

    std::vector<sim::Place> set_of(Level level, std::uint64_t line) {
        const Cache& cache = caches_[level];
        std::vector<sim::Place> places;
        for (std::uint64_t way = 0; has_caches_ && way < cache.ways; ++way) {
            places.push_back({level, (line % cache.sets * cache.ways) + way});
        }
        return places;
    }
    std::vector<sim::Place> matches(Level level, std::uint64_t line) {
        std::vector<sim::Place> places = set_of(level, line);
        std::erase_if(places, [&](sim::Place p) { return !is_valid(p) || line_in(p) != line; });
        return places;
    }

    sim::Place evict_for(Level level, std::uint64_t line) {
        const sim::Place victim = std::ranges::min(set_of(level, line), {}, [&](sim::Place p) {
            return is_valid(p) ? 1 + block(p).last_use : 0;
        });
        if (!is_dirty(victim)) {
            return victim;
        }
        const std::uint64_t old_line = line_in(victim);
        sim::Place target{Level::memory, old_line};
        if (level == Level::l1d) {
            const auto found = matches(Level::l2, old_line);
            target = found.empty() ? evict_for(Level::l2, old_line) : found.front();
            label(target, old_line, true);
            block(target).last_use = ++time_;
        }
        put(target, 0, data(victim));
        return victim;
    }

    sim::Place bring(Level level, std::uint64_t line) {
        if (!has_caches_ || level == Level::memory) {
            return {Level::memory, line};
        }
        const auto found = matches(level, line);
        const sim::Place place = found.empty() ? evict_for(level, line) : found.front();
        if (found.empty()) {
            ++caches_[level].misses;
            sim::Line filled = data(bring(level == Level::l2 ? Level::memory : Level::l2, line));
            if (const auto stored = matches(Level::l1d, line);
                level == Level::l1i && !stored.empty() && is_dirty(stored.front())) {
                filled = data(stored.front());
            }
            label(place, line, false);
            put(place, 0, filled);
        }
        block(place).last_use = ++time_;
        return place;
    }

    bool has_caches_;
    sim::PerCache<Cache> caches_;
    std::vector<sim::Line> memory_;
    sim::Line nowhere_{};
    std::map<sim::Cell, Forcing> held_;
    std::uint64_t time_ = 0;
};

} // namespace upset::test
