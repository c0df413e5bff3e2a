// Something that faults hit: numbered cells that can be changed, held and watched.
#pragma once

#include "fault/fate.hpp"
#include "fault/holds.hpp"
#include "fault/layout.hpp"
#include "support.hh"

#include <optional>
#include <ostream>
#include <utility>

namespace gem5 {
class ThreadContext;
}

namespace gem5::chaos {

/// The same order is in src/backend/gem5/subject.cpp.
enum class Part : uint64_t { none, unused, architectural, inFlight, instructions, data };

class Structure {
public:
    virtual ~Structure() = default;

    const model::Layout& layout() const { return cells; }

    /// The cell that a position means now, if it exists.
    virtual std::optional<uint64_t> choose(model::Position position) { return position.cell; }

    /// What the cell serves for now.
    virtual Part partOf(uint64_t cell) { return Part::none; }
    /// Why no flip can last here, or nothing. Such a flip must know of each write, and exactly
    /// once.
    virtual std::string whyNoFlipLasts() const { return ""; }

    /// Changes a cell once. A stuck bit stays as it is.
    void strike(uint64_t cell, Forcing forcing) {
        apply(cell, forcing.then(holds.at(cell).stuck_part()));
    }

    /// Makes bits stick, or stay inverted, until `release`.
    void hold(uint64_t cell, const void* owner, Forcing forcing) {
        // No hook is in place before this, so waiting for a fault costs nothing.
        if (!std::exchange(isHooked, true)) {
            hookWrites();
        }
        if (forcing.flipped() != 0 && !std::exchange(inverts, true)) {
            hookInversions();
        }
        changeHolds(cell, [&] { holds.add(cell, owner, forcing); });
    }

    void release(uint64_t cell, const void* owner) {
        changeHolds(cell, [&] { holds.release(cell, owner); });
    }

    /// Prepares for `watch`, before the first cycle.
    virtual void beginWatching() {}
    /// Follows a fault that is not injected. A structure that cannot tell calls it live.
    virtual void watch(uint64_t cell, uint64_t mask, model::Suspect suspect) {
        *suspect.is_live = true;
    }
    /// Calls `alarm` when the cell is next read, written or dropped. False if it cannot tell.
    virtual bool awaitAccess(uint64_t cell, bool lasts, model::Tripwires::Alarm alarm) {
        return false;
    }
    /// While an alarm sounds: how many instructions have retired since the access.
    virtual uint64_t alarmDelay() const { return 0; }
    /// The simulator is about to read a thread's argument registers, or all of them.
    virtual void watchSystemCall(ThreadContext* thread, bool readsAll) {}
    virtual void endWatching() {}

    /// Writes one line in the format of CHAOS's logs.
    virtual void log(std::ostream& out, uint64_t cell, model::Effect effect) {}

protected:
    virtual void apply(uint64_t cell, Forcing forcing) = 0;
    /// From now on, applies the stuck bits again between any write and the next read.
    virtual void hookWrites() = 0;
    /// From now on, makes each value that is written to an inverted cell read as inverted.
    virtual void hookInversions() {}
    /// Deals with the writes so far, before `holds` changes.
    virtual void settleInversions() {}
    /// False if bits are inverted only while they are read.
    virtual bool storesInversions() const { return true; }

    void reapply(uint64_t first = 0, uint64_t end = ~uint64_t{0}) {
        holds.for_each(first, end,
                       [this](uint64_t cell, Forcing held) { apply(cell, held.stuck_part()); });
    }
    void invertAgain(uint64_t first, uint64_t end) {
        holds.for_each(first, end, [this](uint64_t cell, Forcing held) {
            apply(cell, Forcing::flip(held.flipped()));
        });
    }

    model::Layout cells;
    model::Holds holds;

private:
    template <class Change>
    void changeHolds(uint64_t cell, Change change) {
        if (inverts) {
            settleInversions();
        }
        const Forcing before = holds.at(cell);
        change();
        const Forcing after = holds.at(cell);
        const uint64_t turned = storesInversions() ? before.flipped() ^ after.flipped() : 0;
        apply(cell, Forcing::flip(turned).then(after.stuck_part()));
    }

    bool isHooked = false;
    bool inverts = false;
};

} // namespace gem5::chaos
