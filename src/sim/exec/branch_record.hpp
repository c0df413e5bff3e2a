// What the engines log of each branch and jump, for a predictor to work through later.
#pragma once

#include "sim/isa/operation.hpp"

namespace upset::sim {

struct BranchRecord {

    /// Predictors see only the low bits of an address.
    static constexpr std::uint32_t address_mask = (1U << 28) - 1;

    std::uint32_t site;    ///< the address, the length and the hint; its top bit is clear
    std::uint32_t outcome; ///< whether a conditional branch was taken; or else the target

    static constexpr std::uint32_t site_of(const Operation& operation, std::uint64_t pc) {

        return (pc & address_mask) << 3 | (operation.length & 4) | operation.mode;
    }

    [[nodiscard]] constexpr JumpHint hint() const { return static_cast<JumpHint>(site & 3); }
    [[nodiscard]] constexpr std::uint32_t pc() const { return site >> 3; }
    [[nodiscard]] constexpr std::uint32_t next_pc() const {
        return pc() + ((site & 4) != 0 ? 4 : 2);
    }
};

} // namespace upset::sim
