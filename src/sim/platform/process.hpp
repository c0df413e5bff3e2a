// A Linux process: everything that the kernel keeps for it, as a value.
#pragma once

#include "program/program.hpp"
#include "sim/isa/cpu_state.hpp"
#include "sim/memory/user_memory.hpp"
#include "sim/platform/host_files.hpp"
#include "sim/platform/state.hpp"
#include "sim/platform/termination.hpp"

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace upset::sim {

namespace board {
struct Setup;
}

struct Launch {
    std::vector<std::string> command;
    std::vector<std::string> environment;
    std::shared_ptr<const board::Setup> board{}; ///< for firmware, which a Platform loads
};

struct WrittenFile {
    /// `<stdout>`, `<stderr>` or a path, which is relative if it lies within the working folder.
    /// Other changes have no bytes: `PATH/`, `PATH -> TARGET`, `PATH (removed)`, `PATH (mode 755)`.
    std::string name;
    std::string bytes;
};

/// Throws InputError unless this is an RV64 Linux program whose loader, if any, is there.
void require_runnable(const program::Program& program, const std::string& sysroot);
/// What is added to the program's addresses as linked: 0 unless it is position-independent.
std::uint64_t load_bias(const program::Program& program);

class Process {
public:
    /// Loads the program into empty memory, and sets the registers for its first instruction.
    Process(const program::Program& program, const Launch& launch, std::shared_ptr<HostFiles> host,
            CpuState& cpu, UserMemory& memory);

    /// Does what Linux does about a trap. A system call retires here. Returns whether registers
    /// other than a0 to a7 were read or written, as by a signal's delivery.
    bool handle(const Trap& trap, CpuState& cpu, UserMemory& memory);

    [[nodiscard]] const std::optional<Termination>& termination() const {
        return state_.termination;
    }
    /// The first thing that the program asked for and we lack ("threads", "fork", ...), or empty.
    [[nodiscard]] std::string missing_feature() const;
    /// How often a system call's result has depended on guest time.
    [[nodiscard]] std::uint64_t clock_reads() const { return state_.notes.clock_reads; }
    /// How often the program has read from a file that it had written.
    [[nodiscard]] std::uint64_t read_backs() const { return state_.notes.read_backs; }
    /// How often it has done more to written files than append to them.
    [[nodiscard]] std::uint64_t rewrites() const { return state_.files.rewrites(); }

    /// Both streams and every file that was written, sorted by name.
    [[nodiscard]] std::vector<WrittenFile> outputs() const;
    /// The bytes that they hold together, with those of open files that have no name. Growing past
    /// the limit, by default 1 GiB, ends the process.
    [[nodiscard]] std::uint64_t output_size() const { return state_.files.output_size(); }
    /// The most that they have held. A limit for other runs must allow for temporary files.
    [[nodiscard]] std::uint64_t peak_output_size() const { return state_.files.peak_output_size(); }
    void limit_output(std::uint64_t bytes) { state_.files.limit_output(bytes); }

    /// Sends stdout and stderr to our own as they are written. They count as output only after
    /// `limit_output`.
    void pass_streams_through() { state_.notes.streams_pass_through = true; }
    /// Makes the process's changes to files on the host: in place, or strictly under `folder`.
    void save_files(const std::optional<std::string>& folder) const;

    /// Whether the two would behave alike from here on and give the same outputs. The counts
    /// above, the missing feature and the limit on output take no part.
    bool operator==(const Process& other) const {
        return equal_but_for_output(other) && state_.files.equal_bytes(other.state_.files);
    }
    /// The same, but files and streams need only have the same names and sizes.
    [[nodiscard]] bool equal_but_for_output(const Process& other) const {
        return state_.equal_but_for_bytes(other.state_);
    }

protected:
    os::State& state() { return state_; }

private:
    os::State state_;
};

} // namespace upset::sim
