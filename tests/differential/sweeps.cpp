#include "differential/instructions.hpp"
#include "differential/programs.hpp"

namespace upset::test {
namespace {

constexpr int operations_per_program = 150;
constexpr Word operands_per_operation = 16;

/// What the instruction's source registers hold.
ValueKind operand_kind(Word word) {
    const Word major = bits(word, 6, 0);
    const Word funct5 = major == opcode::floating ? bits(word, 31, 27) : 0;
    if (major < opcode::multiply_add || funct5 == 0x1a || funct5 == 0x1e) {
        return ValueKind::integer;
    }
    const bool changes_format = funct5 == 0x08;
    return (bits(word, 25, 25) == 1) != changes_format ? ValueKind::binary64 : ValueKind::binary32;
}

void sweep_operands(Image& image, Dice& dice, Instructions& instructions) {
    instructions.begin_case();
    const Word row = instructions.hold();
    const Word end = instructions.hold();
    const Word word = dice.one_in(3) ? instructions.integer() : instructions.floating();
    const ValueKind kind = operand_kind(word);

    // A row has three operands. Neighbours are sometimes equal or opposite, but for a few bits.
    std::vector<std::uint64_t> table{dice.value(kind)};
    while (table.size() < 3 * operands_per_operation) {
        const std::uint64_t sign = std::uint64_t{1} << (kind == ValueKind::binary32 ? 31 : 63);
        const auto change = dice.pick<std::uint64_t>({0, 1, sign, sign | dice.below(4)});
        table.push_back(dice.one_in(6) ? table.back() ^ change : dice.value(kind));
    }
    const std::uint64_t first_row = image.add_constants(table);
    image.set(row, first_row);
    image.set(end, first_row + 8 * table.size());

    const std::uint64_t top = image.here();
    int column = 0;
    for (const Word r : {bits(word, 19, 15), bits(word, 24, 20), bits(word, 31, 27)}) {
        if (kind != ValueKind::integer) {
            image.emit(i_type(op::fld, r, row, column));
        } else if (r != row && r != end) {
            image.emit(i_type(op::ld, r, row, column));
        }
        column += 8;
    }
    image.emit(word);
    image.emit(op::ebreak);
    image.emit(i_type(op::csrrw, x::zero, x::zero, fflags));
    image.emit(i_type(op::addi, row, row, column));
    image.aim(image.emit(r_type(op::bne, 0, row, end)), top);
    instructions.release(row);
    instructions.release(end);
}

} // namespace

Image operand_sweeps(std::uint64_t seed) {
    Dice dice(seed);
    Image image(false, {});
    Instructions instructions(image, dice);
    for (int i = 0; i < operations_per_program; ++i) {
        sweep_operands(image, dice, instructions);
    }
    image.finish();
    return image;
}

Image compressed_sweep(std::uint64_t seed) {
    Dice dice(seed);
    Image image(false, dice.any_values(layout::data_words));
    Instructions instructions(image, dice);
    for (Word i = 0; i < 0x1'0000; ++i) {
        if (i % 128 == 0) {
            instructions.begin_case();
        }
        // An odd factor shuffles the encodings, so that neighbours seldom share a destination.
        instructions.emit_compressed(bits(i * 0x9e37, 15, 0));
        if (i % 8 == 7) {
            image.emit(op::ebreak);
        }
    }
    image.finish();
    return image;
}

} // namespace upset::test
