#!/usr/bin/python3
"""Sets `--machine o3` beside gem5's O3 CPU: counts, instructions a second, and campaigns.

gem5's speed leaves out its start-up. A campaign's figure is its runs a second, on one core and with
its golden run, over those of one such gem5 run a fault.
"""

import argparse
import json
import statistics
import tempfile
from dataclasses import dataclass
from pathlib import Path

from harness import best_time, chosen_runs, execute, make_parser, print_row
from harness import run_campaign, run_main, time_run, upset_of
from manifest import Run

COUNTS = {
    "cycles": "system.cpu.numCycles",
    "mispredicts": "system.cpu.commit.branchMispredicts",
    "L1I fills": "system.cpu.icache.overallMshrMisses::total",
    "L1D fills": "system.cpu.dcache.overallMshrMisses::total",
    "L2 fills": "system.l2cache.overallMshrMisses::total",
}


@dataclass(frozen=True)
class Measured:
    counts: list[int]
    instructions: int
    seconds: float


def on_gem5(run: Run, gem5: str) -> Measured:
    with tempfile.TemporaryDirectory() as folder:
        execute(run, [gem5, f"--outdir={folder}", str(Path(__file__).parent / "gem5_o3.py")], 0)
        rows = map(str.split, Path(folder, "stats.txt").read_text().splitlines())
        stats = {row[0]: row[1] for row in rows if len(row) > 1}
    counts = [int(stats[name]) for name in COUNTS.values()]
    return Measured(counts, int(stats["simInsts"]), float(stats["hostSeconds"]))


def on_o3(run: Run, upset: str) -> Measured:
    simulator = [upset, "sim", "--machine", "o3"]
    with tempfile.TemporaryDirectory() as folder:
        time_run(run, [*simulator, "--stats", f"{folder}/stats.json", "--"])
        stats = json.loads(Path(folder, "stats.json").read_text(encoding="utf-8"))
    counts = [stats["cycles"], *(stats["counters"][f"mhpmcounter{n}"] for n in (22, 27, 28))]
    counts.append(round(stats["l2_miss_percent"] / 100 * (counts[2] + counts[3])))
    return Measured(counts, stats["instructions"], best_time(run, [*simulator, "--"], 2))


def compare_runs(options: argparse.Namespace) -> list[tuple[Run, float]]:
    """Returns the seconds that gem5 takes for each run."""
    print_row("", *COUNTS, "M insns/s")
    errors, ratios, times = [], [], []
    for run in chosen_runs(options):
        theirs, ours = on_gem5(run, options.gem5), on_o3(run, upset_of(options))
        speeds = [side.instructions / side.seconds / 1e6 for side in (theirs, ours)]
        print_row(f"{run.name}, gem5", *theirs.counts, f"{speeds[0]:.2f}")
        print_row(f"{run.name}, o3", *ours.counts, f"{speeds[1]:.1f}")
        errors.append(abs(ours.counts[0] / theirs.counts[0] - 1))
        ratios.append(speeds[1] / speeds[0])
        times.append((run, theirs.seconds))
    print(f"cycles differ by {statistics.mean(errors):.1%} on average, {max(errors):.1%} at worst")
    print(f"{statistics.geometric_mean(ratios):.1f} times gem5's speed, lowest {min(ratios):.1f}")
    return times


def compare_campaigns(options: argparse.Namespace, times: list[tuple[Run, float]]) -> None:
    figures: dict[str, list[float]] = {target: [] for target in options.targets.split(",")}
    print_row("runs in one gem5 run", *figures)
    for run, seconds in times:
        for target, column in figures.items():
            words = f"--machine o3 --tier high -j 1 --target {target}"
            campaign = run_campaign(run, upset_of(options), words)
            column.append(campaign.runs * seconds / campaign.seconds)
        print_row(run.name, *(round(values[-1]) for values in figures.values()))
    means = [statistics.geometric_mean(column) for column in figures.values()]
    print_row("geometric mean", *(round(mean) for mean in means))
    print(f"overall {statistics.geometric_mean(means):.0f}")


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("--gem5", required=True, help="gem5.fast for RISC-V; it needs no modules")
    parser.add_argument("--targets", default="reg,prf.int,lsq,l1i,l1d,l2", help="or none at all")
    options = parser.parse_args()
    times = compare_runs(options)
    if options.targets:
        compare_campaigns(options, times)


if __name__ == "__main__":
    run_main(main)
