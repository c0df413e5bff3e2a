// Reads a campaign's database, and works out what a report shows of it.
#pragma once

#include "report/summary.hpp"

namespace upset::report {

struct Wishes {
    std::optional<double> fit_per_mbit{};
    std::optional<std::string> detect_within{}; ///< in place of the campaign's
    std::vector<campaign::Outcome> rank_by{};   ///< by default all failures
    bool details = false;
    bool predict = false;
    bool lists_runs = false;
    std::optional<double> tolerance{}; ///< in place of the campaign's
};

Summary analyse(const std::string& database, const Wishes& wishes = {});

} // namespace upset::report
