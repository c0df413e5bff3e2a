#include "sim/platform/address_space.hpp"

#include <algorithm>

namespace upset::sim::os {
namespace {

std::uint64_t shared_size(const Area& area) {
    return area.file == no_node ? 0 : area.end - area.start;
}

bool continues(const Area& low, const Area& high) {
    return low.end == high.start && low.backing == high.backing && low.file == high.file &&
           low.writes_back == high.writes_back && low.offset + shared_size(low) == high.offset;
}

} // namespace

Area Area::clipped(std::uint64_t from, std::uint64_t to) const {
    Area part = *this;
    part.start = std::max(start, from);
    part.end = std::min(end, to);
    part.offset += file == no_node ? 0 : part.start - start;
    return part;
}

std::span<const Area> AddressSpace::overlapping(std::uint64_t start, std::uint64_t end) const {
    const auto first = std::ranges::upper_bound(areas_, start, {}, &Area::end);
    return {first, std::ranges::lower_bound(first, areas_.end(), end, {}, &Area::start)};
}

void AddressSpace::remove(std::uint64_t start, std::uint64_t end) {
    const std::span<const Area> hit = overlapping(start, end);
    if (hit.empty()) {
        return;
    }
    for (const Area& area : hit) {
        shared_size_ -= shared_size(area.clipped(start, end));
    }
    const Area below = hit.front().clipped(0, start);
    const Area above = hit.back().clipped(end, address_space_size);
    auto place = areas_.begin() + (hit.data() - areas_.data());
    place = areas_.erase(place, place + std::ssize(hit));
    for (const Area& rest : {above, below}) {
        if (!rest.empty()) {
            place = areas_.insert(place, rest);
        }
    }
}

void AddressSpace::add(Area area) {
    remove(area.start, area.end);
    shared_size_ += shared_size(area);
    auto place = std::ranges::lower_bound(areas_, area.start, {}, &Area::start);
    if (place != areas_.end() && continues(area, *place)) {
        area.end = place->end;
        place = areas_.erase(place);
    }
    if (place != areas_.begin() && continues(*std::prev(place), area)) {
        std::prev(place)->end = area.end;
    } else {
        areas_.insert(place, area);
    }
}

bool AddressSpace::is_free(std::uint64_t start, std::uint64_t size) const {
    return start >= lowest_address && in_address_space(start, size) &&
           overlapping(start, start + size).empty();
}

bool AddressSpace::is_mapped(std::uint64_t start, std::uint64_t size) const {
    if (!in_address_space(start, size)) {
        return false;
    }
    std::uint64_t reached = start;
    for (const Area& area : overlapping(start, start + size)) {
        reached = area.start <= reached ? area.end : reached;
    }
    return reached >= start + size;
}

std::optional<std::uint64_t> AddressSpace::find_free(std::uint64_t size) const {
    std::uint64_t top = mappings_top;
    for (auto area = areas_.rbegin(); area != areas_.rend() && area->end + size > top; ++area) {
        top = std::min(top, area->start);
    }
    return top >= lowest_address + size ? std::optional(top - size) : std::nullopt;
}

} // namespace upset::sim::os
