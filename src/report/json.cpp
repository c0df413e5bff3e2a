#include "report/formats.hpp"

#include <nlohmann/json.hpp>

namespace upset::report {
namespace {

using Json = nlohmann::ordered_json;

template <class Value>
Json or_null(const std::optional<Value>& value) {
    return value ? Json(*value) : Json();
}

Json estimate_json(const TargetSummary& target, const std::optional<stats::Estimate>& estimate) {
    if (!estimate) {
        return {};
    }
    return {{"value", estimate->value},
            {"low", target.is_sampled() ? Json(estimate->low) : Json()},
            {"high", target.is_sampled() ? Json(estimate->high) : Json()}};
}

Json target_json(const TargetSummary& target) {
    Json outcomes;
    for (const campaign::OutcomeInfo& info : campaign::outcomes) {
        const auto index = static_cast<std::size_t>(info.outcome);
        outcomes[std::string(info.name)] = {
            {"runs", target.counts.at(index)},
            {"rate", estimate_json(target, target.rates.at(index))}};
    }
    const campaign::TargetPlan& plan = target.plan;
    return {{"name", plan.name},
            {"bits", target.is_listed() ? Json() : Json(plan.bits)},
            {"exhaustive", target.is_exhaustive()},
            {"sampled_bits", target.is_sampled() ? Json(plan.sampled_bits) : Json()},
            {"condition", plan.condition.empty() ? Json() : Json(plan.condition)},
            {"planned", plan.planned},
            {"runs", target.runs},
            {"injected", target.injected},
            {"outcomes", outcomes},
            {"avf", estimate_json(target, target.avf)},
            {"failing_bit_cycles", estimate_json(target, target.failing_bit_ticks)},
            {"fit", estimate_json(target, target.fit)}};
}

Json campaign_json(const Summary& summary) {
    Json identity = Json::object();
    for (const auto& [key, value] : summary.identity) {
        identity[key] = value;
    }
    Json targets = Json::array();
    for (const TargetSummary& target : summary.targets) {
        targets.push_back(target_json(target));
    }
    Json steps = Json::object();
    for (const StepSummary& step : summary.steps) {
        steps[step.name] = {{"runs", step.runs}, {"seconds", step.seconds}};
    }
    return {{"database", summary.database},
            {"command", summary.command},
            {"faults", summary.faults},
            {"golden",
             {{"instructions", summary.instructions},
              {"cycles", or_null(summary.cycles)},
              {"exit_status", summary.exit_status}}},
            {"clock", summary.tick()},
            {"confidence", summary.confidence},
            {"fit_per_mbit", or_null(summary.fit_per_mbit)},
            {"planned", summary.planned},
            {"runs", summary.runs},
            {"complete", summary.runs >= summary.planned},
            {"targets", targets},
            {"decided_by", steps},
            {"golden_seconds", summary.golden_seconds},
            {"preparation_seconds", summary.preparation_seconds},
            {"identity", identity}};
}

/// ASCII only, and with U+FFFD for invalid UTF-8.
std::string dump(const Json& json) {
    return json.dump(2, ' ', true, Json::error_handler_t::replace) + '\n';
}

} // namespace

std::string as_json(std::span<const Summary> summaries) {
    Json campaigns = Json::array();
    for (const Summary& summary : summaries) {
        campaigns.push_back(campaign_json(summary));
    }
    return dump({{"campaigns", campaigns}});
}

std::string run_statistics_as_json(std::uint64_t instructions, std::uint64_t cycles,
                                   const std::map<std::string, std::uint64_t>& counters,
                                   const std::map<std::string, double>& figures) {
    Json json{{"instructions", instructions}, {"cycles", cycles}, {"counters", counters}};
    for (const auto& [name, value] : figures) {
        json[name] = value;
    }
    return dump(json);
}

} // namespace upset::report
