// What the analyses of a campaign share. Each sees every run once, and then adds its tables.
#pragma once

#include "report/analysis/analyse.hpp"

namespace upset::report {

struct Run : store::StoredRun {
    std::vector<fault::Fault> parsed_faults; ///< only under Columns::all
    /// What is chosen on one half of a sample is measured on the other. Runs that are no sample
    /// are in both.
    bool is_for_choosing = true;
    bool is_for_measuring = true;

    [[nodiscard]] bool is_injected() const { return outcome != campaign::Outcome::not_injected; }
    [[nodiscard]] bool is_undecided() const { return outcome == campaign::Outcome::undecided; }
    [[nodiscard]] bool fails() const { return is_failure(outcome); }
    /// Whether it reached the program flow, as every failure did.
    [[nodiscard]] bool has_effect() const { return fails() || epochs.first_effect; }
    [[nodiscard]] Count count() const { return {1, weight, weight * weight}; }
    [[nodiscard]] Count count_if(bool holds) const { return holds ? count() : Count{}; }
    /// Null if it has several.
    [[nodiscard]] const fault::Fault* only_fault() const {
        return parsed_faults.size() == 1 ? parsed_faults.data() : nullptr;
    }
    /// Cycles from the first access to the first effect, on a machine that speculates.
    [[nodiscard]] std::optional<std::uint64_t> manifestation() const;
};

/// What an analysis is made with, all of which outlives it. The summary gets its rates only before
/// `finish`.
struct Inputs {
    const store::Results& results;
    const Summary& summary;
    const Wishes& wishes;
};

class Analysis {
public:
    virtual ~Analysis() = default;
    virtual void add(const Run& run) = 0;
    /// Tables without rows are dropped later.
    virtual void finish(Summary& summary) = 0;
};

// Each gives null where it does not apply.
std::unique_ptr<Analysis> analyse_layers(const Inputs& inputs);
std::unique_ptr<Analysis> analyse_behaviours(const Inputs& inputs);
std::unique_ptr<Analysis> analyse_fields(const Inputs& inputs);
std::unique_ptr<Analysis> analyse_predictions(const Inputs& inputs);
std::unique_ptr<Analysis> analyse_coverage(const Inputs& inputs);
std::unique_ptr<Analysis> analyse_corrections(const Inputs& inputs);
std::unique_ptr<Analysis> analyse_severity(const Inputs& inputs);
std::unique_ptr<Analysis> analyse_counters(const Inputs& inputs);
std::unique_ptr<Analysis> analyse_ranking(const Inputs& inputs);
std::unique_ptr<Analysis> analyse_codes(const Inputs& inputs);
std::unique_ptr<Analysis> analyse_fault_map(const Inputs& inputs);
std::unique_ptr<Analysis> analyse_views(const Inputs& inputs);
std::unique_ptr<Analysis> analyse_source(const Inputs& inputs);
std::unique_ptr<Analysis> analyse_latencies(const Inputs& inputs);
std::unique_ptr<Analysis> list_runs(const Inputs& inputs);

/// Whether the back end tells for each run if it reached the program flow.
bool knows_effects(const Summary& summary);

/// From the wishes, or else the campaign. In instructions.
std::optional<std::uint64_t> detection_limit(const Inputs& inputs);

/// The time between two events, if both happened.
std::optional<std::uint64_t> time_between(std::optional<std::uint64_t> first,
                                          std::optional<std::uint64_t> second);

} // namespace upset::report
