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

class Structure {
public:
    virtual ~Structure() = default;

    const model::Layout& layout() const { return cells; }

    /// The cell that a position means now, if it exists.
    virtual std::optional<uint64_t> choose(model::Position position) { return position.cell; }

    /// Changes a cell once. A stuck bit stays as it is.
    void strike(uint64_t cell, Forcing forcing) { apply(cell, forcing.then(holds.at(cell))); }

    /// Makes bits stick until `release`.
    void hold(uint64_t cell, const void* owner, Forcing forcing) {
        // No hook is in place before this, so waiting for a fault costs nothing.
        if (!std::exchange(isHooked, true)) {
            hookWrites();
        }
        holds.add(cell, owner, forcing);
        apply(cell, holds.at(cell));
    }

    void release(uint64_t cell, const void* owner) {
        holds.release(cell, owner);
        apply(cell, holds.at(cell));
    }

    /// Prepares for `watch`, before the first cycle.
    virtual void beginWatching() {}
    /// Follows a fault that is not injected. A structure that cannot tell calls it live.
    virtual void watch(uint64_t cell, uint64_t mask, model::Suspect suspect) {
        *suspect.is_live = true;
    }
    /// The simulator is about to read a thread's argument registers, or all of them.
    virtual void watchSystemCall(ThreadContext* thread, bool readsAll) {}
    virtual void endWatching() {}

    /// Writes one line in the format of CHAOS's logs.
    virtual void log(std::ostream& out, uint64_t cell, model::Effect effect) {}

protected:
    virtual void apply(uint64_t cell, Forcing forcing) = 0;
    /// From now on, applies `holds` again between any write and the next read.
    virtual void hookWrites() = 0;

    void reapply(uint64_t first = 0, uint64_t end = ~uint64_t{0}) {
        holds.for_each(first, end, [this](uint64_t cell, Forcing held) { apply(cell, held); });
    }

    model::Layout cells;
    model::Holds holds;

private:
    bool isHooked = false;
};

} // namespace gem5::chaos
