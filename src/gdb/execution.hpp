// Runs a machine up to a breakpoint, a watchpoint or its end.
#pragma once

#include "gdb/connection.hpp"
#include "gdb/debuggee.hpp"

#include <set>

namespace upset::gdb {

/// With the numbers of the `Z` packet.
enum class PointType : std::uint8_t { breakpoint, hardware_breakpoint, write, read, access };

struct Point {
    PointType type;
    std::uint64_t address;
    std::uint64_t size;

    auto operator<=>(const Point&) const = default;
};

class Execution {
public:
    Execution(Debuggee& debuggee, Connection& connection)
        : debuggee_(&debuggee), connection_(&connection) {}

    /// Fails for a watchpoint that is too large.
    bool insert(Point point);
    void remove(Point point);

    /// Gives the stop reply. A fatal signal first stops the program, so that it can be inspected,
    /// and ends it at the next call.
    std::string resume(bool one_step);

private:
    [[nodiscard]] std::optional<std::string> watched_access() const;
    [[nodiscard]] std::vector<std::string> watched_bytes() const;
    std::string report(const Fate& fate);

    Debuggee* debuggee_;
    Connection* connection_;
    std::set<std::uint64_t> breakpoints_;
    std::set<Point> watchpoints_;
    std::optional<std::string> last_words_;
};

} // namespace upset::gdb
