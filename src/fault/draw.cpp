#include "fault/draw.hpp"

#include <algorithm>

namespace upset::fault {

Kind draw_kind(Random& random, const KindWeights& weights) {
    // No product feeds a sum, so a compiler that fuses the two cannot change the result.
    const double total = weights[0] + weights[1] + weights[2];
    const double point = static_cast<double>(random.next() >> 11U) * 0x1p-53;
    if (point < weights[0] / total) {
        return Kind::flip;
    }
    return point < (weights[0] + weights[1]) / total ? Kind::stuck0 : Kind::stuck1;
}

std::uint64_t draw_mask(Random& random, unsigned width, unsigned bits) {
    if (bits == 1) {
        return std::uint64_t{1} << random.below(width);
    }
    const std::uint64_t count = bits == random_bits ? 1 + random.below(width) : bits;
    std::uint64_t mask = 0;
    for (const std::uint64_t bit : draw_distinct(random, width, count)) {
        mask |= std::uint64_t{1} << bit;
    }
    return mask;
}

std::vector<std::uint64_t> draw_distinct(Random& random, std::uint64_t bound, std::uint64_t count) {
    // Floyd's algorithm: one draw for each member.
    std::vector<std::uint64_t> chosen;
    chosen.reserve(count);
    for (std::uint64_t top = bound - count; top < bound; ++top) {
        const std::uint64_t number = random.below(top + 1);
        const auto place = std::lower_bound(chosen.begin(), chosen.end(), number);
        if (place != chosen.end() && *place == number) {
            chosen.push_back(top);
        } else {
            chosen.insert(place, number);
        }
    }
    return chosen;
}

} // namespace upset::fault
