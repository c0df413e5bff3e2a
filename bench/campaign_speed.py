#!/usr/bin/python3
"""Times `--tier high` campaigns on one core, in runs for each plain run under qemu-riscv64.

A campaign's time is that of the whole command, with its golden run and its database. Beside each
figure stands the share of runs that were simulated to their end or to the time limit.
"""

import csv
import io
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import best_time, chosen_runs, count_instructions, make_parser, print_row
from harness import run_campaign, run_main, upset_of

SIMULATING_STEPS = ("start-late", "hand-over", "slice", "simulation")


def share_run_out(upset: str, database: Path) -> float:
    """A crash soon after the fault is no run to the end."""
    export = subprocess.run([upset, "export", database], capture_output=True, text=True, check=True)
    rows = list(csv.DictReader(io.StringIO(export.stdout)))
    run_out = [
        row
        for row in rows
        if row["decided_by"] in SIMULATING_STEPS and row["ending"] not in ("signal", "detector")
    ]
    return len(run_out) / len(rows)


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("--targets", default="reg,l1i,l1d,l2")
    parser.add_argument("--options", default="--tier high", help="for `upset run`")
    parser.add_argument("--min-instructions", type=int, default=100_000_000)
    options = parser.parse_args()
    upset = upset_of(options)
    targets = options.targets.split(",")

    print_row("runs in one qemu run", "M insns", *[c for t in targets for c in (t, "to the end")])
    figures: dict[str, list[float]] = {target: [] for target in targets}
    for run in chosen_runs(options):
        instructions = count_instructions(run, upset)
        if instructions < options.min_instructions:
            continue
        unit = best_time(run, [options.qemu])
        cells = []
        for target in targets:
            with tempfile.TemporaryDirectory() as folder:
                database = Path(folder) / "results.db"
                words = f"{options.options} -j 1 --target {target} -o {database}"
                campaign = run_campaign(run, upset, words)
                figures[target].append(campaign.runs * unit / campaign.seconds)
                cells += [f"{figures[target][-1]:.1f}", f"{share_run_out(upset, database):.1%}"]
        print_row(run.name, f"{instructions / 1e6:.1f}", *cells)

    everything = [figure for column in figures.values() for figure in column]
    if not everything:
        sys.exit("no run has that many instructions; lower --min-instructions or widen --only")
    means = [f"{statistics.geometric_mean(column):.1f}" for column in figures.values()]
    print_row("geometric mean", "", *[cell for mean in means for cell in (mean, "")])
    print(f"overall {statistics.geometric_mean(everything):.1f}, lowest {min(everything):.1f}")


if __name__ == "__main__":
    run_main(main)
