// Random numbers that are a pure function of a seed, a name and an index, on every host.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace upset::fault {

/// Philox4x64-10, keyed by the seed and the name, counting from (0, index, 0, 0).
class Random {
public:
    Random(std::uint64_t seed, std::string_view name, std::uint64_t index);

    std::uint64_t next();
    /// Uniform, without bias, from 0 to `bound` - 1. `bound` is not 0.
    std::uint64_t below(std::uint64_t bound);

private:
    std::array<std::uint64_t, 2> key_;
    std::uint64_t index_;
    std::uint64_t drawn_ = 0;
    std::array<std::uint64_t, 4> block_{};
};

/// The upper half of a 128-bit product.
constexpr std::uint64_t multiply_high(std::uint64_t a, std::uint64_t b) {
    return static_cast<std::uint64_t>((static_cast<__uint128_t>(a) * b) >> 64U);
}

} // namespace upset::fault
