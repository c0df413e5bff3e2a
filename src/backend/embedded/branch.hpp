// Where a faulty run leaves the golden one, and what is known of it up to there.
#pragma once

#include "backend/embedded/injector.hpp"

namespace upset::embedded {

struct CopyOfByte {
    sim::PhysicalLine line;
    sim::Level level;
    std::uint8_t byte;

    friend auto operator<=>(const CopyOfByte& a, const CopyOfByte& b) {
        return std::tie(a.line.value, a.level, a.byte) <=> std::tie(b.line.value, b.level, b.byte);
    }
    bool operator==(const CopyOfByte&) const = default;
};

/// Bits that are inverted in a register, in a pipeline's cell or in one copy of a byte.
struct Flip {
    std::variant<sim::Register, sim::PipelineCell, CopyOfByte> place;
    std::uint64_t mask;

    auto operator<=>(const Flip&) const = default;
};

/// A lossy limit, which holds unless the program flow differs before it.
struct Cutoff {
    std::uint64_t cycle = 0;
    campaign::Ending ending = campaign::Ending::idle_limit;

    auto operator<=>(const Cutoff&) const = default;
};

/// A run is the golden run up to `moment`. From there it is the golden state with `flips` applied
/// and `pending` still to fire.
struct Branch {
    std::optional<sim::Position> moment; ///< none, if the run has the golden run's result
    std::vector<Flip> flips;
    std::vector<Injector::Pending> pending;
    std::optional<Cutoff> cutoff;

    std::optional<sim::Position> first_injection; ///< if that comes before `moment`
    std::optional<sim::Position> first_access;    ///< to a fault that the survey has followed
    campaign::Part part = campaign::Part::none;
    campaign::Holding holding;
};

} // namespace upset::embedded
