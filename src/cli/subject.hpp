// Reads from the settings what is under test: the program, and the machine that runs it.
#pragma once

#include "backend/embedded/embedded.hpp"
#include "campaign/description.hpp"
#include "cli/settings.hpp"

namespace upset::cli {

campaign::Workload workload_of(const Settings& settings);
embedded::MachineChoice machine_of(const Settings& settings);

/// Those of `--fault`, which make one run.
campaign::FaultList faults_of(const Settings& settings);

struct ChosenBackend {
    std::unique_ptr<campaign::Backend> backend;
    campaign::Facts facts; ///< which back end and machine it is
};

/// The one place that knows which back ends exist.
ChosenBackend backend_of(const Settings& settings, const campaign::Workload& workload);

} // namespace upset::cli
