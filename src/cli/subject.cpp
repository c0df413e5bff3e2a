#include "cli/subject.hpp"

#include "cli/observation.hpp"
#include "cli/toml_files.hpp"
#include "common/error.hpp"
#include "common/numbers.hpp"
#include "common/text.hpp"
#include "fault/syntax.hpp"

#include <limits>

namespace upset::cli {
namespace {

/// Sorted by name, as the order in which they were given should not make another campaign.
std::vector<std::string> environment_of(const Settings& settings) {
    std::map<std::string, std::string> latest;
    for (const auto& [name, value] : settings.assignments("env")) {
        latest[name] = value;
    }
    std::vector<std::string> environment;
    environment.reserve(latest.size());
    for (const auto& [name, value] : latest) {
        environment.emplace_back(name).append("=").append(value);
    }
    return environment;
}

void read_board(const Settings& settings, embedded::MachineChoice& machine) {
    const std::optional<std::string> board = settings.text("board");
    if (!board || lower_case(*board) == "none") {
        for (const std::string option : {"until", "output-var"}) {
            if (!settings.list(option).empty()) {
                throw InputError("--" + option +
                                 " is for firmware; add --board virt, or a board file");
            }
        }
        return;
    }
    machine.model = "functional";
    machine.firmware = {settings.list("until"), settings.names("output-var")};
    if (is_toml_name(*board)) {
        for (const auto& [key, value] : read_figures_file(*board)) {
            machine.settings.emplace_back("board." + key, with_escapes(value));
        }
    } else if (lower_case(*board) != "virt") {
        throw InputError("there is no board " + in_quotes(*board) +
                         "; choose virt, or a FILE.toml");
    }
}

} // namespace

campaign::Workload workload_of(const Settings& settings) {
    if (!settings.operands.empty()) {
        throw InputError("unexpected " + in_quotes(settings.operands.front()) +
                         "; put -- before the program and its arguments");
    }
    if (settings.program.empty() && !settings.has("gem5-config")) {
        throw InputError("no program given; end the command with -- PROGRAM ARG...");
    }
    campaign::Workload workload;
    workload.command = settings.program;
    workload.environment = environment_of(settings);
    workload.stdin_file = settings.text("stdin");
    workload.sysroot = settings.text("sysroot").value_or(workload.sysroot);
    workload.detectors = settings.names("detect");
    workload.correctors = settings.names("corrected");
    workload.max_instructions =
        settings.integer("max-instructions", 1, std::numeric_limits<std::int64_t>::max())
            .value_or(workload.max_instructions);
    workload.counters = settings.flag("counters");
    read_observation(settings, workload);
    if (const auto factor = settings.text("timeout-factor")) {
        workload.timeout_factor = parse_real(*factor, "--timeout-factor");
        if (workload.timeout_factor <= 1 || workload.timeout_factor > 1e6) {
            throw InputError("--timeout-factor " + *factor +
                             " is out of range; use more than 1, and at most 1000000");
        }
    }
    return workload;
}

embedded::MachineChoice machine_of(const Settings& settings, const std::string& default_model) {
    embedded::MachineChoice machine{default_model, {}};
    read_board(settings, machine);
    const std::string name = settings.text("machine").value_or(machine.model);
    if (!is_toml_name(name)) {
        machine.model = name;
    } else {
        for (auto& figure : read_figures_file(name)) {
            if (figure.first == "model") {
                machine.model = figure.second;
            } else {
                machine.settings.push_back(std::move(figure));
            }
        }
    }
    for (const auto& [key, value] : settings.assignments("set")) {
        machine.settings.emplace_back(trim(key), trim(value));
    }
    return machine;
}

campaign::FaultList faults_of(const Settings& settings) {
    campaign::FaultList faults;
    for (const std::string& text : settings.list("fault")) {
        const campaign::FaultList some = fault::parse_faults(text);
        faults.insert(faults.end(), some.begin(), some.end());
    }
    return faults;
}

} // namespace upset::cli
