// The figures of the out-of-order core, by default gem5's, and how its cells are numbered.
#pragma once

#include "sim/memory/config.hpp"

namespace upset::sim {

enum class Unit : std::uint8_t { integer, multiplier, floating, float_multiplier, memory };
inline constexpr std::size_t unit_kinds = 5;

inline constexpr std::size_t widest_pipeline = 32;

struct PipelineConfig {
    std::uint64_t width = 8;
    std::uint64_t fetch_entries = 32;
    std::uint64_t reorder_entries = 192;
    std::uint64_t issue_entries = 64;
    std::uint64_t load_entries = 32;
    std::uint64_t store_entries = 32;
    std::uint64_t integer_registers = 256;
    std::uint64_t float_registers = 256;
    std::uint64_t store_set_entries = 1024; ///< a power of two
    std::array<std::uint64_t, unit_kinds> units{6, 2, 4, 2, 4};
    PerCache<std::uint64_t> miss_registers{{{4, 4, 20}}};
};

/// 64 bits of a physical register or of a queue entry.
// NOLINTNEXTLINE(performance-enum-size): most cells have no name
enum class PipelineCell : std::uint16_t {
    zero,    ///< what the zero register reads
    discard, ///< takes the results that an instruction throws away
};

constexpr std::size_t index_of(PipelineCell cell) {
    return static_cast<std::size_t>(cell);
}
constexpr PipelineCell operator+(PipelineCell cell, std::size_t count) {
    return static_cast<PipelineCell>(index_of(cell) + count);
}

struct CellNumbers {
    PipelineCell first_integer = PipelineCell::discard + 1;
    PipelineCell first_float;
    PipelineCell first_store; ///< each entry's data, then its address
    PipelineCell first_load;  ///< each entry's address
    PipelineCell end;

    explicit CellNumbers(const PipelineConfig& config)
        : first_float(first_integer + config.integer_registers),
          first_store(first_float + config.float_registers),
          first_load(first_store + (2 * config.store_entries)),
          end(first_load + config.load_entries) {}

    [[nodiscard]] PipelineCell store_data(std::size_t entry) const {
        return first_store + (2 * entry);
    }
    [[nodiscard]] PipelineCell store_address(std::size_t entry) const {
        return store_data(entry) + 1;
    }
    [[nodiscard]] std::size_t store_entry(PipelineCell cell) const {
        return (index_of(cell) - index_of(first_store)) / 2;
    }
    [[nodiscard]] PipelineCell load_address(std::size_t entry) const { return first_load + entry; }
};

} // namespace upset::sim
