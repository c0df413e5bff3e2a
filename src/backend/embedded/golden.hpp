// The golden run: its result, snapshots along it, and what it uses between them.
#pragma once

#include "backend/embedded/attribution.hpp"
#include "backend/embedded/subject.hpp"
#include "campaign/progress_curves.hpp"

#include <unordered_map>

namespace upset::embedded {

/// A snapshot, and what the golden run's retired instructions do from there to the next one.
struct Checkpoint {
    sim::Snapshot state;
    sim::RegisterSet read_first = 0;
    sim::RegisterSet written_first = 0;
    std::vector<sim::FrameLines> accessed{}; ///< in no order; a frame may recur
};

class Golden {
public:
    /// Throws InputError unless the run exits by itself, and lacks nothing.
    Golden(const Subject& subject, sim::Machine& machine);

    [[nodiscard]] const campaign::GoldenRun& summary() const { return summary_; }
    [[nodiscard]] const sim::Platform& final_process() const { return final_process_.value(); }
    [[nodiscard]] const Attribution& attribution() const { return attribution_.value(); }
    /// Only firmware has them.
    [[nodiscard]] const campaign::ProgressCurves& curves() const { return curves_.value(); }
    [[nodiscard]] std::uint64_t guest_time() const { return guest_time_; }
    [[nodiscard]] std::uint64_t clock_reads() const { return clock_reads_; }
    /// A run that reaches this guest time, or this much output, is a timeout.
    [[nodiscard]] std::uint64_t time_limit() const { return time_limit_; }
    [[nodiscard]] std::uint64_t output_limit() const { return output_limit_; }

    /// By rising instruction count, from 0. Each is at the first boundary with its count.
    [[nodiscard]] const std::vector<Checkpoint>& checkpoints() const { return checkpoints_; }
    /// The last checkpoint that is not after a moment.
    [[nodiscard]] std::size_t checkpoint_before(InstructionCount moment) const;
    /// The first checkpoint, from `from` on, that is followed by an access to any of the lines; or
    /// the number of checkpoints.
    [[nodiscard]] std::size_t next_access(sim::FrameLines lines, std::size_t from) const;
    [[nodiscard]] std::vector<sim::PhysicalLine> touched_lines() const;

private:
    struct Access {
        std::size_t checkpoint;
        std::uint64_t lines;
    };

    void record(const Subject& subject, sim::Machine& machine);
    void add_pipeline_states(const Subject& subject, sim::Machine& machine,
                             const sim::Snapshot& start);
    void thin();
    [[nodiscard]] bool takes_too_much_memory() const;
    void index_accesses();

    campaign::GoldenRun summary_;
    std::optional<sim::Platform> final_process_;
    std::optional<Attribution> attribution_;
    std::optional<campaign::ProgressCurves> curves_;
    std::uint64_t guest_time_ = 0;
    std::uint64_t clock_reads_ = 0;
    std::uint64_t time_limit_ = 0;
    std::uint64_t output_limit_ = 0;
    std::vector<Checkpoint> checkpoints_;
    std::unordered_map<std::uint64_t, std::vector<Access>> accesses_; ///< by frame
    std::vector<sim::FrameLines> speculated_; ///< what a pipeline accesses, wrong paths included
};

} // namespace upset::embedded
