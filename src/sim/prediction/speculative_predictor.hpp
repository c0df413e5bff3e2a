// Predicts where fetch goes next, as gem5's predictor does. Histories and the return stack follow
// the predictions, and are wound back on a squash; counters learn when a branch retires.
#pragma once

#include "sim/isa/operation.hpp"
#include "sim/prediction/tournament.hpp"

namespace upset::sim {

class SpeculativePredictor {
public:
    /// A prediction, with what it has changed.
    struct Guess {
        std::uint64_t next_pc = 0;
        std::uint64_t path = 0;
        std::uint64_t return_address = 0; ///< the entry that a call has overwritten
        Tournament::Lookup lookup;
        bool is_taken = false;
        /// The target was not at hand, and is known only once the instruction is decoded.
        bool is_late = false;
    };

    explicit SpeculativePredictor(const PredictorConfig& config)
        : directions_(config), targets_(config.targets), returns_(config.returns),
          mistakes_length_(config.mistakes_length != 0) {}

    /// All take a branch or a jump at `pc`.
    void predict(const Operation& operation, std::uint64_t pc, Guess& guess);
    /// Takes a guess back. Later ones must go first.
    void undo(const Operation& operation, const Guess& guess);
    /// Replaces the latest guess that stands by the truth.
    void correct(const Operation& operation, std::uint64_t pc, Guess& guess, std::uint64_t next_pc);

    void retire(const Operation& operation, const Guess& guess) {
        if (group_of(operation.code) == Group::branch) {
            directions_.learn(guess.lookup, guess.is_taken);
        } else {
            directions_.learn_jump(guess.lookup.global_history);
        }
    }

private:
    /// Two short instructions in one word share an entry, as they do in gem5.
    struct DirectTarget {
        std::uint32_t word = 0;
        std::int32_t distance = 0; ///< from the word
    };
    struct IndirectTarget {
        std::uint64_t pc = 0;
        std::uint64_t target = 0;
    };
    using IndirectSet = std::array<IndirectTarget, 2>;

    std::uint64_t guess_direct(const Operation& operation, std::uint64_t pc, Guess& guess);
    std::uint64_t guess_indirect(const Operation& operation, std::uint64_t pc);
    void follow(const Operation& operation, std::uint64_t pc, Guess& guess);
    DirectTarget& direct_target(std::uint64_t pc);
    void learn_direct(std::uint64_t pc, std::uint64_t target);
    IndirectSet& indirect_set(std::uint64_t pc);
    std::uint64_t& top_return() { return returns_[return_depth_ & (returns_.size() - 1)]; }

    Tournament directions_;
    std::vector<DirectTarget> targets_;
    std::array<IndirectSet, 256> indirect_{};
    std::vector<std::uint64_t> returns_;
    bool mistakes_length_;
    std::uint64_t path_ = 0; ///< the low 16 bits of the last indirect targets
    std::uint32_t return_depth_ = 0;
    std::uint32_t global_history_ = 0;
};

} // namespace upset::sim
