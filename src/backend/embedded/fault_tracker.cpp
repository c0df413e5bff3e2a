#include "backend/embedded/fault_tracker.hpp"

namespace upset::embedded {
namespace {

using sim::ByteMask;
using sim::Level;
using sim::PhysicalLine;

constexpr std::uint8_t bit_of(Level level) {
    return 1U << static_cast<unsigned>(level);
}

} // namespace

FaultTracker::FaultTracker(sim::Machine& machine, AccessHandler on_access)
    : machine_(machine), on_access_(std::move(on_access)),
      watch_indices_(machine.memory().physical_size() / sim::line_size * sizeof(std::uint32_t)) {
    machine.observe_registers(this);
    machine.observe_cells(this);
    machine.memory().set_observer(this);
}

FaultTracker::~FaultTracker() {
    machine_.observe_registers(nullptr);
    machine_.observe_cells(nullptr);
    machine_.memory().set_observer(nullptr);
}

bool FaultTracker::can_follow(const ArmedFault& fault, bool is_alone) {
    if (fault.duration.period != 0 ||
        (fault.clock == fault::Clock::visit && fault.count == fault::Trigger::each_visit)) {
        return false;
    }
    if (fault.effect.kind == fault::Kind::flip) {
        return fault.duration.span == 0 &&
               !std::holds_alternative<ProgramCounter>(fault.location) &&
               !std::holds_alternative<sim::board::Csr>(fault.location) && !is_tag(fault.location);
    }
    return is_alone && fault.duration.span == fault::Duration::permanent &&
           (std::holds_alternative<sim::Register>(fault.location) ||
            std::holds_alternative<sim::PipelineCell>(fault.location));
}

FaultTracker::Id FaultTracker::follow(const ArmedFault& fault, std::size_t owner) {
    const auto id = static_cast<Id>(faults_.size());
    Followed& followed = faults_.emplace_back();
    followed.mask = fault.effect.mask;
    followed.kind = fault.effect.kind;
    followed.owner = owner;
    if (const auto* index = std::get_if<sim::Register>(&fault.location)) {
        follow_in_word(*index, id);
    } else if (const auto* cell = std::get_if<sim::PipelineCell>(&fault.location)) {
        follow_in_word(index_of(*cell), id);
    } else {
        place_in_memory(fault.location, followed);
    }
    followed.earlier_levels = followed.levels;
    followed.changed_at = machine_.position();
    if (followed.levels == 0) {
        return id;
    }
    ++alive_;
    if (!followed.word) {
        std::uint32_t& index = watch_index(followed.line);
        if (index == 0) {
            index = watches_.size();
            watches_.emplace_back();
        }
        watches_[index].flips.push_back(id);
        watches_[index].add(followed);
        machine_.memory().revoke(followed.line);
    }
    return id;
}

/// A fill overwrites an invalid block, and the kernel zeroes a free frame, before any read.
void FaultTracker::place_in_memory(const Location& location, Followed& flip) {
    const sim::MemorySystem& memory = machine_.memory();
    if (const auto* address = std::get_if<VirtualAddress>(&location)) {
        // The value that the program sees goes into every copy, even one that was stale.
        flip.line = memory.space().translate(sim::line_of(*address));
        flip.byte = address->value % sim::line_size;
        flip.levels = bit_of(Level::memory);
        for (const Level level : sim::cache_levels) {
            const bool is_there = memory.hierarchy().tags(level).find(flip.line) != sim::no_slot;
            flip.levels |= is_there ? bit_of(level) : 0;
        }
        return;
    }
    const auto [place, byte] = std::get<sim::Cell>(location);
    flip.byte = byte;
    flip.line = PhysicalLine(place.index);
    if (place.level != Level::memory) {
        const sim::TagArray& tags = memory.hierarchy().tags(place.level);
        const sim::TagEntry entry = tags.entry(place.index);
        if (!tags.is_valid(entry)) {
            return;
        }
        flip.line = tags.line_in(place.index / tags.shape().ways, entry);
    }
    flip.levels = memory.space().owner(flip.line) ? bit_of(place.level) : 0;
}

void FaultTracker::release(Id id, Branch& branch) {
    Followed& flip = faults_[id];
    const bool has_changed = flip.changed_at == machine_.position();
    const std::uint8_t levels = has_changed ? flip.earlier_levels : flip.levels;
    alive_ -= std::exchange(flip.levels, 0) != 0 ? 1 : 0;
    if (flip.word && levels != 0) {
        release_word(flip, branch);
        return;
    }
    for (const Level level : {Level::l1i, Level::l1d, Level::l2, Level::memory}) {
        if ((levels & bit_of(level)) != 0) {
            branch.flips.push_back({CopyOfByte{flip.line, level, flip.byte}, flip.mask});
        }
    }
}

void FaultTracker::set_levels(Followed& flip, std::uint8_t levels) {
    if (flip.levels == 0) {
        return;
    }
    if (const sim::Position now = machine_.position(); flip.changed_at != now) {
        flip.earlier_levels = flip.levels;
        flip.changed_at = now;
    }
    flip.levels = levels;
    if (levels == 0) {
        --alive_;
        on_access_(flip.owner, false);
    }
}

void FaultTracker::Watch::add(const Followed& flip) {
    for (std::size_t level = 0; level < bytes.size(); ++level) {
        bytes[level] |= static_cast<ByteMask>(flip.levels >> level & 1) << flip.byte;
    }
}

ByteMask FaultTracker::watched(PhysicalLine line, Level level) const {
    return watches_[watch_index(line)].bytes[static_cast<std::size_t>(level)];
}

/// Applies `change` to the live flips in some bytes of a line, and forgets the dead ones.
template <class Change>
void FaultTracker::update(PhysicalLine line, ByteMask bytes, const Change& change) {
    Watch& watch = watches_[watch_index(line)];
    if ((watch.in_any_copy() & bytes) == 0) {
        return;
    }
    watch.bytes = {};
    std::erase_if(watch.flips, [&](Id id) {
        Followed& flip = faults_[id];
        if (flip.levels != 0 && (bytes >> flip.byte & 1) != 0) {
            change(flip);
        }
        watch.add(flip);
        return flip.levels == 0;
    });
}

void FaultTracker::read(PhysicalLine line, Level level, ByteMask bytes) {
    update(line, bytes & watched(line, level), [&](const Followed& flip) {
        if ((flip.levels & bit_of(level)) != 0) {
            on_access_(flip.owner, true);
        }
    });
}

void FaultTracker::written(PhysicalLine line, ByteMask bytes, bool everywhere) {
    const std::uint8_t spared = everywhere ? 0 : bit_of(Level::l2) | bit_of(Level::memory);
    update(line, bytes, [&](Followed& flip) { set_levels(flip, flip.levels & spared); });
}

void FaultTracker::copied(PhysicalLine line, Level from, Level to) {
    update(line, ~ByteMask{0}, [&](Followed& flip) {
        const bool is_inverted = (flip.levels & bit_of(from)) != 0;
        set_levels(flip, is_inverted ? flip.levels | bit_of(to) : flip.levels & ~bit_of(to));
    });
}

void FaultTracker::evicted(PhysicalLine line, Level level) {
    update(line, ~ByteMask{0},
           [&](Followed& flip) { set_levels(flip, flip.levels & ~bit_of(level)); });
}

} // namespace upset::embedded
