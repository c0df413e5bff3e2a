// What we know of each instruction set: the registers that programs see, and Linux's conventions.
#pragma once

#include "cpu/reg_class.hh"
#include "fault/layout.hpp"
#include "support.hh"

#include <map>
#include <optional>

namespace gem5 {
class ThreadContext;
}

namespace gem5::chaos {

/// Up to 64 bits of a register.
struct RegisterCell {
    model::NamedCells::Cell cell;
    RegId id;
    unsigned word = 0; ///< which 64 bits of a vector register
};

/// Leaves out constant registers and gem5's temporaries. Throws InputError for an unknown ISA.
std::vector<RegisterCell> registersOf(ThreadContext* thread);

struct SystemCall {
    enum Effect {
        readsClock,
        signalsThread,
        copiesRegisters,
        makesPipe,
        makesSocket,
        usesFile,
        maps,
        remaps,
        movesBreak,
        opens,
        writesPath,
        removesPath,
        renames
    };

    Effect effect;
    unsigned path = 0;      ///< the argument that holds the first path
    unsigned otherPath = 0; ///< where `renames` puts it
};

struct LinuxAbi {
    RegId number;
    std::vector<RegId> arguments;
    RegId result;
    RegId stackPointer;
    std::optional<RegId> returnAddress;   ///< none if it is on the stack
    std::map<uint64_t, SystemCall> calls; ///< those that matter to a campaign
};

/// Null for any other than the 64-bit RISC-V, Arm and x86.
const LinuxAbi* abiOf(ThreadContext* thread);

} // namespace gem5::chaos
