#include "sim/isa/riscv_disassembly.hpp"

#include "sim/isa/riscv_fields.hpp"

#include <fmt/core.h>

namespace upset::sim::riscv {
namespace {

std::string name_of(Register index) {
    return std::string(register_name(index == discard_register ? zero_register : index));
}

std::string control_register_in(std::uint32_t bits) {
    constexpr std::array floating{"", "fflags", "frm", "fcsr"};
    constexpr std::array counters{"cycle", "time", "instret", ""};
    return (field(bits, 31, 31) != 0 ? counters : floating).at(field(bits, 21, 20));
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
    case 't': return fmt::format("{:#x}", pc + operation.immediate);
    case 'f': return is_wide ? "d" : "s";
    case 'w': return is_wide ? "d" : "w";
    case 'o': return orders.at(field(bits, 26, 25));
    case 'r': return is_exact ? "" : roundings.at(operation.mode);
    case 'n': return integers.at(operation.immediate);
    case 'C': return control_register_in(bits);
    case 'I': return has_immediate_source ? "i" : "";
    case 'S':
        return has_immediate_source ? std::to_string(operation.immediate) : name_of(operation.a);
    case 'F': return fence_in(bits);
    default: return {};
    }
}

} // namespace

std::string disassemble(std::uint32_t bits, std::uint64_t pc) {
    const bool is_short = instruction_length(bits) == 2;
    bits &= is_short ? 0xffffU : ~0U;
    const Operation operation = decode(bits);
    if (operation.code == Opcode::illegal) {
        return fmt::format("(illegal {:#0{}x})", bits, is_short ? 6 : 10);
    }
    const std::string_view syntax =
        find_encoding(is_short ? short_encodings() : long_encodings(), bits)->syntax;
    std::string text;
    for (std::size_t at = 0; at < syntax.size(); ++at) {
        text += syntax[at] == '%' ? expand(syntax[++at], bits, operation, pc)
                                  : std::string(1, syntax[at]);
    }
    return text;
}

} // namespace upset::sim::riscv
