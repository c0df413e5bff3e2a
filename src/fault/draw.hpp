// Draws the random parts of a fault's effect: its kind and its mask.
#pragma once

#include "fault/fault.hpp"
#include "fault/random.hpp"

#include <array>
#include <vector>

namespace upset::fault {

/// Indexed by Kind. None is negative, and at least one is positive.
using KindWeights = std::array<double, 3>;

Kind draw_kind(Random& random, const KindWeights& weights);

/// Asks `draw_mask` for a uniform number of bits, from 1 to the width.
inline constexpr unsigned random_bits = 0;

/// A mask with `bits` different bits among the lowest `width`; `bits` <= `width` <= 64.
std::uint64_t draw_mask(Random& random, unsigned width, unsigned bits);

/// `count` different numbers below `bound`, in rising order. Each such set is equally likely.
std::vector<std::uint64_t> draw_distinct(Random& random, std::uint64_t bound, std::uint64_t count);

} // namespace upset::fault
