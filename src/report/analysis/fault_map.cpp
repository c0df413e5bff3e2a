// The fault space as a grid of sites against time, with what the runs in each square did.
#include "report/analysis/analysis.hpp"
#include "report/analysis/position.hpp"
#include "report/analysis/scope.hpp"

#include <fmt/core.h>

namespace upset::report {
namespace {

using campaign::Outcome;

constexpr std::uint64_t most_bands = 64;
constexpr std::uint64_t columns = 64;

/// A name and a number, so that `s2` comes before `s10`. It stands for a register, a cache's set,
/// an entry, or a byte of memory or of a variable.
using SiteKey = std::pair<std::string, std::uint64_t>;
constexpr std::uint64_t no_number = UINT64_MAX;

SiteKey key_of(const fault::Site& site) {
    const Position position = position_of(site);
    if (site.structure == "mem") {
        return {"0x", position.byte};
    }
    if (site.structure == "var") {
        return {std::string(position.block) + "+", position.byte};
    }
    const std::size_t digit = position.block.find_first_of("0123456789");
    if (digit == std::string_view::npos) {
        return {site.position.empty() ? site.structure : site.position, no_number};
    }
    const bool is_cache = site.structure.size() > 1 && std::isdigit(site.structure[1]) != 0;
    return {is_cache && digit == 0 ? "set " : std::string(position.block.substr(0, digit)),
            leading_number(position.block.substr(digit))};
}

std::string label_of(const std::string& name, std::uint64_t number) {
    if (number == no_number) {
        return name;
    }
    return name == "0x" ? fmt::format("{:#x}", number) : name + std::to_string(number);
}

fault::Clock clock_of(const Summary& summary) {
    if (summary.nanoseconds) {
        return fault::Clock::time;
    }
    return summary.cycles ? fault::Clock::cycle : fault::Clock::instruction;
}

class FaultMap : public Analysis {
public:
    explicit FaultMap(const Summary& summary)
        : clock_(clock_of(summary)), step_((summary.ticks() / columns) + 1),
          targets_(summary.targets.size()) {}

    void add(const Run& run) override {
        const fault::Fault* const fault = run.only_fault();
        if (fault == nullptr || !run.is_injected()) {
            return;
        }
        const campaign::Epochs& epochs =
            clock_ == fault::Clock::cycle ? run.epoch_cycles : run.epochs;
        const auto moment =
            fault->trigger.clock == clock_ ? fault->trigger.count : epochs.injection;
        if (moment && (clock_ != fault::Clock::time || fault->trigger.clock == clock_)) {
            const auto [name, number] = key_of(fault->site);
            targets_[run.target][name].push_back(
                {number, static_cast<std::uint8_t>(std::min(*moment / step_, columns - 1)),
                 run.outcome});
        }
    }

    void finish(Summary& summary) override {
        Table table{"fault_map",
                    "Fault space",
                    {{"target"},
                     {"band"},
                     {"site"},
                     {"from"},
                     {"to"},
                     {"runs"},
                     {"failures"},
                     {"outcome"}}};
        table.audience = Audience::json;
        table.is_long = true;
        for (const Scope& scope : target_scopes(summary)) {
            add_rows(table, scope.name, targets_[scope.members.front().target]);
        }
        table.notes = {"A square has the colour of its commonest failure, and is paler the more of "
                       "its runs were masked. No run hit a white one. A band holds the sites that "
                       "were hit, from its label to the next."};
        if (summary.any_target(&TargetSummary::is_exhaustive)) {
            table.notes.emplace_back("A run is drawn at one of the moments that it stands for.");
        }
        summary.tables.push_back(std::move(table));
    }

private:
    struct Point {
        std::uint64_t number = 0;
        std::uint8_t column = 0;
        Outcome outcome = Outcome::masked;
    };
    using Points = std::map<std::string, std::vector<Point>>; ///< by the name in a SiteKey
    using Band = std::pair<std::string, std::array<store::OutcomeCounts, columns>>;

    /// Gives each band equally many of the sites that were hit.
    static std::vector<Band> bands_of(Points& named) {
        const auto is_new = [](const std::vector<Point>& points, std::size_t index) {
            return index == 0 || points[index].number != points[index - 1].number;
        };
        std::uint64_t sites = 0;
        for (auto& [name, points] : named) {
            std::ranges::sort(points, {}, &Point::number);
            for (std::size_t index = 0; index < points.size(); ++index) {
                sites += is_new(points, index) ? 1 : 0;
            }
        }
        const std::uint64_t sites_a_band =
            std::max<std::uint64_t>((sites + most_bands - 1) / most_bands, 1);
        std::vector<Band> bands;
        std::uint64_t site = 0;
        for (const auto& [name, points] : named) {
            for (std::size_t index = 0; index < points.size(); ++index) {
                const Point& point = points[index];
                if (is_new(points, index) && site++ % sites_a_band == 0) {
                    bands.emplace_back().first = label_of(name, point.number);
                }
                ++bands.back().second.at(point.column).at(static_cast<std::size_t>(point.outcome));
            }
        }
        return bands;
    }

    void add_rows(Table& table, const std::string& target, Points& points) const {
        const std::vector<Band> bands = bands_of(points);
        for (std::uint64_t band = 0; band < bands.size(); ++band) {
            for (std::uint64_t column = 0; column < columns; ++column) {
                const store::OutcomeCounts& counts = bands[band].second.at(column);
                std::uint64_t runs = 0;
                std::uint64_t failures = 0;
                std::size_t commonest = 0;
                for (std::size_t index = 0; index < counts.size(); ++index) {
                    runs += counts.at(index);
                    failures += is_failure(static_cast<Outcome>(index)) ? counts.at(index) : 0;
                    if (counts.at(index) > (commonest == 0 ? 0 : counts.at(commonest))) {
                        commonest = index;
                    }
                }
                if (runs != 0) {
                    table.rows.push_back({target, band, bands[band].first, column * step_,
                                          (column + 1) * step_, runs, failures,
                                          std::string(campaign::outcomes.at(commonest).name)});
                }
            }
        }
    }

    fault::Clock clock_;
    std::uint64_t step_; ///< the time that a column covers
    std::vector<Points> targets_;
};

} // namespace

std::unique_ptr<Analysis> analyse_fault_map(const Inputs& inputs) {
    return std::make_unique<FaultMap>(inputs.summary);
}

} // namespace upset::report
