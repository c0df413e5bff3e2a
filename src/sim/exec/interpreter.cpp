#include "sim/exec/interpreter.hpp"

#include "sim/exec/floating.hpp"
#include "sim/exec/integer.hpp"
#include "sim/isa/riscv.hpp"

namespace upset::sim {
namespace {

constexpr unsigned decoded_index_bits = 12;

/// An access that crosses into a page that it may not touch faults at that page's start.
std::uint64_t fault_address(const MemorySystem& memory, VirtualAddress address,
                            Permissions needed) {
    const bool may_start = (memory.permissions(address).value_or(0) & needed) != 0;
    return may_start ? (address.value | (page_size - 1)) + 1 : address.value;
}

Trap access_memory(const Operation& operation, MemorySystem& memory, std::uint64_t base,
                   std::uint64_t value, std::uint64_t& result) {
    const VirtualAddress address(base + operation.immediate);
    if (operation.code == Opcode::store) {
        return memory.store(address, operation.width, value)
                   ? Trap{}
                   : Trap{TrapCause::store_fault, fault_address(memory, address, may_write)};
    }
    if (!memory.load<Access::load>(address, operation.width, result)) {
        return {TrapCause::load_fault, fault_address(memory, address, may_read)};
    }
    if (operation.code == Opcode::load) {
        result = sign_extended(result, operation.width);
    } else if (operation.code == Opcode::load_float && operation.width == 4) {
        result |= nan_box;
    }
    return {};
}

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

Trap compute_float(const Operation& operation, CpuState& cpu, std::uint64_t& result) {
    const unsigned mode = operation.mode == dynamic_rounding ? cpu.rounding_mode : operation.mode;
    if (mode >= rounding_modes) {
        return {TrapCause::illegal_instruction, cpu.pc};
    }
    softfloat::Environment environment{static_cast<softfloat::Rounding>(mode), cpu.float_flags};
    result = float_result(operation, cpu.registers[operation.a], cpu.registers[operation.b],
                          cpu.registers[operation.c], environment);
    cpu.float_flags = environment.flags;
    return {};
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

void log_branch(const Operation& operation, Context& context, std::uint32_t outcome) {
    BranchRecord*& log =
        group_of(operation.code) == Group::branch ? context.branch_log : context.jump_log;
    if (log != nullptr) {
        *log++ = {BranchRecord::site_of(operation, context.cpu.pc), outcome};
    }
}

Trap execute_other(const Operation& operation, Context& context, std::uint64_t& next_pc,
                   std::uint64_t& result) {
    const CpuState& cpu = context.cpu;
    switch (operation.code) {
    case Opcode::pc_relative: result = cpu.pc + operation.immediate; return {};
    case Opcode::jump:
    case Opcode::jump_register:
        result = next_pc;
        next_pc = operation.code == Opcode::jump
                      ? cpu.pc + operation.immediate
                      : (cpu.registers[operation.a] + operation.immediate) & ~std::uint64_t{1};
        log_branch(operation, context, next_pc);
        return {};
    case Opcode::fence: return {};
    case Opcode::system_call: return {TrapCause::system_call, cpu.pc};
    case Opcode::breakpoint: return {TrapCause::breakpoint, cpu.pc};
    default: return {TrapCause::illegal_instruction, cpu.pc};
    }
}

} // namespace

Trap execute(const Operation& operation, Context& context) {
    CpuState& cpu = context.cpu;
    const std::uint64_t a = cpu.registers[operation.a];
    const std::uint64_t b = cpu.registers[operation.b];
    std::uint64_t next_pc = cpu.pc + operation.length;
    std::uint64_t result = 0;
    Trap trap;

    switch (group_of(operation.code)) {
    case Group::integer: result = integer_result(operation, a, b + operation.immediate); break;
    case Group::branch: {
        const bool taken = is_taken(operation.code, a, b);
        next_pc = taken ? cpu.pc + operation.immediate : next_pc;
        log_branch(operation, context, taken ? 1 : 0);
        break;
    }
    case Group::memory: trap = access_memory(operation, *context.memory, a, b, result); break;
    case Group::atomic:
        trap = access_atomically(operation, context, VirtualAddress(a), b, result);
        break;
    case Group::floating: trap = compute_float(operation, cpu, result); break;
    case Group::control:
        result = access_control(operation, context, a + operation.immediate);
        break;
    case Group::other: trap = execute_other(operation, context, next_pc, result); break;
    }

    if (context.watched_registers != 0 &&
        ((operation.reads() | operation.writes()) & context.watched_registers) != 0) {
        context.register_observer->used(operation.reads(), trap ? 0 : operation.writes());
    }
    if (trap) {
        return trap;
    }
    cpu.registers[operation.destination] = context.forcings[operation.destination].apply(result);
    cpu.pc = context.pc_forcing.apply(next_pc);
    ++cpu.retired;
    if (context.counts_classes) {
        ++context.mix[class_of(operation)];
    }
    return {};
}

Interpreter::Interpreter(Context& context)
    : context_(context), decoded_(std::size_t{1} << decoded_index_bits, {0, riscv::decode(0)}) {}

const Operation& Interpreter::decoded(std::uint32_t bits) {
    Decoded& entry = decoded_[(bits * 0x9e37'79b1) >> (32 - decoded_index_bits)];
    if (entry.bits != bits) {
        entry = {bits, riscv::decode(bits)};
    }
    return entry.operation;
}

Trap Interpreter::run(std::uint64_t limit) {
    MemorySystem& memory = *context_.memory;
    while (true) {
        const VirtualAddress pc(context_.cpu.pc);
        std::uint64_t low = 0;
        std::uint64_t high = 0;
        if (pc.value % 2 != 0 || !memory.load<Access::fetch>(pc, 2, low)) {
            return {TrapCause::fetch_fault, pc.value};
        }
        const unsigned length = riscv::instruction_length(low);
        if (length == 4 && !memory.load<Access::fetch>(pc + 2, 2, high)) {
            return {TrapCause::fetch_fault, pc.value + 2};
        }
        const Trap trap = execute(decoded(high << 16 | low), context_);
        if (trap || --limit == 0 || context_.cpu.pc != pc.value + length ||
            context_.is_breakpoint(context_.cpu.pc) || context_.has_stalled_too_long()) {
            return trap;
        }
    }
}

} // namespace upset::sim
