#include "sim/core/branch_predictor.hpp"

namespace upset::sim {

// Written without branches on the outcomes, which the host would mispredict as often as the guest.
inline bool BranchPredictor::predicts_direction(const BranchRecord& branch,
                                                std::uint32_t& history) {
    // By the old count, and by whether to count down, stay or count up.
    static constexpr std::array<std::array<std::uint8_t, 4>, 3> next{
        {{0, 0, 1, 2}, {0, 1, 2, 3}, {1, 2, 3, 3}}};
    const auto says_yes = [](Counter counter) { return static_cast<unsigned>(counter) >> 1; };
    const auto move = [](Counter& counter, unsigned direction) {
        counter = static_cast<Counter>(next[direction][static_cast<unsigned>(counter)]);
    };

    const unsigned taken = branch.outcome;
    std::uint16_t& local_history = local_histories_[(branch.pc() / 2) % local_histories_.size()];
    Counter& local = local_counters_[local_history % local_counters_.size()];
    GlobalEntry& global = global_[history % global_.size()];
    const unsigned local_wrong = says_yes(local) ^ taken;
    const unsigned global_wrong = says_yes(global.taken) ^ taken;
    const unsigned wrong = says_yes(global.prefers_global) != 0 ? global_wrong : local_wrong;

    move(global.prefers_global, 1 + local_wrong - global_wrong);
    move(global.taken, 2 * taken);
    move(local, 2 * taken);
    local_history = local_history << 1 | taken;
    history = history << 1 | taken;
    return wrong == 0;
}

inline bool BranchPredictor::predicts_jump(const BranchRecord& jump) {
    const std::uint32_t address = jump.outcome & BranchRecord::address_mask;
    if (jump.hint() == JumpHint::return_from_call) {
        return returns_[--return_depth_ % returns_.size()] == address;
    }
    if (jump.hint() == JumpHint::call) {
        returns_[return_depth_++ % returns_.size()] = jump.next_pc();
    }
    Target& target = targets_[(jump.pc() / 2) % targets_.size()];
    const bool is_known = target.site == jump.site && target.address == address;
    target = {jump.site, address};
    return is_known;
}

void BranchPredictor::process(std::span<const BranchRecord> branches,
                              std::span<const BranchRecord> jumps) {
    std::uint32_t history = global_history_;
    std::uint64_t wrong = 0;
    for (const BranchRecord& branch : branches) {
        wrong += predicts_direction(branch, history) ? 0 : 1;
    }
    for (const BranchRecord& jump : jumps) {
        wrong += predicts_jump(jump) ? 0 : 1;
    }
    global_history_ = history;
    mispredictions_ += wrong;
}

} // namespace upset::sim
