#include "fault/gaps.hpp"

#include "fault/episodes.hpp"

namespace upset::fault {

Gaps::Gaps(double probability) {
    if (probability >= 1) {
        return;
    }
    const auto scaled = static_cast<std::uint64_t>(probability * 0x1p64);
    never_ = scaled == 0;
    constexpr std::size_t gap_bits = 64;
    for (std::uint64_t quiet = 0 - scaled; quiet != 0 && quiet_.size() < gap_bits;) {
        quiet_.push_back(quiet);
        quiet = multiply_high(quiet, quiet);
    }
}

std::uint64_t Gaps::draw(Random& random) const {
    if (never_) {
        return never;
    }
    // The longest gap whose chance is above a uniform number, found from its top bit down.
    const std::uint64_t point = random.next();
    std::uint64_t gap = 0;
    std::uint64_t chance = ~std::uint64_t{0};
    for (std::size_t bit = quiet_.size(); bit-- > 0;) {
        const std::uint64_t longer = multiply_high(chance, quiet_[bit]);
        if (longer > point) {
            chance = longer;
            gap |= std::uint64_t{1} << bit;
        }
    }
    return gap;
}

} // namespace upset::fault
