// Branches, jumps, calls and returns.
#include "sim/exec/jit/emitter.hpp"

#include <bit>

namespace upset::sim::jit {
namespace {

using x86::CondCode;

CondCode condition_of(Opcode branch) {
    switch (branch) {
    case Opcode::branch_equal: return CondCode::kE;
    case Opcode::branch_not_equal: return CondCode::kNE;
    case Opcode::branch_less: return CondCode::kL;
    case Opcode::branch_not_less: return CondCode::kGE;
    case Opcode::branch_less_unsigned: return CondCode::kB;
    default: return CondCode::kAE;
    }
}

} // namespace

/// Starts a record with an outcome of 0, and returns the outcome's place. It uses rax.
x86::Mem Translator::Emitter::log_branch(const Step& step) {
    const bool is_branch = group_of(step.operation.code) == Group::branch;
    const x86::Mem log =
        at(static_cast<void*>(is_branch ? &context_.branch_log : &context_.jump_log));
    a_.mov(rax, log);
    a_.mov(x86::qword_ptr(rax), BranchRecord::site_of(step.operation, step.pc));
    a_.lea(rax, x86::ptr(rax, sizeof(BranchRecord)));
    a_.mov(log, rax);
    return x86::dword_ptr(rax, -4);
}

void Translator::Emitter::emit_branch(const Step& step) {
    const CondCode condition = condition_of(step.operation.code);
    emit_comparison(step.operation.a, step.operation.b, 0);
    if (variant_.logs_branches) {
        x86::Mem outcome = log_branch(step);
        outcome.setSize(1);
        a_.set(condition, outcome);
    }
    emit_transfer(Inst::jccFromCond(condition), step);
}

/// Runs the skipped steps anyway, and takes back their results and their count if need be.
void Translator::Emitter::emit_selection(const Step& step) {
    const std::span skipped(&step + 1, step.skips);
    std::vector<Register> changed;
    for (const Step& member : skipped) {
        if (std::ranges::find(changed, member.operation.destination) == changed.end()) {
            changed.push_back(member.operation.destination);
        }
    }
    a_.xor_(x86::edx, x86::edx);
    emit_comparison(step.operation.a, step.operation.b, 0);
    a_.set(condition_of(step.operation.code), x86::dl);
    for (std::size_t index = 0; index < changed.size(); ++index) {
        a_.mov(at(&runtime_.scratch.at(index)), in_register(changed[index], rax));
    }
    for (const Step& member : skipped) {
        emit_integer(member.operation);
    }
    for (unsigned rest = step.skips; rest != 0; rest &= rest - 1) {
        a_.lea(budget, x86::ptr(budget, rdx, std::countr_zero(rest)));
    }
    a_.test(x86::edx, x86::edx);
    for (std::size_t index = 0; index < changed.size(); ++index) {
        const x86::Gp value = in_register(changed[index], rax);
        a_.cmovnz(value, at(&runtime_.scratch.at(index)));
        if (!is_held(changed[index])) {
            a_.mov(home(changed[index]), value);
        }
        constants_[changed[index]].reset();
    }
}

void Translator::Emitter::emit_jump(const Step& step) {
    const Operation& operation = step.operation;
    if (operation.code == Opcode::jump_register) {
        emit_indirect_jump(step);
        return;
    }
    if (variant_.logs_branches) {
        a_.mov(log_branch(step), static_cast<std::int32_t>(step.target_pc()));
    }
    commit_constant(operation.destination, address_in_register(operation, step.next_pc()));
    if (operation.hint() == JumpHint::call) {
        push_return(step.next_pc());
        emit_link(Inst::kIdCall, step.target_pc());
    } else {
        emit_transfer(Inst::kIdJmp, step);
    }
}

void Translator::Emitter::emit_indirect_jump(const Step& step) {
    const Operation& operation = step.operation;
    copy_to(rdx, operation.a);
    if (operation.immediate != 0) {
        a_.add(rdx, operation.immediate);
    }
    a_.and_(sized(rdx, operation.is_narrow ? 4 : 8), -2);
    if (variant_.logs_branches) {
        a_.mov(log_branch(step), x86::edx);
    }
    commit_constant(operation.destination, address_in_register(operation, step.next_pc()));
    change_registers(map_, usual_registers(), written_);

    if (operation.hint() == JumpHint::return_from_call) {
        const Label elsewhere = a_.newLabel();
        a_.cmp(rdx, x86::qword_ptr(x86::rsp, 8));
        a_.short_().jne(elsewhere);
        a_.ret(8);
        a_.bind(elsewhere);
        a_.mov(x86::rsp, at(&runtime_.entry_stack));
    }

    static_assert(sizeof(JumpTable::Slot) == 16);
    const x86::Mem slot = x86::qword_ptr(base, rax, 3, distance_to(table_));
    a_.mov(x86::eax, x86::edx);
    a_.and_(x86::eax, (JumpTable::size - 1) * 2);
    a_.cmp(slot, rdx);
    a_.jne(asmjit::imm(leave_to_rdx_));
    if (operation.hint() == JumpHint::call) {
        push_return(step.next_pc());
        a_.call(slot.cloneAdjusted(8));
    } else {
        a_.jmp(slot.cloneAdjusted(8));
    }
}

/// It may use rdx.
void Translator::Emitter::push_return(std::uint64_t pc) {
    if (asmjit::Support::isInt32(pc)) {
        a_.push(pc);
    } else {
        a_.mov(rdx, pc);
        a_.push(rdx);
    }
}

void Translator::Emitter::emit_transfer(asmjit::InstId instruction, const Step& step) {
    if (step.target) {
        a_.emit(instruction, labels_[*step.target]);
    } else if (instruction == Inst::kIdJmp) {
        emit_leave(step.target_pc());
    } else if (map_ == usual_registers()) {
        emit_link(instruction, step.target_pc());
    } else {
        side_exits_.push_back({a_.newLabel(), step.target_pc()});
        a_.emit(instruction, side_exits_.back().start);
    }
}

void Translator::Emitter::emit_leave(std::uint64_t pc) {
    change_registers(map_, usual_registers(), written_);
    emit_link(Inst::kIdJmp, pc);
}

/// A jump to a label that is not bound yet has a four-byte distance, which linking replaces.
void Translator::Emitter::emit_link(asmjit::InstId instruction, std::uint64_t pc) {
    const Label unlinked = a_.newLabel();
    a_.emit(instruction, unlinked);
    links_.push_back({unlinked, a_.offset(), pc});
}

} // namespace upset::sim::jit
