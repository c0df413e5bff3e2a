#include "program/lvalue.hpp"

#include "common/error.hpp"
#include "common/text.hpp"
#include "program/near_names.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace upset::program {
namespace {

using Kind = DataType::Kind;

constexpr std::size_t most_fields = 4096;

bool holds_structures(const DataType& type) {
    return type.kind == Kind::array ? holds_structures(*type.element)
                                    : type.kind == Kind::structure;
}

void add_fields(const Lvalue& part, const Lvalue& whole, std::vector<Lvalue>& fields) {
    if (part.type->size == 0) {
        return;
    }
    if (!holds_structures(*part.type)) {
        if (fields.size() == most_fields) {
            throw InputError(fmt::format("{} has more than {} fields; name a part of it",
                                         in_quotes(whole.text), most_fields));
        }
        fields.push_back(part);
    } else if (part.type->kind == Kind::array) {
        add_fields(part.each_element(), whole, fields);
    }
    for (const DataType::Member& member : part.type->members) {
        if (!member.is_alias) {
            add_fields(part.member(member), whole, fields);
        }
    }
}

} // namespace

std::optional<std::uint64_t> Lvalue::locate(const ReadMemory& read) const {
    const std::optional<std::uint64_t> start = base ? base(read) : 0;
    return start ? std::optional(*start + offset) : std::nullopt;
}

std::optional<std::uint64_t> Lvalue::value(const ReadMemory& read) const {
    const std::uint64_t width = bits.width != 0 ? bits.width : 8 * type->size;
    const std::optional<std::uint64_t> address = locate(read);
    if (!address || width == 0 || bits.first + width > 64) {
        return std::nullopt;
    }
    const std::optional<std::uint64_t> bytes = read(*address, (bits.first + width + 7) / 8);
    if (!bytes) {
        return std::nullopt;
    }
    const std::uint64_t topmost = *bytes << (64 - width - bits.first);
    return type->is_signed ? static_cast<std::int64_t>(topmost) >> (64 - width)
                           : topmost >> (64 - width);
}

Lvalue Lvalue::member(const DataType::Member& member) const {
    Lvalue part = *this;
    part.text = (pointer.empty() ? operand() + "." : pointer + "->") + member.name;
    part.pointer.clear();
    part.is_unary = false;
    part.type = member.type;
    part.bits = member.bits;
    part.offset += member.offset;
    return part;
}

Lvalue Lvalue::member(std::string_view path) const {
    const std::size_t dot = path.find('.');
    const std::string_view name = path.substr(0, dot);
    if (type->kind != Kind::structure) {
        throw InputError(fmt::format("{} is no structure, so it has no field {}; {}",
                                     in_quotes(text), in_quotes(name), usage()));
    }
    const auto found = std::ranges::find(type->members, name, &DataType::Member::name);
    if (found == type->members.end()) {
        std::vector<std::string> names;
        std::ranges::transform(type->members, std::back_inserter(names), &DataType::Member::name);
        const std::vector<std::string> near = near_names(name, names);
        throw InputError(fmt::format("{} has no field {}; {}", in_quotes(text), in_quotes(name),
                                     near.empty() ? "its fields are " + join(names, ", ")
                                                  : "try " + join(near, " or ")));
    }
    const Lvalue part = member(*found);
    return dot == std::string_view::npos ? part : part.member(path.substr(dot + 1));
}

std::string Lvalue::usage() const {
    switch (type->kind) {
    case Kind::pointer: return "write -> after a pointer";
    case Kind::array: return "give an array an index, or [] for all elements";
    case Kind::structure: return "write . after a structure";
    case Kind::integer: return "name an integer alone";
    default: return "name it alone, or build with -g if it has parts";
    }
}

Lvalue Lvalue::each_element() const {
    Lvalue part = *this;
    part.text = operand() + "[]";
    part.pointer.clear();
    part.is_unary = false;
    part.type = type->element;
    part.open_indexes.push_back({type->count});
    return part;
}

std::vector<Lvalue> Lvalue::fields() const {
    std::vector<Lvalue> all;
    add_fields(*this, *this, all);
    return all;
}

} // namespace upset::program
