// Sets of instructions in flight, with a bit for each slot of the ring that holds them.
#pragma once

#include "sim/pipeline/micro_op.hpp"

#include <bit>
#include <vector>

namespace upset::sim {

class SlotSets {
public:
    /// `slots` is a power of two, at least 64.
    SlotSets(std::size_t sets, std::size_t slots) : words_(slots / 64), bits_(sets * words_) {}

    void add(std::size_t set, Sequence member) { word(set, member) |= bit(member); }
    void remove(std::size_t set, Sequence member) { word(set, member) &= ~bit(member); }
    void clear(std::size_t set) {
        for (std::size_t index = 0; index < words_; ++index) {
            bits_[(set * words_) + index] = 0;
        }
    }
    void move_all(std::size_t from, std::size_t to) {
        for (std::size_t index = 0; index < words_; ++index) {
            bits_[(to * words_) + index] |= bits_[(from * words_) + index];
        }
        clear(from);
    }

    /// Visits the members from `first` up to `end`, oldest first, while `visit` returns true.
    template <class Visit>
    void for_each(std::size_t set, Sequence first, Sequence end, const Visit& visit) {
        std::uint64_t wanted = ~std::uint64_t{0} << (first % 64);
        for (Sequence base = first / 64 * 64; base < end; base += 64) {
            for (std::uint64_t rest = word(set, base) & wanted; rest != 0; rest &= rest - 1) {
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
    std::uint64_t& word(std::size_t set, Sequence member) {
        return bits_[(std::size_t{words_} * set) + ((member / 64) & (words_ - 1))];
    }

    std::uint32_t words_;
    std::vector<std::uint64_t> bits_;
};

} // namespace upset::sim
