// How long a fault takes to be accessed, to show, and to end its run or be noticed.
#include "report/analysis/analysis.hpp"
#include "stats/distribution.hpp"

namespace upset::report {
namespace {

/// In the order of reports.
enum class Span : std::uint8_t { manifestation, idle, crash, detection, correction };

std::string name_of(Span span, const std::string& symbol) {
    switch (span) {
    case Span::manifestation: return "first access to first effect";
    case Span::idle: return "injection to first access";
    case Span::crash: return "injection to crash";
    case Span::detection: return "injection to detection by " + symbol;
    case Span::correction: return "injection to correction by " + symbol;
    }
    return {};
}

/// At 0, 1, 2, 5, 10, 20 and so on, until all runs are within the limit.
void add_curve(Table& table, const Row& start, const stats::Distribution& times) {
    const auto add = [&](double limit) {
        table.rows.push_back({start[0], start[1], limit, times.share_up_to(limit)});
        return limit < times.quantile(1);
    };
    add(0);
    for (double decade = 1; add(decade) && add(2 * decade) && add(5 * decade);) {
        decade *= 10;
    }
}

class Latencies : public Analysis {
public:
    explicit Latencies(const Summary& summary) : summary_(&summary) {}

    void add(const Run& run) override {
        const auto note = [&](Span span, std::optional<std::uint64_t> time,
                              std::string_view symbol = {}) {
            if (time) {
                times_[{span, std::string(symbol), run.target}].push_back(
                    {static_cast<double>(*time), run.weight});
            }
        };
        note(Span::manifestation, run.manifestation());
        // The flips that share a run were injected at different moments.
        if (summary_->targets[run.target].is_exhaustive()) {
            return;
        }
        note(Span::idle, time_between(run.epochs.injection, run.epochs.first_access));
        if (run.outcome == campaign::Outcome::crash) {
            note(Span::crash, run.latency);
        } else if (!run.detector.empty()) {
            note(Span::detection, run.latency, run.detector);
        }
        note(Span::correction, run.correction_latency, run.corrector);
    }

    void finish(Summary& summary) override {
        Table table{"latencies",
                    "Latencies",
                    {{"span", "time from"},
                     {"target", "target"},
                     {"runs", "runs"},
                     {"median", "median"},
                     {"quantile_90", "90% within"},
                     {"quantile_99", "99% within"},
                     {"longest", "longest"},
                     {"unit", "unit"}}};
        table.is_long = true;
        Table curves{"latency_curves", "", {{"span"}, {"target"}, {"limit"}, {"share"}}};
        curves.audience = Audience::json;
        for (auto& [key, observations] : times_) {
            const auto& [span, symbol, target] = key;
            const stats::Distribution times(std::move(observations));
            Row& row = table.rows.emplace_back(
                Row{name_of(span, symbol), summary.targets[target].plan.name, times.size()});
            for (const double share : {0.5, 0.9, 0.99, 1.0}) {
                row.emplace_back(static_cast<std::uint64_t>(times.quantile(share)));
            }
            const std::string unit = span == Span::idle ? "instructions" : summary.latency_unit();
            row.emplace_back(span == Span::manifestation ? "cycles" : unit);
            add_curve(curves, row, times);
        }
        if (!summary.lossy_modes().empty()) {
            table.notes = {"A time that a limit cut short is missing, so these are too low."};
        }
        summary.tables.push_back(std::move(table));
        summary.tables.push_back(std::move(curves));
    }

private:
    const Summary* summary_;
    /// By span, symbol and target.
    std::map<std::tuple<Span, std::string, std::size_t>, std::vector<stats::Observation>> times_;
};

} // namespace

std::unique_ptr<Analysis> analyse_latencies(const Inputs& inputs) {
    return std::make_unique<Latencies>(inputs.summary);
}

} // namespace upset::report
