// Random single instructions, each with what it needs to do no harm to the program around it.
#pragma once

#include "differential/dice.hpp"
#include "differential/image.hpp"

#include <bitset>
#include <vector>

namespace upset::test {

class Instructions {
public:
    Instructions(Image& image, Dice& dice) : image_(image), dice_(dice) {}

    /// Chooses the few or many registers that the next instructions use, and fills them and fcsr.
    void begin_case();
    void set_fcsr(Word temporary);
    Word source();
    /// Never a register that is held.
    Word destination();
    /// Takes a register other than x0, which no random instruction writes until it is released.
    Word hold();
    /// Fails if it is held already.
    bool try_hold(Word r);
    void release(Word r) { held_.reset(r); }

    /// These neither touch memory nor jump, and are not emitted.
    Word integer();
    Word floating();

    /// Emits a legal instruction, or rarely any bit pattern at all.
    void emit_any();
    /// Emits nothing, and fails, for a jump or for what might write a held register.
    bool emit_compressed(Word word);
    /// A load or store at a small offset from `base`.
    void emit_access(Word base);

private:
    void emit_atomic();
    void emit_reservation();
    void emit_reserved_encoding();
    /// Sets the instruction's base register first, if it has one.
    void emit_safely(Word word);
    void cancel_reservation();
    Word memory_access(Word base);
    Word csr_access();
    std::uint64_t address();

    Image& image_;
    Dice& dice_;
    std::vector<Word> pool_{x::a0};
    std::bitset<32> held_;
    bool calm_ = false; ///< whether traps are to be very rare, so that loops run undisturbed
    bool mostly_integer_ = false;
    Word format_ = 0;
};

} // namespace upset::test
