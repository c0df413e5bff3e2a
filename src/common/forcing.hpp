// What a fault does to the bits of one cell.
#pragma once

#include <cstdint>

namespace upset {

struct Forcing {
    std::uint64_t keep = ~std::uint64_t{0};
    std::uint64_t invert = 0;

    static constexpr Forcing flip(std::uint64_t mask) { return {~std::uint64_t{0}, mask}; }
    static constexpr Forcing clear(std::uint64_t mask) { return {~mask, 0}; }
    static constexpr Forcing set(std::uint64_t mask) { return {~mask, mask}; }

    [[nodiscard]] constexpr std::uint64_t apply(std::uint64_t value) const {
        return (value & keep) ^ invert;
    }
    /// This forcing, followed by `next`.
    [[nodiscard]] constexpr Forcing then(Forcing next) const {
        return {keep & next.keep, next.apply(invert)};
    }
    /// Its stuck bits alone.
    [[nodiscard]] constexpr Forcing stuck_part() const { return {keep, invert & ~keep}; }
    /// The bits that it inverts.
    [[nodiscard]] constexpr std::uint64_t flipped() const { return invert & keep; }
    friend constexpr bool operator==(Forcing a, Forcing b) {
        return a.keep == b.keep && a.invert == b.invert;
    }
    [[nodiscard]] constexpr bool is_none() const { return ~keep == 0 && invert == 0; }
};

} // namespace upset
