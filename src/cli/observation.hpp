// Reads from the settings what a campaign observes, and which shortcuts it may take.
#pragma once

#include "campaign/description.hpp"
#include "cli/settings.hpp"

namespace upset::cli {

/// Sets the observer, the acceleration and the lossy modes. Refuses what contradicts itself.
void read_observation(const Settings& settings, campaign::Workload& workload);

/// The name of GeFIN's configuration, if one was chosen.
campaign::Facts configuration_facts(const Settings& settings);

} // namespace upset::cli
