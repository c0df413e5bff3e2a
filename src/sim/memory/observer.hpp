// Hears what happens to watched lines and cache sets of a fault-free machine.
#pragma once

#include "sim/memory/cell.hpp"
#include "sim/memory/line.hpp"

namespace upset::sim {

/// It must not compute in floating point, whose flags translated code keeps for the guest.
class MemoryObserver {
public:
    virtual ~MemoryObserver() = default;

    /// Of the processor's accesses to a line's copy at `level`, only those to these bytes are
    /// certain to be reported. When a copy gains some but by a fill, call MemorySystem::revoke.
    [[nodiscard]] virtual ByteMask watched(PhysicalLine line, Level level) const = 0;

    /// The processor or the kernel has used these bytes of the copy at `level`.
    virtual void read(PhysicalLine line, Level level, ByteMask bytes) = 0;
    /// A store has replaced these bytes in the L1 caches; or the kernel, or a store on a machine
    /// without caches, has in all copies.
    virtual void written(PhysicalLine line, ByteMask bytes, bool everywhere) = 0;
    virtual void copied(PhysicalLine line, Level from, Level to) = 0;
    virtual void evicted(PhysicalLine line, Level level) = 0;
};

} // namespace upset::sim
