// Sets of instructions in flight, with a bit for each slot of the ring that holds them.
#pragma once

#include "sim/pipeline/micro_op.hpp"

#include <bit>
#include <utility>
#include <vector>

namespace upset::sim {

/// A view, which a stage keeps in registers for as long as it works.
class SlotSet {
public:
    SlotSet(std::uint64_t* words, unsigned count) : words_(words), last_word_(count - 1) {}

    void add(Sequence member) const { word(member) |= bit(member); }
    void add_if(bool condition, Sequence member) const {
        word(member) |= std::uint64_t{condition ? 1U : 0U} << (member % 64);
    }
    void remove(Sequence member) const { word(member) &= ~bit(member); }
    void move_all_to(SlotSet other) const {
        for (unsigned index = 0; index <= last_word_; ++index) {
            other.words_[index] |= std::exchange(words_[index], 0);
        }
    }

    /// Visits the members from `first` up to `end`, oldest first, while `visit` returns true.
    template <class Visit>
    void for_each(Sequence first, Sequence end, const Visit& visit) const {
        std::uint64_t wanted = ~std::uint64_t{0} << (first % 64);
        for (Sequence base = first / 64 * 64; base < end; base += 64) {
            for (std::uint64_t rest = word(base) & wanted; rest != 0; rest &= rest - 1) {
                const Sequence member = base + std::countr_zero(rest);
                if (member >= end || !visit(member)) {
                    return;
                }
            }
            wanted = ~std::uint64_t{0};
        }
    }

private:
    static std::uint64_t bit(Sequence member) { return std::uint64_t{1} << (member % 64); }
    [[nodiscard]] std::uint64_t& word(Sequence member) const {
        return words_[(member / 64) & last_word_];
    }

    std::uint64_t* words_;
    unsigned last_word_;
};

class SlotSets {
public:
    /// Instructions complete by the cycle modulo this; one that takes longer waits more rounds.
    static constexpr std::size_t wheel_size = 64;

    /// `slots` is a power of two, at least 64.
    explicit SlotSets(std::size_t slots) : words_(slots / 64), bits_((2 + wheel_size) * words_) {}

    SlotSet ready() { return {bits_.data(), words_}; }
    /// Loads that wait for a store or a barrier to retire.
    SlotSet blocked() { return {&bits_[words_], words_}; }
    SlotSet completing(std::uint64_t cycle) {
        return {&bits_[(2 + (cycle % wheel_size)) * words_], words_};
    }

private:
    unsigned words_;
    std::vector<std::uint64_t> bits_;
};

} // namespace upset::sim
