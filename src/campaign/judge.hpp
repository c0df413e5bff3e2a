// Applies the user's output rules to runs. They see only a run's final bytes, which acceleration
// never changes, so it stays exact under any rules.
#pragma once

#include "campaign/scorer.hpp"
#include "campaign/text_comparison.hpp"

namespace upset::campaign {

/// Thread-safe.
class Judge {
public:
    /// Throws InputError for rules that do not suit the golden run, which must outlive it.
    explicit Judge(const GoldenRun& golden, OutputRules rules = {});

    /// `masked`, `no_output` or `sdc`, for a run that exited as the golden one did.
    [[nodiscard]] Outcome outcome_of(const std::vector<Output>& outputs) const;
    /// Of an SDC. Nothing without a scoring program.
    [[nodiscard]] std::optional<Quality> quality_of(const std::vector<Output>& outputs,
                                                    std::uint64_t digest) const;
    /// Of a run that was cut short. Nothing, if the golden run may have had the same on its way.
    [[nodiscard]] std::optional<bool> is_wrong_so_far(const std::vector<Output>& outputs) const;

private:
    const GoldenRun* golden_;
    OutputRules rules_;
    TextComparison comparison_;
    std::unique_ptr<Scorer> scorer_;
};

} // namespace upset::campaign
