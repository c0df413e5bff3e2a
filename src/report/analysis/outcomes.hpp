// Runs by outcome, for a group of runs that may span targets.
#pragma once

#include "report/analysis/analysis.hpp"

namespace upset::report {

struct Outcomes {
    std::array<Count, campaign::outcomes.size()> counts;

    void add(const Run& run) { counts.at(static_cast<std::size_t>(run.outcome)) += run.count(); }
    [[nodiscard]] const Count& of(campaign::Outcome outcome) const {
        return counts.at(static_cast<std::size_t>(outcome));
    }

    Outcomes& operator+=(const Outcomes& more) {
        std::ranges::transform(counts, more.counts, counts.begin(), std::plus());
        return *this;
    }
    [[nodiscard]] Outcomes times(double factor) const {
        Outcomes scaled;
        std::ranges::transform(counts, scaled.counts.begin(),
                               [&](const Count& count) { return count.times(factor); });
        return scaled;
    }

    [[nodiscard]] Count failures() const {
        Count all;
        for (const campaign::OutcomeInfo& info : campaign::outcomes) {
            all += is_failure(info.outcome) ? of(info.outcome) : Count{};
        }
        return all;
    }
    [[nodiscard]] Count decided() const { return failures() + of(campaign::Outcome::masked); }
    /// Of the failures; nothing if there is none.
    [[nodiscard]] Cell split() const {
        const double all = failures().weight;
        Split shares{};
        for (std::size_t index = 0; index < shares.size() && all > 0; ++index) {
            const bool fails = is_failure(static_cast<campaign::Outcome>(index));
            shares.at(index) = fails ? counts.at(index).weight / all : 0;
        }
        return all > 0 ? Cell(shares) : Cell();
    }
};

} // namespace upset::report
