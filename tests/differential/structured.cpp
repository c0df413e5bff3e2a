#include "differential/instructions.hpp"
#include "differential/programs.hpp"

namespace upset::test {
namespace {

constexpr int cases_per_program = 60;
constexpr int max_depth = 3;

class Writer {
public:
    Writer(Image& image, Dice& dice, Rewriting rewriting)
        : image_(image), dice_(dice), instructions_(image, dice), rewriting_(rewriting) {}

    void write_case() {
        instructions_.begin_case();
        pointer_ = instructions_.hold();
        image_.set(pointer_, layout::scratch_middle - dice_.pick({0, 0, 3}));
        const Word size = dice_.pick({8, 40, 150, 500});
        in_loop_ = dice_.one_in(2);
        if (in_loop_) {
            loop(size);
        } else {
            sequence(size);
        }
        image_.emit(op::ebreak);
        instructions_.release(pointer_);
    }

private:
    /// About `size` bytes of code.
    void sequence(Word size) {
        ++depth_;
        for (const std::uint64_t end = image_.here() + size; image_.here() < end;) {
            if (depth_ <= max_depth && dice_.one_in(6)) {
                structure(1 + dice_.below(1 + size / 2));
            } else if (dice_.one_in(6)) {
                instructions_.emit_access(pointer_);
            } else {
                instructions_.emit_any();
            }
        }
        --depth_;
    }

    void structure(Word size) {
        switch (dice_.below(17)) {
        case 0:
        case 1: loop(size); break;
        case 2:
        case 3: call(size); break;
        case 4: computed_jump(); break;
        case 5: compressed_branch(); break;
        case 6: rewrite_code(); break;
        case 7: stray_call(); break;
        case 8: recursion(); break;
        case 9: shift_pair(); break;
        case 10: word_chain(); break;
        case 11: short_skip(); break;
        case 12: access_run(); break;
        default: branch(size);
        }
    }

    // The next four are what the JIT has shortcuts for.

    void shift_pair() {
        const Word result = instructions_.destination();
        const Word other = instructions_.source();
        const int amount = dice_.pick({0, 1, 3, 4, 32, 32, 48});
        image_.emit(i_type(op::slli, result, instructions_.source(), amount));
        const Word srli = operation(opcode::immediate, 5);
        image_.emit(dice_.pick({r_type(op::add, result, result, other),
                                r_type(op::add, result, other, result),
                                i_type(srli, result, result, dice_.pick({0, 29, 32, 33, 48}))}));
    }

    /// Adds, subtracts, shifts and logic of both widths, on two registers.
    Word simple_operation(Word first, Word second) {
        const Word result = dice_.pick({first, second});
        const Word source = dice_.pick({first, second, instructions_.source()});
        if (dice_.one_in(2)) {
            const Word code = dice_.pick({op::add, op::sub, operation(opcode::arithmetic, 4),
                                          operation(opcode::arithmetic_word, 0),
                                          operation(opcode::arithmetic_word, 0, 0x20)});
            return r_type(code, result, source, dice_.pick({first, second}));
        }
        const Word major = dice_.pick<Word>({opcode::immediate, opcode::immediate_word});
        return i_type(operation(major, dice_.pick({0, 1, 5})), result, source,
                      dice_.pick({0, 1, 31}));
    }

    void word_chain() {
        const Word first = instructions_.destination();
        const Word second = instructions_.destination();
        for (Word count = 2 + dice_.below(6); count > 0; --count) {
            image_.emit(simple_operation(first, second));
        }
    }

    void short_skip() {
        const Word first = instructions_.destination();
        const Word second = instructions_.destination();
        image_.emit(simple_operation(first, second));
        const std::uint64_t skip =
            image_.emit(r_type(dice_.pick({op::beq, op::blt}), 0, first, instructions_.source()));
        for (Word count = 1 + dice_.below(5); count > 0; --count) {
            image_.emit(simple_operation(first, second));
        }
        image_.aim(skip, image_.here());
    }

    void access_run() {
        for (Word count = 2 + dice_.below(6); count > 0; --count) {
            instructions_.emit_access(pointer_);
        }
    }

    void branch(Word size) {
        const Word condition = operation(opcode::branch, dice_.pick({0, 1, 4, 5, 6, 7}));
        const Word rs1 = instructions_.source();
        std::uint64_t skip = image_.emit(r_type(condition, 0, rs1, instructions_.source()));
        sequence(size);
        if (dice_.one_in(3)) {
            const std::uint64_t skip_else = image_.emit(opcode::jal);
            image_.aim(skip, image_.here());
            sequence(size / 2);
            skip = skip_else;
        }
        image_.aim(skip, image_.here());
    }

    void compressed_branch() {
        const Word tested = dice_.below(8) << 7;
        const std::uint64_t skip =
            image_.emit(dice_.pick({op::c_j, op::c_beqz | tested, op::c_bnez | tested}));
        for (Word count = dice_.pick({0U, 1U, dice_.below(60)}); count > 0; --count) {
            image_.emit(instructions_.integer());
        }
        image_.aim(skip, image_.here());
    }

    /// The longest run long enough for the JIT to find them hot.
    void loop(Word size) {
        const bool may_be_long = depth_ == 0 && rewriting_ == Rewriting::none;
        const Word counter = instructions_.hold();
        image_.set(counter, 1 + dice_.below(may_be_long ? dice_.pick({4, 40, 200}) : 4));
        const std::uint64_t top = image_.here();
        sequence(size);
        if (dice_.one_in(4)) {
            // Over many rounds, this walks off the scratch pages.
            image_.emit(i_type(op::addi, pointer_, pointer_, dice_.pick({1, 8, -8, 32, -32})));
        }
        image_.emit(i_type(op::addi, counter, counter, -1));
        Word again = dice_.pick({r_type(op::bne, 0, counter, 0), r_type(op::blt, 0, 0, counter)});
        if (counter / 8 == 1 && image_.here() - top < 256) {
            again = op::c_bnez | (counter % 8) << 7;
        }
        image_.aim(image_.emit(again), top);
        instructions_.release(counter);
    }

    /// A function, and calls to it. Some return past an instruction, to mislead a return stack.
    void call(Word size) {
        const bool usual = !dice_.one_in(4) && instructions_.try_hold(x::ra);
        const Word link = usual ? Word{x::ra} : instructions_.hold();
        const bool returns_late = dice_.one_in(5);
        const std::uint64_t skip = image_.emit(opcode::jal);
        const std::uint64_t function = image_.here();
        sequence(size);
        if (returns_late) {
            image_.emit(i_type(op::addi, link, link, 4));
        }
        image_.emit(dice_.pick({op::c_jr | link << 7, i_type(opcode::jalr, x::zero, link, 0)}));
        image_.aim(skip, image_.here());
        instructions_.release(link);

        for (Word count = 1 + dice_.below(3); count > 0; --count) {
            call_site(function, link);
            image_.emit(instructions_.integer());
        }
    }

    void call_site(std::uint64_t function, Word link) {
        const Word base = instructions_.hold();
        const std::uint64_t target = function + dice_.below(2); // jalr clears bit 0
        const std::int64_t offset = dice_.pick({0, 1, -2048, 2047});
        switch (dice_.below(link == x::ra ? 4 : 3)) {
        case 0: image_.aim(image_.emit(opcode::jal | link << 7), function); break;
        case 1:
            image_.set(base, target - offset);
            image_.emit(i_type(opcode::jalr, link, base, offset));
            break;
        case 2: {
            const std::uint64_t distance = target - image_.here();
            image_.emit(opcode::auipc | base << 7 | bits(distance + 0x800, 31, 12) << 12);
            image_.emit(i_type(opcode::jalr, link, base, bits(distance, 11, 0)));
            break;
        }
        default: image_.set(base, target); image_.emit(op::c_jalr | base << 7);
        }
        instructions_.release(base);
    }

    /// A function that calls itself, at times more deeply than any return stack holds.
    void recursion() {
        if (!instructions_.try_hold(x::ra)) {
            return;
        }
        const Word calls = instructions_.hold();
        const Word returns = instructions_.hold();
        const bool deep = depth_ == 1 && !in_loop_ && dice_.one_in(4);
        image_.set(calls, 1 + dice_.below(deep ? 20'000 : 20));
        image_.emit(i_type(op::addi, returns, calls, 0));
        const std::uint64_t function = image_.emit(r_type(op::beq, 0, calls, 0));
        image_.emit(i_type(op::addi, calls, calls, -1));
        image_.emit(instructions_.integer());
        image_.aim(image_.emit(opcode::jal | x::ra << 7), function);
        image_.emit(instructions_.integer());
        image_.emit(i_type(op::addi, returns, returns, -1));
        const std::uint64_t leave = image_.emit(r_type(op::beq, 0, returns, 0));
        image_.aim(function, image_.emit(op::c_jr | x::ra << 7));
        image_.aim(leave, image_.here());
        for (const Word r : {Word{x::ra}, calls, returns}) {
            instructions_.release(r);
        }
    }

    /// Jumps to one of four instructions, as a register's value decides.
    void computed_jump() {
        const Word index = instructions_.hold();
        const Word base = instructions_.hold();
        image_.emit(i_type(op::andi, index, instructions_.source(), 12));
        image_.emit(opcode::auipc | base << 7);
        image_.emit(r_type(op::add, base, base, index));
        instructions_.release(index);
        instructions_.release(base);
        image_.emit(i_type(opcode::jalr, instructions_.destination(), base, 12));
        for (int i = 0; i < 4; ++i) {
            image_.emit(instructions_.integer());
        }
    }

    /// Calls what cannot be fetched, or runs into it.
    void stray_call() {
        if (!dice_.one_in(4) || !instructions_.try_hold(x::ra)) {
            return;
        }
        const bool a0_is_free = instructions_.try_hold(x::a0);
        const std::uint64_t cut_end = layout::cut_code + layout::page;
        image_.set(x::ra, dice_.pick({layout::scratch, layout::read_only, cut_end, cut_end - 2,
                                      cut_end - (a0_is_free ? 6 : 2), std::uint64_t{1} << 40}));
        image_.emit(i_type(opcode::jalr, x::ra, x::ra, 0));
        instructions_.release(x::ra);
        if (a0_is_free) {
            instructions_.release(x::a0);
        }
    }

    /// Stores an `addi`, with a register's value as its constant, just ahead or just behind.
    void rewrite_code() {
        if (rewriting_ == Rewriting::none) {
            return;
        }
        const Word rd = instructions_.destination();
        const Word addition = i_type(op::addi, rd, rd, 0);
        const bool behind = dice_.one_in(2);
        const std::uint64_t earlier = image_.emit(addition);
        const Word word = instructions_.hold();
        const Word base = instructions_.hold();
        image_.emit(i_type(op::slli, word, instructions_.source(), 20));
        image_.set(base, addition);
        image_.emit(r_type(op::add, word, word, base));
        const std::uint64_t anchor = image_.emit(opcode::auipc | base << 7);
        image_.emit(s_type(op::sw, word, base, behind ? earlier - anchor : 12));
        const Word jump = with_distance(opcode::jal, 4);
        const Word no_barrier = rewriting_ == Rewriting::unfenced ? op::addi : op::fence_i;
        image_.emit(dice_.pick({op::fence_i, jump, no_barrier, no_barrier}));
        image_.emit(addition);
        instructions_.release(word);
        instructions_.release(base);
    }

    Image& image_;
    Dice& dice_;
    Instructions instructions_;
    Rewriting rewriting_;
    Word pointer_ = 0; ///< held throughout a case, and aimed at the scratch pages
    int depth_ = 0;
    bool in_loop_ = false; ///< whether the whole case is one
};

} // namespace

Image structured_program(std::uint64_t seed, Rewriting rewriting) {
    Dice dice(seed);
    Image image(rewriting != Rewriting::none, dice.any_values(layout::data_words));
    Writer writer(image, dice, rewriting);
    for (int i = 0; i < cases_per_program; ++i) {
        writer.write_case();
    }
    image.finish();
    return image;
}

} // namespace upset::test
