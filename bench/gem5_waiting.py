#!/usr/bin/python3
"""Measures what the three modules cost gem5 while their faults have yet to come.

A clock cannot resolve 1% on a busy machine, so this counts host instructions, with Valgrind, in
the functions of gem5 and the modules. Python and malloc are left out: their work varies by a few
percent with the layout of the heap. The count of a run that stops at once is taken off.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

SCRIPT = Path(__file__).resolve().parent.parent / "tests/gem5/user_system.py"
STOP_AT_ONCE = "import m5, functools; m5.simulate = functools.partial(m5.simulate, 1)"


def modules(common: str) -> list[str]:
    return [
        f"system.{name} = {kind}(cpu=system.cpu[0], seed=1, {target}{common.format(site)})"
        for name, kind, target, site in (
            ("reg", "CHAOSReg", "", "reg:s1"),
            ("cache", "CHAOSCache", "target_cache=system.cpu[0].dcache, ", "cache:0.0+0"),
            ("mem", "CHAOSMem", "mem=system.ctrl.dram, ", "mem:0"),
        )
    ]


WAITS: dict[str, list[str]] = {
    "probability": modules("probability=1e-15"),
    "insn:": modules("faults=['target={},mask=1,at=insn:1000000000000']")[:1],
    "pc:": modules("faults=['target={},mask=1,at=pc:2#1']")[:1],
}


def host_instructions(options: argparse.Namespace, cpu: str, statements: list[str]) -> int:
    with tempfile.TemporaryDirectory() as folder:
        command = ["valgrind", "--tool=cachegrind", "--cache-sim=no"]
        command += [f"--cachegrind-out-file={folder}/counts", options.gem5, f"--outdir={folder}"]
        command += ["--dump-config=", "--json-config=", "--dot-config="]
        command += [str(SCRIPT), f"--cpu={cpu}", *(f"--add={line}" for line in statements)]
        subprocess.run([*command, *options.command], capture_output=True, check=True)
        total, counts = 0, False
        for line in Path(folder, "counts").read_text().splitlines():
            if line.startswith("fn="):
                counts = "gem5::" in line or "upset::" in line
            elif counts and line[:1].isdigit():
                total += int(line.split()[1])
    return total


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gem5", required=True)
    parser.add_argument("--cpus", default="O3CPU,AtomicSimpleCPU")
    parser.add_argument("command", nargs="+", help="a RISC-V program")
    options = parser.parse_args()
    for cpu in options.cpus.split(","):
        start = host_instructions(options, cpu, [STOP_AT_ONCE])
        plain = host_instructions(options, cpu, []) - start
        for name, statements in WAITS.items():
            work = host_instructions(options, cpu, statements) - start
            print(f"{cpu:16} {name:12} {work / plain - 1:+.2%}", flush=True)


if __name__ == "__main__":
    main()
