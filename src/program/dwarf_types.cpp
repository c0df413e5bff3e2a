#include "program/dwarf_types.hpp"

#include "common/error.hpp"

#include <dwarf.h>
#include <fmt/core.h>

#include <algorithm>

namespace upset::program {
namespace {

using Kind = DataType::Kind;

constexpr unsigned deepest_type = 64;

std::optional<std::uint64_t> number_in(Dwarf_Die entry, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word value = 0;
    return dwarf_formudata(dwarf_attr_integrate(&entry, name, &attribute), &value) == 0
               ? std::optional(value)
               : std::nullopt;
}

bool is_declaration(Dwarf_Die entry) {
    return dwarf_hasattr(&entry, DW_AT_declaration) != 0;
}

bool is_structure(int tag) {
    return tag == DW_TAG_structure_type || tag == DW_TAG_union_type || tag == DW_TAG_class_type;
}

/// Nothing for a virtual base class, whose place is known only at run time.
std::optional<std::uint64_t> offset_of(Dwarf_Die member) {
    Dwarf_Attribute location;
    Dwarf_Op* operations = nullptr;
    std::size_t count = 0;
    if (dwarf_attr(&member, DW_AT_data_member_location, &location) == nullptr) {
        return 0;
    }
    const bool is_constant = dwarf_getlocation(&location, &operations, &count) == 0 && count == 1 &&
                             operations->atom == DW_OP_plus_uconst;
    return is_constant ? std::optional(operations->number) : std::nullopt;
}

void place_bits(Dwarf_Die entry, DataType::Member& member) {
    const std::uint64_t width = number_in(entry, DW_AT_bit_size).value_or(0);
    if (width == 0) {
        return;
    }
    std::uint64_t bit = (8 * member.offset) + number_in(entry, DW_AT_data_bit_offset).value_or(0);
    // Before DWARF 5, compilers count from the highest bit of a unit of storage.
    if (const auto from_top = number_in(entry, DW_AT_bit_offset)) {
        bit +=
            (8 * number_in(entry, DW_AT_byte_size).value_or(member.type->size)) - *from_top - width;
    }
    member.offset = bit / 8;
    member.bits = {static_cast<unsigned>(bit % 8),
                   static_cast<unsigned>(std::min<std::uint64_t>(width, 64))};
}

std::uint64_t count_of(Dwarf_Die range) {
    const auto last = number_in(range, DW_AT_upper_bound);
    return last ? *last + 1 : number_in(range, DW_AT_count).value_or(0);
}

} // namespace

const DataType* DwarfTypes::type_of(Dwarf_Die variable) {
    return read_type_of(variable, 0);
}

const DataType* DwarfTypes::named(const std::string& name) {
    for (const Dwarf_Die& entry : entries_named(name)) {
        if (const DataType* type = read(entry, 0)) {
            return type;
        }
    }
    return nullptr;
}

const DataType* DwarfTypes::target_of(const DataType& pointer) {
    return read_type_of(pointers_.at(&pointer), 0);
}

std::vector<Dwarf_Die> DwarfTypes::entries_named(const std::string& name) {
    if (!names_) {
        names_.emplace();
        file_->for_each_entry([this](Dwarf_Die entry, const std::optional<Dwarf_Die>&) {
            const int tag = dwarf_tag(&entry);
            const bool is_type =
                is_structure(tag) || tag == DW_TAG_typedef || tag == DW_TAG_base_type;
            const char* own = is_type && !is_declaration(entry) ? dwarf_diename(&entry) : nullptr;
            if (own != nullptr) {
                names_->emplace(own, entry);
            }
        });
    }
    std::vector<Dwarf_Die> entries;
    for (auto [each, end] = names_->equal_range(name); each != end; ++each) {
        entries.push_back(each->second);
    }
    return entries;
}

const DataType* DwarfTypes::read_type_of(Dwarf_Die entry, unsigned depth) {
    Dwarf_Attribute attribute;
    Dwarf_Die type;
    return dwarf_formref_die(dwarf_attr_integrate(&entry, DW_AT_type, &attribute), &type) == nullptr
               ? nullptr
               : read(type, depth + 1);
}

const DataType* DwarfTypes::read(Dwarf_Die entry, unsigned depth) {
    if (depth > deepest_type) {
        throw InputError(fmt::format(
            "a type is nested more than {} deep; give its bytes as mem:START-END", deepest_type));
    }
    if (dwarf_peel_type(&entry, &entry) != 0) {
        return nullptr;
    }
    if (const auto known = by_entry_.find(entry.addr); known != by_entry_.end()) {
        return known->second;
    }
    const int tag = dwarf_tag(&entry);
    if (is_structure(tag) && is_declaration(entry)) {
        // A handle's structure is defined only in the unit that implements it.
        const char* name = dwarf_diename(&entry);
        for (Dwarf_Die other : entries_named(name == nullptr ? "" : name)) {
            if (is_structure(dwarf_tag(&other))) {
                return by_entry_[entry.addr] = read(other, depth + 1);
            }
        }
        return nullptr;
    }
    DataType type;
    if (tag == DW_TAG_array_type) {
        type = read_array(entry, depth);
    } else if (is_structure(tag)) {
        type = read_structure(entry, depth);
    } else if (dwarf_aggregate_size(&entry, &type.size) != 0) {
        return nullptr;
    } else if ((tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type) && type.size <= 8) {
        type.kind = Kind::pointer;
    } else {
        const std::uint64_t encoding = number_in(entry, DW_AT_encoding).value_or(DW_ATE_unsigned);
        type.is_signed = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
        type.kind = encoding == DW_ATE_float || type.size > 8 ? Kind::other : Kind::integer;
    }
    const DataType* kept = types_.emplace_back(std::make_unique<DataType>(std::move(type))).get();
    if (kept->kind == Kind::pointer) {
        pointers_.emplace(kept, entry);
    }
    return by_entry_[entry.addr] = kept;
}

DataType DwarfTypes::read_array(Dwarf_Die entry, unsigned depth) {
    std::vector<std::uint64_t> counts;
    for_each_child(entry, [&](Dwarf_Die range) { counts.push_back(count_of(range)); });
    const DataType* element = read_type_of(entry, depth + counts.size());
    if (element == nullptr || counts.empty()) {
        return {};
    }
    for (;; counts.pop_back()) {
        DataType array{Kind::array, counts.back() * element->size, false, element, counts.back()};
        if (counts.size() == 1) {
            return array;
        }
        element = types_.emplace_back(std::make_unique<DataType>(std::move(array))).get();
    }
}

DataType DwarfTypes::read_structure(Dwarf_Die entry, unsigned depth) {
    DataType whole{Kind::structure, number_in(entry, DW_AT_byte_size).value_or(0)};
    std::vector<DataType::Member> members;
    for_each_child(entry, [&](Dwarf_Die child) {
        const int tag = dwarf_tag(&child);
        if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) || is_declaration(child)) {
            return;
        }
        const DataType* type = read_type_of(child, depth);
        const std::optional<std::uint64_t> offset = offset_of(child);
        if (type != nullptr && offset) {
            // GCC calls the pointer to a class's virtual functions `_vptr.Name`.
            std::string name = name_of(child);
            std::ranges::replace(name, '.', '_');
            place_bits(child, members.emplace_back(DataType::Member{name, *offset, type}));
        }
    });
    const auto largest = std::ranges::max_element(members, {}, [](const DataType::Member& member) {
        return member.bits.width != 0 ? member.bits.width : 8 * member.type->size;
    });
    for (DataType::Member& member : members) {
        member.is_alias = dwarf_tag(&entry) == DW_TAG_union_type && &member != &*largest;
        if (!member.name.empty()) {
            whole.members.push_back(member);
            continue;
        }
        for (DataType::Member inner : member.type->members) {
            inner.offset += member.offset;
            inner.is_alias = inner.is_alias || member.is_alias;
            whole.members.push_back(std::move(inner));
        }
    }
    return whole;
}

} // namespace upset::program
