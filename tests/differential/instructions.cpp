#include "differential/instructions.hpp"

namespace upset::test {
namespace {

constexpr Word dynamic_rounding = 7;

bool is_store(Word word) {
    return bits(word, 6, 0) == opcode::store || bits(word, 6, 0) == opcode::store_float;
}

bool is_load(Word word) {
    return bits(word, 6, 0) == opcode::load || bits(word, 6, 0) == opcode::load_float;
}

std::int64_t offset_of(Word word) {
    const std::int64_t upper = static_cast<std::int32_t>(word) >> 20;
    if (is_store(word)) {
        return (upper & ~31) | bits(word, 11, 7);
    }
    return is_load(word) ? upper : 0;
}

/// Whether the program would lose its way, or read a counter, on which simulators may differ.
bool is_unpredictable(Word word) {
    const Word funct3 = bits(word, 14, 12);
    switch (bits(word, 6, 0)) {
    case opcode::jal: return true;
    case opcode::jalr: return funct3 == 0;
    case opcode::branch: return funct3 != 2 && funct3 != 3;
    case opcode::system: return word == op::ecall || bits(word, 31, 25) == 0x60;
    // Qemu 7.2 moves whole vector registers even with no vector extension; see manual_test.cpp.
    case opcode::load_float:
    case opcode::store_float: return (funct3 == 0 || funct3 > 4) && bits(word, 28, 20) == 0x28;
    case opcode::vector: return funct3 == 3 && bits(word, 31, 26) == 0x27;
    default: return false;
    }
}

} // namespace

void Instructions::begin_case() {
    calm_ = !dice_.one_in(3);
    mostly_integer_ = dice_.one_in(2);
    format_ = dice_.below(2);
    pool_.resize(dice_.pick({3, 6, 12, 64}));
    for (Word& r : pool_) {
        r = dice_.one_in(4) ? 8 + dice_.below(8) : dice_.below(32);
    }
    std::bitset<32> filled;
    const Word temporary = hold();
    set_fcsr(temporary);
    for (const Word r : pool_) {
        if (!filled[r]) {
            filled.set(r);
            image_.set(temporary,
                       dice_.value(format_ == 0 ? ValueKind::binary32 : ValueKind::binary64));
            image_.emit(r_type(op::fmv_d_x, r, temporary, 0));
        }
    }
    release(temporary);
    for (Word r = 1; r < 32; ++r) {
        if (filled[r]) {
            image_.set(r, dice_.value(ValueKind::integer));
        }
    }
}

void Instructions::set_fcsr(Word temporary) {
    const Word mode = dice_.pick({0U, dice_.below(5), dice_.below(calm_ ? 5 : 8)});
    image_.set(temporary, mode << 5 | dice_.pick({0U, 0U, 1U, dice_.below(32)}));
    image_.emit(i_type(op::csrrw, x::zero, temporary, fcsr));
}

Word Instructions::source() {
    return dice_.one_in(16) ? Word{x::zero} : pool_[dice_.below(pool_.size())];
}

Word Instructions::destination() {
    Word r = source();
    while (held_[r]) {
        r = dice_.below(32);
    }
    return r;
}

Word Instructions::hold() {
    Word r = source();
    while (!try_hold(r)) {
        r = dice_.below(32);
    }
    return r;
}

bool Instructions::try_hold(Word r) {
    if (r == x::zero || held_[r]) {
        return false;
    }
    held_.set(r);
    return true;
}

Word Instructions::integer() {
    const Word rd = destination();
    const Word rs1 = source();
    const Word rs2 = source();
    const Word funct3 = dice_.below(8);
    const Word word_funct3 = dice_.pick({0, 1, 5});
    const Word right = dice_.pick({0, 0x20}); // subtracts, or shifts arithmetically
    const Word amount = dice_.pick({0U, 31U, 32U, 48U, 63U, dice_.below(64), dice_.below(64)});
    const Word constant = dice_.pick({0U, 1U, ~0U, 255U, 2047U, 2048U, dice_.word(), dice_.word()});
    const auto on_registers = [&](Word major, Word minor, Word funct7) {
        return r_type(operation(major, minor, funct7), rd, rs1, rs2);
    };
    const auto on_constant = [&](Word major, Word minor, Word shift) {
        return minor % 4 == 1
                   ? i_type(operation(major, minor, minor == 5 ? right : 0), rd, rs1, shift)
                   : i_type(operation(major, minor), rd, rs1, constant);
    };
    return dice_.pick({
        on_registers(opcode::arithmetic, funct3, funct3 % 5 == 0 ? right : 0),
        on_registers(opcode::arithmetic, funct3, funct3 % 5 == 0 ? right : 0),
        on_registers(opcode::arithmetic, funct3, 1),
        on_registers(opcode::arithmetic_word, word_funct3, word_funct3 == 1 ? 0 : right),
        on_registers(opcode::arithmetic_word, funct3 < 4 ? 0 : funct3, 1),
        on_constant(opcode::immediate, funct3, amount),
        on_constant(opcode::immediate, funct3, amount),
        on_constant(opcode::immediate_word, word_funct3, amount % 32),
        (funct3 < 2 ? opcode::auipc : opcode::lui) | rd << 7 | constant << (amount < 32 ? 12 : 20),
    });
}

Word Instructions::floating() {
    const Word rd = destination();
    const Word rs1 = source();
    const Word rs2 = source();
    const Word rs3 = source();
    const Word format = dice_.one_in(8) ? 1 - format_ : format_;
    const Word rounding = dice_.pick(
        {dynamic_rounding, dynamic_rounding, dice_.below(5), dice_.below(calm_ ? 5 : 8)});
    const Word variant = dice_.below(12);
    const auto with = [&](Word funct5, Word funct3, Word second) {
        return r_type(operation(opcode::floating, funct3, funct5 << 2 | format), rd, rs1, second);
    };
    const Word fused =
        r_type(operation(opcode::multiply_add + 4 * (variant % 4), rounding, rs3 << 2 | format), rd,
               rs1, rs2);
    return dice_.pick({
        fused, fused, with(0x00, rounding, rs2), // fadd
        with(0x01, rounding, rs2),               // fsub
        with(0x02, rounding, rs2),               // fmul
        with(0x03, rounding, rs2),               // fdiv
        with(0x04, variant % 3, rs2),            // fsgnj, fsgnjn, fsgnjx
        with(0x05, variant % 2, rs2),            // fmin, fmax
        with(0x08, rounding, 1 - format),        // fcvt between the formats
        with(0x0b, rounding, 0),                 // fsqrt
        with(0x14, variant % 3, rs2),            // fle, flt, feq
        with(0x18, rounding, variant % 4),       // fcvt to an integer
        with(0x18, rounding, variant % 4),       //
        with(0x1a, rounding, variant % 4),       // fcvt from an integer
        with(0x1c, variant % 2, 0),              // fmv to an integer, fclass
        with(0x1e, 0, 0),                        // fmv from an integer
    });
}

Word Instructions::csr_access() {
    const Word rd = destination();
    const Word rs1 = source();
    if (calm_ || dice_.one_in(2)) {
        return i_type(op::csrrw, rd, x::zero, fflags);
    }
    const Word funct3 = dice_.pick({1, 2, 3, 5, 6, 7});
    return i_type(operation(opcode::system, funct3), rd, rs1, 1 + dice_.below(3));
}

Word Instructions::memory_access(Word base) {
    const Word rd = destination();
    const Word rs2 = source();
    const std::int64_t offset = static_cast<std::int64_t>(dice_.below(16)) * dice_.pick({1, 8, -8});
    return dice_.pick({
        i_type(operation(opcode::load, dice_.below(7)), rd, base, offset),
        i_type(operation(opcode::load, dice_.below(7)), rd, base, offset),
        s_type(operation(opcode::store, dice_.below(4)), rs2, base, offset),
        s_type(operation(opcode::store, dice_.below(4)), rs2, base, offset),
        i_type(operation(opcode::load_float, 2 + dice_.below(2)), rs2, base, offset),
        s_type(operation(opcode::store_float, 2 + dice_.below(2)), rs2, base, offset),
    });
}

/// Qemu shares its address space with the guest, so a wild address must be one that it lacks too.
std::uint64_t Instructions::address() {
    const std::uint64_t inside = layout::window + dice_.below(layout::window_size - 8);
    const std::uint64_t near = dice_.below(16) - std::uint64_t{8};
    if (calm_ || !dice_.one_in(3)) {
        return dice_.pick({inside, inside & ~7U, inside & ~7U, layout::scratch_middle + near});
    }
    return dice_.pick({layout::scratch + near, layout::read_only + near,
                       layout::read_only + layout::page + near, layout::cut_code + 1024 + near,
                       near, inside + (std::uint64_t{1} << dice_.pick({32, 35, 36, 40, 63}))});
}

void Instructions::emit_access(Word base) {
    image_.emit(memory_access(base));
}

void Instructions::emit_safely(Word word) {
    const Word base = bits(word, 19, 15);
    const bool atomic = bits(word, 6, 0) == opcode::atomic;
    const bool conditional = atomic && bits(word, 31, 27) == bits(op::sc_w, 31, 27);
    if (atomic || is_load(word) || is_store(word)) {
        // Qemu 7.2 lets an SC without a reservation fail quietly at any address, where the manual
        // wants misalignment to trap; see manual_test.cpp.
        if (held_[base] || (conditional && base == x::zero)) {
            return;
        }
        std::uint64_t target = conditional ? layout::window : address();
        if (atomic && (calm_ || !dice_.one_in(4))) {
            target &= ~std::uint64_t{7};
        }
        image_.set(base, target - offset_of(word));
    }
    image_.emit(word);
    if (atomic && bits(word, 31, 27) == bits(op::lr_w, 31, 27)) {
        cancel_reservation();
    }
}

/// Linux ends a reservation at a trap, and qemu does not, so none may be left standing.
void Instructions::cancel_reservation() {
    const Word base = hold();
    image_.set(base, layout::scratch + 512);
    image_.emit(r_type(op::sc_w, x::zero, base, x::zero));
    release(base);
}

void Instructions::emit_atomic() {
    const Word funct5 = dice_.pick({0, 1, 2, 3, 4, 8, 12, 16, 20, 24, 28});
    const Word funct7 = funct5 << 2 | dice_.below(4);
    const Word base = operation(opcode::atomic, 2 + dice_.below(2), funct7);
    const Word rd = destination();
    const Word rs1 = destination();
    emit_safely(r_type(base, rd, rs1, funct5 == 2 ? Word{x::zero} : source()));
}

void Instructions::emit_reservation() {
    const Word base = hold();
    const Word doubleword = dice_.below(2) << 12;
    image_.set(base, layout::window + 8 * dice_.below(layout::window_size / 8));
    image_.emit(r_type(op::lr_w | doubleword, destination(), base, 0));
    for (Word count = dice_.below(3); count > 0; --count) {
        image_.emit(integer());
    }
    for (Word count = 1 + dice_.below(2); count > 0; --count) {
        const Word rd = destination();
        image_.emit(r_type(op::sc_w | doubleword, rd, base, source()));
    }
    release(base);
}

bool Instructions::emit_compressed(Word word) {
    const Word quadrant = bits(word, 1, 0);
    const Word funct3 = bits(word, 15, 13);
    const Word rd = bits(word, 11, 7);
    const Word short_rs1 = 8 + bits(word, 9, 7);
    const bool jumps = (quadrant == 1 && funct3 >= 5) ||
                       (quadrant == 2 && funct3 == 4 && bits(word, 6, 2) == 0 && rd != 0);
    if (quadrant == 3 || jumps || held_[rd] || held_[short_rs1] || held_[8 + bits(word, 4, 2)]) {
        return false;
    }
    if (quadrant != 1 && funct3 % 4 != 0) {
        const Word base = quadrant == 0 ? short_rs1 : Word{x::sp};
        if (held_[base]) {
            return false;
        }
        image_.set(base, address() - (dice_.one_in(2) ? 128 : 0));
    }
    image_.emit(word);
    return true;
}

void Instructions::emit_reserved_encoding() {
    const Word base = destination();
    const Word flip = 1U << (2 + dice_.below(30));
    const Word word = dice_.pick<Word>({
        dice_.word() | 3,
        integer() ^ flip,
        floating() ^ flip,
        memory_access(base) ^ flip,
        i_type(op::csrrw, base, base, dice_.below(4)) ^ flip,
        r_type(op::lr_w | dice_.below(32) << 27, base, base, 0) ^ flip,
        dice_.pick<Word>({op::ecall, op::ebreak, op::fence_i, 0x0ff0'000f}) ^ flip,
        // sret, mret, wfi, sfence.vma, dret, and all ones
        dice_.pick({0x1020'0073U, 0x3020'0073U, 0x1050'0073U, 0x1200'0073U, 0x7b20'0073U, ~0U}),
    });
    if (!is_unpredictable(word) && !held_[bits(word, 11, 7)]) {
        emit_safely(word);
    }
}

void Instructions::emit_any() {
    const Word choice = dice_.below(32);
    if (choice < 10 || (choice < 20 && mostly_integer_)) {
        image_.emit(integer());
    } else if (choice < 18) {
        image_.emit(floating());
    } else if (choice < 20) {
        image_.emit(csr_access());
    } else if (choice < 23) {
        emit_safely(memory_access(destination()));
    } else if (choice < 26) {
        emit_compressed(dice_.below(0x1'0000));
    } else if (choice == 26) {
        emit_atomic();
    } else if (choice == 27) {
        emit_reservation();
    } else if (choice == 28) {
        image_.emit(dice_.pick({op::fence_i, opcode::fence | dice_.below(256) << 20}));
    } else if (calm_) {
        const Word rd = destination();
        image_.set(rd, dice_.value(ValueKind::integer));
    } else {
        emit_reserved_encoding();
    }
}

} // namespace upset::test
