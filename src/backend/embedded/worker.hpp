// One thread's machine, which runs faulty runs to their outcome.
#pragma once

#include "backend/embedded/faulty_run.hpp"
#include "backend/embedded/survey.hpp"

namespace upset::embedded {

class Worker {
public:
    explicit Worker(const Subject& subject) : subject_(subject), machine_(subject.config()) {
        if (subject.workload().counters) {
            machine_.count_instruction_classes();
        }
    }

    [[nodiscard]] sim::Machine& machine() { return machine_; }

    /// From the first instruction to the last, on the whole machine.
    End run_plainly(const Golden& golden, std::span<const ArmedFault> faults,
                    std::optional<Cutoff> cutoff = {});
    /// With the workload's exact shortcuts. Branches are cheapest in the order of their moments.
    End run(const Golden& golden, const Branch& branch);

private:
    const sim::Snapshot& go_to(const Golden& golden, sim::Position moment);
    void prepare(FaultyRun& run, const sim::Snapshot& start, std::optional<Cutoff> cutoff);
    End run_with_shortcuts(const Golden& golden, FaultyRun& run);
    bool fades(FaultyRun& run);
    std::string_view way_of_running(const FaultyRun& run);

    const Subject& subject_;
    sim::Machine machine_;
    std::unique_ptr<sim::Machine> golden_machine_; ///< only to observe timing
    std::optional<sim::Snapshot> last_branch_;     ///< the golden run's state there
};

} // namespace upset::embedded
