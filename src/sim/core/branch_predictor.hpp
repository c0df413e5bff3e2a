// A tournament predictor with a branch target buffer and a return stack, of gem5's default sizes.
#pragma once

#include "sim/exec/branch_record.hpp"

#include <span>

namespace upset::sim {

class BranchPredictor {
public:
    /// Predicts each branch and then learns from it, in program order.
    void process(std::span<const BranchRecord> branches, std::span<const BranchRecord> jumps);
    [[nodiscard]] std::uint64_t mispredictions() const { return mispredictions_; }

private:
    /// Two bits; 2 and 3 say yes.
    enum class Counter : std::uint8_t {};

    struct GlobalEntry {
        Counter taken;
        Counter prefers_global;
    };
    struct Target {
        std::uint32_t site;
        std::uint32_t address;
    };

    bool predicts_direction(const BranchRecord& branch, std::uint32_t& history);
    bool predicts_jump(const BranchRecord& jump);

    std::array<std::uint16_t, 2048> local_histories_{};
    std::array<Counter, 2048> local_counters_{};
    std::array<GlobalEntry, 8192> global_{};
    std::array<Target, 4096> targets_{};
    std::array<std::uint32_t, 16> returns_{};
    std::uint32_t return_depth_ = 0;
    std::uint32_t global_history_ = 0;
    std::uint64_t mispredictions_ = 0;
};

} // namespace upset::sim
