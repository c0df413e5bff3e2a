"""The system of the CHAOS paper, for a Linux program."""

# mypy: disable-error-code="import"

from typing import Any

import m5
from m5 import objects

MODELS = {
    "o3": "O3CPU",
    "atomic": "AtomicSimpleCPU",
    "timing": "TimingSimpleCPU",
    "minor": "MinorCPU",
}


class Refusal(Exception):
    """Its text tells the user what to put right."""


def make_cache(figures: dict[str, int], name: str, targets: int) -> Any:
    latency = figures[f"{name}.latency"]
    return objects.Cache(
        size=f"{figures[f'{name}.size']}B",
        assoc=figures[f"{name}.ways"],
        tag_latency=latency,
        data_latency=latency,
        response_latency=latency,
        mshrs=figures[f"{name}.mshrs"],
        tgts_per_mshr=targets,
    )


def make_cpu(isa: str, model: str, figures: dict[str, int]) -> Any:
    if not m5.defines.buildEnv.get(f"USE_{isa.upper()}_ISA"):
        raise Refusal(f"this gem5 lacks the program's ISA; build one with USE_{isa.upper()}_ISA=y")
    cpu = getattr(objects, isa + MODELS[model])()
    if model == "o3":
        cpu.numROBEntries = figures["rob.entries"]
        cpu.numIQEntries = figures["iq.entries"]
        cpu.LQEntries = figures["lq.entries"]
        cpu.SQEntries = figures["sq.entries"]
        cpu.numPhysIntRegs = figures["prf.int.entries"]
        cpu.numPhysFloatRegs = cpu.numPhysVecRegs = figures["prf.fp.entries"]
    return cpu


def run(preset: dict[str, Any]) -> None:
    figures = preset["figures"]
    system = objects.System()
    system.clk_domain = objects.SrcClockDomain(clock="1GHz", voltage_domain=objects.VoltageDomain())
    system.mem_mode = "atomic" if preset["model"] == "atomic" else "timing"
    system.mem_ranges = [objects.AddrRange(f"{figures['mem.size']}B")]
    system.cpu = cpu = make_cpu(preset["isa"], preset["model"], figures)

    cpu.icache = make_cache(figures, "l1i", 20)
    cpu.dcache = make_cache(figures, "l1d", 20)
    system.l2cache = make_cache(figures, "l2", 12)
    system.l2bus = objects.L2XBar()
    system.membus = objects.SystemXBar()
    system.mem_ctrl = objects.MemCtrl(dram=objects.DDR3_1600_8x8(range=system.mem_ranges[0]))
    cpu.icache.cpu_side = cpu.icache_port
    cpu.dcache.cpu_side = cpu.dcache_port
    cpu.icache.mem_side = system.l2bus.cpu_side_ports
    cpu.dcache.mem_side = system.l2bus.cpu_side_ports
    system.l2cache.cpu_side = system.l2bus.mem_side_ports
    system.l2cache.mem_side = system.membus.cpu_side_ports
    system.system_port = system.membus.cpu_side_ports
    system.mem_ctrl.port = system.membus.mem_side_ports

    cpu.createInterruptController()
    if preset["isa"] == "X86":
        cpu.interrupts[0].pio = system.membus.mem_side_ports
        cpu.interrupts[0].int_requestor = system.membus.cpu_side_ports
        cpu.interrupts[0].int_responder = system.membus.mem_side_ports

    if sysroot := preset["sysroot"]:
        m5.core.setInterpDir(sysroot)
        system.redirect_paths = [
            objects.RedirectPath(app_path="/lib", host_paths=[f"{sysroot}/lib"])
        ]
    system.workload = objects.SEWorkload.init_compatible(preset["executable"])
    cpu.workload = objects.Process(
        executable=preset["executable"], cmd=preset["command"], env=preset["environment"]
    )
    cpu.createThreads()

    objects.Root(full_system=False, system=system)
    m5.instantiate()
    # A program may hold m5ops, such as one that asks for a checkpoint, which end nothing.
    while not m5.simulate().getCause().startswith(("exiting with last", "m5_exit", "m5_fail")):
        pass
