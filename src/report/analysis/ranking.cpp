// What to protect: sites by their failures per bit, and what the first of them cause together.
#include "common/text.hpp"
#include "report/analysis/names.hpp"
#include "report/analysis/scope.hpp"
#include "report/terminal.hpp"

#include <fmt/core.h>

namespace upset::report {
namespace {

using campaign::Outcome;

/// The headline names the fewest sites that cause this much in the half that ranks.
constexpr double headline_share = 0.8;
constexpr std::uint64_t page_bytes = 4096;

struct Harm {
    Count chosen;
    Count measured;
    Count measured_sdc;
    std::uint64_t first_byte = UINT64_MAX;
    std::uint64_t last_byte = 0;

    Harm& operator+=(const Harm& more) {
        chosen += more.chosen;
        measured += more.measured;
        measured_sdc += more.measured_sdc;
        first_byte = std::min(first_byte, more.first_byte);
        last_byte = std::max(last_byte, more.last_byte);
        return *this;
    }
    [[nodiscard]] Harm times(double factor) const {
        return {chosen.times(factor), measured.times(factor), measured_sdc.times(factor),
                first_byte, last_byte};
    }
};

/// A name, and bits or 0 if those are not known.
using SiteKey = std::pair<std::string, std::uint64_t>;

struct RankedSite {
    std::string name;
    std::uint64_t bits = 0;
    Harm harm;
    double density = 0;
};

/// The share of a site's `space`, in bits x time, that fails. A sample gives its lower bound, or
/// one lucky hit on a small site would beat any number on a larger one.
double density_of(const Count& failures, double space, const Scope& scope) {
    if (!scope.is_sampled) {
        return failures.weight / space;
    }
    const double hits = failures.weight * failures.weight / failures.squares;
    const double expected = hits * (space / 2) / failures.weight; // of half of the runs
    return stats::wilson(hits, std::max(hits, expected), scope.confidence).low;
}

std::vector<RankedSite> rank(const std::map<SiteKey, Harm>& sites, const Scope& scope,
                             double time) {
    std::vector<RankedSite> ranked;
    for (const auto& [key, harm] : sites) {
        if (harm.chosen.runs == 0) {
            continue;
        }
        const std::uint64_t pages =
            (harm.last_byte / page_bytes) - (harm.first_byte / page_bytes) + 1;
        const std::uint64_t bits = key.second != 0 ? key.second : 8 * page_bytes * pages;
        ranked.push_back({key.first, bits, harm, density_of(harm.chosen, bits * time, scope)});
    }
    std::ranges::stable_sort(ranked, std::greater(), &RankedSite::density);
    return ranked;
}

class Ranking : public Analysis {
public:
    explicit Ranking(const Inputs& inputs)
        : summary_(&inputs.summary), outcomes_(inputs.wishes.rank_by),
          sites_(summary_->targets.size()), totals_(summary_->targets.size()) {}

    void add(const Run& run) override {
        has_single_faults_ =
            has_single_faults_ && (run.only_fault() != nullptr || !run.is_injected());
        const bool counts =
            outcomes_.empty() ? run.fails() : std::ranges::count(outcomes_, run.outcome) != 0;
        const bool is_sdc = run.outcome == Outcome::sdc;
        if (!has_single_faults_ || (!counts && !is_sdc)) {
            return;
        }
        const Harm harm{run.count_if(counts && run.is_for_choosing),
                        run.count_if(counts && run.is_for_measuring),
                        run.count_if(is_sdc && run.is_for_measuring), run.holding.offset,
                        run.holding.offset};
        totals_[run.target] += harm;
        if (const SiteKey site = site_of(run); !site.first.empty()) {
            sites_[run.target][site] += harm;
        }
    }

    void finish(Summary& summary) override {
        if (!has_single_faults_) {
            return;
        }
        Table headlines{"protection",
                        "What to protect",
                        {{"target", "target"},
                         {"sites", "first sites"},
                         {"bytes", "bytes"},
                         {"share_of_failures", "cause of all " + measure()},
                         {"share_of_sdc", "and of all SDC"}}};
        Table ranking{"ranking",
                      "Sites by " + measure() + " per bit",
                      {{"target", "target"},
                       {"rank", "rank"},
                       {"site", "site"},
                       {"bytes", "bytes"},
                       {"runs", "runs"},
                       {"cumulative_bytes", "bytes so far"},
                       {"cumulative_failures", measure() + " so far"},
                       {"cumulative_sdc", "SDC so far"}}};
        ranking.is_long = true;
        for (const Scope& scope : scopes_of(summary)) {
            add_rows(headlines, ranking, scope);
        }
        if (!headlines.rows.empty()) {
            headlines.notes = notes(summary, headlines.rows.front());
        }
        ranking.notes = debug_advice(summary);
        summary.tables.push_back(std::move(headlines));
        summary.tables.push_back(std::move(ranking));
    }

private:
    [[nodiscard]] SiteKey site_of(const Run& run) const {
        const campaign::Holder* const holder = run.holding.holder;
        const std::string name = register_of(run);
        if (holder && (holder->size != 0 || name.empty())) {
            return {variable_of(run), 8 * holder->size};
        }
        if (!name.empty()) {
            const bool is_narrow = summary_->has("machine.xlen") && !name.starts_with('f');
            return {"register " + name, is_narrow ? 32 : 64};
        }
        const campaign::TargetPlan& plan = summary_->targets[run.target].plan;
        return plan.bits == 0 ? SiteKey() : SiteKey("all of " + plan.name, plan.sampled_bits);
    }

    [[nodiscard]] std::string measure() const {
        std::vector<std::string> names;
        names.reserve(outcomes_.size());
        for (const Outcome outcome : outcomes_) {
            names.emplace_back(name_of(outcome));
        }
        return names.empty() ? "failures" : join(names, " and ") + " runs";
    }

    void add_rows(Table& headlines, Table& ranking, const Scope& scope) const {
        const Harm total = scope.total(totals_);
        const std::uint64_t time = summary_->targets[scope.members.front().target].plan.exposure;
        const std::vector<RankedSite> sites =
            rank(scope.totals(sites_), scope, std::max<double>(time, 1));
        Harm so_far;
        std::uint64_t bytes = 0;
        bool has_headline = false;
        for (std::uint64_t place = 1; place <= sites.size(); ++place) {
            const RankedSite& site = sites[place - 1];
            const std::uint64_t size = (site.bits + 7) / 8;
            so_far += site.harm;
            bytes += size;
            const Cell failures = scope.share(so_far.measured, total.measured);
            const Cell sdc = scope.share(so_far.measured_sdc, total.measured_sdc);
            ranking.rows.push_back(
                {scope.name, place, site.name, size, site.harm.chosen.runs, bytes, failures, sdc});
            if (!has_headline && (so_far.chosen.weight >= headline_share * total.chosen.weight ||
                                  place == sites.size())) {
                headlines.rows.push_back({scope.name, place, bytes, failures, sdc});
                has_headline = true;
            }
        }
    }

    [[nodiscard]] std::vector<std::string> notes(const Summary& summary, const Row& first) const {
        std::vector<std::string> notes;
        if (const auto* const share = std::get_if<Figure>(&first[3])) {
            const std::string target = to_string(first[0]);
            notes.push_back(fmt::format("These {} bytes cause {} of all {}{}.", to_string(first[2]),
                                        value_to_string(*share), measure(),
                                        target == all_targets ? "" : " in " + target));
        }
        if (summary.any_target(&TargetSummary::is_sampled)) {
            notes.emplace_back(
                "Sites are ranked on half of the runs, and their shares are measured "
                "on the other half, so luck in the ranking cannot raise them.");
        }
        if (to_string(first[0]) == all_targets) {
            notes.push_back(fmt::format("\"all\" weighs each run by the bit-{}s that it stands "
                                        "for, as if every bit were upset equally often.",
                                        summary.tick()));
        }
        if (summary.any_target([](const auto& target) { return target.undecided().runs > 0; })) {
            notes.emplace_back("Undecided runs are left out, here and in the views below.");
        }
        return notes;
    }

    const Summary* summary_;
    std::vector<Outcome> outcomes_;
    std::vector<std::map<SiteKey, Harm>> sites_;
    std::vector<Harm> totals_;
    /// A failure cannot be put down to one of several faults.
    bool has_single_faults_ = true;
};

} // namespace

std::unique_ptr<Analysis> analyse_ranking(const Inputs& inputs) {
    return std::make_unique<Ranking>(inputs);
}

} // namespace upset::report
