// Takes a machine through a run with faults, up to its end or the limits.
#pragma once

#include "backend/embedded/branch.hpp"
#include "backend/embedded/golden.hpp"

namespace upset::embedded {

/// How a run ended, before its latency is known.
struct End {
    campaign::RunResult result;
    InstructionCount moment;
    bool counts_cycles = false; ///< whether positions have them, up to an early switch
    std::optional<sim::Position> first_injection{};
    std::optional<sim::Position> first_effect{};
    std::optional<sim::Position> correction{};
    bool is_firmware = false; ///< whose latencies are in guest time
    std::uint64_t time = 0;   ///< the guest's, where a signal, a detector or an observer ended it

    /// `branch` tells what happened before the run was started.
    [[nodiscard]] campaign::RunResult complete(const Branch& branch = {}) const;
};

End golden_end(const Subject& subject, const Golden& golden);

class FaultyRun {
public:
    /// The machine must have had no fault yet. With `hands_over`, the timing model stops once no
    /// result depends on it.
    FaultyRun(const Subject& subject, const Golden& golden, sim::Machine& machine,
              std::span<const Injector::Pending> faults, bool hands_over);

    /// These come before the first `advance`. `golden_machine` stands where this one does, and is
    /// taken along to compare each instruction's cycle.
    void apply(const Flip& flip);
    void cut_off_at(std::optional<Cutoff> cutoff) { cutoff_ = cutoff; }
    void compare_timing(sim::Machine& golden_machine) { golden_machine_ = &golden_machine; }

    /// Returns whether the run has ended. Otherwise it stands at `moment`, or has come back to the
    /// pc of `pause_at`.
    bool advance(InstructionCount moment = InstructionCount(sim::Deadline::never));
    /// Likewise, to the first boundary at or after a guest time.
    bool advance_to_time(std::uint64_t time);
    /// The machine interprets meanwhile, so this is for short stretches.
    void pause_at(std::optional<std::uint64_t> pc);

    /// Whether a fault, a lossy limit or a handler's verdict is still to come.
    [[nodiscard]] bool has_events_to_come() const {
        return !injector_.is_finished() || cutoff_.has_value() || crash_.has_value();
    }
    [[nodiscard]] std::optional<sim::Position> first_injection() const {
        return injector_.first_injection();
    }
    /// Whether all faults are gone, and none has changed the program's flow.
    [[nodiscard]] bool has_faded() const {
        return !has_events_to_come() && !divergence_ && !machine_.may_diverge();
    }

    /// The end that `advance` has reached, or one that is certain to come.
    [[nodiscard]] End end();
    [[nodiscard]] End end_as(campaign::RunResult result, InstructionCount moment) const;
    /// The machine will do what the golden run does from `here`.
    [[nodiscard]] End end_as_golden(campaign::RunResult result, const sim::Snapshot& here) const;

private:
    /// The instruction that is to retire next.
    struct Retirement {
        std::uint64_t count;
        std::uint64_t pc;
    };

    struct Crash {
        End end;
        sim::Snapshot state;
    };

    bool advance_to(const sim::Deadline& goal);
    [[nodiscard]] End with_events(campaign::RunResult result, InstructionCount moment) const;
    bool goes_on();
    bool note_divergence();
    bool note_events();
    [[nodiscard]] bool may_hand_over() const;
    [[nodiscard]] sim::Deadline next_deadline(const sim::Deadline& goal) const;
    void check_timing(Retirement before);
    void update_breakpoints();
    bool pass_breakpoint();

    const Subject& subject_;
    const Golden& golden_;
    sim::Machine& machine_;
    Injector injector_;
    bool hands_over_;
    std::optional<std::uint64_t> pause_;
    std::optional<Cutoff> cutoff_;
    bool switches_ = false; ///< early, as soon as no fault is to come
    sim::Machine* golden_machine_ = nullptr;
    std::optional<sim::Divergence> divergence_;
    std::optional<campaign::Ending> early_ending_;
    std::string corrector_;
    std::optional<sim::Position> correction_;
    /// The end, unless the exception's handler reaches a detector or a corrector soon.
    std::optional<Crash> crash_;
};

std::vector<Injector::Pending> all_pending(std::span<const ArmedFault> faults);

} // namespace upset::embedded
