// The lasting faults of one structure, by cell.
#pragma once

#include "common/forcing.hpp"

#include <map>
#include <vector>

namespace upset::fault {

class Holds {
public:
    /// The owner of holds that are never released. Those of one cell take no further room.
    static constexpr const void* nobody = nullptr;

    void add(std::uint64_t cell, const void* owner, Forcing forcing);
    void release(std::uint64_t cell, const void* owner);

    [[nodiscard]] bool empty() const { return cells_.empty(); }
    /// Of two stuck faults on one bit the later wins, and no flip changes a stuck bit.
    [[nodiscard]] Forcing at(std::uint64_t cell) const;

    /// Calls `action(cell, forcing)` for the held cells from `first` to just before `end`.
    template <class Action>
    void for_each(std::uint64_t first, std::uint64_t end, Action action) const {
        for (auto cell = cells_.lower_bound(first); cell != cells_.end() && cell->first < end;
             ++cell) {
            action(cell->first, cell->second.together);
        }
    }

private:
    struct Cell {
        std::vector<std::pair<const void*, Forcing>> parts;
        Forcing together;

        void compose();
    };

    std::map<std::uint64_t, Cell> cells_;
};

} // namespace upset::fault
