// Seeded choices, of operand values above all.
#pragma once

#include "support/float_values.hpp"

#include <cstdint>
#include <initializer_list>
#include <random>
#include <vector>

namespace upset::test {

enum class ValueKind : std::uint8_t { integer, binary32, binary64 };

/// C++ fixes the order of two draws within braces, but not among arguments or operands.
class Dice {
public:
    explicit Dice(std::uint64_t seed) : random_(seed) {}

    std::uint32_t word() { return static_cast<std::uint32_t>(random_()); }
    std::uint32_t below(std::uint64_t bound) {
        return static_cast<std::uint32_t>(random_() % bound);
    }
    bool one_in(std::uint64_t chances) { return below(chances) == 0; }
    template <class T>
    T pick(std::initializer_list<T> choices) {
        return choices.begin()[below(choices.size())];
    }

    std::uint64_t value(ValueKind kind) {
        if (kind == ValueKind::binary64) {
            return awkward_float<std::uint64_t>(random_);
        }
        if (kind == ValueKind::binary32) {
            const std::uint64_t box = one_in(16) ? pick({0U, ~1U, ~0U >> 1, word()}) : ~0U;
            return box << 32 | awkward_float<std::uint32_t>(random_);
        }
        const std::uint64_t power = std::uint64_t{1} << pick({31U, 32U, 63U, below(64)});
        const std::uint64_t any = random_();
        const auto size = pick<std::uint64_t>(
            {0, 1, below(70), power, power - 1, power + 1, any, any >> below(64), any << 32});
        return one_in(3) ? -size : size;
    }

    std::vector<std::uint64_t> any_values(std::size_t count) {
        std::vector<std::uint64_t> values(count);
        for (std::uint64_t& any : values) {
            any = value(pick({ValueKind::integer, ValueKind::binary32, ValueKind::binary64}));
        }
        return values;
    }

private:
    std::mt19937_64 random_;
};

} // namespace upset::test
