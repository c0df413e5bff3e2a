#include "sim/platform/board/pmp.hpp"

#include <bit>

namespace upset::sim::board {
namespace {

constexpr std::uint64_t lock = 0x80;
enum Matching : std::uint8_t { off, top_of_range, four_bytes, power_of_two };

Matching matching_of(std::uint64_t settings) {
    return static_cast<Matching>(settings >> 3 & 3);
}

} // namespace

bool is_locked(ControlRegisters& registers, Csr csr) {
    if (csr < Csr::first_pmp_address) {
        return (registers.read(csr) & lock) != 0;
    }
    const unsigned entry =
        static_cast<unsigned>(csr) - static_cast<unsigned>(Csr::first_pmp_address);
    const std::uint64_t next =
        entry + 1 < pmp_entries ? registers.read(Csr::first_pmp_settings + (entry + 1)) : 0;
    return (registers.read(Csr::first_pmp_settings + entry) & lock) != 0 ||
           ((next & lock) != 0 && matching_of(next) == top_of_range);
}

Guard pmp_guard(const ControlRegisters& registers, bool accesses_as_user, bool fetches_as_user) {
    const Permissions privilege =
        (accesses_as_user ? 0 : may_read | may_write) | (fetches_as_user ? 0 : may_execute);
    Guard guard;
    guard.elsewhere = privilege;
    for (unsigned entry = 0; entry < pmp_entries; ++entry) {
        const std::uint64_t settings = registers.peek(Csr::first_pmp_settings + entry);
        const std::uint64_t word = registers.peek(Csr::first_pmp_address + entry);
        Guard::Range range{4 * word, 4 * (word + 1),
                           static_cast<Permissions>((settings & Guard::everything) |
                                                    ((settings & lock) != 0 ? 0 : privilege))};
        if (matching_of(settings) == top_of_range) {
            range.from = entry == 0 ? 0 : 4 * registers.peek(Csr::first_pmp_address + (entry - 1));
            range.to = 4 * word;
        } else if (matching_of(settings) == power_of_two) {
            const std::uint64_t size = std::uint64_t{8} << std::countr_one(word);
            range.from &= ~(size - 1);
            range.to = range.from + size;
        }
        if (matching_of(settings) != off && range.from < range.to) {
            guard.ranges.push_back(range);
        }
    }
    return guard;
}

} // namespace upset::sim::board
