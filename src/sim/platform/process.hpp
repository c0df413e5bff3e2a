// A Linux process: everything that the kernel keeps for it, as a value.
#pragma once

#include "program/program.hpp"
#include "sim/isa/cpu_state.hpp"
#include "sim/memory/user_memory.hpp"

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace upset::sim {

/// The host's side of the file system, shared by a process and all its copies.
class HostFiles {
public:
    struct Options {
        std::string sysroot;
        std::optional<std::string> stdin_file; ///< by default our own stdin, read when asked for
    };
    explicit HostFiles(Options options);

    /// From now on nothing more is taken from the host, so any number of threads may share this.
    void seal();
    /// The name and digest of everything that was read, sorted by name.
    [[nodiscard]] std::vector<std::pair<std::string, std::string>> digests() const;
};

struct Launch {
    std::vector<std::string> command;
    std::vector<std::string> environment;
};

struct Termination {
    enum class Cause : std::uint8_t { exit, signal, output_limit, blocked_forever };

    Cause cause = Cause::exit;
    int code = 0; ///< the exit status or the signal

    bool operator==(const Termination&) const = default;
};

struct WrittenFile {
    std::string name; ///< `<stdout>`, `<stderr>` or a path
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

    [[nodiscard]] const std::optional<Termination>& termination() const;
    /// The first thing that the program asked for and we lack ("threads", "fork", ...), or empty.
    [[nodiscard]] std::string missing_feature() const;
    /// How often a system call's result has depended on guest time.
    [[nodiscard]] std::uint64_t clock_reads() const;

    /// Both streams and every file that was written, sorted by name.
    [[nodiscard]] std::vector<WrittenFile> outputs() const;
    /// The bytes that they hold together. Growing past the limit ends the process.
    [[nodiscard]] std::uint64_t output_size() const;
    void limit_output(std::uint64_t bytes);

    /// Sends stdout and stderr to our own as they are written, and keeps neither.
    void pass_streams_through();
    /// Makes the process's changes to files on the host: in place, or strictly under `folder`.
    void save_files(const std::optional<std::string>& folder) const;

    /// Whether the two would behave alike from here on and give the same outputs.
    bool operator==(const Process& other) const;
};

} // namespace upset::sim
