// The figures of the memory system.
#pragma once

#include <array>
#include <cstdint>

namespace upset::sim {

/// The places that can hold a copy of a line.
enum class Level : std::uint8_t { l1i, l1d, l2, memory };

inline constexpr std::array cache_levels{Level::l1i, Level::l1d, Level::l2};

/// An array indexed by a cache's level.
template <class T>
struct PerCache : std::array<T, cache_levels.size()> {
    using Base = std::array<T, cache_levels.size()>;

    T& operator[](Level level) { return Base::operator[](static_cast<std::size_t>(level)); }
    const T& operator[](Level level) const {
        return Base::operator[](static_cast<std::size_t>(level));
    }
};

struct CacheConfig {
    std::uint64_t size = 0;
    std::uint64_t ways = 0;
    std::uint64_t latency = 0;
};

struct MemoryConfig {
    bool has_caches = true;
    PerCache<CacheConfig> caches{{{{16 << 10, 2, 2}, {64 << 10, 2, 2}, {256 << 10, 8, 20}}}};
    std::uint64_t size = std::uint64_t{512} << 20;
    std::uint64_t latency = 60;
    std::uint64_t tlb_entries = 64;
    std::uint64_t tlb_latency = 0;
};

} // namespace upset::sim
