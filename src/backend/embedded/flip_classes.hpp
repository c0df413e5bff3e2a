// Divides a target's single flips into classes that have the same outcome.
//
// Between two accesses to a cell, it does not matter when one of its bits flips. If the second
// access overwrites or discards the cell, the flip is masked, and needs no run.
#pragma once

#include "backend/embedded/golden.hpp"

namespace upset::embedded {

/// Throws InputError if there are too many.
campaign::FlipClasses find_flip_classes(const std::string& target,
                                        std::span<const campaign::TimeSpan> spans,
                                        const Subject& subject, const Golden& golden,
                                        sim::Machine& machine);

} // namespace upset::embedded
