#include "program/dwarf_file.hpp"

#include "program/debug_info.hpp"

#include <dwarf.h>

#include <array>

namespace upset::program {
namespace {

/// A damaged file must not exhaust the stack.
constexpr unsigned deepest_nesting = 200;

std::optional<std::uint64_t> fixed_address_of(Dwarf_Die variable) {
    Dwarf_Attribute location;
    Dwarf_Op* operations = nullptr;
    std::size_t count = 0;
    if (dwarf_getlocation(dwarf_attr(&variable, DW_AT_location, &location), &operations, &count) !=
            0 ||
        count != 1) {
        return std::nullopt;
    }
    Dwarf_Attribute indexed;
    Dwarf_Addr address = operations->number;
    const bool is_address = operations->atom == DW_OP_addr ||
                            (operations->atom == DW_OP_addrx &&
                             dwarf_getlocation_attr(&location, operations, &indexed) == 0 &&
                             dwarf_formaddr(&indexed, &address) == 0);
    return is_address ? std::optional(address) : std::nullopt;
}

void visit_all(Dwarf_Die scope, const std::optional<Dwarf_Die>& function, unsigned depth,
               const DwarfFile::Visit& visit) {
    for_each_child(scope, [&](Dwarf_Die child) {
        visit(child, function);
        if (depth < deepest_nesting) {
            visit_all(child, dwarf_tag(&child) == DW_TAG_subprogram ? child : function, depth + 1,
                      visit);
        }
    });
}

} // namespace

std::string name_of(Dwarf_Die entry) {
    Dwarf_Attribute attribute;
    const char* linked =
        dwarf_formstring(dwarf_attr_integrate(&entry, DW_AT_linkage_name, &attribute));
    if (linked != nullptr && std::string_view(linked).starts_with("_Z")) {
        return demangled(linked);
    }
    const char* name = dwarf_diename(&entry);
    return name == nullptr ? "" : name;
}

DwarfFile::DwarfFile(const Program& program)
    : bytes_(program.bytes()), has_code_at_zero_(program.function_at(0) != nullptr) {
    elf_.reset(elf_memory(bytes_.data(), bytes_.size()));
    dwarf_.reset(dwarf_begin_elf(elf_.get(), DWARF_C_READ, nullptr));
    exception_frames_.reset(dwarf_getcfi_elf(elf_.get()));
    // `.debug_aranges` would do this, but clang writes none.
    Dwarf_CU* unit = nullptr;
    Dwarf_Die entry;
    while (dwarf_get_units(dwarf_.get(), unit, &unit, nullptr, nullptr, &entry, nullptr) == 0) {
        if (entry.addr != nullptr) {
            units_.push_back(entry);
            add_ranges(entry, unit_ranges_);
        }
    }
}

std::array<Dwarf_CFI*, 2> DwarfFile::frame_tables() const {
    return {dwarf_getcfi(dwarf_.get()), exception_frames_.get()};
}

std::optional<Dwarf_Die> DwarfFile::find(const Ranges& ranges, std::uint64_t pc) {
    const auto after = ranges.upper_bound(pc);
    if (after == ranges.begin() || pc >= std::prev(after)->second.end) {
        return std::nullopt;
    }
    return std::prev(after)->second.entry;
}

void DwarfFile::add_ranges(Dwarf_Die entry, Ranges& ranges) const {
    Dwarf_Addr base = 0;
    Dwarf_Addr start = 0;
    Dwarf_Addr end = 0;
    for (std::ptrdiff_t next = 0; (next = dwarf_ranges(&entry, next, &base, &start, &end)) > 0;) {
        // The linker leaves the functions that it has dropped at address 0.
        if (start < end && (start != 0 || has_code_at_zero_)) {
            ranges.try_emplace(start, Range{end, entry});
        }
    }
}

void DwarfFile::add_functions(Dwarf_Die scope, Ranges& functions, unsigned depth) const {
    for_each_child(scope, [&](Dwarf_Die child) {
        if (dwarf_tag(&child) == DW_TAG_subprogram) {
            add_ranges(child, functions);
        }
        if (depth < deepest_nesting) {
            add_functions(child, functions, depth + 1);
        }
    });
}

std::optional<Dwarf_Die> DwarfFile::unit_at(std::uint64_t pc) {
    return find(unit_ranges_, pc);
}

std::vector<Dwarf_Die> DwarfFile::scopes_at(std::uint64_t pc) {
    const std::optional<Dwarf_Die> unit = unit_at(pc);
    if (!unit) {
        return {};
    }
    const auto [functions, is_new] = functions_.try_emplace(unit->addr);
    if (is_new) {
        add_functions(*unit, functions->second, 0);
    }
    std::vector<Dwarf_Die> scopes;
    for (auto scope = find(functions->second, pc); scope;) {
        scopes.push_back(*scope);
        scope.reset();
        for_each_child(scopes.back(), [&](Dwarf_Die child) {
            const int tag = dwarf_tag(&child);
            if ((tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine) && !scope &&
                dwarf_haspc(&child, pc) == 1) {
                scope = child;
            }
        });
    }
    return scopes;
}

void DwarfFile::for_each_entry(const Visit& visit) const {
    for (const Dwarf_Die& unit : units_) {
        visit_all(unit, std::nullopt, 0, visit);
    }
}

const std::map<std::uint64_t, DwarfFile::Static>& DwarfFile::statics() {
    if (!statics_) {
        statics_.emplace();
        for_each_entry([this](Dwarf_Die entry, const std::optional<Dwarf_Die>& function) {
            if (dwarf_tag(&entry) == DW_TAG_variable) {
                if (const auto address = fixed_address_of(entry)) {
                    statics_.value().try_emplace(*address, Static{entry, function});
                }
            }
        });
    }
    return statics_.value();
}

} // namespace upset::program
