// The privileged instructions, and the CSRs as they read and write.
#include "sim/isa/riscv_fields.hpp"
#include "sim/isa/values.hpp"
#include "sim/platform/board/board.hpp"

#include <algorithm>

namespace upset::sim::board {
namespace {

using riscv::field;

constexpr std::uint32_t mret = 0x3020'0073;
constexpr std::uint32_t wfi = 0x1050'0073;

constexpr unsigned isa_number = 0x301;
constexpr unsigned stopped_counters_number = 0x320;
constexpr unsigned pending_number = 0x344;
constexpr unsigned first_pmp_settings_number = 0x3a0;
constexpr unsigned first_pmp_address_number = 0x3b0;
constexpr unsigned machine_counters = 0xb00;
constexpr unsigned user_counters = 0xc00;
constexpr unsigned upper_half = 0x80;
enum CounterIndex : std::uint8_t { cycles, time, instructions };

std::optional<Csr> stored_as(unsigned number) {
    constexpr std::array<unsigned, 8> numbers{0x300, 0x304, 0x305, 0x306,
                                              0x340, 0x341, 0x342, 0x343};
    if (const auto* found = std::ranges::find(numbers, number); found != numbers.end()) {
        return static_cast<Csr>(found - numbers.begin());
    }
    const unsigned entry = number - first_pmp_address_number;
    return entry < pmp_entries ? std::optional(Csr::first_pmp_address + entry) : std::nullopt;
}

/// They exist, and are wired to 0. Start-up code for QEMU clears the supervisor's too.
bool is_zero(unsigned number, bool is_narrow) {
    constexpr auto ranges = std::to_array<std::pair<unsigned, unsigned>>({
        {0x180, 0x180}, // satp
        {0x302, 0x303}, // medeleg, mideleg
        {0x30a, 0x30a}, // menvcfg
        {0x323, 0x33f}, // mhpmevent
        {0x7a0, 0x7a3}, // tselect, tdata
        {0xf11, 0xf15}, // mvendorid to mconfigptr
    });
    return (is_narrow && (number == 0x310 || number == 0x31a)) || // mstatush, menvcfgh
           std::ranges::any_of(
               ranges, [&](auto range) { return number >= range.first && number <= range.second; });
}

constexpr std::uint64_t extensions(std::string_view letters) {
    std::uint64_t bits = 0;
    for (const char letter : letters) {
        bits |= std::uint64_t{1} << (letter - 'a');
    }
    return bits;
}

bool is_counter(unsigned number, unsigned base, bool is_narrow) {
    return (number & ~(is_narrow ? upper_half | 31 : 31)) == base;
}

/// The first entry of a `pmpcfg` register, of which RV64 has only the even ones.
std::optional<unsigned> first_entry_of(unsigned number, bool is_narrow) {
    const unsigned index = number - first_pmp_settings_number;
    return index < pmp_entries / 4 && (is_narrow || index % 2 == 0) ? std::optional(4 * index)
                                                                    : std::nullopt;
}

/// There are two modes, and floating point is off or dirty.
std::uint64_t legal_status(std::uint64_t value) {
    if ((value & status::previous_mode) != status::previous_mode) {
        value &= ~status::previous_mode;
    }
    return (value & status::floats) != 0 ? value | status::floats : value;
}

} // namespace

/// Fails for an illegal instruction.
bool Board::execute(const TrappedOperation& trapped, Call& call) {
    const Operation& operation = trapped.operation;
    const auto bits = static_cast<std::uint32_t>(operation.immediate);
    const bool is_user = state_.is_in_user_mode;
    if (bits == mret && !is_user) {
        return_from_trap(call);
        return true;
    }
    if (bits == wfi &&
        (!is_user || (state_.registers.read(Csr::status) & status::traps_waiting) == 0)) {
        wait_for_interrupt(operation, call);
        return true;
    }

    enum Kind : std::uint8_t { none, write, set, clear };
    const auto kind = static_cast<Kind>(field(bits, 13, 12));
    const unsigned number = field(bits, 31, 20);
    const bool writes = kind == write || field(bits, 19, 15) != 0;
    if (kind == none || (is_user && field(number, 9, 8) != 0) ||
        (writes && field(number, 11, 10) == 3)) {
        return false;
    }
    const bool only_writes = kind == write && operation.destination == discard_register;
    const auto old = only_writes && stored_as(number) ? 0 : read_csr(number, call);
    if (!old) {
        return false;
    }
    retire(operation, *old, call);
    if (writes) {
        const std::uint64_t operand =
            field(bits, 14, 14) != 0 ? field(bits, 19, 15) : trapped.value;
        const std::uint64_t changed = kind == set ? *old | operand : *old & ~operand;
        write_csr(number, (kind == write ? operand : changed) & low_bits(width()), call);
    }
    return true;
}

std::optional<std::uint64_t> Board::read_csr(unsigned number, Call& call) {
    ControlRegisters& registers = state_.registers;
    const bool is_narrow = setup_->is_narrow;
    if (const auto csr = stored_as(number)) {
        return csr == Csr::status ? read_status() : registers.read(*csr);
    }
    if (const auto first = first_entry_of(number, is_narrow)) {
        std::uint64_t value = 0;
        for (unsigned byte = 0; byte < width() / 8; ++byte) {
            value |= registers.read(Csr::first_pmp_settings + (*first + byte)) << (8 * byte);
        }
        return value;
    }
    const unsigned index = number % 32;
    if (is_counter(number, user_counters, is_narrow) ||
        (is_counter(number, machine_counters, is_narrow) && index != time)) {
        if (state_.is_in_user_mode && (registers.read(Csr::counter_enable) >> index & 1) == 0) {
            return std::nullopt;
        }
        return read_counter(index, call) >> ((number & upper_half) != 0 ? 32 : 0);
    }
    switch (number) {
    case isa_number: return std::uint64_t{width() / 32} << (width() - 2) | extensions("acdfimu");
    case stopped_counters_number: return state_.stopped_counters;
    case pending_number:
        ++call.state.notes.clock_reads;
        return pending_interrupts(call.cpu.guest_time());
    default: return is_zero(number, is_narrow) ? std::optional(0) : std::nullopt;
    }
}

std::uint64_t Board::read_status() {
    constexpr std::uint64_t wide_user_mode = std::uint64_t{2} << 32;
    const std::uint64_t value = state_.registers.read(Csr::status);
    const bool is_dirty = (value & status::floats) == status::floats;
    return value | (is_dirty ? std::uint64_t{1} << (width() - 1) : 0) |
           (setup_->is_narrow ? 0 : wide_user_mode);
}

/// The instruction has retired, so a counter starts from its new value with the next one.
void Board::write_csr(unsigned number, std::uint64_t value, Call& call) {
    ControlRegisters& registers = state_.registers;
    const auto write_pmp = [&](Csr csr, std::uint64_t bits) {
        if (!is_locked(registers, csr)) {
            registers.write(csr, bits);
            protection_has_changed_ = true;
        }
    };
    const auto csr = stored_as(number);
    if (csr == Csr::status) {
        const std::uint64_t old = registers.peek(Csr::status);
        registers.write(Csr::status, legal_status(value));
        protection_has_changed_ =
            ((old | registers.peek(Csr::status)) & status::accesses_as_previous) != 0;
    } else if (csr && *csr >= Csr::first_pmp_address) {
        write_pmp(*csr, value);
    } else if (csr) {
        registers.write(*csr, value);
    } else if (const auto first = first_entry_of(number, setup_->is_narrow)) {
        for (unsigned byte = 0; byte < width() / 8; ++byte) {
            write_pmp(Csr::first_pmp_settings + (*first + byte), value >> (8 * byte));
        }
    } else if (number == stopped_counters_number) {
        const std::array old{read_counter(cycles, call), read_counter(instructions, call)};
        state_.stopped_counters = value & (1U << cycles | 1U << instructions);
        write_counter(cycles, old[0], call);
        write_counter(instructions, old[1], call);
    } else if (is_counter(number, machine_counters, setup_->is_narrow) &&
               number % 32 <= instructions) {
        const unsigned index = number % 32;
        // The other half stands still during this instruction too.
        std::uint64_t whole = read_counter(index, call) - (index == instructions ? 1 : 0);
        BusAccess{(number & upper_half) != 0 ? 4U : 0U, width() / 8, true, value}.use(0, 8, whole);
        write_counter(index, whole, call);
    }
}

std::uint64_t Board::counter_base(unsigned index, Call& call) {
    if ((state_.stopped_counters >> index & 1) != 0) {
        return 0;
    }
    ++call.state.notes.clock_reads;
    count_reads_ += index == instructions ? 1 : 0;
    const Config& config = setup_->config;
    return index == instructions ? call.cpu.retired
                                 : ticks_in(call.cpu.guest_time(),
                                            index == time ? config.timer_rate : config.clock_rate);
}

std::uint64_t Board::read_counter(unsigned index, Call& call) {
    if (index > instructions) {
        return 0;
    }
    const Counter& counter = index == time ? state_.clint.time : state_.counters.at(index / 2);
    return counter.at(counter_base(index, call));
}

void Board::write_counter(unsigned index, std::uint64_t value, Call& call) {
    state_.counters.at(index / 2).set(value, counter_base(index, call));
}

} // namespace upset::sim::board
