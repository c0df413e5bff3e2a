// Floating point on the host's unit.
//
// Rounding to nearest, x86 gives the same bits and flags for every result that is not NaN: both
// detect tininess after rounding. A NaN is computed again by softfloat, which raises at least the
// flags that the host has raised.
#include "sim/exec/floating.hpp"
#include "sim/exec/jit/emitter.hpp"

#include <bit>

namespace upset::sim::jit {
namespace {

using softfloat::Rounding;
using x86::xmm0;
using x86::xmm1;

asmjit::InstId by_width(unsigned width, asmjit::InstId narrow, asmjit::InstId wide) {
    return width == 4 ? narrow : wide;
}

asmjit::InstId arithmetic_instruction(Opcode code, unsigned width) {
    switch (code) {
    case Opcode::float_add: return by_width(width, Inst::kIdVaddss, Inst::kIdVaddsd);
    case Opcode::float_subtract: return by_width(width, Inst::kIdVsubss, Inst::kIdVsubsd);
    case Opcode::float_multiply: return by_width(width, Inst::kIdVmulss, Inst::kIdVmulsd);
    case Opcode::float_divide: return by_width(width, Inst::kIdVdivss, Inst::kIdVdivsd);
    case Opcode::float_square_root: return by_width(width, Inst::kIdVsqrtss, Inst::kIdVsqrtsd);
    case Opcode::float_multiply_add:
        return by_width(width, Inst::kIdVfmadd213ss, Inst::kIdVfmadd213sd);
    case Opcode::float_multiply_subtract:
        return by_width(width, Inst::kIdVfmsub213ss, Inst::kIdVfmsub213sd);
    case Opcode::float_negated_multiply_add:
        return by_width(width, Inst::kIdVfnmadd213ss, Inst::kIdVfnmadd213sd);
    case Opcode::float_negated_multiply_subtract:
        return by_width(width, Inst::kIdVfnmsub213ss, Inst::kIdVfnmsub213sd);
    default: return by_width(width, Inst::kIdVcvtsd2ss, Inst::kIdVcvtss2sd);
    }
}

} // namespace

void Translator::Emitter::emit_float(const Operation& operation) {
    const bool is_dynamic = operation.mode == dynamic_rounding;
    const Rounding rounding =
        is_dynamic ? Rounding::nearest_even : static_cast<Rounding>(operation.mode);
    const Opcode code = operation.code;
    const bool has_own_rounding =
        code == Opcode::float_from_integer ||
        (code == Opcode::float_to_integer && rounding != Rounding::nearest_away);
    if ((is_dynamic && !variant_.rounds_to_nearest) ||
        (rounding != Rounding::nearest_even && !has_own_rounding) ||
        code == Opcode::float_minimum || code == Opcode::float_maximum ||
        code == Opcode::float_classify) {
        a_.jmp(interpret());
        return;
    }
    switch (code) {
    case Opcode::float_copy_sign:
    case Opcode::float_copy_negated_sign:
    case Opcode::float_multiply_signs: emit_sign_injection(operation); break;
    case Opcode::float_equal:
    case Opcode::float_less:
    case Opcode::float_less_or_equal: emit_float_comparison(operation); break;
    case Opcode::float_to_integer: emit_to_integer(operation, rounding); break;
    case Opcode::float_from_integer:
        emit_from_integer(operation, rounding == Rounding::nearest_even);
        break;
    case Opcode::float_to_bits:
        a_.mov(sized(rax, operation.width), home(operation.a, operation.width));
        commit_word(operation.destination, rax, operation.width);
        break;
    case Opcode::float_from_bits:
        copy_to(rax, operation.a);
        commit_boxed(operation.destination, operation.width);
        break;
    default: emit_rounded(operation); break;
    }
}

void Translator::Emitter::check_boxes(const Operation& operation, unsigned width) {
    for (RegisterSet rest = width == 4 ? operation.reads() & ~boxed_ : 0; rest != 0;
         rest &= rest - 1) {
        a_.cmp(home(std::countr_zero(rest), 4).cloneAdjusted(4), -1);
        a_.jne(interpret());
    }
}

/// The value is in rax.
void Translator::Emitter::commit_boxed(Register destination, unsigned width) {
    if (width == 4) {
        a_.mov(rdx, nan_box);
        a_.or_(rax, rdx);
    }
    commit(destination, rax);
}

void Translator::Emitter::box_in_xmm0() {
    a_.vpcmpeqd(xmm1, xmm1, xmm1);
    a_.vunpcklps(xmm0, xmm0, xmm1);
}

/// A scalar instruction takes the rest of its result from its first source, and so keeps the box.
void Translator::Emitter::emit_rounded(const Operation& operation) {
    const bool converts = operation.code == Opcode::float_convert;
    const unsigned width = converts ? 12 - operation.width : operation.width;
    const asmjit::InstId instruction = arithmetic_instruction(operation.code, operation.width);
    check_boxes(operation, width);
    const x86::Xmm first = in_float_register(operation.a, xmm0);
    if (operation.c != zero_register) {
        const x86::Xmm second = in_float_register(operation.b, xmm1);
        if (first != xmm0) {
            a_.vmovaps(xmm0, first);
        }
        a_.emit(instruction, xmm0, second, float_operand(operation.c, width));
    } else if (operation.b != zero_register) {
        a_.emit(instruction, xmm0, first, float_operand(operation.b, width));
    } else {
        a_.emit(instruction, xmm0, first, first);
    }
    a_.emit(by_width(operation.width, Inst::kIdVucomiss, Inst::kIdVucomisd), xmm0, xmm0);
    a_.jp(interpret());
    if (converts && operation.width == 4) {
        box_in_xmm0();
    }
    commit_float_bits(operation.destination, xmm0);
}

/// Compilers use these to move, negate and take the absolute value, with a equal to b.
void Translator::Emitter::emit_sign_injection(const Operation& operation) {
    const unsigned width = operation.width;
    check_boxes(operation, width);
    const x86::Xmm first = in_float_register(operation.a, xmm0);
    if (operation.code == Opcode::float_copy_sign && operation.a == operation.b) {
        commit_float_bits(operation.destination, first);
        return;
    }
    // xmm1 gets the sign bit if a's must change.
    const x86::Mem sign = at(&runtime_.sign_bits.at(width / 8), 16);
    x86::Xmm change = in_float_register(operation.b, xmm1);
    if (operation.code != Opcode::float_multiply_signs) {
        a_.vxorps(xmm1, change, first);
        change = xmm1;
    }
    a_.emit(operation.code == Opcode::float_copy_negated_sign ? Inst::kIdVandnps : Inst::kIdVandps,
            xmm1, change, sign);
    a_.vxorps(xmm0, first, xmm1);
    commit_float_bits(operation.destination, xmm0);
}

/// These predicates are false for NaN, and only equality is quiet about it.
void Translator::Emitter::emit_float_comparison(const Operation& operation) {
    const unsigned width = operation.width;
    x86::CmpImm predicate = x86::CmpImm::kEQ;
    if (operation.code != Opcode::float_equal) {
        predicate = operation.code == Opcode::float_less ? x86::CmpImm::kLT : x86::CmpImm::kLE;
    }
    check_boxes(operation, width);
    const x86::Xmm first = in_float_register(operation.a, xmm0);
    a_.emit(by_width(width, Inst::kIdVcmpss, Inst::kIdVcmpsd), xmm0, first,
            float_operand(operation.b, width), asmjit::imm(predicate));
    a_.vmovd(x86::eax, xmm0);
    a_.and_(x86::eax, 1);
    commit(operation.destination, rax);
}

/// Only values well inside the integer's range are converted here.
void Translator::Emitter::emit_to_integer(const Operation& operation, Rounding rounding) {
    const auto format = static_cast<IntegerFormat>(operation.immediate);
    const unsigned width = operation.width;
    const float bound = format >= IntegerFormat::signed64 ? 0x1p62F : 0x1.fffp30F;
    check_boxes(operation, width);
    a_.mov(sized(rax, width), home(operation.a, width));
    if (format == IntegerFormat::signed32 || format == IntegerFormat::signed64) {
        a_.btr(sized(rax, width), (8 * width) - 1);
    }
    a_.mov(rdx, width == 4 ? std::bit_cast<std::uint32_t>(bound)
                           : std::bit_cast<std::uint64_t>(double{bound}));
    a_.cmp(rax, rdx);
    a_.jae(interpret());
    const x86::Gp result = result_register(operation.destination);
    x86::Xmm value = in_float_register(operation.a, xmm0);
    if (rounding == Rounding::down || rounding == Rounding::up) {
        a_.emit(
            by_width(width, Inst::kIdVroundss, Inst::kIdVroundsd), xmm0, value, value,
            asmjit::imm(rounding == Rounding::down ? x86::RoundImm::kDown : x86::RoundImm::kUp));
        value = xmm0;
    }
    a_.emit(rounding == Rounding::nearest_even
                ? by_width(width, Inst::kIdVcvtss2si, Inst::kIdVcvtsd2si)
                : by_width(width, Inst::kIdVcvttss2si, Inst::kIdVcvttsd2si),
            result, value);
    commit(operation.destination, result);
}

/// A small integer is exact, and so the same in every rounding mode.
void Translator::Emitter::emit_from_integer(const Operation& operation, bool is_nearest) {
    copy_to(rax, operation.a);
    switch (static_cast<IntegerFormat>(operation.immediate)) {
    case IntegerFormat::signed32: a_.movsxd(rax, x86::eax); break;
    case IntegerFormat::unsigned32: a_.mov(x86::eax, x86::eax); break;
    case IntegerFormat::signed64: break;
    case IntegerFormat::unsigned64:
        a_.test(rax, rax);
        a_.js(interpret());
        break;
    }
    if (!is_nearest) {
        const std::int32_t small = operation.width == 4 ? 1 << 24 : 1 << 29;
        a_.lea(rdx, x86::ptr(rax, small));
        a_.cmp(rdx, 2 * small);
        a_.ja(interpret());
    }
    a_.vpcmpeqd(xmm0, xmm0, xmm0);
    a_.emit(by_width(operation.width, Inst::kIdVcvtsi2ss, Inst::kIdVcvtsi2sd), xmm0, xmm0, rax);
    commit_float_bits(operation.destination, xmm0);
}

/// The C library reads the rounding mode, and saves and restores the flags, in most functions.
void Translator::Emitter::emit_float_control(const Operation& operation) {
    const auto target = static_cast<ControlRegister>(operation.mode);
    const bool only_reads = operation.code == Opcode::control_read;
    if (target == ControlRegister::rounding_mode && only_reads) {
        a_.mov(x86::eax, at(&context_.cpu.rounding_mode, 4));
        commit(operation.destination, rax);
        return;
    }
    if (target == ControlRegister::float_flags && operation.code == Opcode::control_set &&
        operation.destination == discard_register) {
        copy_to(rax, operation.a);
        a_.add(x86::eax, operation.immediate);
        a_.and_(x86::eax, 0x1f);
        a_.or_(at(&context_.cpu.float_flags, 4), x86::eax);
        return;
    }
    if (target != ControlRegister::float_flags ||
        (!only_reads && operation.code != Opcode::control_write)) {
        a_.jmp(interpret());
        return;
    }
    const x86::Mem flags = at(&context_.cpu.float_flags, 4);
    const x86::Mem status = at(runtime_.scratch.data(), 4);
    a_.vstmxcsr(status);
    a_.mov(x86::eax, status);
    a_.and_(x86::eax, runtime_.flags_by_host_status.size() - 1);
    a_.movzx(x86::eax,
             x86::byte_ptr(base, rax, 0, distance_to(runtime_.flags_by_host_status.data())));
    if (only_reads) {
        a_.or_(x86::eax, flags);
    } else {
        copy_to(rdx, operation.a);
        a_.add(x86::edx, operation.immediate);
        a_.and_(x86::edx, 0x1f);
        // Clearing a flag of the host's is left to the slow path.
        a_.not_(x86::edx);
        a_.test(x86::eax, x86::edx);
        a_.jnz(interpret());
        a_.not_(x86::edx);
        a_.or_(x86::eax, flags);
        a_.mov(flags, x86::edx);
    }
    commit(operation.destination, rax);
}

} // namespace upset::sim::jit
