// How many runs a wanted precision takes.
#pragma once

#include <cstdint>

namespace upset::stats {

/// The normal quantile t that leaves (1 - confidence) / 2 above it; 0 < confidence < 1.
double critical_value(double confidence);

/// t^2 / (4 margin^2) to the nearest integer, and at least 1 (Leveugle et al., DATE 2009).
std::uint64_t sample_size(double margin, double confidence);

} // namespace upset::stats
