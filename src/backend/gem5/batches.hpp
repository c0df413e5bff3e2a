// The two ways to run faults: one gem5 process for each, or pruned and forked.
#pragma once

#include "backend/gem5/subject.hpp"

namespace upset::gem5 {

std::unique_ptr<campaign::Batch> make_batch(Subject& subject,
                                            std::span<const campaign::FaultList> runs,
                                            unsigned workers, campaign::Acceleration acceleration);

} // namespace upset::gem5
