// Turns a probability for each clock tick into the gaps between faults.
#pragma once

#include "fault/random.hpp"

#include <vector>

namespace upset::fault {

/// The geometric distribution, in 64-bit fixed point: a logarithm would differ between hosts.
class Gaps {
public:
    /// From 0 to 1. It is rounded down to a multiple of 2^-64.
    explicit Gaps(double probability);

    /// The ticks without a fault before the next one with a fault: 0 under probability 1, and
    /// `never` under probability 0.
    std::uint64_t draw(Random& random) const;

private:
    bool never_ = false;
    /// Entry k is the chance that 2^k ticks in a row have no fault, while that is above 0.
    std::vector<std::uint64_t> quiet_;
};

} // namespace upset::fault
