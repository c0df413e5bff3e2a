// Limits the processor's accesses by byte, beyond what the pages allow.
#pragma once

#include "sim/memory/user_memory.hpp"

#include <algorithm>
#include <vector>

namespace upset::sim {

struct Guard {
    static constexpr Permissions everything = may_read | may_write | may_execute;

    struct Range {
        std::uint64_t from;
        std::uint64_t to; ///< excluded
        Permissions permissions;

        bool operator==(const Range&) const = default;
    };

    /// The first that has any byte of an access decides, and refuses it unless it has all.
    std::vector<Range> ranges;
    Permissions elsewhere = everything;
    /// From and to. A store there is refused, so that the platform hears of it and carries it out.
    std::vector<std::pair<std::uint64_t, std::uint64_t>> watched_stores;

    [[nodiscard]] bool allows(std::uint64_t start, std::uint64_t size, Permissions needed) const {
        const auto is_hit = [&](auto range) {
            return start < range.second && range.first < start + size;
        };
        return (needed != may_write || std::ranges::none_of(watched_stores, is_hit)) &&
               protection_allows(start, size, needed);
    }

    /// The kinds of access that it may refuse below `end`.
    [[nodiscard]] Permissions restrictions(std::uint64_t end) const {
        Permissions refused = watched_stores.empty() ? 0 : may_write;
        for (const Range& range : ranges) {
            refused |= ~range.permissions & everything;
            if (range.from == 0 && range.to >= end) {
                return refused;
            }
        }
        return refused | (~elsewhere & everything);
    }

    [[nodiscard]] bool protection_allows(std::uint64_t start, std::uint64_t size,
                                         Permissions needed) const {
        for (const Range& range : ranges) {
            if (start < range.to && range.from < start + size) {
                return range.from <= start && start + size <= range.to &&
                       (range.permissions & needed) == needed;
            }
        }
        return (elsewhere & needed) == needed;
    }

    bool operator==(const Guard&) const = default;
};

/// Memory as a board sees it.
class BusMemory : public UserMemory {
public:
    /// Maps pages whose physical addresses are their virtual ones, with all permissions.
    virtual void map_flat(VirtualAddress start, std::uint64_t size) = 0;
    /// It has no bearing on `read` and `write`.
    virtual void set_guard(Guard guard) = 0;
    [[nodiscard]] virtual const Guard& guard() const = 0;
};

} // namespace upset::sim
