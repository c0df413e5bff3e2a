// Physical memory protection, with a granularity of four bytes.
#pragma once

#include "sim/memory/guard.hpp"
#include "sim/platform/board/control_registers.hpp"

namespace upset::sim::board {

/// Whether a lock makes a PMP register ignore writes.
bool is_locked(ControlRegisters& registers, Csr csr);

/// What PMP allows, with loads and stores in user mode or not, and fetches likewise.
Guard pmp_guard(const ControlRegisters& registers, bool accesses_as_user, bool fetches_as_user);

} // namespace upset::sim::board
