#include "program/debug_info.hpp"

#include "program/dwarf_file.hpp"

#include <cxxabi.h>
#include <dwarf.h>
#include <gelf.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <span>

namespace upset::program {
namespace {

using Expression = std::span<const Dwarf_Op>;

Expression expression_at(Dwarf_Die entry, unsigned attribute_name, std::uint64_t pc) {
    Dwarf_Attribute attribute;
    Dwarf_Op* operations = nullptr;
    std::size_t count = 0;
    const int found = dwarf_getlocation_addr(dwarf_attr(&entry, attribute_name, &attribute), pc,
                                             &operations, &count, 1);
    return found == 1 ? Expression(operations, count) : Expression();
}

std::optional<unsigned> register_in(const Dwarf_Op& operation) {
    if (operation.atom >= DW_OP_reg0 && operation.atom <= DW_OP_reg31) {
        return operation.atom - DW_OP_reg0;
    }
    return operation.atom == DW_OP_regx ? std::optional<unsigned>(operation.number) : std::nullopt;
}

std::optional<Relative> address_in(const Dwarf_Op& operation, std::optional<Relative> frame_base) {
    const auto number = static_cast<std::int64_t>(operation.number);
    if (operation.atom >= DW_OP_breg0 && operation.atom <= DW_OP_breg31) {
        return Relative{static_cast<unsigned>(operation.atom - DW_OP_breg0), number};
    }
    if (operation.atom == DW_OP_bregx) {
        return Relative{static_cast<unsigned>(number),
                        static_cast<std::int64_t>(operation.number2)};
    }
    if (operation.atom == DW_OP_fbreg && frame_base) {
        return Relative{frame_base->base,
                        static_cast<std::int64_t>(frame_base->offset + operation.number)};
    }
    return operation.atom == DW_OP_call_frame_cfa ? std::optional(Relative{}) : std::nullopt;
}

std::optional<Relative> frame_base_of(Dwarf_Die function, std::uint64_t pc) {
    const Expression expression = expression_at(function, DW_AT_frame_base, pc);
    if (expression.size() != 1) {
        return std::nullopt;
    }
    const std::optional<unsigned> index = register_in(expression.front());
    return index ? Relative{*index, 0} : address_in(expression.front(), {});
}

/// 0 if it is not fixed.
std::uint64_t size_of(Dwarf_Die variable) {
    Dwarf_Attribute attribute;
    Dwarf_Die type;
    Dwarf_Word size = 0;
    const bool is_known = dwarf_formref_die(dwarf_attr_integrate(&variable, DW_AT_type, &attribute),
                                            &type) != nullptr &&
                          dwarf_aggregate_size(&type, &size) == 0;
    return is_known ? size : 0;
}

/// A part whose value is computed, or that has no place, is left out.
void add_pieces(Expression rest, LocalPiece piece, std::optional<Relative> frame_base,
                std::vector<LocalPiece>& pieces) {
    while (!rest.empty()) {
        const auto end = std::ranges::find(rest, DW_OP_piece, &Dwarf_Op::atom);
        piece.size = end == rest.end() ? piece.variable_size : end->number;
        if (end - rest.begin() == 1 && piece.size != 0) {
            const std::optional<unsigned> index = register_in(rest.front());
            if (const auto place =
                    index ? Relative{*index, 0} : address_in(rest.front(), frame_base)) {
                piece.is_in_register = index.has_value();
                piece.place = *place;
                pieces.push_back(piece);
            }
        }
        piece.offset += piece.size;
        rest = end == rest.end() ? Expression() : Expression(end + 1, rest.end());
    }
}

std::optional<Unwinding> unwinding_of(Dwarf_Frame* frame, unsigned registers) {
    Dwarf_Op* operations = nullptr;
    std::size_t count = 0;
    if (dwarf_frame_cfa(frame, &operations, &count) != 0 || count != 1) {
        return std::nullopt;
    }
    const std::optional<Relative> frame_address = address_in(*operations, {});
    if (!frame_address) {
        return std::nullopt;
    }
    Unwinding unwinding{*frame_address, {}};
    for (unsigned index = 0; index < registers; ++index) {
        std::array<Dwarf_Op, 3> room{};
        if (dwarf_frame_register(frame, static_cast<int>(index), room.data(), &operations,
                                 &count) != 0 ||
            count == 0) {
            continue;
        }
        const Expression rule(operations, count);
        std::optional<Relative> slot;
        if (rule.front().atom == DW_OP_call_frame_cfa && rule.back().atom != DW_OP_stack_value &&
            count <= 2) {
            slot = {Relative::frame_address,
                    count == 2 ? static_cast<std::int64_t>(rule[1].number) : 0};
        }
        unwinding.saved.push_back({index, slot});
    }
    return unwinding;
}

std::string whole_path(const char* file, Dwarf_Die unit) {
    Dwarf_Attribute attribute;
    const char* folder = dwarf_formstring(dwarf_attr(&unit, DW_AT_comp_dir, &attribute));
    return (std::filesystem::path(folder == nullptr ? "" : folder) / file).lexically_normal();
}

} // namespace

std::string demangled(const std::string& name) {
    const std::unique_ptr<char, void (*)(void*)> text(
        name.starts_with("_Z") ? abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr)
                               : nullptr,
        std::free);
    return text ? text.get() : name;
}

DebugInfo::DebugInfo(const Program& program) : file_(std::make_unique<DwarfFile>(program)) {}

DebugInfo::~DebugInfo() = default;

SourcePosition DebugInfo::position_of(std::uint64_t pc) {
    SourcePosition position;
    for (Dwarf_Die& scope : file_->scopes_at(pc)) {
        if (dwarf_tag(&scope) != DW_TAG_lexical_block) {
            position.function = name_of(scope);
        }
        if (dwarf_tag(&scope) == DW_TAG_subprogram) {
            position.outer_function = position.function;
        }
    }
    if (std::optional<Dwarf_Die> unit = file_->unit_at(pc)) {
        Dwarf_Line* row = dwarf_getsrc_die(&*unit, pc);
        const char* file = dwarf_linesrc(row, nullptr, nullptr);
        int line = 0;
        if (file != nullptr && dwarf_lineno(row, &line) == 0 && line >= 0) {
            position.file = whole_path(file, *unit);
            position.line = line;
        }
    }
    return position;
}

std::vector<LocalPiece> DebugInfo::locals_at(std::uint64_t pc) {
    std::vector<LocalPiece> pieces;
    std::vector<Dwarf_Die> scopes = file_->scopes_at(pc);
    const auto frame_base = scopes.empty() ? std::nullopt : frame_base_of(scopes.front(), pc);
    std::string function;
    for (Dwarf_Die& scope : scopes) {
        if (dwarf_tag(&scope) != DW_TAG_lexical_block) {
            function = name_of(scope);
        }
        for_each_child(scope, [&](Dwarf_Die child) {
            const int tag = dwarf_tag(&child);
            if (tag != DW_TAG_variable && tag != DW_TAG_formal_parameter) {
                return;
            }
            const Expression location = expression_at(child, DW_AT_location, pc);
            LocalPiece whole;
            whole.name = location.empty() ? "" : name_of(child);
            if (!whole.name.empty()) {
                whole.function = function;
                whole.variable_size = size_of(child);
                add_pieces(location, std::move(whole), frame_base, pieces);
            }
        });
    }
    return pieces;
}

std::optional<Unwinding> DebugInfo::unwinding_at(std::uint64_t pc, unsigned registers) {
    for (Dwarf_CFI* table : file_->frame_tables()) {
        Dwarf_Frame* found = nullptr;
        if (dwarf_cfi_addrframe(table, pc, &found) == 0) {
            const std::unique_ptr<Dwarf_Frame, void (*)(void*)> frame(found, std::free);
            return unwinding_of(frame.get(), registers);
        }
    }
    return std::nullopt;
}

std::optional<StaticVariable> DebugInfo::static_variable_at(std::uint64_t address) {
    const auto found = file_->statics().find(address);
    if (found == file_->statics().end()) {
        return std::nullopt;
    }
    auto [variable, function] = found->second;
    Dwarf_Die unit;
    const char* file = dwarf_diename(dwarf_diecu(&variable, &unit, nullptr, nullptr));
    return StaticVariable{name_of(variable), function ? name_of(*function) : "",
                          file == nullptr ? "" : file};
}

std::vector<DebugInfo::Section> DebugInfo::sections() {
    std::vector<Section> sections;
    Elf* const elf = file_->elf();
    std::size_t names = 0;
    elf_getshdrstrndx(elf, &names);
    for (Elf_Scn* section = elf_nextscn(elf, nullptr); section != nullptr;
         section = elf_nextscn(elf, section)) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) == nullptr || (header.sh_flags & SHF_ALLOC) == 0 ||
            (header.sh_flags & SHF_TLS) != 0) {
            continue;
        }
        if (const char* name = elf_strptr(elf, names, header.sh_name)) {
            sections.push_back({name, header.sh_addr, header.sh_size});
        }
    }
    return sections;
}

} // namespace upset::program
