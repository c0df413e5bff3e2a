// Diagnostic coverage: the share of dangerous faults that a named mechanism detects in time.
#include "common/error.hpp"
#include "fault/syntax.hpp"
#include "report/analysis/analysis.hpp"
#include "report/analysis/scope.hpp"
#include "report/terminal.hpp"

namespace upset::report {
namespace {

constexpr const char* any = "any";

struct Detections {
    Count in_time;
    Count late;
    Count after_wrong_output; ///< of those in time
    std::optional<std::uint64_t> longest;
    // These two are used only of all mechanisms together.
    Count dangerous; ///< detected or not
    Count undecided;

    Detections& operator+=(const Detections& more) {
        in_time += more.in_time;
        late += more.late;
        after_wrong_output += more.after_wrong_output;
        longest = std::max(longest, more.longest);
        dangerous += more.dangerous;
        undecided += more.undecided;
        return *this;
    }
    [[nodiscard]] Detections times(double factor) const {
        return {in_time.times(factor),
                late.times(factor),
                after_wrong_output.times(factor),
                longest,
                dangerous.times(factor),
                undecided.times(factor)};
    }
};

std::string kind_of(const Run& run) {
    const auto& faults = run.parsed_faults;
    const auto is_like_first = [&](const fault::Fault& fault) {
        return fault.effect.kind == faults.front().effect.kind;
    };
    return !faults.empty() && std::ranges::all_of(faults, is_like_first)
               ? fault::to_string(faults.front().effect.kind)
               : "mixed";
}

std::vector<std::string> mechanisms_of(const Summary& summary) {
    std::vector<std::string> mechanisms;
    for (const auto& fact : summary.facts_under(campaign::key::detector_prefix)) {
        mechanisms.push_back(fact.second);
    }
    if (summary.has(campaign::key::watchdog)) {
        mechanisms.emplace_back(campaign::watchdog_name);
    }
    return mechanisms;
}

class Coverage : public Analysis {
public:
    explicit Coverage(const Inputs& inputs)
        : limit_(detection_limit(inputs)), mechanisms_(mechanisms_of(inputs.summary)),
          targets_(inputs.summary.targets.size()) {}

    void add(const Run& run) override {
        if (!run.fails() && !run.is_undecided()) {
            return;
        }
        Detections found;
        if (!run.detector.empty()) {
            const bool is_in_time = !limit_ || (run.latency && *run.latency <= *limit_);
            found = {run.count_if(is_in_time),
                     run.count_if(!is_in_time),
                     run.count_if(is_in_time && run.wrong_output),
                     run.latency,
                     {},
                     {}};
        }
        found.dangerous =
            run.count_if(run.fails() && run.severity != name_of(campaign::Severity::tolerable));
        found.undecided = run.count_if(run.is_undecided());
        for (const std::string& kind : {std::string(), kind_of(run)}) {
            targets_[run.target][{kind, ""}] += found;
            if (!run.detector.empty()) {
                targets_[run.target][{kind, std::string(run.detector)}] += found;
            }
        }
    }

    void finish(Summary& summary) override {
        Table table{"coverage",
                    "Diagnostic coverage",
                    {{"target", "target"},
                     {"kind", "kind"},
                     {"mechanism", "mechanism"},
                     {"detected", "detected"},
                     {"dangerous", "of"},
                     {"coverage", "coverage"},
                     {"late", "late"},
                     {"after_wrong_output", "after wrong output"},
                     {"longest_latency", "longest latency"}}};
        const bool is_exhaustive = summary.any_target(&TargetSummary::is_exhaustive);
        for (const Scope& scope : scopes_of(summary)) {
            add_rows(table, scope, !is_exhaustive);
        }
        table.notes = {
            "Coverage is detected / (detected + dangerous and undetected). Every failure but a "
            "tolerable SDC is dangerous, also a crash or an abort, unless a named mechanism caught "
            "it" +
            (limit_ ? " within " + with_commas(*limit_) + " " + summary.latency_unit() +
                          " of the fault."
                    : ".") +
            " Latencies are in " + summary.latency_unit() + "."};
        summary.tables.push_back(std::move(table));
    }

private:
    /// By kind and mechanism, each empty for all together.
    using Tallies = std::map<std::pair<std::string, std::string>, Detections>;

    void add_rows(Table& table, const Scope& scope, bool has_latencies) const {
        Tallies tallies = scope.totals(targets_);
        std::vector<std::string> kinds;
        for (const auto& [key, detections] : tallies) {
            if (key.second.empty()) {
                kinds.push_back(key.first);
            }
        }
        // A total of one row is left out.
        kinds.erase(kinds.begin(), kinds.begin() + (kinds.size() == 2 ? 1 : 0));
        std::vector<std::string> mechanisms = mechanisms_;
        mechanisms.insert(mechanisms.begin(), mechanisms.size() > 1 ? 1 : 0, "");
        for (const std::string& kind : kinds) {
            const Detections& all = tallies[{kind, ""}];
            for (const std::string& mechanism : mechanisms) {
                const Detections& own = tallies[{kind, mechanism}];
                table.rows.push_back(
                    {scope.name, kind.empty() ? any : kind, mechanism.empty() ? any : mechanism,
                     own.in_time.runs, all.dangerous.runs,
                     scope.share(own.in_time, all.dangerous, all.undecided),
                     limit_ ? Cell(own.late.runs) : Cell(), own.after_wrong_output.runs,
                     own.longest && has_latencies ? Cell(*own.longest) : Cell()});
            }
        }
    }

    std::optional<std::uint64_t> limit_;
    std::vector<std::string> mechanisms_;
    std::vector<Tallies> targets_;
};

} // namespace

std::unique_ptr<Analysis> analyse_coverage(const Inputs& inputs) {
    const Summary& summary = inputs.summary;
    if (detection_limit(inputs) && summary.any_target(&TargetSummary::is_exhaustive)) {
        throw InputError(summary.database + " is exhaustive, and the flips that share a run differ "
                                            "in latency; leave out --detect-within, or sample");
    }
    return mechanisms_of(summary).empty() || summary.observes_flow()
               ? nullptr
               : std::make_unique<Coverage>(inputs);
}

} // namespace upset::report
