#include "sim/memory/hierarchy.hpp"

namespace upset::sim {
namespace {

Level first_level(Access access) {
    return access == Access::fetch ? Level::l1i : Level::l1d;
}

} // namespace

Hierarchy::Hierarchy(Arena& arena, AddressSpace& space, Originals& originals,
                     const MemoryConfig& config)
    : has_caches_(config.has_caches),
      tags_{{TagArray({config, Level::l1i}), TagArray({config, Level::l1d}),
             TagArray({config, Level::l2})}},
      copies_(arena, space, originals, tags_, config.has_caches) {}

template <bool MovesData>
void Hierarchy::set_entry(Level level, Slot slot, TagEntry entry) {
    if constexpr (MovesData) {
        entry = copies_.held({{level, slot}, Cell::tag}).apply(entry);
        track_place({level, slot});
        track_entry(level, slot, entry);
    }
    tags_[level].set_entry(slot, entry);
}

template <bool MovesData>
void Hierarchy::write_back(Level level, Slot slot, PhysicalLine line) {
    Place target{Level::memory, line.value};
    if (level == Level::l1d) {
        ++counters_.l1d_write_backs;
        TagArray& l2 = tags_[Level::l2];
        Slot below = l2.find(line);
        const bool was_dirty = l2.holds_dirty(below);
        if (below == no_slot) {
            below = make_room<MovesData>(Level::l2, line);
        }
        if (!MovesData && !was_dirty) {
            copies_.pass_down(slot, below);
        }
        set_entry<MovesData>(Level::l2, below, l2.dirtied(l2.clean_entry(line)));
        l2.set_fetched(below, false);
        l2.touch(l2.set_of(line), below);
        target = {Level::l2, below};
    }
    if constexpr (MovesData) {
        copies_.write(target, 0, copies_.contents({level, slot}));
    } else if (observer_ != nullptr) {
        observer_->copied(line, level, target.level);
    }
}

template <bool MovesData>
Slot Hierarchy::make_room(Level level, PhysicalLine line) {
    const TagArray& tags = tags_[level];
    const std::uint32_t set = tags.set_of(line);
    const Slot slot = tags.victim(set);
    const PhysicalLine victim = tags.line_in(set, tags.entry(slot));
    if constexpr (MovesData) {
        track_place({level, slot});
    }
    if (tags.holds_dirty(slot)) {
        write_back<MovesData>(level, slot, victim);
    }
    if (observer_ != nullptr && tags.is_valid(tags.entry(slot))) {
        observer_->evicted(victim, level);
    }
    return slot;
}

template <bool MovesData>
Slot Hierarchy::bring(Level level, PhysicalLine line, bool is_fetch) {
    TagArray& tags = tags_[level];
    Slot slot = tags.find(line);
    if (slot == no_slot) {
        ++counters_.misses[level];
        slot = make_room<MovesData>(level, line);
        Place source{Level::memory, line.value};
        if (level != Level::l2) {
            source = {Level::l2, bring<MovesData>(Level::l2, line, is_fetch)};
        }
        if (level == Level::l1i && (MovesData || observer_ != nullptr)) {
            const Slot stored = tags_[Level::l1d].find(line);
            source = tags_[Level::l1d].holds_dirty(stored) ? Place{Level::l1d, stored} : source;
        }
        set_entry<MovesData>(level, slot, tags.clean_entry(line));
        tags.set_fetched(slot, is_fetch);
        if constexpr (MovesData) {
            copies_.write({level, slot}, 0, copies_.contents(source));
        } else if (observer_ != nullptr) {
            observer_->copied(line, source.level, level);
        }
    }
    tags.touch(tags.set_of(line), slot);
    return slot;
}

Slot Hierarchy::access(Access access, PhysicalLine line, const Line& bytes) {
    const Slot slot = bring<false>(first_level(access), line, access == Access::fetch);
    TagArray& l1d = tags_[Level::l1d];
    if (access == Access::store && !l1d.holds_dirty(slot)) {
        copies_.keep_below(slot, bytes);
        l1d.set_entry(slot, l1d.dirtied(l1d.entry(slot)));
    }
    return slot;
}

Grant Hierarchy::read(Access access, PhysicalLine line, std::size_t offset,
                      std::span<std::byte> bytes) {
    const Level level = first_level(access);
    copies_.track(line);
    const Place place = has_caches_
                            ? Place{level, bring<true>(level, line, access == Access::fetch)}
                            : Place{Level::memory, line.value};
    const Line& contents = copies_.contents(place);
    std::copy_n(&contents[offset], bytes.size(), bytes.begin());
    const bool is_direct = contents == copies_.contents(copies_.data_source(line));
    copies_.settle();
    if (!would_hit_again(level, line, place.index)) {
        return Grant::none;
    }
    return is_direct ? Grant::direct : Grant::translated_only;
}

Grant Hierarchy::write(PhysicalLine line, std::size_t offset, std::span<const std::byte> bytes) {
    copies_.track(line);
    Slot slot = no_slot;
    if (has_caches_) {
        const TagArray& l1d = tags_[Level::l1d];
        slot = bring<true>(Level::l1d, line, false);
        copies_.write({Level::l1d, slot}, offset, bytes);
        if (!l1d.holds_dirty(slot)) {
            set_entry<true>(Level::l1d, slot, l1d.dirtied(l1d.clean_entry(line)));
        }
        if (const Slot fetched = tags_[Level::l1i].find(line); fetched != no_slot) {
            copies_.write({Level::l1i, fetched}, offset, bytes);
        }
    } else {
        copies_.write({Level::memory, line.value}, offset, bytes);
    }
    copies_.settle();
    return would_hit_again(Level::l1d, line, slot) ? Grant::direct : Grant::none;
}

/// A stuck tag bit can keep a cache from finding the line that it has just filled.
bool Hierarchy::would_hit_again(Level level, PhysicalLine line, Slot slot) const {
    return !has_caches_ || tags_[level].find(line) == slot;
}

void Hierarchy::write_through(PhysicalLine line, std::size_t offset,
                              std::span<const std::byte> bytes) {
    if (copies_.is_disturbed(line) && copies_.is_tracked(line)) {
        copies_.track(line);
        copies_.write_everywhere(line, offset, bytes);
        copies_.settle();
    } else {
        copies_.write_below(line, offset, bytes);
    }
}

void Hierarchy::strike(Cell cell, Forcing forcing) {
    track_place(cell.place);
    if (cell.byte == Cell::tag) {
        TagArray& tags = tags_[cell.place.level];
        const TagEntry entry = forcing.apply(tags.entry(cell.place.index));
        track_entry(cell.place.level, cell.place.index, entry);
        tags.set_entry(cell.place.index, entry);
    } else {
        copies_.strike(cell, forcing);
    }
    copies_.settle();
}

void Hierarchy::hold(Cell cell, Forcing forcing) {
    track_place(cell.place);
    copies_.hold(cell, forcing);
    copies_.settle();
}

void Hierarchy::track_entry(Level level, Slot slot, TagEntry entry) {
    const TagArray& tags = tags_[level];
    if (tags.is_valid(entry)) {
        copies_.track(tags.line_in(slot / tags.shape().ways, entry));
    }
}

void Hierarchy::track_place(Place place) {
    if (place.level == Level::memory) {
        copies_.track(PhysicalLine(place.index));
    } else {
        track_entry(place.level, place.index, tags_[place.level].entry(place.index));
    }
}

Hierarchy::Image Hierarchy::snapshot() {
    Image image{{}, copies_.snapshot(), counters_};
    for (const Level level : cache_levels) {
        image.tags[level] = tags_[level].snapshot();
    }
    return image;
}

bool Hierarchy::acts_like(const Image& image) const {
    if (!copies_.is_disturbed()) {
        return !image.copies.is_disturbed();
    }
    return copies_.equals(image.copies) && std::ranges::all_of(cache_levels, [&](Level level) {
               return tags_[level].equals(image.tags[level]);
           });
}

void Hierarchy::restore(const Image& image) {
    for (const Level level : cache_levels) {
        tags_[level].restore(image.tags[level]);
    }
    copies_.restore(image.copies);
    counters_ = image.counters;
}

} // namespace upset::sim
