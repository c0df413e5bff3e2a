// A run's performance counters, and the figures that follow from them.
#pragma once

#include "sim/core/machine.hpp"

#include <map>

namespace upset::embedded {

/// The 20 counters of CHAOS's table II. The machine must have counted instruction classes.
std::map<std::string, std::uint64_t> counters_of(sim::Machine& machine);

/// The ratios of CHAOS's table I, but for those that the machine has no parts for.
std::map<std::string, double> figures_of(sim::Machine& machine);

} // namespace upset::embedded
