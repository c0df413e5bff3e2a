// Holds a campaign's rates against the user's limits.
#pragma once

#include "report/summary.hpp"

namespace upset::report {

struct RateLimit {
    std::optional<campaign::Outcome> outcome; ///< or all failures
    double most = 0;
};

/// A sentence for each rate whose upper bound passes its limit, or that is not known.
std::vector<std::string> breaches_of(const Summary& summary, std::span<const RateLimit> limits);

} // namespace upset::report
