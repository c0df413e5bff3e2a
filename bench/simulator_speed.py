#!/usr/bin/python3
"""Times `upset sim` beside qemu-riscv64, on the long runs of one or more manifests.

Each figure is upset's wall time divided by qemu's, so lower is better.
"""

import argparse
import statistics
import sys
from dataclasses import dataclass

from harness import chosen_runs, count_instructions, make_parser, print_row, run_main
from harness import time_run, upset_of
from manifest import Run

MACHINES = ("functional", "inorder")


@dataclass(frozen=True)
class Measurement:
    run: Run
    instructions: int
    seconds: dict[str, float]  # by machine, and "qemu"

    def ratio(self, machine: str) -> float:
        return self.seconds[machine] / self.seconds["qemu"]


def best_times(run: Run, simulators: dict[str, list[str]], repeats: int) -> dict[str, float]:
    """The simulators take turns, so that a slow spell of the host hits them alike."""
    rounds = [
        {name: time_run(run, simulator) for name, simulator in simulators.items()}
        for _ in range(repeats)
    ]
    return {name: min(times[name] for times in rounds) for name in simulators}


def print_mean(label: str, measurements: list[Measurement], machines: list[str]) -> None:
    if measurements:
        means = [
            statistics.geometric_mean(m.ratio(name) for m in measurements) for name in machines
        ]
        print_row(f"{label} ({len(measurements)})", "", "", *[f"{mean:.2f}" for mean in means])


def parse_options() -> argparse.Namespace:
    parser = make_parser(__doc__)
    add = parser.add_argument
    add("--machine", action="append", choices=MACHINES, help="default: both")
    add("--repeats", type=int, default=5, help="the best of so many counts (default: 5)")
    add("--min-instructions", type=int, default=100_000_000, help="default: 100 million")
    options = parser.parse_args()
    if options.repeats < 1:
        parser.error("--repeats must be at least 1")
    return options


def main() -> None:
    options = parse_options()
    upset = upset_of(options)
    machines = options.machine or list(MACHINES)
    simulators = {"qemu": [options.qemu]}
    simulators |= {name: [upset, "sim", "--machine", name, "--"] for name in machines}

    print_row("time against qemu's", "M insns", "qemu, s", *machines)
    measurements = []
    for run in chosen_runs(options):
        instructions = count_instructions(run, upset)
        if instructions < options.min_instructions:
            continue
        measured = Measurement(run, instructions, best_times(run, simulators, options.repeats))
        measurements.append(measured)
        ratios = [f"{measured.ratio(name):.2f}" for name in machines]
        print_row(run.name, f"{instructions / 1e6:.1f}", f"{measured.seconds['qemu']:.3f}", *ratios)
    if not measurements:
        sys.exit("no run has that many instructions; lower --min-instructions or widen --only")
    print_mean("geometric mean", measurements, machines)
    print_mean("integer programs", [m for m in measurements if not m.run.floating_point], machines)


if __name__ == "__main__":
    run_main(main)
