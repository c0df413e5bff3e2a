// Makes one run of a campaign again, to tell its story or to debug it.
#pragma once

#include "backend/embedded/embedded.hpp"

namespace upset::gdb {
class Connection;
}

namespace upset::embedded {

/// An instruction of the faulty run.
struct Scene {
    std::uint64_t moment = 0; ///< how many had retired before it
    std::uint64_t pc = 0;
    std::string instruction;
    std::vector<std::string> remarks;
    std::optional<std::uint64_t> guest_time{}; ///< on a board
};

struct Story {
    std::optional<Scene> injection;
    std::optional<Scene> first_access; ///< unless that is the first effect
    std::optional<Scene> first_effect;
    std::optional<Scene> parting; ///< the last instruction on the golden run's path
    std::optional<Scene> end;     ///< unless it exited
    /// The moment from which the runs were no longer compared, if they had not parted by then.
    std::optional<std::uint64_t> compared_until;
    campaign::RunResult result;
    std::string crash;        ///< on a board, where a signal is only a stand-in
    bool is_firmware = false; ///< whose latencies are in guest time
};

/// A run goes on to its end, whatever the workload's observer and lossy modes.
class Replay {
public:
    /// Makes the golden run.
    Replay(campaign::Workload workload, const MachineChoice& machine);
    ~Replay();
    Replay(const Replay&) = delete;
    Replay& operator=(const Replay&) = delete;

    [[nodiscard]] const campaign::GoldenRun& golden() const;
    [[nodiscard]] const campaign::Catalog& catalog() const;

    /// Only a campaign's survey finds the `first_access`.
    Story tell(const campaign::FaultList& faults, std::optional<std::uint64_t> first_access);
    /// Serves GDB from one instruction before the injection.
    void debug(const campaign::FaultList& faults, std::uint64_t injection,
               gdb::Connection& connection);

private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

/// What a fault-free run reads, however it ends.
std::vector<campaign::InputDigest> inputs_read(campaign::Workload workload,
                                               const MachineChoice& machine);

} // namespace upset::embedded
