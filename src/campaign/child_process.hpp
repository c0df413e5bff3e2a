// Runs a program of the user's, without a shell, and takes its answer.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

namespace upset::campaign {

/// The start of its standard output, or nothing if it has failed. `command` starts with a path.
/// Throws if it cannot start, passes the limit, or is killed from outside.
std::optional<std::string> output_of(std::vector<std::string> command, std::chrono::seconds limit,
                                     bool shows_errors);

} // namespace upset::campaign
