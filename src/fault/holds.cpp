#include "fault/holds.hpp"

#include <algorithm>

namespace upset::fault {
namespace {

Forcing overlay(Forcing held, Forcing added) {
    const bool only_flips = added.keep == Forcing{}.keep;
    return held.then(added).then(only_flips ? held.stuck_part() : Forcing{});
}

} // namespace

void Holds::Cell::compose() {
    together = {};
    for (const auto& part : parts) {
        together = overlay(together, part.second);
    }
}

void Holds::add(std::uint64_t cell, const void* owner, Forcing forcing) {
    Cell& held = cells_[cell];
    if (owner == nobody && held.parts.size() == 1 && held.parts.front().first == nobody) {
        held.parts.front().second = overlay(held.parts.front().second, forcing);
    } else {
        held.parts.emplace_back(owner, forcing);
    }
    held.compose();
}

void Holds::release(std::uint64_t cell, const void* owner) {
    Cell& held = cells_[cell];
    const auto is_owned = [owner](const auto& part) { return part.first == owner; };
    held.parts.erase(std::remove_if(held.parts.begin(), held.parts.end(), is_owned),
                     held.parts.end());
    held.compose();
    if (held.parts.empty()) {
        cells_.erase(cell);
    }
}

Forcing Holds::at(std::uint64_t cell) const {
    const auto held = cells_.find(cell);
    return held == cells_.end() ? Forcing{} : held->second.together;
}

} // namespace upset::fault
