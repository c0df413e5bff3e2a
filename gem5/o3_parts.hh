// Reaches the parts of the O3 CPU directly: its own accessors squash it or add to its statistics.
#pragma once

#include "cpu/o3/cpu.hh"
#include "cpu/o3/dyn_inst.hh"
#include "cpu_structures.hh"
#include "params/BaseO3CPU.hh"

namespace gem5::chaos {

CHAOS_REACH(registerFileOf, o3::CPU, regFile)
CHAOS_REACH(commitMapsOf, o3::CPU, commitRenameMap)
CHAOS_REACH(commitStageOf, o3::CPU, commit)
CHAOS_REACH(freeListOf, o3::CPU, freeList)
CHAOS_REACH(executeStageOf, o3::CPU, iew)
CHAOS_REACH(unitsOf, o3::LSQ, thread)

inline o3::CPU& outOfOrder(BaseCPU& cpu) {
    if (!isOutOfOrder(cpu)) {
        throw InputError(cpu.name() + " has no physical registers and no load/store queue; they "
                                      "are parts of the O3 model");
    }
    return static_cast<o3::CPU&>(cpu);
}

inline const BaseO3CPUParams& parametersOf(o3::CPU& core) {
    return dynamic_cast<const BaseO3CPUParams&>(core.params());
}

} // namespace gem5::chaos
