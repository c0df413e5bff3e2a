#include "sim/exec/interpreter.hpp"

#include "sim/exec/effects.hpp"
#include "sim/isa/riscv.hpp"

namespace upset::sim {
namespace {

Trap access_memory(const Operation& operation, Context& context, std::uint64_t base,
                   std::uint64_t value, std::uint64_t& result) {
    MemorySystem& memory = *context.memory;
    const VirtualAddress address(address_from(operation, base));
    const bool is_allowed = operation.code == Opcode::store
                                ? memory.store(address, operation.width, value)
                                : memory.load<Access::load>(address, operation.width, result);
    result = loaded_value(operation, result);
    return is_allowed ? Trap{} : access_fault({operation, address.value, value}, context);
}

void log_branch(const Operation& operation, Context& context, std::uint32_t outcome) {
    BranchRecord*& log =
        group_of(operation.code) == Group::branch ? context.branch_log : context.jump_log;
    if (log != nullptr) {
        *log++ = {BranchRecord::site_of(operation, context.cpu.pc), outcome};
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
    case Group::memory: trap = access_memory(operation, context, a, b, result); break;
    case Group::floating:
        if (!compute_float(operation, {a, b, cpu.registers[operation.c]}, cpu.rounding_mode,
                           cpu.float_flags, result)) {
            trap = {TrapCause::illegal_instruction, cpu.pc};
        }
        break;
    default:
        if (operation.code == Opcode::pc_relative) {
            result = address_in_register(operation, cpu.pc + operation.immediate);
        } else if (operation.code == Opcode::jump || operation.code == Opcode::jump_register) {
            result = address_in_register(operation,
                                         std::exchange(next_pc, jump_target(operation, cpu.pc, a)));
            log_branch(operation, context, next_pc);
        } else {
            trap = act_irrevocably(operation, context, a, b, result);
        }
    }

    if (context.watched_registers != 0 &&
        ((operation.reads() | operation.writes()) & context.watched_registers) != 0) {
        context.register_observer->used(operation.reads(), trap ? 0 : operation.writes());
    }
    if (trap) {
        return trap;
    }
    ++cpu.retired;
    context.set_register(operation.destination, result);
    context.set_pc(next_pc);
    if (context.counts_classes) {
        ++context.mix[class_of(operation)];
    }
    return {};
}

Interpreter::Interpreter(Context& context, riscv::Variant variant)
    : context_(context), variant_(variant),
      tables_(std::size_t{variant.is_privileged ? 2U : 1U} << decoded_index_bits,
              {0, riscv::decode(0)}),
      decoded_(tables_.data()) {}

void Interpreter::set_floats(bool are_on) {
    variant_.has_floats = are_on;
    context_.has_floats = are_on;
    decoded_ = &tables_.at(are_on ? 0 : std::size_t{1} << decoded_index_bits);
}

void Interpreter::decode(std::uint32_t bits, Decoded& entry) const {
    entry = {bits, riscv::decode(bits, variant_)};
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
