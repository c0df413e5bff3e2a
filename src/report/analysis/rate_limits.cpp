#include "report/analysis/rate_limits.hpp"

#include "report/terminal.hpp"

#include <fmt/core.h>

namespace upset::report {

std::vector<std::string> breaches_of(const Summary& summary, std::span<const RateLimit> limits) {
    if (!limits.empty() && !summary.is_complete()) {
        return {"the campaign is incomplete, so its rates have no bounds"};
    }
    std::vector<std::string> breaches;
    for (const auto& [outcome, most] : limits) {
        const std::string_view name = outcome ? name_of(*outcome) : "failures";
        if (outcome && outcome != campaign::Outcome::undecided &&
            (outcome == campaign::Outcome::corrupt) != summary.observes_flow()) {
            breaches.push_back(fmt::format("the campaign does not observe {}", name));
            continue;
        }
        for (const TargetSummary& target : summary.targets) {
            const auto& rate =
                outcome ? target.rates.at(static_cast<std::size_t>(*outcome)) : target.not_masked;
            if (!rate) {
                breaches.push_back(fmt::format("no fault was injected in {}", target.plan.name));
                continue;
            }
            const double bound = target.is_sampled() ? rate->high : rate->value + rate->open;
            if (bound > most) {
                breaches.push_back(fmt::format(
                    "the rate of {} in {} is {}{}, and the limit is {:.10g}%{}", name,
                    target.plan.name, value_to_string({*rate}),
                    target.is_sampled() ? " with an upper bound of " + percent(bound) : "",
                    100 * most, rate->value + rate->open < most ? "; more runs may pass" : ""));
            }
        }
    }
    return breaches;
}

} // namespace upset::report
