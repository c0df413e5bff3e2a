// Draws the faults of a run. The order of its draws is part of what a seed means.
#pragma once

#include "campaign/fault_model.hpp"
#include "campaign/timeline.hpp"
#include "fault/gaps.hpp"

namespace upset::campaign {

/// What is sampled by itself: one target, or a pair of them that each run hits both of.
struct Stratum {
    std::string name;
    std::vector<FaultSpace> spaces;
};

std::uint64_t sampled_bits(const FaultSpace& space);

/// Whether `--class-first` changes how `space` is sampled.
bool draws_class_first(const FaultModel& model, const FaultSpace& space);

class Sampler {
public:
    /// `timeline` is the model's window on `clock`, and is not used under `at`.
    Sampler(FaultModel model, fault::Clock clock, Timeline timeline);

    /// In order of time. A pure function of the seed, the stratum and `index`.
    [[nodiscard]] FaultList draw(const Stratum& stratum, std::uint64_t index) const;

private:
    [[nodiscard]] fault::Trigger trigger_at(std::uint64_t tick) const;
    const CellGroup& draw_group(fault::Random& random, const FaultSpace& space) const;
    void strike(fault::Random& random, const FaultSpace& space, const fault::Trigger& trigger,
                FaultList& faults) const;

    FaultModel model_;
    fault::Clock clock_;
    Timeline timeline_;
    fault::Gaps gaps_;
};

} // namespace upset::campaign
