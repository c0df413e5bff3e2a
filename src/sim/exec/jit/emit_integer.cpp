// Integer arithmetic.
#include "sim/exec/integer.hpp"
#include "sim/exec/jit/emitter.hpp"

namespace upset::sim::jit {

void Translator::Emitter::emit_integer(const Operation& operation) {
    if (operation.destination == discard_register) {
        return;
    }
    if (const auto a = constant_in(operation.a), b = constant_in(operation.b); a && b) {
        commit_constant(operation.destination,
                        integer_result(operation, *a, *b + operation.immediate));
        return;
    }
    switch (operation.code) {
    case Opcode::add: emit_addition(operation); break;
    case Opcode::subtract: emit_binary(operation, Inst::kIdSub); break;
    case Opcode::bit_and: emit_binary(operation, Inst::kIdAnd); break;
    case Opcode::bit_or: emit_binary(operation, Inst::kIdOr); break;
    case Opcode::bit_xor: emit_binary(operation, Inst::kIdXor); break;
    case Opcode::multiply: emit_binary(operation, Inst::kIdImul); break;
    case Opcode::shift_left: emit_shift(operation, Inst::kIdShl, Inst::kIdShlx); break;
    case Opcode::shift_right: emit_shift(operation, Inst::kIdShr, Inst::kIdShrx); break;
    case Opcode::shift_right_signed: emit_shift(operation, Inst::kIdSar, Inst::kIdSarx); break;
    case Opcode::less:
    case Opcode::less_unsigned:
        a_.xor_(x86::edx, x86::edx);
        emit_comparison(operation.a, operation.b, operation.immediate);
        a_.set(operation.code == Opcode::less ? x86::CondCode::kL : x86::CondCode::kB, x86::dl);
        commit(operation.destination, rdx);
        break;
    case Opcode::multiply_high:
    case Opcode::multiply_high_unsigned:
        copy_to(rax, operation.a);
        a_.emit(operation.code == Opcode::multiply_high ? Inst::kIdImul : Inst::kIdMul,
                sized(rdx, operation.width), sized(rax, operation.width),
                operand(operation.b, operation.width));
        commit_word(operation.destination, rdx, operation.width);
        break;
    case Opcode::multiply_high_mixed: a_.jmp(interpret()); break;
    default: emit_division(operation); break;
    }
}

/// A left shift whose result only the next instruction sees: to extend with zeros, or to index.
bool Translator::Emitter::emit_shift_pair(const Operation& first, const Operation& second) {
    const Register destination = first.destination;
    if (first.code != Opcode::shift_left || first.b != zero_register || first.width != 8 ||
        second.destination != destination || second.width != 8 || destination == discard_register ||
        is_forced(destination) || (second.a == destination) == (second.b == destination)) {
        return false;
    }
    const x86::Gp result = result_register(destination);
    const int amount = first.immediate;
    if (second.code == Opcode::add && second.b != zero_register && amount <= 3) {
        const x86::Gp start = in_register(second.a == destination ? second.b : second.a, rdx);
        a_.lea(result, x86::ptr(start, in_register(first.a, rax), amount));
    } else if (second.code == Opcode::shift_right && second.b == zero_register &&
               (amount == 32 || amount == 48) && second.immediate <= amount) {
        a_.emit(amount == 32 ? Inst::kIdMov : Inst::kIdMovzx, result.r32(),
                operand(first.a, (64 - amount) / 8));
        if (second.immediate < amount) {
            a_.shl(result, amount - second.immediate);
        }
    } else {
        return false;
    }
    commit(destination, result);
    return true;
}

void Translator::Emitter::emit_addition(const Operation& operation) {
    const Register destination = operation.destination;
    const x86::Gp result = result_register(destination);
    const bool only_copies = operation.b == zero_register && operation.immediate == 0;
    if (only_copies && operation.width == 4) {
        a_.emit(Inst::kIdMovsxd, result, nearest(operation.a, 4));
        commit(destination, result);
    } else if (only_copies) {
        commit_word(destination, in_register(operation.a, result), operation.width);
    } else if (is_held(operation.a) && operation.b == zero_register) {
        a_.lea(result, x86::ptr(held_[operation.a], operation.immediate));
        commit_word(destination, result, operation.width);
    } else if (is_held(operation.a) && is_held(operation.b) && destination != operation.a &&
               destination != operation.b) {
        a_.lea(result, x86::ptr(held_[operation.a], held_[operation.b]));
        commit_word(destination, result, operation.width);
    } else {
        emit_binary(operation, Inst::kIdAdd);
    }
}

/// Changes a register that is in the Context with one instruction, if that will do.
bool Translator::Emitter::emit_in_place(const Operation& operation, asmjit::InstId instruction) {
    const Register destination = operation.destination;
    if (operation.a != destination || !nearest(destination, 8).isMem() || is_forced(destination) ||
        instruction == Inst::kIdImul || (operation.b != zero_register && !is_held(operation.b)) ||
        operation.width != 8) {
        return false;
    }
    a_.emit(instruction, home(destination),
            operation.b == zero_register ? asmjit::Operand(asmjit::imm(operation.immediate))
                                         : held_[operation.b]);
    constants_[destination].reset();
    return true;
}

/// The low half of each of these results depends on the operands' low halves alone.
void Translator::Emitter::emit_binary(const Operation& operation, asmjit::InstId instruction) {
    const Register destination = operation.destination;
    if (instruction == Inst::kIdAnd && operation.b == zero_register &&
        operation.immediate == 0xff) {
        a_.emit(Inst::kIdMovzx, result_register(destination).r32(), nearest(operation.a, 1));
        commit(destination, result_register(destination));
        return;
    }
    if (emit_in_place(operation, instruction)) {
        return;
    }
    Register first = operation.a;
    Register second = operation.b;
    if (second == destination && instruction != Inst::kIdSub) {
        std::swap(first, second);
    }
    const bool overwrites_second = second == destination && first != destination;
    const x86::Gp result = overwrites_second ? rax : result_register(destination);
    copy_to(result, first);
    if (operation.b != zero_register) {
        a_.emit(instruction, result, operand(second));
    } else if (instruction == Inst::kIdImul) {
        a_.imul(result, result, operation.immediate);
    } else {
        a_.emit(instruction, result, asmjit::imm(operation.immediate));
    }
    commit_word(destination, result, operation.width);
}

void Translator::Emitter::emit_shift(const Operation& operation, asmjit::InstId by_constant,
                                     asmjit::InstId by_register) {
    const unsigned width = operation.width;
    const x86::Gp result = result_register(operation.destination);
    if (operation.b != zero_register) {
        const x86::Gp amount = in_register(operation.b, rdx);
        a_.emit(by_register, sized(result, width), sized(in_register(operation.a, rax), width),
                sized(amount, width));
        commit_word(operation.destination, result, width);
        return;
    }
    if (emit_in_place(operation, by_constant)) {
        return;
    }
    if (by_constant == Inst::kIdShl && operation.immediate == 1 && is_held(operation.a)) {
        a_.lea(result, x86::ptr(held_[operation.a], held_[operation.a]));
        commit_word(operation.destination, result, width);
        return;
    }
    copy_to(result, operation.a);
    a_.emit(by_constant, sized(result, width), asmjit::imm(operation.immediate));
    const bool has_clear_sign = by_constant == Inst::kIdShr && operation.immediate != 0;
    commit_word(operation.destination, result, has_clear_sign ? 8 : width);
}

/// Sets the host's flags for a - (b + immediate).
void Translator::Emitter::emit_comparison(Register a, Register b, std::int32_t immediate) {
    if (b != zero_register) {
        a_.emit(Inst::kIdCmp, in_register(a, rax), operand(b));
    } else if (immediate == 0 && is_held(a)) {
        a_.test(held_[a], held_[a]);
    } else {
        a_.emit(Inst::kIdCmp, operand(a), asmjit::imm(immediate));
    }
}

/// The host traps on a divisor of 0, and can on one of -1.
void Translator::Emitter::emit_division(const Operation& operation) {
    const Opcode code = operation.code;
    const bool is_signed = code == Opcode::divide || code == Opcode::remainder;
    const x86::Gp low = sized(rax, operation.width);
    const x86::Gp high = sized(rdx, operation.width);
    copy_to(rax, operation.b);
    a_.inc(low);
    a_.cmp(low, 1);
    a_.jbe(interpret());
    copy_to(rax, operation.a);
    if (is_signed) {
        a_.emit(operation.width == 4 ? Inst::kIdCdq : Inst::kIdCqo, high, low);
    } else {
        a_.xor_(x86::edx, x86::edx);
    }
    a_.emit(is_signed ? Inst::kIdIdiv : Inst::kIdDiv, high, low,
            operand(operation.b, operation.width));
    commit_word(operation.destination, code < Opcode::remainder ? rax : rdx, operation.width);
}

} // namespace upset::sim::jit
