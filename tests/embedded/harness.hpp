// Runs lists of faults on the embedded back end.
#pragma once

#include "backend/embedded/embedded.hpp"
#include "campaign/outcome.hpp"
#include "fault/syntax.hpp"

namespace upset::test {

inline campaign::Workload workload_for(std::vector<std::string> command) {
    campaign::Workload workload;
    workload.command = std::move(command);
    workload.stdin_file = "/dev/null";
    return workload;
}

inline campaign::Workload guest(const std::string& name) {
    return workload_for({UPSET_GUESTS "/" + name});
}

inline std::vector<campaign::RunResult> run_all(campaign::Backend& backend,
                                                std::span<const campaign::FaultList> runs) {
    std::vector<campaign::RunResult> results(runs.size());
    const auto batch = backend.prepare(runs, 1);
    for (std::size_t task = 0; task < batch->tasks(); ++task) {
        batch->run(task, 0, [&](std::size_t run, campaign::RunResult result) {
            results.at(run) = std::move(result);
        });
    }
    return results;
}

inline campaign::RunResult run_one(campaign::Backend& backend, const std::string& faults) {
    const std::vector<campaign::FaultList> runs{fault::parse_faults(faults)};
    return run_all(backend, runs).front();
}

} // namespace upset::test
