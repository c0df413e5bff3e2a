// Predicts a branch's direction from its own history or from that of all branches, whichever has
// done better. It has no branches on outcomes, which the host would mispredict like the guest.
#pragma once

#include "sim/prediction/config.hpp"

#include <array>
#include <vector>

namespace upset::sim {

class Tournament {
public:
    struct Lookup {
        std::uint32_t global_history = 0;
        std::uint16_t local_index = 0;
        std::uint16_t local_history = 0;
        bool local_says_taken = false;
        bool global_says_taken = false;
        bool is_taken = false;
    };

    explicit Tournament(const PredictorConfig& config)
        : local_mask_(config.local_entries - 1), global_mask_(config.global_entries - 1),
          local_(config.local_entries), global_(config.global_entries) {}

    [[nodiscard]] Lookup look_up(std::uint64_t pc, std::uint32_t global_history) const {
        const auto index = static_cast<std::uint16_t>((pc / 4) & local_mask_);
        const std::uint16_t history = local_[index].history;
        const GlobalEntry& entry = global_[global_history & global_mask_];
        const bool local = says_yes(local_[history & local_mask_].taken);
        const bool global = says_yes(entry.taken);
        return {global_history, index,  history,
                local,          global, says_yes(entry.prefers_global) ? global : local};
    }

    /// Sets the branch's own history to what it was at the lookup, with or without a direction.
    void extend_history(const Lookup& lookup, bool taken) {
        local_[lookup.local_index].history = lookup.local_history << 1 | (taken ? 1 : 0);
    }
    void restore_history(const Lookup& lookup) {
        local_[lookup.local_index].history = lookup.local_history;
    }

    void learn(const Lookup& lookup, bool taken) {
        GlobalEntry& entry = global_[lookup.global_history & global_mask_];
        move(entry.prefers_global, 1 + (lookup.local_says_taken != taken ? 1 : 0) -
                                       (lookup.global_says_taken != taken ? 1 : 0));
        move(entry.taken, taken ? up : down);
        move(local_[lookup.local_history & local_mask_].taken, taken ? up : down);
    }
    void learn_jump(std::uint32_t global_history) {
        move(global_[global_history & global_mask_].taken, up);
    }

private:
    /// Two bits; 2 and 3 say yes.
    enum class Counter : std::uint8_t {};
    static constexpr unsigned down = 0;
    static constexpr unsigned up = 2;

    struct LocalEntry {
        std::uint16_t history; ///< indexed by an address
        Counter taken;         ///< indexed by a history
    };
    struct GlobalEntry {
        Counter taken;
        Counter prefers_global;
    };

    static bool says_yes(Counter counter) { return static_cast<unsigned>(counter) >= 2; }
    /// Direction 1 leaves it as it is.
    static void move(Counter& counter, unsigned direction) {
        static constexpr std::array<std::array<std::uint8_t, 4>, 3> next{
            {{0, 0, 1, 2}, {0, 1, 2, 3}, {1, 2, 3, 3}}};
        counter = static_cast<Counter>(next[direction][static_cast<unsigned>(counter)]);
    }

    std::uint64_t local_mask_;
    std::uint64_t global_mask_;
    std::vector<LocalEntry> local_;
    std::vector<GlobalEntry> global_;
};

} // namespace upset::sim
