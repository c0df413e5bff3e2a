// How values narrower than 64 bits lie in a register.
#pragma once

#include "sim/isa/operation.hpp"

namespace upset::sim {

/// A register holds a 4-byte float under these bits. Any other content reads as NaN.
inline constexpr std::uint64_t nan_box = 0xffff'ffff'0000'0000;

/// `count` is from 1 to 64.
constexpr std::uint64_t low_bits(unsigned count) {
    return ~std::uint64_t{0} >> (64 - count);
}

constexpr std::uint64_t sign_extended(std::uint64_t value, unsigned bytes) {
    const unsigned unused = 64 - (8 * bytes);
    return static_cast<std::int64_t>(value << unused) >> unused;
}

/// What a load puts into its register, from the zero-extended bytes.
constexpr std::uint64_t loaded_value(const Operation& load, std::uint64_t bytes) {
    if (load.code == Opcode::load) {
        return sign_extended(bytes, load.width);
    }
    return load.code == Opcode::load_float && load.width == 4 ? bytes | nan_box : bytes;
}

/// The address that an operation forms from a register, and an address as a register holds it.
constexpr std::uint64_t address_from(const Operation& operation, std::uint64_t base) {
    const std::uint64_t sum = base + operation.immediate;
    return operation.is_narrow ? static_cast<std::uint32_t>(sum) : sum;
}
constexpr std::uint64_t address_in_register(const Operation& operation, std::uint64_t address) {
    return operation.is_narrow ? sign_extended(address, 4) : address;
}

} // namespace upset::sim
