#include "gdb/execution.hpp"

#include "gdb/hex.hpp"

#include <fmt/core.h>

#include <array>

namespace upset::gdb {
namespace {

constexpr std::uint64_t largest_watchpoint = 4096;
constexpr std::uint64_t steps_between_polls = 4096;
constexpr std::uint64_t free_stretch = 1'000'000;
constexpr std::string_view trapped = "T05";

/// GDB has numbers of its own for signals. This is indexed by Linux's.
int gdb_signal(int linux_signal) {
    constexpr int unknown = 143;
    constexpr std::array numbers{0,  1,  2,  3,  4,  5,       6,  10, 8,  9,  30,
                                 11, 31, 13, 14, 15, unknown, 20, 19, 17, 18, 21,
                                 22, 16, 24, 25, 26, 27,      28, 23, 32, 12};
    return static_cast<std::size_t>(linux_signal) < numbers.size() ? numbers.at(linux_signal)
                                                                   : unknown;
}

std::string hit_of(const Point& point, std::uint64_t address) {
    const char* const read_or_access = point.type == PointType::read ? "r" : "a";
    return fmt::format("{}{}watch:{:x};", trapped,
                       point.type == PointType::write ? "" : read_or_access, address);
}

} // namespace

bool Execution::insert(Point point) {
    if (point.type < PointType::write) {
        breakpoints_.insert(point.address);
    } else if (point.size <= largest_watchpoint) {
        watchpoints_.insert(point);
    }
    return point.size <= largest_watchpoint;
}

void Execution::remove(Point point) {
    if (point.type < PointType::write) {
        breakpoints_.erase(point.address);
    }
    watchpoints_.erase(point);
}

/// On RISC-V and Arm, GDB expects a watchpoint before the access, and steps over it by itself. A
/// fault or a system call is no access, so it shows only afterwards, as a change.
std::string Execution::resume(bool one_step) {
    if (last_words_) {
        return *last_words_;
    }
    const bool is_free = !one_step && breakpoints_.empty() && watchpoints_.empty();
    const std::vector<std::string> before = watched_bytes();
    for (std::uint64_t steps = 1;; ++steps) {
        if (auto hit = watched_access()) {
            return *std::move(hit);
        }
        if (const std::optional<Fate> fate = debuggee_->run(is_free ? free_stretch : 1)) {
            return report(*fate);
        }
        auto point = watchpoints_.begin();
        for (std::size_t index = 0; const std::string& bytes : watched_bytes()) {
            if (bytes != before[index++] && point->type != PointType::read) {
                return hit_of(*point, point->address);
            }
            ++point;
        }
        if (one_step || breakpoints_.contains(debuggee_->pc())) {
            return std::string(trapped);
        }
        if ((is_free || steps % steps_between_polls == 0) && connection_->is_interrupted()) {
            return "T02";
        }
    }
}

std::optional<std::string> Execution::watched_access() const {
    if (watchpoints_.empty()) {
        return std::nullopt;
    }
    const MemoryAccess access = debuggee_->next_access();
    for (const Point& point : watchpoints_) {
        const bool matters = (access.reads && point.type != PointType::write) ||
                             (access.writes && point.type != PointType::read);
        if (matters && (access.address - point.address < point.size ||
                        point.address - access.address < access.size)) {
            return hit_of(point, std::max(point.address, access.address));
        }
    }
    return std::nullopt;
}

std::vector<std::string> Execution::watched_bytes() const {
    std::vector<std::string> all;
    for (const Point& point : watchpoints_) {
        std::string& bytes = all.emplace_back(point.size, '\0');
        debuggee_->read_memory(point.address, std::as_writable_bytes(std::span(bytes)));
    }
    return all;
}

std::string Execution::report(const Fate& fate) {
    if (!fate.reason.empty()) {
        connection_->send("O" + to_hex(fate.reason + "\n"));
    }
    if (fate.has_exited) {
        return last_words_.emplace(fmt::format("W{:02x}", fate.code & 0xff));
    }
    last_words_ = fmt::format("X{:02x}", gdb_signal(fate.code));
    return fmt::format("T{:02x}", gdb_signal(fate.code));
}

} // namespace upset::gdb
