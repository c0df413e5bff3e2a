// The targets of our machines, and their fault spaces.
#pragma once

#include "backend/embedded/subject.hpp"

namespace upset::embedded {

/// Gives the physical lines that the golden run touches, in order.
using TouchedLines = std::function<std::vector<sim::PhysicalLine>()>;

std::vector<campaign::TargetDescription> describe_targets(const Subject& subject);

campaign::FaultSpace space_of(const std::string& target, campaign::SpaceOptions options,
                              const Subject& subject, const TouchedLines& touched_lines);

} // namespace upset::embedded
