// Finds the flips of an exhaustive campaign that need a run.
#pragma once

#include "backend/gem5/subject.hpp"

namespace upset::gem5 {

/// A class for each cell and cycle at which a flip is not provably dead. None has more than one
/// cycle: gem5 shows some accesses only later than they happen, which is safe for pruning alone.
campaign::FlipClasses live_flips(Subject& subject, const std::string& target,
                                 std::span<const campaign::TimeSpan> spans);

} // namespace upset::gem5
