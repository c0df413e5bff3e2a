// A board as users describe it: memories, devices, and what happens to them when.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace upset::sim::board {

struct Region {
    std::string name;
    std::uint64_t start = 0;
    std::uint64_t size = 0;
    bool is_flash = false; ///< which the program cannot write

    [[nodiscard]] bool holds(std::uint64_t address, std::uint64_t bytes) const {
        return address - start < size && bytes <= size - (address - start);
    }
};

/// Stands in for a register of a device that we lack, or for a block of them.
struct Stub {
    enum class Kind : std::uint8_t {
        constant, ///< ignores what is written
        storage,  ///< reads back what was written
        output,   ///< likewise, and each write is part of the program's output
    };

    Region place;
    std::uint64_t value = 0; ///< at reset, of each 32-bit word if it has more than 8 bytes
    Kind kind = Kind::storage;
};

struct TimedInput {
    std::uint64_t time = 0;
    std::optional<std::size_t> stub; ///< that gets `value`
    std::uint64_t value = 0;
    std::optional<unsigned> interrupt; ///< a source of the PLIC that becomes pending
    std::string text;                  ///< that arrives at the UART
};

struct Watchdog {
    std::uint64_t address = 0;
    std::uint64_t timeout = 0;
    std::optional<std::uint64_t> key; ///< the only value that feeds it
    bool runs_from_reset = true;      ///< or else from when it is first fed
};

/// The defaults are those of QEMU's `virt`. Times are in nanoseconds.
struct Config {
    using Figures = std::vector<std::pair<std::string, std::string>>;
    static constexpr unsigned interrupt_sources = 96;

    /// Throws InputError, naming the key.
    static Config make(const Figures& figures);

    std::uint64_t clock_rate = 1'000'000'000;
    std::uint64_t timer_rate = 10'000'000;
    std::vector<Region> regions;
    std::optional<Region> clint{{"clint", 0x200'0000, 0x1'0000}};
    std::optional<Region> plic{{"plic", 0xc00'0000, 0x60'0000}};
    std::optional<Region> uart{{"uart", 0x1000'0000, 0x100}};
    std::optional<Region> finisher{{"finisher", 0x10'0000, 0x1000}};
    std::vector<Stub> stubs;
    std::vector<TimedInput> inputs; ///< by time
    std::optional<Watchdog> watchdog;

    /// The guest time of one instruction.
    [[nodiscard]] std::uint64_t period() const;
    /// The address after the highest memory.
    [[nodiscard]] std::uint64_t memory_end() const;
};

} // namespace upset::sim::board
