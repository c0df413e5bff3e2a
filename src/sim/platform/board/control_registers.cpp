#include "sim/platform/board/control_registers.hpp"
#include "sim/isa/values.hpp"

#include <algorithm>

namespace upset::sim::board {

std::string name_of(Csr csr) {
    constexpr std::array names{"mstatus",  "mie",  "mtvec",  "mcounteren",
                               "mscratch", "mepc", "mcause", "mtval"};
    const auto index = static_cast<unsigned>(csr);
    if (csr < Csr::first_pmp_settings) {
        return names.at(index);
    }
    const std::string entry = std::to_string((index - names.size()) % pmp_entries);
    return csr < Csr::first_pmp_address ? "pmp" + entry + "cfg" : "pmpaddr" + entry;
}

unsigned width_of(Csr csr, bool is_narrow) {
    if (csr >= Csr::first_pmp_settings && csr < Csr::first_pmp_address) {
        return 8;
    }
    return is_narrow || csr == Csr::counter_enable ? 32 : 64;
}

std::uint64_t ControlRegisters::existing_bits(Csr csr) const {
    const std::uint64_t all = low_bits(width_of(csr, is_narrow_));
    switch (csr) {
    case Csr::status:
        return status::interrupts | status::previous_interrupts | status::previous_mode |
               status::floats | status::accesses_as_previous | status::traps_waiting;
    case Csr::interrupt_enable: return 1U << software | 1U << timer | 1U << external;
    case Csr::trap_vector: return all & ~std::uint64_t{2};
    case Csr::exception_pc: return all & ~std::uint64_t{1};
    default: break;
    }
    if (csr >= Csr::first_pmp_address) {
        return all & ((std::uint64_t{1} << 54) - 1);
    }
    return csr >= Csr::first_pmp_settings ? 0x9f : all;
}

void ControlRegisters::write(Csr csr, std::uint64_t value) {
    Cell& target = cell(csr);
    target.value = target.held.apply(value) & existing_bits(csr);
    target.error = (target.value ^ value) & existing_bits(csr);
}

void ControlRegisters::strike(Csr csr, Forcing forcing) {
    Cell& target = cell(csr);
    const std::uint64_t change = (forcing.apply(target.value) ^ target.value) & existing_bits(csr);
    target.value ^= change;
    target.error ^= change;
}

bool ControlRegisters::has_faults() const {
    return std::ranges::any_of(
        cells_, [](const Cell& each) { return each.error != 0 || !each.held.is_none(); });
}

bool ControlRegisters::operator==(const ControlRegisters& other) const {
    return std::ranges::equal(cells_, other.cells_, [](const Cell& a, const Cell& b) {
        return a.value == b.value && a.held == b.held;
    });
}

} // namespace upset::sim::board
