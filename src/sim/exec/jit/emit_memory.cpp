// Loads and stores.
#include "sim/exec/jit/emitter.hpp"

#include <bit>

namespace upset::sim::jit {

/// The one seam between guest addresses and the host's. An access that is aligned, inside the
/// address space and granted goes to the arena; any other is interpreted. The result may use rdx.
x86::Mem Translator::Emitter::checked_address(const Operation& operation, Access access) {
    const std::int32_t guest = distance_to(context_.memory->arena().host(VirtualAddress(0)));
    const auto grants = static_cast<std::int32_t>(guest + Arena::grants_distance(access));
    const x86::Gp pointer = in_register(operation.a, rdx);
    if (operation.immediate == 0) {
        a_.mov(rax, pointer);
    } else {
        a_.lea(rax, x86::ptr(pointer, operation.immediate));
    }
    a_.test(at(&runtime_.forbidden_address_bits[std::countr_zero(operation.width)]), rax);
    a_.jnz(interpret());
    a_.shr(rax, line_bits);
    // The base register's low byte is zero, and comparing with it is shorter than with a constant.
    a_.cmp(x86::byte_ptr(base, rax, 0, grants), base.r8());
    a_.je(interpret());
    return x86::ptr(base, pointer, 0, guest + operation.immediate, operation.width);
}

void Translator::Emitter::emit_load(const Operation& operation) {
    const x86::Mem source = checked_address(operation, Access::load);
    const x86::Gp result = result_register(operation.destination);
    if (operation.width == 8 || (operation.width == 4 && operation.code != Opcode::load)) {
        a_.mov(sized(result, operation.width), source);
    } else if (operation.code != Opcode::load) {
        a_.movzx(result.r32(), source);
    } else {
        a_.emit(operation.width == 4 ? Inst::kIdMovsxd : x86::Inst::kIdMovsx, result, source);
    }
    if (operation.code == Opcode::load_float) {
        commit_boxed(operation.destination, operation.width);
    } else {
        commit(operation.destination, result);
    }
}

void Translator::Emitter::emit_store(const Operation& operation) {
    const x86::Mem target = checked_address(operation, Access::store);
    if (operation.b == zero_register) {
        a_.mov(target, 0);
    } else if (is_held(operation.b)) {
        a_.mov(target, sized(held_[operation.b], operation.width));
    } else {
        const unsigned size = std::max<unsigned>(operation.width, 4);
        a_.mov(sized(rax, size), home(operation.b, size));
        a_.mov(target, sized(rax, operation.width));
    }
}

} // namespace upset::sim::jit
