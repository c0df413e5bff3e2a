// Runs the user's program that scores the quality of wrong output.
#pragma once

#include "campaign/outcome.hpp"
#include "campaign/output_rules.hpp"

#include <mutex>
#include <unordered_map>

namespace upset::campaign {

struct Quality {
    std::optional<double> score; ///< none if the program failed, or gave no number
    Severity severity = Severity::egregious;
};

/// A decimal number of either sign, or `inf`.
std::optional<double> parse_score(std::string_view text);

class Scorer {
public:
    /// Throws InputError unless the golden output, scored against itself, is tolerable. `rules`
    /// and `golden` must outlive it.
    Scorer(const OutputRules& rules, const std::vector<Output>& golden);

    /// Thread-safe. Outputs with one `digest` are scored once.
    Quality judge(const std::vector<Output>& outputs, std::uint64_t digest);

private:
    Quality run(const std::vector<Output>& outputs, bool shows_errors) const;

    const OutputRules* rules_;
    const std::vector<Output>* golden_;
    std::mutex mutex_;
    std::unordered_map<std::uint64_t, Quality> known_;
};

} // namespace upset::campaign
