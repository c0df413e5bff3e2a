// Counts the mispredictions of a processor that learns each branch's outcome before the next.
#pragma once

#include "sim/exec/branch_record.hpp"
#include "sim/prediction/tournament.hpp"

#include <span>

namespace upset::sim {

class InOrderPredictor {
public:
    explicit InOrderPredictor(const PredictorConfig& config)
        : directions_(config), targets_(config.targets), returns_(config.returns) {}

    /// Predicts each branch and then learns from it, in program order.
    void process(std::span<const BranchRecord> branches, std::span<const BranchRecord> jumps);
    [[nodiscard]] std::uint64_t mispredictions() const { return mispredictions_; }

private:
    struct Target {
        std::uint32_t site;
        std::uint32_t address;
    };

    bool predicts_jump(const BranchRecord& jump);

    Tournament directions_;
    std::vector<Target> targets_;
    std::vector<std::uint32_t> returns_;
    std::uint32_t return_depth_ = 0;
    std::uint32_t global_history_ = 0;
    std::uint64_t mispredictions_ = 0;
};

} // namespace upset::sim
