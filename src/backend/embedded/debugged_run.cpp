#include "backend/embedded/debugged_run.hpp"

#include "backend/embedded/peek.hpp"
#include "sim/isa/riscv_calls.hpp"
#include "sim/isa/values.hpp"
#include "sim/memory/line_pieces.hpp"

#include <csignal>

namespace upset::embedded {
namespace {

namespace riscv = sim::riscv;

/// GDB's numbers: the integer registers, the pc, the floating-point registers, their status, and a
/// board's CSRs.
enum Number : std::uint8_t {
    program_counter = sim::first_float_register,
    float_flags = sim::register_count + 1,
    rounding_mode = float_flags + 1,
    float_status = float_flags + 2,
    first_control = float_flags + 3,
};

constexpr unsigned flag_bits = 5;
constexpr std::uint64_t word = 8;

/// It follows the arguments and the environment, which each end in a null pointer.
std::string auxiliary_vector_of(sim::Machine& machine) {
    std::uint64_t address = machine.cpu().registers[riscv::stack_pointer] + word;
    const auto skip_list = [&](std::uint64_t stride) {
        for (bool is_last = false; !is_last; address += stride) {
            is_last = peek_word(machine.memory(), address).value_or(0) == 0;
        }
        return address;
    };
    skip_list(word);
    const std::uint64_t start = skip_list(word);
    std::string bytes(skip_list(2 * word) - start, '\0');
    peek(machine.memory(), VirtualAddress(start), std::as_writable_bytes(std::span(bytes)));
    return bytes;
}

} // namespace

DebuggedRun::DebuggedRun(const Subject& subject, sim::Machine& machine, FaultyRun& run)
    : isa_(subject.config().isa), machine_(machine), run_(run),
      auxiliary_vector_(subject.board() != nullptr ? "" : auxiliary_vector_of(machine)) {}

std::vector<gdb::RegisterInfo> DebuggedRun::registers() const {
    constexpr std::string_view integer = "org.gnu.gdb.riscv.cpu";
    constexpr std::string_view floating = "org.gnu.gdb.riscv.fpu";
    const unsigned bits = 8 * riscv::word_size(isa_);
    std::vector<gdb::RegisterInfo> all;
    for (sim::Register index = 0; index < sim::register_count; ++index) {
        const bool is_floating = index >= sim::first_float_register;
        all.push_back({is_floating ? floating : integer, std::string(riscv::register_name(index)),
                       is_floating ? 64 : bits, is_floating ? "ieee_double" : "int"});
    }
    all.insert(all.begin() + program_counter, {integer, "pc", bits, "code_ptr"});
    for (const char* name : {"fflags", "frm", "fcsr"}) {
        all.push_back({floating, name, 32, "int"});
    }
    for (sim::board::Csr csr{}; isa_.is_privileged && csr != sim::board::Csr::first_pmp_settings;
         csr = csr + 1) {
        all.push_back({"org.gnu.gdb.riscv.csr", name_of(csr), bits, "int"});
    }
    return all;
}

std::uint64_t DebuggedRun::read_register(std::size_t number) {
    if (number >= first_control) {
        return machine_.process().board()->registers().peek(
            static_cast<sim::board::Csr>(number - first_control));
    }
    const sim::CpuState& cpu = machine_.cpu();
    switch (number) {
    case program_counter: return cpu.pc;
    case float_flags: return cpu.float_flags;
    case rounding_mode: return cpu.rounding_mode;
    case float_status: return cpu.rounding_mode << flag_bits | cpu.float_flags;
    default: return cpu.registers.at(number - (number > program_counter ? 1 : 0));
    }
}

bool DebuggedRun::write_register(std::size_t number, std::uint64_t value) {
    if (number >= first_control) {
        return false;
    }
    if (isa_.is_narrow && number < program_counter) {
        value = sim::sign_extended(value, 4);
    }
    sim::CpuState& cpu = machine_.cpu();
    switch (number) {
    case sim::zero_register: break;
    case program_counter: cpu.pc = value; break;
    case float_status: cpu.rounding_mode = (value >> flag_bits) & 7U; [[fallthrough]];
    case float_flags: cpu.float_flags = value & ((1U << flag_bits) - 1); break;
    case rounding_mode: cpu.rounding_mode = value & 7U; break;
    default: cpu.registers.at(number - (number > program_counter ? 1 : 0)) = value; break;
    }
    machine_.flush_pipeline();
    return true;
}

std::size_t DebuggedRun::read_memory(std::uint64_t address, std::span<std::byte> bytes) {
    return peek(machine_.memory(), VirtualAddress(address), bytes);
}

std::size_t DebuggedRun::write_memory(std::uint64_t address, std::span<const std::byte> bytes) {
    std::vector<std::byte> old(bytes.size());
    const std::size_t mapped = read_memory(address, old);
    sim::for_each_piece(VirtualAddress(address), bytes.first(mapped),
                        [&](sim::VirtualLine line, std::size_t offset, auto piece) {
                            machine_.memory().write_everywhere(line, offset, piece);
                        });
    machine_.flush_pipeline();
    return mapped;
}

gdb::MemoryAccess DebuggedRun::next_access() {
    const sim::Operation operation = peek_operation(machine_.memory(), pc(), isa_);
    const bool is_atomic = group_of(operation.code) == sim::Group::atomic;
    if (!is_atomic && group_of(operation.code) != sim::Group::memory) {
        return {};
    }
    const bool only_writes =
        operation.code == sim::Opcode::store || operation.code == sim::Opcode::store_conditional;
    return {address_from(operation, machine_.cpu().registers.at(operation.a)), operation.width,
            !only_writes,
            only_writes || (is_atomic && operation.code != sim::Opcode::load_reserved)};
}

std::optional<gdb::Fate> DebuggedRun::run(std::uint64_t instructions) {
    // A single step goes by guest time, so that it stops at the start of a trap's handler.
    const sim::CpuState& cpu = machine_.cpu();
    if (!(instructions == 1 ? run_.advance_to_time(cpu.guest_time() + 1)
                            : run_.advance(InstructionCount(cpu.retired + instructions)))) {
        return std::nullopt;
    }
    const campaign::RunResult result = run_.end().result;
    switch (result.ending) {
    case campaign::Ending::exit: return gdb::Fate{true, result.code, ""};
    case campaign::Ending::signal: return gdb::Fate{false, result.code, ""};
    case campaign::Ending::detector:
        return gdb::Fate{false, SIGTRAP, "upset: the run has reached a detector"};
    case campaign::Ending::output_limit:
        return gdb::Fate{false, SIGXFSZ, "upset: the run has passed the cap on output"};
    default: return gdb::Fate{false, SIGXCPU, "upset: the run has passed the time limit"};
    }
}

} // namespace upset::embedded
