// Runs by their behaviour, and the cells of equations 1 to 4 of Bosio et al.
#pragma once

#include "campaign/behaviour.hpp"
#include "report/analysis/analysis.hpp"
#include "report/analysis/scope.hpp"

namespace upset::report {

/// The tolerances of the sweep, as shares of the golden run.
inline constexpr std::array<double, 8> swept_tolerances{0, 0.001, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5};

/// From the wishes, or else the campaign. Nothing unless it observes the output of firmware.
std::optional<double> tolerance_of(const Inputs& inputs);

/// Without a tolerance, whether it failed.
bool misbehaves(const Run& run, std::optional<double> tolerance);

struct Behaviours {
    std::array<Count, campaign::behaviours> counts;
    std::array<Count, swept_tolerances.size()> swept; ///< those that misbehave at each

    /// Takes a run that was injected and decided.
    void add(const Run& run, double tolerance);
    [[nodiscard]] Count misbehaviours() const;
    [[nodiscard]] bool depends_on_tolerance() const {
        return swept.front().runs != swept.back().runs;
    }

    /// The crash, freeze and degradation ratios.
    static void add_ratio_columns(Table& table);
    void add_ratios(Row& row, const Scope& scope) const;
    /// An empty table of the consistency at each tolerance, after one leading column.
    static Table sweep_table(const std::string& key, const std::string& subject);
};

} // namespace upset::report
