// All that a report shows. Every format takes its figures from here.
#pragma once

#include "report/target_summary.hpp"

#include <algorithm>

namespace upset::report {

/// The runs that one step of the acceleration decided.
struct StepSummary {
    std::string name;
    std::uint64_t runs = 0;
    double seconds = 0;
};

/// The runs for a page, as lines of printable cells between tabs. Each piece is compressed with
/// zlib, and in Base64.
struct RunList {
    /// Target, outcome, cause, variable, function and source line, which many runs share.
    std::string contexts;
    /// The run, the number of its context, and its faults.
    std::vector<std::string> pieces;
    std::uint64_t runs = 0;
};

struct Summary {
    std::string database;
    std::string label; ///< short, and unlike those of the report's other campaigns
    campaign::Facts identity;
    campaign::Facts notes;
    std::vector<std::string> command;
    double confidence = 0;
    std::uint64_t instructions = 0;
    std::optional<std::uint64_t> cycles;
    std::optional<std::uint64_t> nanoseconds;
    std::uint64_t exit_status = 0;
    std::optional<double> fit_per_mbit;
    std::uint64_t runs = 0;
    std::uint64_t planned = 0;
    std::vector<TargetSummary> targets;
    std::vector<StepSummary> steps; ///< the busiest first
    double golden_seconds = 0;
    double preparation_seconds = 0;
    std::vector<Table> tables; ///< of the analyses
    RunList run_list;

    /// The unit of the sampling clock.
    [[nodiscard]] std::string tick() const {
        if (nanoseconds) {
            return "nanosecond";
        }
        return cycles ? "cycle" : "instruction";
    }
    [[nodiscard]] std::uint64_t ticks() const {
        return nanoseconds.value_or(cycles.value_or(instructions));
    }
    [[nodiscard]] bool is_firmware() const { return has(campaign::key::board); }
    /// Of the latency of a crash, a detection and a correction.
    [[nodiscard]] std::string latency_unit() const {
        return is_firmware() ? "nanoseconds" : "instructions";
    }
    [[nodiscard]] bool is_complete() const { return runs >= planned; }
    [[nodiscard]] bool has(std::string_view key) const;
    /// Of the identity, or else the notes. Empty if there is none.
    [[nodiscard]] std::string fact(std::string_view key) const;
    /// Those of the identity whose keys start so, each under the rest of its key.
    [[nodiscard]] campaign::Facts facts_under(std::string_view prefix) const;
    /// Then a run that is not masked may yet give the right output.
    [[nodiscard]] bool observes_flow() const { return has(campaign::key::observe); }
    /// What the share of faults that are not masked is called.
    [[nodiscard]] std::string vulnerability_name() const;
    /// The options that can have changed an outcome, as they were given.
    [[nodiscard]] std::vector<std::string> lossy_modes() const;

    template <class Predicate>
    [[nodiscard]] bool any_target(Predicate predicate) const {
        return std::ranges::any_of(targets, predicate);
    }
};

struct Report {
    std::vector<Summary> campaigns;
    std::vector<Table> comparison{}; ///< of the campaigns, if that was asked for
};

/// With all that is known before the runs are counted.
Summary start_summary(const std::string& database, const store::Results& results,
                      std::optional<double> fit_per_mbit);
void add_rates(Summary& summary, const store::Tallies& tallies);

/// Where campaigns share a label, gives them their databases' names.
void tell_labels_apart(std::vector<Summary>& campaigns);

} // namespace upset::report
