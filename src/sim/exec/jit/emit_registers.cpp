// Moves guest registers between host registers and the Context.
#include "sim/exec/jit/emitter.hpp"

#include <bit>

namespace upset::sim::jit {
namespace {

constexpr std::array<x86::Gp, host_register_count> host_registers{
    x86::rbx, x86::rcx, x86::rsi, x86::rdi, x86::rbp, x86::r8,
    x86::r9,  x86::r10, x86::r11, x86::r12, x86::r13};

} // namespace

void Translator::Emitter::use_registers(const RegisterMap& map) {
    map_ = map;
    held_.fill(x86::Gp());
    for (std::size_t index = 0; index < map.size(); ++index) {
        held_[map[index]] = host_registers[index];
    }
}

/// A guest register that both maps hold is in the same host register in both.
void Translator::Emitter::change_registers(const RegisterMap& from, const RegisterMap& to,
                                           RegisterSet written) {
    for (std::size_t index = 0; index < from.size(); ++index) {
        if (from[index] != to[index]) {
            if ((written >> from[index] & 1) != 0) {
                a_.mov(home(from[index]), host_registers[index]);
            }
            a_.mov(host_registers[index], home(to[index]));
        }
    }
}

void Translator::Emitter::spill_registers() {
    for (const Register index : map_) {
        a_.mov(home(index), held_[index]);
    }
    a_.mov(at(&runtime_.budget), budget);
}

void Translator::Emitter::reload_registers() {
    for (const Register index : map_) {
        a_.mov(held_[index], home(index));
    }
    a_.mov(budget, at(&runtime_.budget));
}

std::int32_t Translator::Emitter::distance_to(const void* address) const {
    return static_cast<std::int32_t>(static_cast<const std::byte*>(address) - base_address_);
}

x86::Mem Translator::Emitter::at(const void* address, unsigned size) const {
    return x86::ptr(base, distance_to(address), size);
}

x86::Mem Translator::Emitter::home(Register index, unsigned size) const {
    return at(&context_.cpu.registers[index], size);
}

bool Translator::Emitter::is_forced(Register index) const {
    return index != discard_register && (variant_.forced_registers >> index & 1) != 0;
}

x86::Gp Translator::Emitter::sized(const x86::Gp& host, unsigned size) {
    switch (size) {
    case 1: return host.r8();
    case 2: return host.r16();
    case 4: return host.r32();
    default: return host.r64();
    }
}

asmjit::Operand Translator::Emitter::operand(Register index, unsigned size) const {
    if (is_held(index)) {
        return sized(held_[index], size);
    }
    return home(index, size);
}

x86::Gp Translator::Emitter::in_register(Register index, const x86::Gp& scratch) {
    if (is_held(index)) {
        return held_[index];
    }
    copy_to(scratch, index);
    return scratch;
}

asmjit::Operand Translator::Emitter::nearest(Register index, unsigned size) const {
    if (index == forwarded_ && a_.offset() == forwarded_at_) {
        return sized(rax, size);
    }
    return operand(index, size);
}

void Translator::Emitter::copy_to(const x86::Gp& host, Register index) {
    if (const asmjit::Operand source = nearest(index, 8); source != host) {
        a_.emit(Inst::kIdMov, host, source);
    }
}

x86::Gp Translator::Emitter::result_register(Register destination) const {
    return is_held(destination) ? held_[destination] : rax;
}

/// Of the scratch registers, it may change rax.
void Translator::Emitter::commit(Register destination, const x86::Gp& value) {
    constants_[destination].reset();
    x86::Gp result = value;
    if ((is_held(destination) || is_forced(destination)) && value != result_register(destination)) {
        result = result_register(destination);
        a_.mov(result, value);
    }
    if (is_forced(destination)) {
        a_.and_(result, at(&context_.forcings[destination].keep));
        a_.xor_(result, at(&context_.forcings[destination].invert));
    }
    if (copies_[destination].isValid()) {
        a_.vmovq(copies_[destination], result);
        fresh_ |= RegisterSet{1} << destination;
    }
    if (!is_held(destination) && destination != discard_register) {
        a_.mov(home(destination), result);
        forwarded_ = result == rax ? destination : discard_register;
        forwarded_at_ = a_.offset();
    }
}

void Translator::Emitter::commit_word(Register destination, const x86::Gp& value, unsigned width) {
    if (width == 8 || step_->keeps_only_low_half) {
        commit(destination, value);
        return;
    }
    a_.movsxd(result_register(destination), value.r32());
    commit(destination, result_register(destination));
}

void Translator::Emitter::commit_constant(Register destination, std::uint64_t value) {
    if (destination == discard_register) {
        return;
    }
    if (!is_held(destination) && !is_forced(destination) &&
        asmjit::Support::isInt32(static_cast<std::int64_t>(value))) {
        a_.mov(home(destination), value);
    } else {
        const x86::Gp result = result_register(destination);
        a_.mov(sized(result, asmjit::Support::isUInt32(value) ? 4 : 8), value);
        commit(destination, result);
    }
    if (!is_forced(destination)) {
        constants_[destination] = value;
    }
}

std::optional<std::uint64_t> Translator::Emitter::constant_in(Register index) const {
    return index == zero_register ? 0 : constants_[index];
}

void Translator::Emitter::use_float_copies(std::span<const Register> copied) {
    copies_.fill(x86::Xmm());
    copied_ = 0;
    for (unsigned host = 2; const Register index : copied) {
        copies_[index] = x86::xmm(host++);
        copied_ |= RegisterSet{1} << index;
    }
}

void Translator::Emitter::reload_float_copies() {
    for (RegisterSet rest = copied_; rest != 0; rest &= rest - 1) {
        const auto index = static_cast<Register>(std::countr_zero(rest));
        a_.vmovq(copies_[index], home(index));
    }
}

bool Translator::Emitter::has_fresh_copy(Register index) const {
    return (fresh_ >> index & 1) != 0;
}

/// A copy is fresh after a slow path too, since that reloads them all.
x86::Xmm Translator::Emitter::in_float_register(Register index, const x86::Xmm& scratch) {
    const x86::Xmm host = copies_[index].isValid() ? copies_[index] : scratch;
    if (!has_fresh_copy(index)) {
        a_.vmovq(host, home(index));
        fresh_ |= copied_ & RegisterSet{1} << index;
    }
    return host;
}

asmjit::Operand Translator::Emitter::float_operand(Register index, unsigned width) {
    if (has_fresh_copy(index)) {
        return copies_[index];
    }
    return home(index, width);
}

void Translator::Emitter::commit_float_bits(Register destination, const x86::Xmm& value) {
    if (is_forced(destination)) {
        a_.vmovq(rax, value);
        commit(destination, rax);
        return;
    }
    a_.vmovq(home(destination), value);
    if (copies_[destination].isValid()) {
        if (copies_[destination] != value) {
            a_.vmovaps(copies_[destination], value);
        }
        fresh_ |= RegisterSet{1} << destination;
    }
}

} // namespace upset::sim::jit
