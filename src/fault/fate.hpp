// Finds out, in one fault-free run, which of many faults would ever be read.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <vector>

namespace upset::fault {

/// One fault of which nothing is injected. It is dead unless it becomes live.
struct Suspect {
    bool* is_live = nullptr;
    bool lasts = false; ///< it holds or recurs, so that no write ends it
};

/// Tells of the next access of any kind to some cells, once each.
class Tripwires {
public:
    using Alarm = std::function<void()>;

    void add(std::uint64_t cell, Alarm alarm) { alarms_.emplace(cell, std::move(alarm)); }
    void touch(std::uint64_t first, std::uint64_t count = 1);

private:
    std::multimap<std::uint64_t, Alarm> alarms_;
};

/// Suspects in cells that have no copies, such as registers.
class CellFates {
public:
    void add(std::uint64_t cell, Suspect suspect) { cells_[cell].push_back(suspect); }
    void read(std::uint64_t cell);
    void overwrite(std::uint64_t cell);

private:
    std::map<std::uint64_t, std::vector<Suspect>> cells_;
};

/// Suspects in the bytes of a coherent memory system, by physical address.
///
/// A flip is live only if it first leaves the cache or memory that it hit, and a requester then
/// reads its address. A requester's write makes all older copies stale, wherever they are.
class CopyFates {
public:
    /// Identifies a cache or a memory.
    using Home = const void*;
    static constexpr Home anywhere = nullptr;

    struct Span {
        std::uint64_t address = 0;
        std::uint64_t size = 0;
    };

    /// With `anywhere`, any read of the address may see the fault from now on.
    void add(Home home, std::uint64_t address, Suspect suspect);
    /// The bytes are copied out of `home`.
    void escape(Home home, Span span);
    /// The copy in `home` is overwritten or dropped.
    void discard(Home home, Span span);

    /// A requester's access, from its request to its answer. `overwrites` is for a write that is
    /// sure to replace all of its bytes.
    void begin(const void* request, Span span, bool reads, bool overwrites);
    void complete(const void* request, std::uint64_t address, bool succeeded);

private:
    struct Copy : Suspect {
        Home home = anywhere;
        std::uint64_t moment = 0;
    };
    struct Access {
        const void* request = nullptr;
        Span span;
        bool reads = false;
        bool overwrites = false;
        std::uint64_t moment = 0;
    };

    [[nodiscard]] bool is_being_read(std::uint64_t address) const;
    /// Forgets the copies for which `is_settled(address, copy)` holds.
    template <class Test>
    void settle(Span span, Test is_settled);

    std::multimap<std::uint64_t, Copy> copies_;
    std::vector<Access> open_;
    std::uint64_t moment_ = 0;
};

} // namespace upset::fault
