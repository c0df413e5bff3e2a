#!/usr/bin/python3
"""Times `upset sim` beside qemu-riscv64, on the long runs of one or more manifests.

Each figure is upset's wall time divided by qemu's, so lower is better.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from manifest import Run, read_manifest

ROOT = Path(__file__).resolve().parent.parent
EXAMPLES = ROOT / "examples" / "runs.toml"
MACHINES = ("functional", "inorder")


@dataclass(frozen=True)
class Measurement:
    run: Run
    instructions: int
    seconds: dict[str, float]  # by machine, and "qemu"

    def ratio(self, machine: str) -> float:
        return self.seconds[machine] / self.seconds["qemu"]


def time_run(run: Run, simulator: list[str]) -> float:
    with tempfile.TemporaryDirectory() as work, run.open_stdin() as stdin:
        run.prepare(Path(work))
        started = time.perf_counter()
        result = subprocess.run(
            simulator + run.command(),
            cwd=work,
            stdin=stdin,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
        )
        seconds = time.perf_counter() - started
    if result.returncode != run.status:
        sys.exit(
            f"{run.name}: {' '.join(simulator)} gave status {result.returncode}, not {run.status}\n"
            + result.stderr.decode(errors="replace")
        )
    return seconds


def count_instructions(run: Run, upset: str) -> int:
    with tempfile.TemporaryDirectory() as folder:
        stats = Path(folder) / "stats.json"
        time_run(run, [upset, "sim", "--machine", "functional", "--stats", str(stats), "--"])
        return int(json.loads(stats.read_text(encoding="utf-8"))["instructions"])


def best_times(run: Run, simulators: dict[str, list[str]], repeats: int) -> dict[str, float]:
    """The simulators take turns, so that a slow spell of the host hits them alike."""
    rounds = [
        {name: time_run(run, simulator) for name, simulator in simulators.items()}
        for _ in range(repeats)
    ]
    return {name: min(times[name] for times in rounds) for name in simulators}


def print_row(name: str, millions: str, qemu: str, ratios: list[str]) -> None:
    print(f"{name:<30}{millions:>12}{qemu:>10}" + "".join(f"{r:>12}" for r in ratios), flush=True)


def print_mean(label: str, measurements: list[Measurement], machines: list[str]) -> None:
    if measurements:
        means = [
            statistics.geometric_mean(m.ratio(name) for m in measurements) for name in machines
        ]
        print_row(f"{label} ({len(measurements)})", "", "", [f"{mean:.2f}" for mean in means])


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("manifests", nargs="*", type=Path, default=[EXAMPLES], help="default: the examples'")
    add("--build", type=Path, default=ROOT / "build", help="the folder with upset and examples/")
    add("--qemu", default="qemu-riscv64")
    add("--machine", action="append", choices=MACHINES, help="default: both")
    add("--only", default="", metavar="TEXT", help="only the runs with this in their name")
    add("--repeats", type=int, default=5, help="the best of so many counts (default: 5)")
    add("--min-instructions", type=int, default=100_000_000, help="default: 100 million")
    options = parser.parse_args()
    if options.repeats < 1:
        parser.error("--repeats must be at least 1")
    return options


def main() -> None:
    options = parse_options()
    upset = str(options.build.resolve() / "upset")
    machines = options.machine or list(MACHINES)
    simulators = {"qemu": [options.qemu]}
    simulators |= {name: [upset, "sim", "--machine", name, "--"] for name in machines}

    runs: list[Run] = []
    for path in options.manifests:
        programs = options.build / "examples" if path.resolve() == EXAMPLES else None
        runs += [run for run in read_manifest(path, programs) if options.only in run.name]

    print_row("time against qemu's", "M insns", "qemu, s", machines)
    measurements = []
    for run in runs:
        instructions = count_instructions(run, upset)
        if instructions < options.min_instructions:
            continue
        measured = Measurement(run, instructions, best_times(run, simulators, options.repeats))
        measurements.append(measured)
        ratios = [f"{measured.ratio(name):.2f}" for name in machines]
        print_row(run.name, f"{instructions / 1e6:.1f}", f"{measured.seconds['qemu']:.3f}", ratios)
    if not measurements:
        sys.exit("no run has that many instructions; lower --min-instructions or widen --only")
    print_mean("geometric mean", measurements, machines)
    print_mean("integer programs", [m for m in measurements if not m.run.floating_point], machines)


if __name__ == "__main__":
    try:
        main()
    except OSError as error:
        sys.exit(str(error))
