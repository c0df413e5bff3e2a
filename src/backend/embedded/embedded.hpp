// The back end that runs programs on our own simulator, in campaigns and one at a time.
#pragma once

#include "campaign/backend.hpp"

#include <map>

namespace upset::embedded {

struct FirmwareChoice {
    std::vector<std::string> until{};
    std::vector<std::string> output_variables{};
};

struct MachineChoice {
    std::string model = "inorder"; ///< or `functional` or `o3`
    /// Changes to the default figures, such as `l1d.size` and `32KiB`, applied in order. A
    /// board's start with `board.`, and change QEMU's `virt`.
    std::vector<std::pair<std::string, std::string>> settings;
    std::optional<FirmwareChoice> firmware{}; ///< or else the program is for Linux
};

std::unique_ptr<campaign::Backend> make_backend(const campaign::Workload& workload,
                                                const MachineChoice& machine);

struct SingleRun {
    campaign::FaultList faults;
    /// Where the written files go. By default: in place without faults, and nowhere with them.
    std::optional<std::string> files_folder;
    bool measure = false; ///< whether to fill in the counters and figures, which costs time
};

struct SingleRunResult {
    campaign::RunResult result; ///< without outputs, which have passed through
    std::string remark;         ///< why it ended, unless it simply exited
    std::uint64_t instructions = 0;
    std::uint64_t cycles = 0;
    std::map<std::string, std::uint64_t> counters; ///< `mcycle`, `mhpmcounter27`, ...
    std::map<std::string, double> figures;         ///< `cycles_per_instruction`, ...
};

/// One run whose streams are ours. With faults, a silent golden run comes first.
SingleRunResult simulate(const campaign::Workload& workload, const MachineChoice& choice,
                         const SingleRun& run);

} // namespace upset::embedded
