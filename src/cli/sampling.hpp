// Reads from the settings which faults to draw, how many, and how to share the work.
#pragma once

#include "campaign/fault_model.hpp"
#include "campaign/schedule.hpp"
#include "cli/settings.hpp"

namespace upset::cli {

campaign::FaultModel model_of(const Settings& settings, const campaign::Backend& backend);

struct SampleSize {
    std::uint64_t runs_per_target = 0;
    double confidence = 0;
};

SampleSize sample_size_of(const Settings& settings);

campaign::Schedule schedule_of(const Settings& settings);

} // namespace upset::cli
