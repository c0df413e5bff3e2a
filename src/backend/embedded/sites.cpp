#include "backend/embedded/sites.hpp"

#include "backend/embedded/peek.hpp"
#include "backend/embedded/program_data.hpp"
#include "common/error.hpp"

#include "fault/syntax.hpp"
#include "fault/variable.hpp"
#include "sim/isa/values.hpp"
#include "sim/pipeline/pipeline.hpp"

#include <fmt/core.h>

namespace upset::embedded {
namespace {

constexpr std::string_view tag_suffix = ".tag";

struct Resolved {
    Location location;
    unsigned bits;
    bool is_integer_register = false;
};

[[noreturn]] void refuse(const fault::Site& site, std::string_view remedy) {
    throw InputError(fmt::format("there is no site '{}'; {}", fault::to_string(site), remedy));
}

Resolved resolve_register(const fault::Site& site, const Subject& subject) {
    const fault::Site named = site.position == "fp" ? fault::Site{"reg", "s0"} : site;
    const fault::Position position = fault::find_position(subject.register_layout(), named);
    const auto index = static_cast<sim::Register>(position.cell + 1);
    return {index, position.bits, index < sim::first_float_register};
}

Resolved resolve_in_cache(const fault::Site& site, sim::Level level, const Subject& subject) {
    const fault::CacheCells layout = cache_layout(site.structure, level, subject);
    const fault::Position position = fault::find_position(layout, site);
    const std::uint64_t block = position.cell / layout.block_size;
    const std::uint8_t byte =
        layout.tag_entry_bits != 0 ? sim::Cell::tag : position.cell % layout.block_size;
    if (position.among_valid) {
        return {ValidCell{level, block, byte}, position.bits};
    }
    return {sim::Cell{{level, block}, byte}, position.bits};
}

Resolved resolve_in_memory(const fault::Site& site, const Subject& subject) {
    const PhysicalAddress address(fault::find_position(memory_layout(subject), site).cell);
    return {sim::Cell{{sim::Level::memory, sim::line_of(address).value},
                      static_cast<std::uint8_t>(address.value % sim::line_size)},
            8};
}

/// Each byte of a variable that a fault changes, with its part of the mask.
std::vector<std::pair<Location, std::uint64_t>> bytes_of(const fault::Fault& fault,
                                                         const Subject& subject) {
    const auto object =
        std::make_shared<const program::Lvalue>(subject.data().object_of(fault.site));
    std::vector<std::pair<Location, std::uint64_t>> bytes;
    for (const auto [offset, mask] : bytes_hit(fault, *object)) {
        bytes.emplace_back(object->base ? Location(IndirectByte{object, offset})
                                        : VirtualAddress(object->offset + offset),
                           mask);
    }
    return bytes;
}

Resolved resolve(const fault::Site& site, const Subject& subject) {
    if (site.structure == "reg") {
        return resolve_register(site, subject);
    }
    if (site.structure == "pc" && site.position.empty()) {
        return {ProgramCounter{}, subject.register_bits()};
    }
    if (site.structure == "csr") {
        const fault::Position position = fault::find_position(csr_layout(subject), site);
        return {static_cast<sim::board::Csr>(position.cell), position.bits};
    }
    if (site.structure == "mem") {
        return resolve_in_memory(site, subject);
    }
    if (site.structure == "var") {
        return {bytes_of({site, {{}, 1}, {}, {}}, subject).front().first, 64};
    }
    if (const auto level = find_cache(site.structure, subject)) {
        return resolve_in_cache(site, *level, subject);
    }
    if (const PipelineStructure* structure = find_in_pipeline(site.structure, subject)) {
        const fault::Position position = fault::find_position(structure->layout, site);
        return {structure->first + position.cell, position.bits, site.structure == "prf.int"};
    }
    refuse(site, "write reg:NAME, pc, l1d:SET.WAY+BYTE, l1d.tag:SET.WAY, mem:ADDRESS, "
                 "var:EXPRESSION+OFFSET, on o3 prf.int:N or lsq:N.data, or on a board csr:NAME");
}

std::optional<sim::Cell> choose(const ValidCell& cell, const sim::MemorySystem& memory) {
    const sim::TagArray& tags = memory.hierarchy().tags(cell.level);
    const auto is_valid = [&](sim::Slot slot) { return tags.is_valid(tags.entry(slot)); };
    std::uint64_t valid = 0;
    for (sim::Slot slot = 0; slot < tags.shape().slots(); ++slot) {
        valid += is_valid(slot) ? 1 : 0;
    }
    if (valid == 0) {
        return std::nullopt;
    }
    sim::Slot slot = 0;
    for (std::uint64_t skipped = cell.choice % valid; !is_valid(slot) || skipped-- > 0;) {
        ++slot;
    }
    return sim::Cell{{cell.level, slot}, cell.byte};
}

} // namespace

bool is_cell(const Location& location) {
    return std::holds_alternative<sim::Cell>(location) ||
           std::holds_alternative<ValidCell>(location);
}

bool is_tag(const Location& location) {
    const auto* cell = std::get_if<sim::Cell>(&location);
    const auto* valid_cell = std::get_if<ValidCell>(&location);
    return (cell != nullptr && cell->byte == sim::Cell::tag) ||
           (valid_cell != nullptr && valid_cell->byte == sim::Cell::tag);
}

void arm(const fault::Fault& fault, const Subject& subject, std::vector<ArmedFault>& armed) {
    const auto [location, bits, is_integer_register] = resolve(fault.site, subject);
    fault::require_fit(fault, bits);
    if (fault.cpu != 0) {
        throw InputError(fmt::format("there is no cpu {}; this machine has only cpu 0", fault.cpu));
    }
    if (fault.trigger.clock == fault::Clock::cycle && !subject.config().has_timing()) {
        throw InputError("the machine 'functional' counts no cycles; give the trigger as insn:N, "
                         "or use --machine inorder");
    }
    const bool is_visit = fault.trigger.clock == fault::Clock::visit;
    ArmedFault result{location,
                      fault.effect,
                      fault.trigger.clock,
                      fault.trigger.count,
                      is_visit ? subject.locate(fault.trigger.location).value : 0,
                      fault.duration};
    if (is_integer_register) {
        // A 32-bit register is held sign-extended.
        result.effect.mask = sim::sign_extended(fault.effect.mask, bits / 8);
    }
    if (fault.site.structure != "var") {
        armed.push_back(result);
        return;
    }
    for (const auto& [byte, mask] : bytes_of(fault, subject)) {
        result.location = byte;
        result.effect.mask = mask;
        armed.push_back(result);
    }
}

std::vector<ArmedFault> arm(const campaign::FaultList& faults, const Subject& subject) {
    std::vector<ArmedFault> armed;
    armed.reserve(faults.size());
    for (const fault::Fault& fault : faults) {
        arm(fault, subject, armed);
    }
    return armed;
}

Location location_of(const fault::Site& site, const Subject& subject) {
    return resolve(site, subject).location;
}

std::optional<sim::Level> find_cache(std::string_view structure, const Subject& subject) {
    if (structure.ends_with(tag_suffix)) {
        structure.remove_suffix(tag_suffix.size());
    }
    const auto* level = std::ranges::find(sim::cache_levels, structure, sim::name_of);
    if (level == sim::cache_levels.end()) {
        return std::nullopt;
    }
    if (!subject.config().has_timing()) {
        throw InputError(fmt::format(
            "the machine 'functional' has no cache '{}'; use --machine inorder", structure));
    }
    return *level;
}

const PipelineStructure* find_in_pipeline(std::string_view structure, const Subject& subject) {
    const std::vector<PipelineStructure>& all = subject.pipeline_structures();
    const auto found = std::ranges::find(all, structure, &PipelineStructure::name);
    if (found == all.end()) {
        return nullptr;
    }
    if (!subject.config().has_pipeline()) {
        throw InputError(
            fmt::format("only the out-of-order machine has '{}'; use --machine o3", structure));
    }
    return &*found;
}

fault::CacheCells cache_layout(std::string_view structure, sim::Level level,
                               const Subject& subject) {
    const sim::CacheShape shape(subject.config().memory, level);
    return structure.ends_with(tag_suffix)
               ? fault::CacheCells{shape.sets, shape.ways, 1, shape.entry_bits}
               : fault::CacheCells{shape.sets, shape.ways, sim::line_size};
}

fault::AddressedCells memory_layout(const Subject& subject) {
    if (subject.board() == nullptr) {
        return {{{0, subject.config().memory.size}}};
    }
    fault::AddressedCells layout;
    for (const sim::board::Region& region : subject.board()->config.regions) {
        layout.ranges.push_back({region.start, region.start + region.size});
    }
    return layout;
}

fault::NamedCells csr_layout(const Subject& subject) {
    using sim::board::Csr;
    if (subject.board() == nullptr) {
        throw InputError(
            "only firmware has control registers; add --board, or name another target");
    }
    fault::NamedCells layout;
    for (Csr csr{}; csr < Csr::end; csr = csr + 1) {
        layout.cells.push_back({name_of(csr), "", width_of(csr, subject.board()->is_narrow)});
    }
    return layout;
}

std::optional<Location> bind_now(const Location& location, sim::Machine& machine) {
    if (const auto* choice = std::get_if<ValidCell>(&location)) {
        return choose(*choice, machine.memory());
    }
    if (const auto* index = std::get_if<sim::Register>(&location);
        index != nullptr && machine.pipeline() != nullptr) {
        return machine.pipeline()->committed_cell(*index);
    }
    if (const auto* byte = std::get_if<IndirectByte>(&location)) {
        const auto start = byte->object->locate(reader_of(machine.memory()));
        return start ? bind_now(VirtualAddress(*start + byte->offset), machine) : std::nullopt;
    }
    const auto* address = std::get_if<VirtualAddress>(&location);
    return address == nullptr || machine.memory().permissions(*address) ? std::optional(location)
                                                                        : std::nullopt;
}

} // namespace upset::embedded
