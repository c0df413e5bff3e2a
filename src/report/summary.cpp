#include "report/summary.hpp"

#include "common/numbers.hpp"

namespace upset::report {

using campaign::find_fact;
namespace key = campaign::key;

namespace {

std::string file_name(const std::string& path) {
    return path.substr(path.rfind('/') + 1);
}

} // namespace

bool Summary::has(std::string_view key) const {
    return find_fact(identity, key) || find_fact(notes, key);
}

std::string Summary::fact(std::string_view key) const {
    return find_fact(identity, key).value_or(find_fact(notes, key).value_or(""));
}

campaign::Facts Summary::facts_under(std::string_view prefix) const {
    campaign::Facts found;
    for (const auto& [name, value] : identity) {
        if (name.starts_with(prefix)) {
            found.emplace_back(name.substr(prefix.size()), value);
        }
    }
    return found;
}

std::string Summary::vulnerability_name() const {
    if (any_target(&TargetSummary::is_listed)) {
        return "not masked";
    }
    return observes_flow() ? "hardware vulnerability" : "AVF";
}

std::vector<std::string> Summary::lossy_modes() const {
    std::vector<std::string> modes;
    for (const std::string name : {key::idle_limit, key::manifestation_limit, key::early_switch}) {
        if (has(name)) {
            modes.push_back("--" + name + (name == key::early_switch ? "" : " " + fact(name)));
        }
    }
    return modes;
}

Summary start_summary(const std::string& database, const store::Results& results,
                      std::optional<double> fit_per_mbit) {
    const campaign::Description& description = results.description();
    Summary summary;
    const auto number = [&](const char* name) {
        return parse_integer(summary.fact(name), database + ": " + name);
    };
    summary.database = database;
    summary.identity = description.identity;
    summary.notes = description.notes;
    summary.command = {summary.fact(key::program)};
    for (const auto& [position, argument] : summary.facts_under(key::argument_prefix)) {
        summary.command.push_back(argument);
    }
    summary.label = find_fact(summary.notes, "variant").value_or(file_name(summary.command[0]));
    summary.confidence =
        parse_share(summary.fact(key::confidence), database + ": " + key::confidence);
    summary.instructions = number(key::instructions);
    if (summary.has(key::cycles)) {
        summary.cycles = number(key::cycles);
    }
    if (summary.has(key::nanoseconds)) {
        summary.nanoseconds = number(key::nanoseconds);
    }
    summary.exit_status = number(key::exit_status);
    summary.fit_per_mbit = fit_per_mbit;
    for (const campaign::TargetPlan& plan : description.targets) {
        summary.targets.emplace_back().plan = plan;
        summary.planned += plan.planned;
    }
    for (const auto& [activity, seconds] : results.seconds()) {
        if (activity == store::golden_activity) {
            summary.golden_seconds = seconds;
        } else if (activity == store::preparation_activity) {
            summary.preparation_seconds = seconds;
        } else {
            summary.steps.push_back({activity, 0, seconds});
        }
    }
    return summary;
}

void add_rates(Summary& summary, const store::Tallies& tallies) {
    for (StepSummary& step : summary.steps) {
        const auto found = tallies.steps.find(step.name);
        step.runs = found == tallies.steps.end() ? 0 : found->second;
    }
    std::erase_if(summary.steps, [](const StepSummary& step) { return step.runs == 0; });
    std::ranges::stable_sort(summary.steps, std::greater(), &StepSummary::runs);
    for (TargetSummary& target : summary.targets) {
        // A change of the program flow is no failure yet.
        target = summarize(target.plan, tallies.targets.at(target.plan.name), summary.confidence,
                           summary.observes_flow() ? std::nullopt : summary.fit_per_mbit);
        summary.runs += target.runs;
    }
}

void tell_labels_apart(std::vector<Summary>& campaigns) {
    const auto rename_twins = [&](const auto& name_of) {
        std::map<std::string, int> uses;
        for (const Summary& summary : campaigns) {
            ++uses[summary.label];
        }
        for (Summary& summary : campaigns) {
            if (uses[summary.label] > 1) {
                summary.label = name_of(summary);
            }
        }
    };
    rename_twins([](const Summary& summary) { return file_name(summary.database); });
    rename_twins([](const Summary& summary) { return summary.database; });
    rename_twins([&](const Summary& summary) {
        return summary.database + " #" + std::to_string(&summary - campaigns.data() + 1);
    });
}

} // namespace upset::report
