// How well a threshold on a quantity tells two classes of runs apart. A run above it is flagged.
#pragma once

#include "stats/distribution.hpp"
#include "stats/estimate.hpp"

namespace upset::stats {

/// The area under the ROC curve: the chance that a positive run lies above a negative one, with
/// half of the ties. The interval inverts a score test, so it has a width even at 0 and 1.
Estimate area_under_curve(const Distribution& positive, const Distribution& negative,
                          double confidence);

/// The one that maximizes the flagged share of positives less that of negatives (Youden's J).
double best_threshold(const Distribution& positive, const Distribution& negative);

} // namespace upset::stats
