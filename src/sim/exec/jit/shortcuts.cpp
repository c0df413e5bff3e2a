#include "sim/exec/jit/shortcuts.hpp"

namespace upset::sim::jit {
namespace {

/// These never call `serve`, and leave rdx alone.
bool is_simple(const Operation& operation) {
    const bool is_shift =
        operation.code >= Opcode::shift_left && operation.code <= Opcode::shift_right_signed;
    return operation.code <= Opcode::bit_xor || (is_shift && operation.b == zero_register);
}

bool is_store(const Operation& operation) {
    return operation.code == Opcode::store;
}

} // namespace

void find_selections(std::vector<Step>& steps) {
    for (std::size_t index = 0; index < steps.size(); ++index) {
        Step& branch = steps[index];
        if (group_of(branch.operation.code) != Group::branch || !branch.target ||
            *branch.target <= index + 1 || *branch.target > index + 1 + most_skipped) {
            continue;
        }
        const std::span skipped(&steps[index + 1], &steps[*branch.target]);
        if (std::ranges::all_of(skipped, [](const Step& step) {
                return step.jumps_to_it == 0 && is_simple(step.operation) &&
                       step.operation.destination != discard_register;
            })) {
            --steps[*branch.target].jumps_to_it;
            branch.target.reset();
            branch.skips = skipped.size();
        }
    }
}

void group_accesses(std::vector<Step>& steps) {
    for (Step& first : steps) {
        const Operation& leader = first.operation;
        if (group_of(leader.code) != Group::memory || first.is_covered) {
            continue;
        }
        Span span{leader.immediate, leader.immediate + leader.width};
        RegisterSet written = leader.writes();
        for (Step& step : std::span(&first, first.remaining).subspan(1)) {
            const Operation& access = step.operation;
            if ((written >> leader.a & 1) != 0) {
                break;
            }
            written |= access.writes();
            const Span wider{std::min(span.from, access.immediate),
                             std::max(span.to, access.immediate + access.width)};
            if (group_of(access.code) == Group::memory && access.a == leader.a &&
                !step.is_covered && is_store(access) == is_store(leader) &&
                wider.to - wider.from <= static_cast<std::int32_t>(line_size)) {
                span = wider;
                step.is_covered = true;
                first.covers = span;
            }
        }
    }
}

void find_unused_upper_halves(std::vector<Step>& steps) {
    constexpr RegisterSet all = ~RegisterSet{0};
    std::vector<bool> may_be_undone(steps.size());
    for (std::size_t index = 0; index < steps.size(); ++index) {
        std::fill_n(may_be_undone.begin() + static_cast<std::ptrdiff_t>(index) + 1,
                    steps[index].skips, true);
    }
    RegisterSet used = all;
    for (std::size_t index = steps.size(); index-- > 0;) {
        Step& step = steps[index];
        const Operation& operation = step.operation;
        used = step.remaining == 1 ? all : used;
        if (!is_simple(operation) || may_be_undone[index]) {
            used = all;
            continue;
        }
        step.keeps_only_low_half = (used & operation.writes()) == 0;
        const bool moves_bits_down = operation.code >= Opcode::shift_right;
        const bool reads_upper_halves =
            operation.width == 8 && (!step.keeps_only_low_half || moves_bits_down);
        used = (used & ~operation.writes()) | (reads_upper_halves ? operation.reads() : 0);
    }
}

} // namespace upset::sim::jit
