// Reads from the settings what is under test: the program, and the machine that runs it.
#pragma once

#include "backend/embedded/embedded.hpp"

#include "cli/settings.hpp"

namespace upset::cli {

campaign::Workload workload_of(const Settings& settings);
embedded::MachineChoice
machine_of(const Settings& settings,
           const std::string& default_model = embedded::MachineChoice().model);

/// Those of `--fault`, which make one run.
campaign::FaultList faults_of(const Settings& settings);

} // namespace upset::cli
