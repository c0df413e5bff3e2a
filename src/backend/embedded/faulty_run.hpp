// Takes a machine through a run with faults, up to its end or the limits.
#pragma once

#include "backend/embedded/golden.hpp"
#include "backend/embedded/injector.hpp"

namespace upset::embedded {

/// How a run ended, before its latency is known.
struct End {
    campaign::RunResult result;
    InstructionCount moment;
    std::optional<InstructionCount> first_injection;

    /// `earlier` is an injection from before the run was started.
    [[nodiscard]] campaign::RunResult complete(std::optional<InstructionCount> earlier = {}) const;
};

class FaultyRun {
public:
    /// With `hands_over`, the timing model stops once no fault depends on it.
    FaultyRun(const Subject& subject, const Golden& golden, sim::Machine& machine,
              std::span<const Injector::Pending> faults, bool hands_over);

    /// Returns whether the run has ended. Otherwise it stands at `moment`, or has come back to the
    /// pc of `pause_at`.
    bool advance(InstructionCount moment = InstructionCount(sim::Deadline::never));
    /// The machine interprets meanwhile, so this is for short stretches.
    void pause_at(std::optional<std::uint64_t> pc);

    [[nodiscard]] bool has_faults_to_come() const { return !injector_.is_finished(); }

    /// The end that `advance` has reached, or one that is certain to come.
    [[nodiscard]] End end();
    [[nodiscard]] End end_as(campaign::RunResult result, InstructionCount moment) const;

private:
    void update_breakpoints();
    bool pass_breakpoint();

    const Subject& subject_;
    const Golden& golden_;
    sim::Machine& machine_;
    Injector injector_;
    bool hands_over_;
    std::optional<std::uint64_t> pause_;
};

std::vector<Injector::Pending> all_pending(std::span<const ArmedFault> faults);

} // namespace upset::embedded
