"""The parameters of the three modules. Names and defaults are those of the published CHAOS."""

# mypy: allow-subclassing-any, disable-error-code="import"

from m5.params import NULL, Param, VectorParam
from m5.SimObject import SimObject


class CHAOSModule(SimObject):
    type = "CHAOSModule"
    abstract = True
    cxx_header = "modules.hh"
    cxx_class = "gem5::CHAOSModule"

    probability = Param.Float(0.0, "Chance of a fault in each cycle")
    firstClock = Param.UInt64(0, "First cycle that may have a random fault")
    lastClock = Param.UInt64(0, "Last cycle that may have a random fault; 0 for no end")
    faultType = Param.String("random", "bit_flip, stuck_at_zero, stuck_at_one or random")
    bitFlipProb = Param.Float(0.9, "Share of bit_flip under the type random")
    stuckAtZeroProb = Param.Float(0.05, "Share of stuck_at_zero under the type random")
    stuckAtOneProb = Param.Float(0.05, "Share of stuck_at_one under the type random")
    bitsToChange = Param.Int(-1, "Different bits in a random mask; -1 draws the number each time")
    cyclesPermamentFaultCheck = Param.Int(1, "Has no effect: a stuck bit holds on every read")
    writeLog = Param.Bool(True, "Write a line for each fault to the module's log file")

    seed = Param.UInt64(0, "Seed of the random faults; 0 takes a fresh one, and prints it")
    faultDuration = Param.UInt64(0, "Cycles for which a random stuck bit lasts; 0 for ever")
    faultPeriod = Param.UInt64(0, "Cycles after which each random fault recurs; 0 for never")
    faults = VectorParam.String([], "Exact faults, in the syntax of upset's --fault")
    cpu = Param.BaseCPU(NULL, "The CPU to hit, or whose instructions the exact faults count")
    thread = Param.Int(-1, "A thread of that CPU; -1 is each for random faults, and 0 otherwise")


class CHAOSReg(CHAOSModule):
    type = "CHAOSReg"
    cxx_header = "modules.hh"
    cxx_class = "gem5::CHAOSReg"

    faultMask = Param.UInt64(0, "The bits to change; 0 for a random mask")
    regTargetClass = Param.String(
        "both",
        "integer, floating_point or both; on O3 also physical_integer, physical_floating_point "
        "or load_store_queue",
    )
    PCTarget = Param.Addr(0, "If not 0, random faults come at each visit of this address")


class CHAOSCache(CHAOSModule):
    type = "CHAOSCache"
    cxx_header = "modules.hh"
    cxx_class = "gem5::CHAOSCache"

    target_cache = Param.SimObject("The classic cache to hit")
    faultMask = Param.String("0", "The bits to change: binary, decimal or 0x; 0 for a random mask")
    corruptionSize = Param.Int(1, "Different bytes of one valid block that a fault changes")
    tickToClockRatio = Param.Int(1000, "Ticks in a cycle")


class CHAOSMem(CHAOSModule):
    type = "CHAOSMem"
    cxx_header = "modules.hh"
    cxx_class = "gem5::CHAOSMem"

    mem = Param.AbstractMemory(NULL, "The memory to hit")
    faultMask = Param.String("0", "The bits to change: binary, decimal or 0x; 0 for a random mask")
    addr_start = Param.Addr(0, "First address that random faults may hit")
    addr_end = Param.Addr(0, "Last address that random faults may hit; 0 for the memory's last")
    tickToClockRatio = Param.Int(1000, "Ticks in a cycle")
