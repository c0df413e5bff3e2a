#include "report/formats.hpp"

#include <nlohmann/json.hpp>

namespace upset::report {
namespace {

using Json = nlohmann::ordered_json;

template <class Value>
Json or_null(const std::optional<Value>& value) {
    return value ? Json(*value) : Json();
}

struct CellWriter {
    Json operator()(std::monostate) const { return {}; }
    Json operator()(const Figure& figure) const {
        const stats::Estimate& estimate = figure.estimate;
        Json json{{"value", estimate.value},
                  {"low", figure.has_interval ? Json(estimate.low) : Json()},
                  {"high", figure.has_interval ? Json(estimate.high) : Json()}};
        if (estimate.open > 0) {
            json["at_most"] = estimate.value + estimate.open;
        }
        return json;
    }
    Json operator()(const Split& split) const {
        Json json = Json::object();
        for (std::size_t index = 0; index < split.size(); ++index) {
            if (split.at(index) > 0) {
                json[std::string(campaign::outcomes.at(index).name)] = split.at(index);
            }
        }
        return json;
    }
    Json operator()(const auto& plain) const { return plain; }
};

Json cell_json(const Cell& cell) {
    return std::visit(CellWriter(), cell);
}

Json tables_json(const std::vector<Table>& tables) {
    Json json = Json::object();
    for (const Table& table : tables) {
        Json rows = Json::array();
        for (const Row& row : table.rows) {
            Json& cells = rows.emplace_back();
            for (std::size_t column = 0; column < row.size(); ++column) {
                cells[table.columns[column].key] = cell_json(row[column]);
            }
        }
        json[table.key] = {{"notes", table.notes}, {"rows", std::move(rows)}};
    }
    return json;
}

Json target_json(const Summary& summary, const TargetSummary& target) {
    Json outcomes;
    for (const campaign::OutcomeInfo& info : campaign::outcomes) {
        const auto& rate = target.rates.at(static_cast<std::size_t>(info.outcome));
        outcomes[std::string(info.name)] = {{"runs", target.count(info.outcome).runs},
                                            {"rate", cell_json(target.cell(rate))}};
    }
    const campaign::TargetPlan& plan = target.plan;
    const Json not_masked = cell_json(target.cell(target.not_masked));
    return {{"name", plan.name},
            {"bits", target.is_listed() ? Json() : Json(plan.bits)},
            {"exhaustive", target.is_exhaustive()},
            {"sampled_bits", target.is_sampled() ? Json(plan.sampled_bits) : Json()},
            {"condition", plan.condition.empty() ? Json() : Json(plan.condition)},
            {"planned", plan.planned},
            {"runs", target.runs},
            {"injected", target.injected},
            {"outcomes", outcomes},
            {"not_masked", not_masked},
            {"avf", summary.observes_flow() ? Json() : not_masked},
            {"failing_bit_cycles", cell_json(target.cell(target.failing_bit_ticks))},
            {"fit", cell_json(target.cell(target.fit))}};
}

Json campaign_json(const Summary& summary) {
    Json identity = Json::object();
    for (const auto& [key, value] : summary.identity) {
        identity[key] = value;
    }
    Json targets = Json::array();
    for (const TargetSummary& target : summary.targets) {
        targets.push_back(target_json(summary, target));
    }
    Json steps = Json::object();
    for (const StepSummary& step : summary.steps) {
        steps[step.name] = {{"runs", step.runs}, {"seconds", step.seconds}};
    }
    return {{"database", summary.database},
            {"label", summary.label},
            {"command", summary.command},
            {"faults", summary.fact(campaign::key::faults)},
            {"observe", summary.observes_flow() ? "program-flow" : "output"},
            {"lossy_modes", summary.lossy_modes()},
            {"golden",
             {{"instructions", summary.instructions},
              {"cycles", or_null(summary.cycles)},
              {"exit_status", summary.exit_status}}},
            {"clock", summary.tick()},
            {"confidence", summary.confidence},
            {"fit_per_mbit", or_null(summary.fit_per_mbit)},
            {"planned", summary.planned},
            {"runs", summary.runs},
            {"complete", summary.is_complete()},
            {"targets", targets},
            {"tables", tables_json(summary.tables)},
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

std::string as_json(const Report& report) {
    Json campaigns = Json::array();
    for (const Summary& summary : report.campaigns) {
        campaigns.push_back(campaign_json(summary));
    }
    Json json{{"campaigns", std::move(campaigns)}};
    if (!report.comparison.empty()) {
        json["comparison"] = tables_json(report.comparison);
    }
    return dump(json);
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
