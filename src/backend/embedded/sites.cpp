#include "backend/embedded/sites.hpp"

#include "common/error.hpp"
#include "common/numbers.hpp"
#include "fault/syntax.hpp"
#include "sim/isa/riscv.hpp"

#include <fmt/core.h>

namespace upset::embedded {
namespace {

struct Resolved {
    Location location;
    unsigned bits;
};

[[noreturn]] void refuse(const fault::Site& site, std::string_view remedy) {
    throw InputError(fmt::format("there is no site '{}'; {}", fault::to_string(site), remedy));
}

/// Cuts `text` at a separator and returns what follows, if it has one.
std::optional<std::string_view> cut(std::string_view& text, char separator) {
    const std::size_t place = text.rfind(separator);
    if (place == std::string_view::npos) {
        return std::nullopt;
    }
    const std::string_view rest = text.substr(place + 1);
    text = text.substr(0, place);
    return rest;
}

std::uint64_t index_below(std::uint64_t bound, std::string_view text, const fault::Site& site,
                          std::string_view what) {
    const std::uint64_t index = parse_integer(text, what);
    if (index >= bound) {
        refuse(site, fmt::format("{} must be from 0 to {}", what, bound - 1));
    }
    return index;
}

Resolved resolve_register(const fault::Site& site) {
    const auto index = sim::riscv::find_register(site.position);
    if (!index || *index == sim::zero_register) {
        refuse(site, "name a register from x1 to x31 or f0 to f31, or one such as s1 or fa0");
    }
    return {*index, 64};
}

Resolved resolve_in_cache(const fault::Site& site, sim::Level level, const Subject& subject) {
    const sim::CacheShape shape(subject.config().memory, level);
    const bool names_tag = site.structure.ends_with(".tag");
    std::string_view set = site.position;
    const auto byte_text = cut(set, '+');
    const auto way = cut(set, '.');
    if (!way || names_tag == byte_text.has_value()) {
        refuse(site, fmt::format("write {}:SET.WAY{}", site.structure, names_tag ? "" : "+BYTE"));
    }
    const std::uint8_t byte =
        byte_text ? index_below(sim::line_size, *byte_text, site, "the byte") : sim::Cell::tag;
    const unsigned bits = names_tag ? shape.entry_bits : 8;
    if (set == "valid") {
        return {ValidCell{level, parse_integer(*way, "the block"), byte}, bits};
    }
    const std::uint64_t slot = (index_below(shape.sets, set, site, "the set") * shape.ways) +
                               index_below(shape.ways, *way, site, "the way");
    return {sim::Cell{{level, slot}, byte}, bits};
}

Resolved resolve_in_memory(const fault::Site& site, const Subject& subject) {
    const PhysicalAddress address(
        index_below(subject.config().memory.size, site.position, site, "the physical address"));
    return {sim::Cell{{sim::Level::memory, sim::line_of(address).value},
                      static_cast<std::uint8_t>(address.value % sim::line_size)},
            8};
}

Resolved resolve_variable(const fault::Site& site, const Subject& subject) {
    std::string_view name = site.position;
    const auto offset_text = cut(name, '+');
    const program::Symbol& symbol = find_variable(name, subject);
    const std::uint64_t offset =
        offset_text ? index_below(symbol.size, *offset_text, site, "the offset") : 0;
    return {subject.address_of(symbol) + offset,
            static_cast<unsigned>(8 * std::min<std::uint64_t>(symbol.size - offset, 8))};
}

Resolved resolve(const fault::Site& site, const Subject& subject) {
    if (site.structure == "reg") {
        return resolve_register(site);
    }
    if (site.structure == "pc" && site.position.empty()) {
        return {ProgramCounter{}, 64};
    }
    if (site.structure == "mem") {
        return resolve_in_memory(site, subject);
    }
    if (site.structure == "var") {
        return resolve_variable(site, subject);
    }
    if (const auto level = find_cache(site.structure, subject)) {
        return resolve_in_cache(site, *level, subject);
    }
    refuse(site, "write reg:NAME, pc, l1d:SET.WAY+BYTE, l1d.tag:SET.WAY, mem:ADDRESS or "
                 "var:SYMBOL+OFFSET");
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
    const auto [location, bits] = resolve(fault.site, subject);
    const std::uint64_t mask = fault.effect.mask;
    if (mask == 0 || (bits < 64 && mask >> bits != 0)) {
        throw InputError(fmt::format("the mask {:#x} does not fit '{}'; set some of its {} bits",
                                     mask, fault::to_string(fault.site), bits));
    }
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
    const auto* start = std::get_if<VirtualAddress>(&location);
    if (start == nullptr) {
        armed.push_back(result);
        return;
    }
    for (unsigned byte = 0; byte < bits / 8; ++byte) {
        result.location = *start + byte;
        result.effect.mask = (mask >> (8 * byte)) & 0xff;
        if (result.effect.mask != 0) {
            armed.push_back(result);
        }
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
    if (structure.ends_with(".tag")) {
        cut(structure, '.');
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

const program::Symbol& find_variable(std::string_view name, const Subject& subject) {
    const program::Symbol& symbol = subject.program().symbol(name);
    if (symbol.type == program::Symbol::Type::thread_local_variable) {
        throw InputError(
            fmt::format("'{}' is thread-local; name a global or static variable", name));
    }
    if (symbol.size == 0) {
        throw InputError(fmt::format(
            "the symbol '{}' has no size; name a variable, or give it a .size directive", name));
    }
    return symbol;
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

} // namespace upset::embedded
