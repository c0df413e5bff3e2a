// Compares two texts line by line, with lines to ignore and a tolerance for numbers.
#pragma once

#include "campaign/output_rules.hpp"

namespace upset::campaign {

/// Takes the first line off `text`, with its line break.
std::string_view take_line(std::string_view& text);

/// Output with a NUL in it has no lines or numbers.
inline bool is_text(std::string_view bytes) {
    return bytes.find('\0') == std::string_view::npos;
}

/// Thread-safe.
class TextComparison {
public:
    /// Throws InputError for a wrong regular expression.
    explicit TextComparison(const OutputRules& rules);
    ~TextComparison();
    TextComparison(const TextComparison&) = delete;
    TextComparison& operator=(const TextComparison&) = delete;

    [[nodiscard]] bool accepts(std::string_view golden, std::string_view given) const;
    /// Whether `given` could go on to be accepted.
    [[nodiscard]] bool accepts_start(std::string_view golden, std::string_view given) const;

private:
    class Pattern;

    [[nodiscard]] bool is_lenient_with(std::string_view golden) const;
    /// What is left of `golden` once all of `given` has been accepted.
    [[nodiscard]] std::optional<std::string_view> match(std::string_view golden,
                                                        std::string_view given) const;
    [[nodiscard]] bool ignores(std::string_view line) const;
    [[nodiscard]] bool is_near(std::string_view golden, std::string_view given) const;

    std::vector<std::unique_ptr<Pattern>> ignored_;
    bool has_tolerance_;
    double relative_;
    double absolute_;
};

} // namespace upset::campaign
