// Bytes and numbers as GDB's remote protocol spells them.
#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>

namespace upset::gdb {

inline std::string to_hex(std::string_view bytes) {
    constexpr std::string_view digits = "0123456789abcdef";
    std::string text;
    for (const unsigned char byte : bytes) {
        text += {digits[byte >> 4U], digits[byte & 15U]};
    }
    return text;
}

inline std::optional<std::uint64_t> number_in(std::string_view text) {
    std::uint64_t value = 0;
    const auto [stop, error] = std::from_chars(text.begin(), text.end(), value, 16);
    return error == std::errc() && stop == text.end() ? std::optional(value) : std::nullopt;
}

inline std::optional<std::string> from_hex(std::string_view text) {
    std::string bytes;
    for (; !text.empty(); text.remove_prefix(2)) {
        const auto byte = text.size() >= 2 ? number_in(text.substr(0, 2)) : std::nullopt;
        if (!byte) {
            return std::nullopt;
        }
        bytes += static_cast<char>(*byte);
    }
    return bytes;
}

} // namespace upset::gdb
