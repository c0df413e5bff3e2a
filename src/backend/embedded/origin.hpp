// What a fault hits at the moment of its injection, in the terms of the core and of the program.
#pragma once

#include "backend/embedded/golden.hpp"
#include "backend/embedded/sites.hpp"

namespace upset::embedded {

/// `named` is the location that the user gave, and `bound` what it means now.
campaign::Part part_of(const Location& named, const Location& bound, sim::Machine& machine);

/// The fault's location must be bound.
campaign::Holding holding_of(const ArmedFault& fault, const Golden& golden, sim::Machine& machine);

} // namespace upset::embedded
