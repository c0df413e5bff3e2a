// Finds the moments of the golden run that a window covers.
#pragma once

#include "backend/embedded/golden.hpp"

namespace upset::embedded {

/// Throws InputError if there are none.
std::vector<campaign::TimeSpan> spans_of(const campaign::Window& window, const Subject& subject,
                                         const Golden& golden, sim::Machine& machine);

} // namespace upset::embedded
