#include "sim/prediction/in_order_predictor.hpp"

namespace upset::sim {

inline bool InOrderPredictor::predicts_jump(const BranchRecord& jump) {
    const std::uint32_t address = jump.outcome & BranchRecord::address_mask;
    if (jump.hint() == JumpHint::return_from_call) {
        return returns_[--return_depth_ & (returns_.size() - 1)] == address;
    }
    if (jump.hint() == JumpHint::call) {
        returns_[return_depth_++ & (returns_.size() - 1)] = jump.next_pc();
    }
    Target& target = targets_[(jump.pc() / 2) & (targets_.size() - 1)];
    const bool is_known = target.site == jump.site && target.address == address;
    target = {jump.site, address};
    return is_known;
}

void InOrderPredictor::process(std::span<const BranchRecord> branches,
                               std::span<const BranchRecord> jumps) {
    std::uint32_t history = global_history_;
    std::uint64_t wrong = 0;
    for (const BranchRecord& branch : branches) {
        const bool taken = branch.outcome != 0;
        const Tournament::Lookup lookup = directions_.look_up(branch.pc(), history);
        directions_.learn(lookup, taken);
        directions_.extend_history(lookup, taken);
        history = history << 1 | branch.outcome;
        wrong += lookup.is_taken != taken ? 1 : 0;
    }
    for (const BranchRecord& jump : jumps) {
        wrong += predicts_jump(jump) ? 0 : 1;
    }
    global_history_ = history;
    mispredictions_ += wrong;
}

} // namespace upset::sim
