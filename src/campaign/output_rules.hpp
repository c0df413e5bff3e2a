// The user's own idea of wrong output.
#pragma once

#include "campaign/description.hpp"

namespace upset::campaign {

/// Each member stands for the option of its name.
struct OutputRules {
    std::vector<std::string> only_output; ///< shell patterns, as are the ignored ones
    std::vector<std::string> ignore_output;
    std::vector<std::string> ignore_lines; ///< POSIX extended regular expressions
    std::optional<double> relative_tolerance;
    std::optional<double> absolute_tolerance;

    std::optional<std::string> score; ///< a program's path
    std::optional<double> min_score;
    std::optional<double> max_score;

    [[nodiscard]] bool counts(const std::string& output_name) const;
    /// Throws InputError for a pattern that fits none of the outputs, or if none is left.
    void check_names(const std::vector<Output>& golden) const;
};

/// Of the facts that rules give.
inline constexpr std::string_view rule_prefix = "rule.";

/// Throws InputError if the scoring program cannot be read.
Facts facts_of(const OutputRules& rules);

} // namespace upset::campaign
