#include "sim/prediction/speculative_predictor.hpp"

namespace upset::sim {
namespace {

bool is_conditional(const Operation& operation) {
    return group_of(operation.code) == Group::branch;
}

bool is_return(const Operation& operation) {
    return operation.hint() == JumpHint::return_from_call;
}

} // namespace

void SpeculativePredictor::predict(const Operation& operation, std::uint64_t pc, Guess& guess) {
    guess.path = path_;
    guess.is_late = false;
    if (is_conditional(operation)) {
        guess.lookup = directions_.look_up(pc, global_history_);
    } else {
        guess.lookup.global_history = global_history_;
    }
    guess.next_pc = operation.code == Opcode::jump_register ? guess_indirect(operation, pc)
                                                            : guess_direct(operation, pc, guess);
    guess.is_taken = guess.next_pc != pc + operation.length;
    follow(operation, pc, guess);
}

inline std::uint64_t SpeculativePredictor::guess_direct(const Operation& operation,
                                                        std::uint64_t pc, Guess& guess) {
    const DirectTarget entry = direct_target(pc);
    const bool is_known = entry.word == static_cast<std::uint32_t>(pc / 4);
    if (is_conditional(operation) && !(guess.lookup.is_taken && is_known)) {
        return pc + operation.length;
    }
    const std::uint64_t target = pc + operation.immediate;
    if (!is_known || (pc / 4 * 4) + entry.distance != target) {
        guess.is_late = true;
        learn_direct(pc, target);
    }
    return target;
}

std::uint64_t SpeculativePredictor::guess_indirect(const Operation& operation, std::uint64_t pc) {
    if (is_return(operation)) {
        return top_return() != 0 ? top_return() : pc + operation.length;
    }
    for (const IndirectTarget& entry : indirect_set(pc)) {
        if (entry.pc == pc) {
            return entry.target;
        }
    }
    return pc + operation.length;
}

inline void SpeculativePredictor::follow(const Operation& operation, std::uint64_t pc,
                                         Guess& guess) {
    const bool taken = guess.is_taken;
    global_history_ = global_history_ << 1 | (taken ? 1 : 0);
    if (is_conditional(operation)) {
        directions_.extend_history(guess.lookup, taken);
    } else if (is_return(operation)) {
        --return_depth_;
    } else {
        if (operation.code == Opcode::jump_register) {
            path_ = path_ << 16 | (guess.next_pc & 0xffff);
        }
        if (operation.hint() == JumpHint::call) {
            ++return_depth_;
            guess.return_address = top_return();
            top_return() = pc + operation.length;
        }
    }
}

void SpeculativePredictor::undo(const Operation& operation, const Guess& guess) {
    global_history_ = guess.lookup.global_history;
    path_ = guess.path;
    if (is_conditional(operation)) {
        directions_.restore_history(guess.lookup);
    } else if (is_return(operation)) {
        ++return_depth_;
    } else if (operation.hint() == JumpHint::call) {
        top_return() = guess.return_address;
        --return_depth_;
    }
}

void SpeculativePredictor::correct(const Operation& operation, std::uint64_t pc, Guess& guess,
                                   std::uint64_t next_pc) {
    undo(operation, guess);
    guess.is_taken =
        !is_conditional(operation) || next_pc != pc + (mistakes_length_ ? 4 : operation.length);
    if (operation.code != Opcode::jump_register) {
        if (guess.is_taken) {
            learn_direct(pc, next_pc);
        }
    } else if (!is_return(operation)) {
        IndirectSet& set = indirect_set(pc);
        set = {{{pc, next_pc}, set[set[0].pc == pc ? 1 : 0]}};
    }
    guess.next_pc = next_pc;
    follow(operation, pc, guess);
}

inline SpeculativePredictor::DirectTarget& SpeculativePredictor::direct_target(std::uint64_t pc) {
    return targets_[(pc / 4) & (targets_.size() - 1)];
}

void SpeculativePredictor::learn_direct(std::uint64_t pc, std::uint64_t target) {
    direct_target(pc) = {static_cast<std::uint32_t>(pc / 4),
                         static_cast<std::int32_t>(target - (pc / 4 * 4))};
}

SpeculativePredictor::IndirectSet& SpeculativePredictor::indirect_set(std::uint64_t pc) {
    const std::uint64_t targets = (path_ >> 2) ^ (path_ >> (16 + 4)) ^ (path_ >> (32 + 6));
    return indirect_[((pc / 4) ^ global_history_ ^ targets) % indirect_.size()];
}

} // namespace upset::sim
