// Sets variants beside the first of them, and tells which differences are significant.
#pragma once

#include "report/summary.hpp"

namespace upset::report {

/// Throws InputError for campaigns that cannot be compared.
std::vector<Table> compare(std::span<const Summary> campaigns);

} // namespace upset::report
