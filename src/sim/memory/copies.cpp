#include "sim/memory/copies.hpp"

namespace upset::sim {
namespace {

constexpr Line zeros{};

Place in_memory(PhysicalLine line) {
    return {Level::memory, line.value};
}

std::byte forced(std::byte value, Forcing forcing) {
    return static_cast<std::byte>(forcing.apply(std::to_integer<std::uint64_t>(value)));
}

SharedArray<Line> blocks_for(const TagArray& tags, bool has_caches) {
    return SharedArray<Line>(has_caches ? tags.shape().slots() : 0);
}

std::size_t column_count(const PerCache<TagArray>& tags) {
    return std::min({tags[Level::l1i].shape().sets, tags[Level::l1d].shape().sets,
                     tags[Level::l2].shape().sets});
}

} // namespace

Copies::Copies(Arena& arena, AddressSpace& space, Originals& originals,
               const PerCache<TagArray>& tags, bool has_caches)
    : arena_(arena), space_(space), originals_(originals), tags_(tags), has_caches_(has_caches),
      blocks_{{blocks_for(tags[Level::l1i], has_caches), blocks_for(tags[Level::l1d], has_caches),
               blocks_for(tags[Level::l2], has_caches)}},
      disturbances_(column_count(tags)) {}

std::optional<PhysicalLine> Copies::next_tracked(PhysicalLine line) const {
    const auto found = overlay_.lower_bound(line);
    return found == overlay_.end() ? std::nullopt : std::optional(found->first);
}

void Copies::write_below(PhysicalLine line, std::size_t offset, std::span<const std::byte> bytes) {
    for (const Level level : {Level::l1d, Level::l2}) {
        if (const Slot slot = find(level, line); tags_[level].holds_dirty(slot)) {
            std::ranges::copy(bytes, &blocks_[level].edit(slot)[offset]);
        }
    }
}

void Copies::track(PhysicalLine line) {
    if (std::ranges::find(unsettled_, line) != unsettled_.end()) {
        return;
    }
    unsettled_.push_back(line);
    if (is_tracked(line)) {
        return;
    }
    const auto owner = space_.owner(line);
    Line bytes = owner ? arena_.line(*owner) : zeros;
    originals_.keep(line, bytes);
    for (const Level level : cache_levels) {
        if (const Slot slot = find(level, line); tags_[level].holds_dirty(slot)) {
            std::swap(blocks_[level].edit(slot), bytes);
        } else if (slot != no_slot) {
            blocks_[level].edit(slot) = bytes;
        }
    }
    overlay_.emplace(line, bytes);
    ++disturbances(in_memory(line));
}

void Copies::settle() {
    for (const PhysicalLine line : unsettled_) {
        settle(line);
    }
    unsettled_.clear();
}

void Copies::settle(PhysicalLine line) {
    const auto owner = space_.owner(line);
    if (!owner) {
        // The kernel zeroes a frame before anything can read it, so its contents do not matter.
        overlay_.at(line) = zeros;
    } else if (const Line& seen = contents(data_source(line)); seen != arena_.line(*owner)) {
        space_.edit(*owner) = seen;
    } else {
        arena_.note_change(*owner);
    }
    const bool shows_wrong_bytes = owner && originals_.differs(line, arena_.line(*owner));
    if (shows_wrong_bytes) {
        arena_.revoke(*owner);
    }
    if (!is_ordinary(line)) {
        if (owner) {
            arena_.revoke(Access::store, *owner);
            arena_.revoke(Access::fetch, *owner);
        }
        return;
    }
    Line below = overlay_.at(line);
    for (const Level level : {Level::l2, Level::l1d}) {
        if (const Slot slot = find(level, line); tags_[level].holds_dirty(slot)) {
            std::swap(blocks_[level].edit(slot), below);
        }
    }
    if (!shows_wrong_bytes) {
        originals_.drop(line);
    }
    overlay_.erase(line);
    --disturbances(in_memory(line));
}

bool Copies::is_ordinary(PhysicalLine line) const {
    if (has_held_cell(in_memory(line))) {
        return false;
    }
    const bool is_mapped = space_.owner(line).has_value();
    const Line* below = &overlay_.at(line);
    for (const Level level : {Level::l2, Level::l1d, Level::l1i}) {
        const Slot slot = find(level, line);
        if (slot == no_slot) {
            continue;
        }
        const Line& bytes = blocks_[level][slot];
        const bool may_differ = is_mapped && tags_[level].holds_dirty(slot);
        if ((!may_differ && bytes != *below) || find(level, line, slot + 1) != no_slot ||
            has_held_cell({level, slot})) {
            return false;
        }
        below = &bytes;
    }
    return true;
}

const Line& Copies::contents(Place place) const {
    return place.level == Level::memory ? overlay_.at(PhysicalLine(place.index))
                                        : blocks_[place.level][place.index];
}

Line& Copies::edit(Place place) {
    return place.level == Level::memory ? overlay_.at(PhysicalLine(place.index))
                                        : blocks_[place.level].edit(place.index);
}

void Copies::write(Place place, std::size_t offset, std::span<const std::byte> bytes) {
    Line& line = edit(place);
    std::ranges::copy(bytes, &line[offset]);
    for (auto cell = held_.lower_bound({place, static_cast<std::uint8_t>(offset)});
         cell != held_.end() && cell->first.place == place &&
         cell->first.byte < offset + bytes.size();
         ++cell) {
        line[cell->first.byte] = forced(line[cell->first.byte], cell->second);
    }
}

void Copies::write_everywhere(PhysicalLine line, std::size_t offset,
                              std::span<const std::byte> bytes) {
    for (const Level level : cache_levels) {
        for (Slot slot = find(level, line); slot != no_slot; slot = find(level, line, slot + 1)) {
            write({level, slot}, offset, bytes);
        }
    }
    write(in_memory(line), offset, bytes);
}

void Copies::strike(Cell cell, Forcing forcing) {
    std::byte& value = edit(cell.place)[cell.byte];
    value = forced(value, forcing);
}

Place Copies::source_below_l1(PhysicalLine line) const {
    const Slot slot = find(Level::l2, line);
    return slot == no_slot ? in_memory(line) : Place{Level::l2, slot};
}

Place Copies::data_source(PhysicalLine line) const {
    const Slot slot = find(Level::l1d, line);
    return slot == no_slot ? source_below_l1(line) : Place{Level::l1d, slot};
}

Place Copies::instruction_source(PhysicalLine line) const {
    if (const Slot slot = find(Level::l1i, line); slot != no_slot) {
        return {Level::l1i, slot};
    }
    const Slot slot = find(Level::l1d, line);
    return tags_[Level::l1d].holds_dirty(slot) ? Place{Level::l1d, slot} : source_below_l1(line);
}

void Copies::hold(Cell cell, Forcing forcing) {
    disturbances(cell.place) -= held_.erase(cell);
    if (!forcing.is_none()) {
        held_.emplace(cell, forcing);
        ++disturbances(cell.place);
    }
}

Forcing Copies::held(Cell cell) const {
    const auto found = held_.find(cell);
    return found == held_.end() ? Forcing{} : found->second;
}

bool Copies::has_held_cell(Place place) const {
    const auto found = held_.lower_bound({place, 0});
    return found != held_.end() && found->first.place == place;
}

std::uint32_t& Copies::disturbances(Place place) {
    const std::uint64_t congruent =
        place.level == Level::memory ? place.index : place.index / tags_[place.level].shape().ways;
    return disturbances_[congruent & (disturbances_.size() - 1)];
}

Copies::Image Copies::snapshot() {
    Image image{{}, overlay_, held_};
    for (const Level level : cache_levels) {
        image.blocks[level] = blocks_[level].snapshot();
    }
    return image;
}

bool Copies::equals(const Image& image) const {
    return overlay_ == image.overlay && held_ == image.held &&
           std::ranges::all_of(cache_levels, [&](Level level) {
               return blocks_[level].equals(image.blocks[level]);
           });
}

void Copies::restore(const Image& image) {
    for (const Level level : cache_levels) {
        blocks_[level].restore(image.blocks[level]);
    }
    // What a fetch sees of a tracked line is not in the address space, which cannot report it.
    const auto note_tracked = [this] {
        for (const auto& [line, bytes] : overlay_) {
            if (const auto owner = space_.owner(line)) {
                arena_.note_change(*owner);
            }
        }
    };
    if (is_disturbed()) {
        note_tracked();
        std::ranges::fill(disturbances_, 0);
    }
    overlay_ = image.overlay;
    held_ = image.held;
    note_tracked();
    for (const auto& [line, bytes] : overlay_) {
        ++disturbances(in_memory(line));
    }
    for (const auto& [cell, forcing] : held_) {
        ++disturbances(cell.place);
    }
}

} // namespace upset::sim
