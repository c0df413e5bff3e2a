// Reads from the settings what counts as wrong output.
#pragma once

#include "campaign/output_rules.hpp"
#include "cli/settings.hpp"

namespace upset::cli {

/// Refuses all that can be refused without the golden run.
campaign::OutputRules rules_of(const Settings& settings, campaign::Observer observer);

} // namespace upset::cli
