// What GDB's stub needs of a machine.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace upset::gdb {

struct RegisterInfo {
    std::string_view feature; ///< those of one feature come together
    std::string name;
    unsigned bits;
    std::string_view type;
};

struct MemoryAccess {
    std::uint64_t address = 0;
    std::uint64_t size = 0;
    bool reads = false;
    bool writes = false;
};

/// How a run has ended.
struct Fate {
    bool has_exited = false;
    int code = 0;       ///< the exit status, or else Linux's number of a signal
    std::string reason; ///< for the user, if the signal does not say it
};

/// A little-endian machine with one thread. Registers are numbered as in `registers`.
class Debuggee {
public:
    virtual ~Debuggee() = default;

    /// As GDB's manual names them under "Standard Target Features".
    [[nodiscard]] virtual std::string_view architecture() const = 0;
    [[nodiscard]] virtual std::vector<RegisterInfo> registers() const = 0;
    /// From which GDB learns where the program was loaded.
    [[nodiscard]] virtual std::string auxiliary_vector() const = 0;

    virtual std::uint64_t read_register(std::size_t number) = 0;
    /// Fails for one that cannot be written.
    virtual bool write_register(std::size_t number, std::uint64_t value) = 0;
    /// Both return how many bytes lay before the first unmapped one.
    virtual std::size_t read_memory(std::uint64_t address, std::span<std::byte> bytes) = 0;
    virtual std::size_t write_memory(std::uint64_t address, std::span<const std::byte> bytes) = 0;

    virtual std::uint64_t pc() = 0;
    /// Of the instruction at the pc.
    virtual MemoryAccess next_access() = 0;
    virtual std::optional<Fate> run(std::uint64_t instructions) = 0;
};

} // namespace upset::gdb
