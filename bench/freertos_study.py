#!/usr/bin/python3
"""Repeats the study of Bosio et al. on a FreeRTOS firmware, and prices it in runs of qemu-system.

Each of the six groups gets as many injections as in their table I, 40,000 in all, on one core.
"""

import argparse
import json
import resource
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from harness import ROOT, print_row, run_main, upset_of

INJECTIONS = {
    "globals": 5000,
    "current-tcb": 9500,
    "ready-tcbs": 9500,
    "delayed-lists": 2500,
    "ready-lists": 2500,
    "queues": 11000,
}
QEMU_RUNS = 20


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed(command: list[str]) -> tuple[float, bytes]:
    """The processor time of all its threads, and its output."""
    before = children_seconds()
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{' '.join(command)} failed\n{done.stderr.decode(errors='replace')}")
    return children_seconds() - before, done.stdout


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("firmware", nargs="?", type=Path, help="default: the example's control-rv32-long")
    add("--build", type=Path, default=ROOT / "build", help="the folder with upset and examples/")
    add("--qemu", default="qemu-system-riscv32")
    add("--options", default="", help="for `upset run`, such as --verify 1%%")
    add("--keep", type=Path, help="an empty folder for the databases")
    options = parser.parse_args()
    firmware = str(options.firmware or options.build / "examples/freertos/control-rv32-long")
    upset = upset_of(options)

    qemu = [options.qemu, *"-M virt -bios none -icount shift=0,sleep=off -nographic".split()]
    runs = [timed([*qemu, "-kernel", firmware]) for _ in range(QEMU_RUNS)]
    if runs[0][1] != timed([upset, "sim", "--board", "virt", "--", firmware])[1]:
        sys.exit("the console output differs from qemu-system's")
    unit = statistics.median(seconds for seconds, _ in runs)
    print(f"one run of {options.qemu}: {unit:.3f} s")

    print_row("group", "injections", "seconds", "QEMU runs")
    total = 0.0
    steps: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        for group, count in INJECTIONS.items():
            words = f"--board virt --target freertos.{group} -n {count} -j 1 {options.options}"
            database = str((options.keep or Path(folder)) / f"{group}.db")
            command = [upset, "run", "--format", "json", "-o", database, *words.split()]
            seconds, output = timed([*command, "--", firmware])
            report = json.loads(output)["campaigns"][0]
            steps.update({name: step["runs"] for name, step in report["decided_by"].items()})
            total += seconds
            print_row(group, count, f"{seconds:.1f}", f"{seconds / unit:.0f}")
    print_row("all", sum(INJECTIONS.values()), f"{total:.1f}", f"{total / unit:.0f}")
    print(f"{report['golden']['instructions']:,} instructions; decided by", dict(steps))


if __name__ == "__main__":
    run_main(main)
