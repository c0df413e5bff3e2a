#include "common/numbers.hpp"
#include "fault/syntax.hpp"
#include "report/analysis/analysis.hpp"

namespace upset::report {
namespace {

using store::Columns;

struct Kind {
    std::unique_ptr<Analysis> (*make)(const Inputs&);
    bool is_detail;
    Columns columns = Columns::all;
};

/// In the order of reports.
constexpr std::array<Kind, 15> kinds{{
    {&analyse_layers, false, Columns::few},
    {&analyse_behaviours, false},
    {&analyse_fields, false},
    {&analyse_predictions, false},
    {&analyse_severity, false},
    {&analyse_coverage, false},
    {&analyse_corrections, false},
    {&analyse_ranking, true},
    {&analyse_codes, true},
    {&analyse_fault_map, true},
    {&analyse_views, true},
    {&analyse_source, true},
    {&analyse_latencies, true},
    {&analyse_counters, false},
    {&list_runs, false},
}};

} // namespace

std::optional<std::uint64_t> time_between(std::optional<std::uint64_t> first,
                                          std::optional<std::uint64_t> second) {
    return first && second ? std::optional(*second - std::min(*first, *second)) : std::nullopt;
}

std::optional<std::uint64_t> Run::manifestation() const {
    return time_between(epoch_cycles.first_access, epoch_cycles.first_effect);
}

bool knows_effects(const Summary& summary) {
    return summary.fact("backend") == "embedded" || summary.observes_flow();
}

std::optional<std::uint64_t> detection_limit(const Inputs& inputs) {
    const char* const key = campaign::key::detect_within;
    const auto text = inputs.wishes.detect_within ? inputs.wishes.detect_within
                                                  : campaign::find_fact(inputs.summary.notes, key);
    return text ? std::optional(campaign::parse_latency(*text, inputs.summary.is_firmware()))
                : std::nullopt;
}

Summary analyse(const std::string& database, const Wishes& wishes) {
    const store::Results results(database);
    Summary summary = start_summary(database, results, wishes.fit_per_mbit);
    const Inputs inputs{results, summary, wishes};
    std::vector<std::unique_ptr<Analysis>> analyses;
    Columns columns = Columns::few;
    for (const Kind& kind : kinds) {
        if (auto made = wishes.details || !kind.is_detail ? kind.make(inputs) : nullptr) {
            analyses.push_back(std::move(made));
            columns = std::max(columns, kind.columns);
        }
    }

    Run run;
    std::vector<std::uint64_t> seen(summary.targets.size());
    const auto visit = [&](const store::StoredRun& stored) {
        static_cast<store::StoredRun&>(run) = stored;
        if (columns == Columns::all) {
            run.parsed_faults = fault::parse_faults(run.faults);
        }
        // The runs of a sample are independent, so every other one is a random half.
        const bool is_even = seen[run.target]++ % 2 == 0;
        const bool is_sampled = summary.targets[run.target].is_sampled();
        run.is_for_choosing = is_even || !is_sampled;
        run.is_for_measuring = !is_even || !is_sampled;
        for (const auto& analysis : analyses) {
            analysis->add(run);
        }
    };
    add_rates(summary, results.count(columns, visit));
    for (const auto& analysis : analyses) {
        analysis->finish(summary);
    }
    std::erase_if(summary.tables, [](const Table& table) { return table.rows.empty(); });
    return summary;
}

} // namespace upset::report
