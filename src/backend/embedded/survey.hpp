// One fault-free pass that finds, for each run of a batch, the first moment at which it can differ
// from the golden run.
#pragma once

#include "backend/embedded/golden.hpp"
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

/// Bits that are inverted in a register or in one copy of a byte.
struct Flip {
    std::variant<sim::Register, CopyOfByte> place;
    std::uint64_t mask;

    auto operator<=>(const Flip&) const = default;
};

void apply(const Flip& flip, sim::Machine& machine);

/// A run is the golden run up to `moment`, the first boundary with that count. From there it is
/// the golden state with `flips` applied and `pending` still to fire.
struct Branch {
    std::optional<InstructionCount> moment; ///< none, if the run never leaves the golden one
    std::vector<Flip> flips;
    std::vector<Injector::Pending> pending;
    std::optional<InstructionCount> first_injection; ///< if that comes before `moment`
    std::optional<InstructionCount> first_access;    ///< to a flip that the survey has followed
    bool is_at_a_read = false;
};

std::vector<Branch> survey(const Subject& subject, const Golden& golden, sim::Machine& machine,
                           std::span<const std::vector<ArmedFault>> runs);

} // namespace upset::embedded
