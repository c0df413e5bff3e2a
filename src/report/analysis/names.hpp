// What reports call the things that a run involves. Each name is empty where there is nothing.
#pragma once

#include "report/analysis/analysis.hpp"

namespace upset::report {

std::string variable_of(const Run& run);
/// That first consumed the fault.
std::string function_of(const Run& run);
/// `FILE:LINE` of that instruction, without the folders.
std::string line_of(const Run& run);
std::string line_name(const std::string& file, std::uint64_t line);
/// How a run ended that did not end as the golden run does.
std::string cause_of(const Run& run);
/// The architectural register that its only fault hit.
std::string register_of(const Run& run);

/// For a program without debug information: what that would add.
std::vector<std::string> debug_advice(const Summary& summary);

} // namespace upset::report
