#include "sim/isa/riscv_disassembly.hpp"

#include "sim/isa/riscv_fields.hpp"
#include "sim/isa/values.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace upset::sim::riscv {
namespace {

std::string name_of(Register index) {
    return std::string(register_name(index == discard_register ? zero_register : index));
}

/// Those that firmware commonly uses have names here.
std::string control_register_in(std::uint32_t bits) {
    using Name = std::pair<std::uint32_t, std::string_view>;
    constexpr auto names = std::to_array<Name>({
        {0x001, "fflags"},   {0x002, "frm"},     {0x003, "fcsr"},     {0x300, "mstatus"},
        {0x301, "misa"},     {0x304, "mie"},     {0x305, "mtvec"},    {0x306, "mcounteren"},
        {0x340, "mscratch"}, {0x341, "mepc"},    {0x342, "mcause"},   {0x343, "mtval"},
        {0x344, "mip"},      {0xb00, "mcycle"},  {0xb02, "minstret"}, {0xc00, "cycle"},
        {0xc01, "time"},     {0xc02, "instret"}, {0xf14, "mhartid"},
    });
    const auto* name = std::ranges::find(names, field(bits, 31, 20), &Name::first);
    return name != names.end() ? std::string(name->second)
                               : fmt::format("{:#x}", field(bits, 31, 20));
}

std::string fence_in(std::uint32_t bits) {
    const auto accesses = [](std::uint32_t set) {
        std::string letters;
        for (unsigned bit = 0; bit < 4; ++bit) {
            letters.append((set & (8U >> bit)) != 0 ? 1 : 0, std::string_view("iorw")[bit]);
        }
        return letters.empty() ? "0" : letters;
    };
    if (field(bits, 12, 12) != 0) {
        return ".i";
    }
    return field(bits, 31, 20) == 0x833
               ? ".tso"
               : " " + accesses(field(bits, 27, 24)) + "," + accesses(field(bits, 23, 20));
}

/// What `%` and a letter stand for in a table's syntax.
std::string expand(char letter, std::uint32_t bits, const Operation& operation, std::uint64_t pc) {
    constexpr std::array roundings{",rne", ",rtz", ",rdn", ",rup", ",rmm", "", "", ""};
    constexpr std::array integers{"w", "wu", "l", "lu"};
    constexpr std::array orders{"", ".rl", ".aq", ".aqrl"};
    const bool is_wide = operation.width == 8;
    const bool has_immediate_source = field(bits, 14, 14) != 0;
    // These conversions to double never round.
    const bool is_exact =
        is_wide && operation.mode == 0 &&
        (operation.code == Opcode::float_convert ||
         (operation.code == Opcode::float_from_integer && operation.immediate < 2));
    switch (letter) {
    case 'd': return name_of(operation.destination);
    case 'a': return name_of(operation.a);
    case 'b': return name_of(operation.b);
    case 'c': return name_of(operation.c);
    case 'i': return std::to_string(operation.immediate);
    case 'x': return fmt::format("{:#x}", operation.immediate);
    case 'u': return fmt::format("{:#x}", static_cast<std::uint32_t>(operation.immediate) >> 12U);
    case 't': return fmt::format("{:#x}", address_from(operation, pc));
    case 'f': return is_wide ? "d" : "s";
    case 'w': return is_wide ? "d" : "w";
    case 'o': return orders.at(field(bits, 26, 25));
    case 'r': return is_exact ? "" : roundings.at(operation.mode);
    case 'n': return integers.at(operation.immediate);
    case 'C': return control_register_in(bits);
    case 'I': return has_immediate_source ? "i" : "";
    case 'S':
        return has_immediate_source ? std::to_string(field(bits, 19, 15)) : name_of(operation.a);
    case 'F': return fence_in(bits);
    default: return {};
    }
}

/// Empty for an illegal instruction. The tables are those of RV64GC in user mode.
std::string_view syntax_of(std::uint32_t bits, const Operation& operation) {
    const bool is_short = instruction_length(bits) == 2;
    if (operation.code == Opcode::illegal) {
        return "";
    }
    if (bits == 0x3020'0073 || bits == 0x1050'0073) {
        return field(bits, 29, 29) != 0 ? "mret" : "wfi";
    }
    if (is_short && operation.is_narrow && operation.code == Opcode::jump &&
        operation.writes() != 0) {
        return "c.jal %t";
    }
    if (is_short && operation.width == 4 && operation.code == Opcode::load_float) {
        return operation.a == stack_pointer ? "c.flwsp %d,%i(%a)" : "c.flw %d,%i(%a)";
    }
    if (is_short && operation.width == 4 && operation.b >= first_float_register) {
        return operation.a == stack_pointer ? "c.fswsp %b,%i(%a)" : "c.fsw %b,%i(%a)";
    }
    const Encoding* encoding = find_encoding(is_short ? short_encodings() : long_encodings(), bits);
    return encoding == nullptr ? "" : encoding->syntax;
}

} // namespace

std::string disassemble(std::uint32_t bits, std::uint64_t pc, Variant variant) {
    const bool is_short = instruction_length(bits) == 2;
    bits &= is_short ? 0xffffU : ~0U;
    const Operation operation = decode(bits, variant);
    const std::string_view syntax = syntax_of(bits, operation);
    if (syntax.empty()) {
        return fmt::format("(illegal {:#0{}x})", bits, is_short ? 6 : 10);
    }
    std::string text;
    for (std::size_t at = 0; at < syntax.size(); ++at) {
        text += syntax[at] == '%' ? expand(syntax[++at], bits, operation, pc)
                                  : std::string(1, syntax[at]);
    }
    return text;
}

} // namespace upset::sim::riscv
