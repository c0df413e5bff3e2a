// A workload in gem5: its fault-free runs, and what the records of any run mean.
#pragma once

#include "backend/gem5/launch.hpp"
#include "backend/gem5/system.hpp"

namespace upset::gem5 {

/// What a fault-free run has found out about the faults of another.
struct Verdict {
    std::uint64_t fired = 0;     ///< the tick of its first trigger, or the highest of all
    std::uint64_t last_fork = 0; ///< the last tick before which it can branch off
    bool is_live = false;
    campaign::Part part = campaign::Part::none;
    campaign::Epochs epochs; ///< up to the first access
    campaign::Epochs epoch_cycles;
};

class Subject {
public:
    /// Starts gem5, and throws InputError if it cannot build the system.
    Subject(campaign::Workload workload, const Setup& setup);

    [[nodiscard]] const campaign::Workload& workload() const { return workload_; }
    [[nodiscard]] const Launch& launch() const { return launch_; }
    [[nodiscard]] const System& system() const { return system_; }
    /// Waits at the first cycle. Only one thread uses it at a time.
    [[nodiscard]] Server& server() { return *server_; }
    [[nodiscard]] std::uint64_t first_tick() const { return first_tick_; }
    [[nodiscard]] std::uint64_t cycle_of(std::uint64_t tick) const {
        return (tick - first_tick_) / period_;
    }

    /// These make the golden run at the first call.
    const campaign::GoldenRun& golden();
    const std::vector<std::uint64_t>& lines_read();
    /// Makes one more fault-free run, with the fields of `study`, and gives its findings.
    Json repeat_golden(const Json& study);

    /// Makes one that follows the translated faults of `runs`.
    std::vector<Verdict> watch(const std::vector<std::string>& runs);

    /// What every request holds.
    [[nodiscard]] Json request(std::string_view kind) const;
    /// Throws std::runtime_error for a run that the host has cut off.
    [[nodiscard]] campaign::RunResult result_of(Record& record) const;

private:
    Record run_golden();
    /// Gives the record of a fault-free run, and whether its output is the golden one.
    std::pair<Record, bool> run_again(const Json& study, const campaign::RunResult& golden);
    void refuse_unfinished(const Record& record, const campaign::RunResult& result) const;
    [[nodiscard]] std::vector<campaign::InputDigest> digest_inputs(const Json& opened) const;

    campaign::Workload workload_;
    Launch launch_;
    std::unique_ptr<Server> server_;
    System system_;
    std::uint64_t first_tick_;
    std::uint64_t period_;
    std::map<std::uint64_t, std::string> detectors_;
    std::map<std::uint64_t, std::string> correctors_;
    std::optional<campaign::GoldenRun> golden_;
    std::uint64_t last_tick_ = 0;
    std::vector<std::uint64_t> lines_read_;
};

} // namespace upset::gem5
