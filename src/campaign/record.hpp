// What is kept of a run: its faults, its outcome and the evidence for it.
#pragma once

#include "campaign/outcome.hpp"
#include "campaign/output_rules.hpp"

namespace upset::campaign {

class Judge;

/// All that must be the same with and without acceleration.
struct Evidence {
    Outcome outcome = Outcome::not_injected;

    // A run that was not injected has nothing more.
    std::optional<Ending> ending;
    std::optional<std::uint64_t> exit_status;
    std::optional<std::uint64_t> signal;
    std::string detector;
    std::optional<std::uint64_t> pc;
    std::optional<std::uint64_t> latency;
    std::optional<std::uint64_t> output_digest;
    std::optional<std::uint64_t> changed_bytes; ///< that differ in place, are missing or are extra
    Counters counters;
    std::optional<double> counter_variation; ///< in percent
    std::optional<bool> wrong_output;        ///< at a detector: whether any was out already
    std::string corrector;
    std::optional<std::uint64_t> correction_latency;
    std::optional<double> score;
    std::optional<Severity> severity;
    std::optional<Timing> timing;

    bool operator==(const Evidence&) const = default;
};

/// How a run's first fault came to matter.
struct History {
    Epochs epochs;
    Epochs epoch_cycles;
    Part part = Part::none;
    Holding holding;
    const Place* reader = nullptr;

    bool operator==(const History&) const = default;
};

struct RunRecord : Evidence {
    std::uint64_t run = 0;
    std::string target;
    std::string faults;
    std::optional<std::uint64_t> weight;
    History history;
    const Place* end = nullptr; ///< of `pc`

    std::string decided_by;
    double seconds = 0;             ///< of one thread
    double preparation_seconds = 0; ///< its share of what its block took
};

/// Equation 1 of CHAOS, in percent. A counter that is 0 in the golden run adds nothing.
double mean_variation(const Counters& golden, const Counters& faulty);

/// Turns results into records, on any thread. `golden` must outlive it.
class Recorder {
public:
    /// Throws InputError for rules that do not suit the golden run.
    explicit Recorder(const GoldenRun& golden, OutputRules rules = {});

    /// Leaves `run`, `target` and `faults` to the caller.
    [[nodiscard]] RunRecord record(RunResult result) const;
    [[nodiscard]] std::uint64_t golden_digest() const { return golden_digest_; }

private:
    void measure_output(const std::vector<Output>& outputs, RunRecord& record) const;

    const GoldenRun* golden_;
    std::shared_ptr<const Judge> judge_;
    std::vector<std::uint64_t> digests_; ///< of each golden output
    std::uint64_t golden_digest_ = 0;
};

} // namespace upset::campaign
