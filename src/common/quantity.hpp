// Distinct types for numbers that must not be mixed up.
#pragma once

#include <cstdint>

namespace upset {

template <class Tag>
struct Quantity {
    std::uint64_t value = 0;

    constexpr Quantity() = default;
    constexpr explicit Quantity(std::uint64_t number) : value(number) {}

    friend constexpr Quantity operator+(Quantity a, std::uint64_t b) {
        return Quantity(a.value + b);
    }
    friend constexpr Quantity operator-(Quantity a, std::uint64_t b) {
        return Quantity(a.value - b);
    }
    friend constexpr std::uint64_t operator-(Quantity a, Quantity b) { return a.value - b.value; }
    friend constexpr bool operator==(Quantity a, Quantity b) { return a.value == b.value; }
    friend constexpr bool operator!=(Quantity a, Quantity b) { return a.value != b.value; }
    friend constexpr bool operator<(Quantity a, Quantity b) { return a.value < b.value; }
    friend constexpr bool operator<=(Quantity a, Quantity b) { return a.value <= b.value; }
    friend constexpr bool operator>(Quantity a, Quantity b) { return a.value > b.value; }
    friend constexpr bool operator>=(Quantity a, Quantity b) { return a.value >= b.value; }
};

using Cycle = Quantity<struct CycleTag>;
using InstructionCount = Quantity<struct InstructionCountTag>;
using VirtualAddress = Quantity<struct VirtualAddressTag>;
using PhysicalAddress = Quantity<struct PhysicalAddressTag>;

} // namespace upset
