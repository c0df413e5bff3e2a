"""A gem5 script such as a user has: SE mode or a RISC-V full system, with any modules."""

import argparse
import sys

import m5
import ruby_system
from m5 import objects as gem5

parser = argparse.ArgumentParser()
parser.add_argument("command", nargs="+")
parser.add_argument("--cpu", default="TimingSimpleCPU")
parser.add_argument("--isa", default="Riscv")
parser.add_argument("--32", dest="narrow", action="store_true", help="for RV32")
parser.add_argument("--threads", type=int, default=1, help="of each core")
parser.add_argument("--ruby", action="store_true", help="for one core, with MI_example")
parser.add_argument("--cores", type=int, default=1)
parser.add_argument("--cache-size", default="8KiB", help="or none")
parser.add_argument("--full-system", action="store_true")
parser.add_argument("--add", action="append", default=[], help="Python, such as system.x = ...")
parser.add_argument("--save", nargs=2, metavar=("TICK", "FOLDER"))
parser.add_argument("--restore")
parser.add_argument("--slice", type=int, help="simulate this many ticks at a time")
options = parser.parse_args()

system = gem5.System()
system.clk_domain = gem5.SrcClockDomain(clock="1GHz", voltage_domain=gem5.VoltageDomain())
system.mem_mode = "atomic" if "Atomic" in options.cpu else "timing"
system.mem_ranges = [gem5.AddrRange(0x80000000 if options.full_system else 0, size="32MiB")]
system.ctrl = gem5.MemCtrl(dram=gem5.DDR3_1600_8x8(range=system.mem_ranges[0]))
model = getattr(gem5, options.isa + options.cpu)
system.cpu = [model(cpu_id=core, numThreads=options.threads) for core in range(options.cores)]
system.multi_thread = options.threads > 1
if options.ruby:
    ruby_system.connect(system)
else:
    system.bus = gem5.SystemXBar()
    system.system_port = system.bus.cpu_side_ports
    system.ctrl.port = system.bus.mem_side_ports

for core, cpu in enumerate(system.cpu):
    for name in () if options.ruby else ("icache", "dcache"):
        if options.cache_size == "none":
            setattr(cpu, f"{name}_port", system.bus.cpu_side_ports)
            continue
        cache = gem5.Cache(size=options.cache_size, assoc=2, mshrs=4, tgts_per_mshr=20)
        cache.tag_latency = cache.data_latency = cache.response_latency = 2
        setattr(cpu, name, cache)
        cache.cpu_side = getattr(cpu, f"{name}_port")
        cache.mem_side = system.bus.cpu_side_ports
    cpu.createInterruptController()
    if not options.full_system:
        numbers = range(core * options.threads, (core + 1) * options.threads)
        cpu.workload = [gem5.Process(cmd=options.command, pid=100 + number) for number in numbers]
    cpu.createThreads()
    if options.narrow:
        cpu.isa[0].riscv_type = "RV32"

if options.full_system:
    system.workload = gem5.RiscvBareMetal(bootloader=options.command[0])
    system.platform = gem5.HiFive()
    system.platform.setNumCores(options.cores)
    system.platform.rtc = gem5.RiscvRTC(frequency="1MHz")
    system.platform.clint.int_pin = system.platform.rtc.int_pin
    system.platform.pci_host.pio = system.bus.mem_side_ports
    system.platform.attachOnChipIO(system.bus)
    system.platform.attachOffChipIO(system.bus)
    system.platform.attachPlic()
    for cpu in system.cpu:
        cpu.mmu.pma_checker = gem5.PMAChecker(uncacheable=system.platform._off_chip_ranges())
        cpu.mmu.connectWalkerPorts(system.bus.cpu_side_ports, system.bus.cpu_side_ports)
else:
    system.workload = gem5.SEWorkload.init_compatible(options.command[0])

for statement in options.add:
    exec(statement, vars(gem5) | {"system": system})

root = gem5.Root(full_system=options.full_system, system=system)
m5.instantiate(options.restore)
if options.save:
    m5.simulate(int(options.save[0]))
    m5.checkpoint(options.save[1])
elif options.slice:
    while m5.simulate(options.slice).getCause() == "simulate() limit reached":
        pass
else:
    print("exit status", m5.simulate().getCode(), file=sys.stderr)
