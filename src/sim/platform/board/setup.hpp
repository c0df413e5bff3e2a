// All that is fixed about a run of firmware: its board, and what is to end it and be watched.
#pragma once

#include "program/program.hpp"
#include "sim/platform/board/config.hpp"

namespace upset::sim::board {

inline constexpr std::uint64_t never = ~std::uint64_t{0};

/// Whichever comes first ends the run as an exit with status 0.
struct Until {
    std::optional<std::uint64_t> pc;
    std::uint64_t visits = 1; ///< of `pc`
    std::uint64_t time = never;
    std::string text; ///< on the console
};

struct Setup {
    /// Throws InputError unless the program is RISC-V firmware that fits the board.
    Setup(Config board, const program::Program& program);

    /// The address and the bytes of what is to be loaded of a segment.
    [[nodiscard]] std::pair<std::uint64_t, std::string_view>
    contents_of(const program::Segment& segment, const program::Program& program) const;

    Config config;
    bool is_narrow = false;
    std::optional<std::uint64_t> to_host;
    std::optional<std::uint64_t> from_host;

    Until until;
    std::vector<Region> variables; ///< whose bytes at the end are part of the output
    /// Each store that starts at this address is logged.
    std::optional<std::uint64_t> probe;
    bool reads_stdin = false;
};

} // namespace upset::sim::board
