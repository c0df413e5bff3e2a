// CHAOS's way to describe faults: a probability for each cycle, a type and a mask.
#pragma once

#include "fault/draw.hpp"
#include "fault/gaps.hpp"

#include <optional>

namespace upset::fault {

/// The parameters that CHAOS's three modules share. Messages call them by CHAOS's names.
struct ChaosSettings {
    double probability = 0;
    std::uint64_t first_clock = 0;
    std::uint64_t last_clock = 0; ///< 0: no end
    std::string type = "random";
    KindWeights weights{0.9, 0.05, 0.05};
    std::uint64_t mask = 0; ///< 0: drawn for each fault
    int bits = -1;          ///< -1: drawn for each fault
    std::uint64_t span = 0; ///< of a stuck bit, in cycles; 0: permanent
    std::uint64_t period = 0;
};

/// A text of 0s and 1s is binary; any other is decimal or starts with `0x` or `0b`.
std::uint64_t parse_chaos_mask(std::string_view text);

/// `bit_flip`, `stuck_at_zero` or `stuck_at_one`.
std::string_view chaos_name(Kind kind);

class ChaosSource {
public:
    /// Throws InputError for a setting that is out of range in cells of `width` bits.
    ChaosSource(const ChaosSettings& settings, unsigned width, Random random);

    /// Whether the weights did not sum to 1, so that the defaults stand in for them, as in CHAOS.
    [[nodiscard]] bool replaced_weights() const { return replaced_weights_; }
    [[nodiscard]] bool covers(std::uint64_t cycle) const;

    /// The first cycle from `cycle` on that has a fault, or `never`.
    std::uint64_t draw_cycle(std::uint64_t cycle);
    Kind draw_kind();
    std::uint64_t draw_mask(unsigned width);
    [[nodiscard]] Duration duration_of(Kind kind) const;
    Random& random() { return random_; }

private:
    ChaosSettings settings_;
    Gaps gaps_;
    Random random_;
    std::optional<Kind> kind_;
    bool replaced_weights_ = false;
};

} // namespace upset::fault
