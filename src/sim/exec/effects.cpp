#include "sim/exec/effects.hpp"

namespace upset::sim {
namespace {

Trap access_atomically(const Operation& operation, Context& context, VirtualAddress address,
                       std::uint64_t operand, std::uint64_t& result) {
    MemorySystem& memory = *context.memory;
    std::uint64_t& reservation = context.cpu.reservation;
    const Trap store_fault{TrapCause::store_fault, address.value};
    if (address.value % operation.width != 0) {
        return {TrapCause::misaligned_atomic, address.value};
    }
    if (operation.code == Opcode::store_conditional) {
        const bool succeeds = reservation == address.value;
        if (succeeds && !memory.store(address, operation.width, operand)) {
            return store_fault;
        }
        reservation = CpuState::no_reservation;
        result = succeeds ? 0 : 1;
        return {};
    }
    const bool only_loads = operation.code == Opcode::load_reserved;
    if (!memory.load<Access::load>(address, operation.width, result)) {
        return only_loads ? Trap{TrapCause::load_fault, address.value} : store_fault;
    }
    result = sign_extended(result, operation.width);
    if (only_loads) {
        reservation = address.value;
        return {};
    }
    return memory.store(address, operation.width, integer_result(operation, result, operand))
               ? Trap{}
               : store_fault;
}

std::uint64_t access_control(const Operation& operation, Context& context, std::uint64_t operand) {
    constexpr unsigned flag_bits = 5;
    CpuState& cpu = context.cpu;
    const auto target = static_cast<ControlRegister>(operation.mode);
    if (target >= ControlRegister::clock) {
        ++context.counter_reads;
        return target == ControlRegister::clock ? cpu.guest_time() : cpu.retired;
    }
    const unsigned shift = target == ControlRegister::rounding_mode ? flag_bits : 0;
    const std::uint32_t mask =
        target == ControlRegister::float_flags ? 0x1f : 0xffU >> shift << shift;
    std::uint32_t status = cpu.rounding_mode << flag_bits | cpu.float_flags;
    const std::uint64_t old = (status & mask) >> shift;
    const std::uint32_t bits = (operand << shift) & mask;
    switch (operation.code) {
    case Opcode::control_write: status = (status & ~mask) | bits; break;
    case Opcode::control_set: status |= bits; break;
    case Opcode::control_clear: status &= ~bits; break;
    default: break;
    }
    cpu.rounding_mode = status >> flag_bits;
    cpu.float_flags = status % (1U << flag_bits);
    return old;
}

} // namespace

/// An access that crosses into a page that it may not touch faults at that page's start.
Trap access_fault(const TrappedOperation& access, Context& context) {
    context.trapped = access;
    const MemorySystem& memory = *context.memory;
    const VirtualAddress address(access.address);
    const bool is_store = access.operation.code == Opcode::store;
    const bool may_start =
        (memory.permissions(address).value_or(0) & (is_store ? may_write : may_read)) != 0 &&
        (address.value % page_size) + access.operation.width > page_size;
    return {is_store ? TrapCause::store_fault : TrapCause::load_fault,
            may_start ? (address.value | (page_size - 1)) + 1 : address.value};
}

Trap act_irrevocably(const Operation& operation, Context& context, std::uint64_t a, std::uint64_t b,
                     std::uint64_t& result) {
    context.trapped = {operation, 0, a};
    if (group_of(operation.code) == Group::atomic) {
        return access_atomically(operation, context, VirtualAddress(address_from(operation, a)), b,
                                 result);
    }
    if (group_of(operation.code) == Group::control) {
        result = access_control(operation, context, a + operation.immediate);
        return {};
    }
    switch (operation.code) {
    case Opcode::fence: return {};
    case Opcode::system_call: return {TrapCause::system_call, context.cpu.pc};
    case Opcode::breakpoint: return {TrapCause::breakpoint, context.cpu.pc};
    case Opcode::privileged: return {TrapCause::privileged, context.cpu.pc};
    default: return {TrapCause::illegal_instruction, context.cpu.pc};
    }
}

} // namespace upset::sim
