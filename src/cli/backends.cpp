#include "cli/backends.hpp"

#include "backend/gem5/gem5.hpp"
#include "cli/subject.hpp"
#include "common/error.hpp"

#include <fmt/core.h>

namespace upset::cli {
namespace {

ChosenBackend on_embedded(const Settings& settings, const campaign::Workload& workload) {
    for (const char* option : {"gem5", "gem5-config", "gem5-arg"}) {
        if (settings.has(option)) {
            throw InputError(fmt::format("--{} is for gem5; add --backend gem5", option));
        }
    }
    const embedded::MachineChoice machine = machine_of(settings);
    ChosenBackend chosen{embedded::make_backend(workload, machine),
                         {{"backend", "embedded"}, {campaign::key::machine, machine.model}}};
    if (machine.firmware) {
        chosen.facts.emplace_back(campaign::key::board, "virt");
        for (const auto& [name, values] :
             {std::pair("until", machine.firmware->until),
              std::pair("output-var", machine.firmware->output_variables)}) {
            for (std::size_t index = 0; index < values.size(); ++index) {
                chosen.facts.emplace_back(fmt::format("{}.{}", name, index + 1), values[index]);
            }
        }
    }
    return chosen;
}

ChosenBackend on_gem5(const Settings& settings, const campaign::Workload& workload) {
    if (workload.observer != campaign::Observer::output ||
        workload.lossy != campaign::LossyModes{}) {
        throw InputError("--observe program-flow and the lossy shortcuts are for the embedded back "
                         "end; leave out --backend gem5, and use --machine o3");
    }
    gem5::Setup setup;
    const auto binary = settings.text("gem5");
    if (!binary) {
        throw InputError("--backend gem5 needs a gem5; name one that has our modules with --gem5");
    }
    setup.binary = *binary;
    setup.config_script = settings.text("gem5-config");
    setup.config_arguments = settings.list("gem5-arg");
    if (!setup.config_script && settings.has("gem5-arg")) {
        throw InputError("--gem5-arg is for a script's arguments; add --gem5-config SCRIPT");
    }
    embedded::MachineChoice machine = machine_of(settings, setup.model);
    if (machine.firmware) {
        throw InputError("--board is for the embedded back end; for gem5, describe the system with "
                         "--gem5-config");
    }
    setup.model = std::move(machine.model);
    setup.settings = std::move(machine.settings);

    ChosenBackend chosen{
        gem5::make_backend(workload, setup),
        {{"backend", "gem5"}, {campaign::key::machine, setup.config_script.value_or(setup.model)}}};
    if (workload.command.empty()) {
        chosen.facts.emplace_back(campaign::key::program, setup.config_script.value());
    }
    for (std::size_t index = 0; index < setup.config_arguments.size(); ++index) {
        chosen.facts.emplace_back(fmt::format("gem5-arg.{}", index + 1),
                                  setup.config_arguments[index]);
    }
    return chosen;
}

} // namespace

ChosenBackend backend_of(const Settings& settings, const campaign::Workload& workload) {
    const bool wants_gem5 = settings.choice("backend", {"embedded", "gem5"}) == 1;
    ChosenBackend chosen = (wants_gem5 ? on_gem5 : on_embedded)(settings, workload);
    chosen.facts.emplace_back("simulator", "upset " UPSET_VERSION);
    for (const auto& [key, value] : chosen.backend->figures()) {
        chosen.facts.emplace_back("machine." + key, value);
    }
    return chosen;
}

} // namespace upset::cli
