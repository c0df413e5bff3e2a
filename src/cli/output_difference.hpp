// Shows where a run's output differs from the golden one.
#pragma once

#include "campaign/backend.hpp"

namespace upset::cli {

/// A few lines, whatever the outputs' size. They hold the outputs' own bytes, not yet escaped.
std::vector<std::string> output_difference(const std::vector<campaign::Output>& golden,
                                           const std::vector<campaign::Output>& faulty);

} // namespace upset::cli
