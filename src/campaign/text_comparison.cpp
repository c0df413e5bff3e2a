#include "campaign/text_comparison.hpp"

#include "common/text.hpp"

#include <fmt/core.h>
#include <regex.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace upset::campaign {
namespace {

bool is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

bool is_in_word(char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

struct Number {
    long double value; ///< holds every 64-bit integer
    std::size_t end;
};

/// The decimal number at `at`, after any blanks that pad it. Digits within a word, as in a
/// hexadecimal digest, are none; but a unit may follow a fraction.
std::optional<Number> number_at(std::string_view line, std::size_t at) {
    const std::size_t start = std::min(line.find_first_not_of(" \t", at), line.size());
    const std::size_t digits = start + (line.substr(start, 1).find_first_of("+-") == 0 ? 1 : 0);
    const std::size_t first = digits + (line.substr(digits, 1) == "." ? 1 : 0);
    if (first >= line.size() || !is_digit(line[first]) ||
        (start > 0 && (is_in_word(line[start - 1]) || line[start - 1] == '.'))) {
        return std::nullopt;
    }
    long double value = 0;
    const auto [stop, error] = std::from_chars(&line[digits], line.data() + line.size(), value);
    const auto end = static_cast<std::size_t>(stop - line.data());
    const bool has_point = line.substr(digits, end - digits).find('.') != std::string_view::npos;
    if (error != std::errc() || (end < line.size() && is_in_word(line[end]) && !has_point)) {
        return std::nullopt;
    }
    return Number{line[start] == '-' ? -value : value, end};
}

} // namespace

std::string_view take_line(std::string_view& text) {
    const std::size_t end = text.find('\n');
    const std::string_view line = text.substr(0, end == std::string_view::npos ? end : end + 1);
    text.remove_prefix(line.size());
    return line;
}

/// std::regex would overflow the stack on the long lines that faults produce.
class TextComparison::Pattern {
public:
    explicit Pattern(const std::string& text) {
        if (const int error = regcomp(&compiled_, text.c_str(), REG_EXTENDED | REG_NOSUB);
            error != 0) {
            std::array<char, 128> message{};
            regerror(error, &compiled_, message.data(), message.size());
            throw InputError(
                fmt::format("--ignore-lines {} is no regular expression ({}); write it "
                            "as for grep -E",
                            in_quotes(text), message.data()));
        }
        if (text.find("\\d") != std::string::npos) {
            regfree(&compiled_);
            throw InputError(fmt::format("--ignore-lines {} has \\d, which grep -E takes for a d; "
                                         "write [0-9]",
                                         in_quotes(text)));
        }
    }
    ~Pattern() { regfree(&compiled_); }
    Pattern(const Pattern&) = delete;
    Pattern& operator=(const Pattern&) = delete;

    [[nodiscard]] bool is_in(std::string_view line) const {
        // The copy ends in a NUL, which sanitizers look for even under REG_STARTEND.
        const std::string text(line);
        regmatch_t range{0, static_cast<regoff_t>(text.size())};
        return regexec(&compiled_, text.c_str(), 1, &range, REG_STARTEND) == 0;
    }

private:
    regex_t compiled_{};
};

TextComparison::TextComparison(const OutputRules& rules)
    : has_tolerance_(rules.relative_tolerance || rules.absolute_tolerance),
      relative_(rules.relative_tolerance.value_or(0)),
      absolute_(rules.absolute_tolerance.value_or(0)) {
    for (const std::string& text : rules.ignore_lines) {
        ignored_.push_back(std::make_unique<Pattern>(text));
    }
}

TextComparison::~TextComparison() = default;

bool TextComparison::is_lenient_with(std::string_view golden) const {
    return (has_tolerance_ || !ignored_.empty()) && is_text(golden);
}

bool TextComparison::accepts(std::string_view golden, std::string_view given) const {
    if (!is_lenient_with(golden)) {
        return golden == given;
    }
    std::optional<std::string_view> rest = match(golden, given);
    while (rest && !rest->empty()) {
        if (!ignores(take_line(*rest))) {
            return false;
        }
    }
    return rest.has_value();
}

bool TextComparison::accepts_start(std::string_view golden, std::string_view given) const {
    // A line that is not finished may yet become one that is ignored, or a number that is near.
    return is_lenient_with(golden)
               ? match(golden, given.substr(0, given.rfind('\n') + 1)).has_value()
               : golden.starts_with(given);
}

/// Equal lines are either both ignored or both kept, so only unequal ones cost a search.
std::optional<std::string_view> TextComparison::match(std::string_view golden,
                                                      std::string_view given) const {
    while (!given.empty()) {
        const std::string_view line = take_line(given);
        std::string_view rest = golden;
        std::string_view expected = take_line(rest);
        if (line != expected && ignores(line)) {
            continue;
        }
        while (line != expected && !expected.empty() && ignores(expected)) {
            expected = take_line(rest);
        }
        if (line != expected && !is_near(expected, line)) {
            return std::nullopt;
        }
        golden = rest;
    }
    return golden;
}

bool TextComparison::ignores(std::string_view line) const {
    line.remove_suffix(line.ends_with("\r\n") ? 2 : static_cast<std::size_t>(line.ends_with('\n')));
    return std::ranges::any_of(ignored_, [&](const auto& pattern) { return pattern->is_in(line); });
}

bool TextComparison::is_near(std::string_view golden, std::string_view given) const {
    if (!has_tolerance_) {
        return false;
    }
    const auto blanks = [](std::string_view line, std::size_t at) {
        return line.substr(at, std::max<std::size_t>(line.find_first_not_of(" \t", at) - at, 1));
    };
    std::size_t left = 0;
    std::size_t right = 0;
    while (left < golden.size() && right < given.size()) {
        const std::optional<Number> expected = number_at(golden, left);
        const std::optional<Number> found = expected ? number_at(given, right) : std::nullopt;
        if (expected && found) {
            if (std::abs(found->value - expected->value) >
                absolute_ + (relative_ * std::abs(expected->value))) {
                return false;
            }
            left = expected->end;
            right = found->end;
            continue;
        }
        const std::string_view step = blanks(golden, left);
        if (expected || step != blanks(given, right)) {
            return false;
        }
        left += step.size();
        right += step.size();
    }
    return left == golden.size() && right == given.size();
}

} // namespace upset::campaign
