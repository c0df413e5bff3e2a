#include "common/numbers.hpp"

#include "common/error.hpp"
#include "common/text.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <optional>
#include <string>

namespace upset {
namespace {

[[noreturn]] void refuse(std::string_view text, std::string_view what, std::string_view wanted) {
    throw InputError(std::string(what) + ": " + in_quotes(text) + " is not " + std::string(wanted));
}

bool remove_suffix(std::string_view& text, std::string_view suffix) {
    if (text.size() < suffix.size() || text.substr(text.size() - suffix.size()) != suffix) {
        return false;
    }
    text = trim(text.substr(0, text.size() - suffix.size()));
    return true;
}

template <class Number, class Format>
std::optional<Number> read_whole_text(const std::string& text, Format format) {
    Number value{};
    const char* const end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data(), end, value, format);
    return error == std::errc{} && stop == end ? std::optional(value) : std::nullopt;
}

std::optional<std::uint64_t> read_integer(std::string_view text) {
    std::string digits = lower_case(trim(text));
    int base = 10;
    if (digits.size() > 2 && digits[0] == '0' && (digits[1] == 'x' || digits[1] == 'b')) {
        base = digits[1] == 'x' ? 16 : 2;
        digits.erase(0, 2);
    }
    if (digits.empty() || digits.front() == '_' || digits.back() == '_') {
        return std::nullopt;
    }
    digits.erase(std::remove(digits.begin(), digits.end(), '_'), digits.end());
    return read_whole_text<std::uint64_t>(digits, base);
}

std::optional<double> read_real(const std::string& text) {
    const auto value = read_whole_text<double>(text, std::chars_format::general);
    return value && std::isfinite(*value) && !std::signbit(*value) ? value : std::nullopt;
}

/// Moves the decimal point in the text, so that no digit is rounded away.
std::optional<std::uint64_t> read_scaled(std::string_view text, std::size_t zeros) {
    const std::size_t point = std::min(text.find('.'), text.size());
    std::string fraction(text.substr(std::min(point + 1, text.size())));
    if (point == 0 || fraction.find_first_not_of('0', zeros) != std::string::npos) {
        return std::nullopt;
    }
    fraction.resize(zeros, '0');
    std::string digits = std::string(text.substr(0, point)) + fraction;
    digits.erase(std::remove(digits.begin(), digits.end(), '_'), digits.end());
    return read_whole_text<std::uint64_t>(digits, 10);
}

struct Unit {
    std::string_view name;
    unsigned exponent;
};

} // namespace

std::uint64_t parse_integer(std::string_view text, std::string_view what) {
    if (const auto value = read_integer(text)) {
        return *value;
    }
    refuse(text, what, "a whole number of at most 64 bits; write it like 1000, 0x3e8 or 0b101");
}

std::uint64_t parse_size(std::string_view text, std::string_view what) {
    // A plain number comes first, as a hexadecimal one may end in B.
    if (const auto value = read_integer(text)) {
        return *value;
    }
    constexpr std::array<Unit, 4> units{{{"kib", 10}, {"mib", 20}, {"gib", 30}, {"b", 0}}};
    const std::string lower = lower_case(trim(text));
    for (const Unit& unit : units) {
        std::string_view number = lower;
        const auto value = remove_suffix(number, unit.name) ? read_integer(number) : std::nullopt;
        if (value && *value <= std::numeric_limits<std::uint64_t>::max() >> unit.exponent) {
            return *value << unit.exponent;
        }
    }
    refuse(text, what, "a size; write a whole number with B, KiB, MiB or GiB, like 32KiB");
}

std::uint64_t parse_nanoseconds(std::string_view text, std::string_view what) {
    constexpr std::array<Unit, 4> units{{{"ns", 0}, {"us", 3}, {"ms", 6}, {"s", 9}}};
    for (const Unit& unit : units) {
        std::string_view number = trim(text);
        if (remove_suffix(number, unit.name)) {
            if (const auto value = read_scaled(number, unit.exponent)) {
                return *value;
            }
        }
    }
    refuse(text, what, "a time in whole nanoseconds; write it with ns, us, ms or s, like 1.5ms");
}

double parse_real(std::string_view text, std::string_view what) {
    if (const auto value = read_real(std::string(trim(text)))) {
        return *value;
    }
    refuse(text, what, "a number of 0 or more; write it like 4, 0.25 or 1e-6");
}

double parse_share(std::string_view text, std::string_view what) {
    std::string_view number = trim(text);
    const double whole = remove_suffix(number, "%") ? 100 : 1;
    const auto value = read_real(std::string(number));
    if (value && *value <= whole) {
        return *value / whole;
    }
    refuse(text, what, "a share from 0 to 1; write it like 0.05, 1e-6 or 5%");
}

} // namespace upset
