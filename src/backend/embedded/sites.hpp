// What the sites of faults are on our machines, and how they are spelled.
#pragma once

#include "backend/embedded/subject.hpp"

#include "fault/layout.hpp"
#include "program/lvalue.hpp"

#include <variant>

namespace upset::embedded {

struct ProgramCounter {
    auto operator<=>(const ProgramCounter&) const = default;
};

/// A cell of whichever block is the `choice`-th valid one, modulo their number, at injection.
struct ValidCell {
    sim::Level level;
    std::uint64_t choice;
    std::uint8_t byte;

    auto operator<=>(const ValidCell&) const = default;
};

/// A byte of whichever object an expression leads to at injection. The bytes of one fault share
/// `object`, and come by rising offset.
struct IndirectByte {
    std::shared_ptr<const program::Lvalue> object;
    std::uint64_t offset;

    auto operator<=>(const IndirectByte&) const = default;
};

/// An address stands for the byte that the program sees there.
using Location = std::variant<sim::Register, sim::PipelineCell, ProgramCounter, sim::board::Csr,
                              sim::Cell, ValidCell, VirtualAddress, IndirectByte>;

/// Whether it lies in a cache or in main memory, and whether it is a cache's tag entry.
bool is_cell(const Location& location);
bool is_tag(const Location& location);

/// A fault with its names looked up.
struct ArmedFault {
    Location location;
    fault::Effect effect;
    fault::Clock clock = fault::Clock::instruction;
    std::uint64_t count = 0;
    std::uint64_t trigger_pc = 0; ///< for a visit
    fault::Duration duration;
};

/// Throws InputError for a fault that this machine or program cannot have. A mask for several
/// bytes of a variable gives a fault for each byte.
void arm(const fault::Fault& fault, const Subject& subject, std::vector<ArmedFault>& armed);
std::vector<ArmedFault> arm(const campaign::FaultList& faults, const Subject& subject);

Location location_of(const fault::Site& site, const Subject& subject);

/// The cache that `l1d` or `l1d.tag` names, if any. Throws InputError if the machine has none.
std::optional<sim::Level> find_cache(std::string_view structure, const Subject& subject);
/// Likewise for `prf.int`, `prf.fp` and `lsq`; or null.
const PipelineStructure* find_in_pipeline(std::string_view structure, const Subject& subject);
/// Of `l1d` or `l1d.tag`.
fault::CacheCells cache_layout(std::string_view structure, sim::Level level,
                               const Subject& subject);
fault::AddressedCells memory_layout(const Subject& subject);
/// Numbered as sim::board::Csr. Throws InputError without a board.
fault::NamedCells csr_layout(const Subject& subject);

/// What a location means now: the cell of a choice among the valid blocks, the address that an
/// expression leads to, or in a pipeline the physical register that an architectural one is mapped
/// to. Nothing, if it does not exist.
std::optional<Location> bind_now(const Location& location, sim::Machine& machine);

} // namespace upset::embedded
