#include "cli/observation.hpp"

#include "common/error.hpp"

#include <limits>

namespace upset::cli {
namespace {

using campaign::Acceleration;
using campaign::Observer;

/// A row of GeFIN's table II.
struct Configuration {
    const char* name;
    Acceleration acceleration;
    std::optional<std::uint64_t> limit;
};

constexpr std::array<Configuration, 4> configurations{{
    {"baseline", Acceleration::none, {}},
    {"early", Acceleration::prune, {}},
    {"early-fwd", Acceleration::start_late, {}},
    {"early-fwd-sw", Acceleration::start_late, 100'000},
}};

const Configuration* configuration_of(const Settings& settings) {
    std::vector<std::string> names;
    names.reserve(configurations.size());
    for (const Configuration& configuration : configurations) {
        names.emplace_back(configuration.name);
    }
    const auto chosen = settings.choice("gefin", names);
    return chosen ? &configurations.at(*chosen) : nullptr;
}

Observer observer_of(const Settings& settings) {
    const bool observes_flow = settings.choice("observe", {"output", "program-flow"}) == 1;
    if (!settings.flag("observe-timing")) {
        return observes_flow ? Observer::program_flow : Observer::output;
    }
    if (!observes_flow) {
        throw InputError("--observe-timing is about the program flow; add --observe program-flow");
    }
    return Observer::timed_program_flow;
}

void refuse_contradictions(const Settings& settings, const campaign::Workload& workload) {
    if (workload.observer != Observer::output) {
        for (const std::string name : {"early-switch", "detect", "corrected"}) {
            if (settings.has(name) && settings.text(name) != "false") {
                throw InputError("--" + name +
                                 " is about what follows a fault's first effect, where --observe "
                                 "program-flow ends a run; leave one out");
            }
        }
    }
    const bool is_lossy = workload.lossy != campaign::LossyModes{};
    if (workload.counters && (is_lossy || workload.observer != Observer::output)) {
        throw InputError("--counters needs whole runs on the microarchitecture, which --observe "
                         "program-flow and the lossy shortcuts cut short; leave one out");
    }
    if ((workload.lossy.idle_limit || workload.lossy.manifestation_limit) &&
        settings.flag("exhaustive")) {
        throw InputError("--exhaustive makes one run for flips at different moments, which a "
                         "lossy limit tells apart; leave one out");
    }
}

} // namespace

void read_observation(const Settings& settings, campaign::Workload& workload) {
    constexpr std::uint64_t longest = std::numeric_limits<std::int64_t>::max();
    workload.observer = observer_of(settings);
    if (const Configuration* chosen = configuration_of(settings)) {
        workload.acceleration = chosen->acceleration;
        workload.lossy = {chosen->limit, chosen->limit,
                          chosen->limit && workload.observer == Observer::output};
    } else {
        workload.acceleration = settings.choice("accel", {"exact", "none"}) == 1
                                    ? Acceleration::none
                                    : Acceleration::exact;
        workload.lossy = {settings.integer("idle-limit", 1, longest),
                          settings.integer("manifestation-limit", 1, longest),
                          settings.flag("early-switch")};
    }
    refuse_contradictions(settings, workload);
}

campaign::Facts configuration_facts(const Settings& settings) {
    const Configuration* chosen = configuration_of(settings);
    return chosen != nullptr ? campaign::Facts{{campaign::key::gefin, chosen->name}}
                             : campaign::Facts{};
}

} // namespace upset::cli
