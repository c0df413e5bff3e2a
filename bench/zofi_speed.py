#!/usr/bin/python3
"""Times `--target reg.int` beside ZOFI, which injects into native runs of the same source.

Both use one core. The faults are drawn differently: ZOFI hits a register that the interrupted x86
instruction uses, and upset any of 31 at any cycle, so more of upset's faults are never read.
"""

import dataclasses
import statistics
import sys
from pathlib import Path

from harness import chosen_runs, count_instructions, execute, make_parser, print_row
from harness import run_campaign, run_main, upset_of
from manifest import Run


def zofi_rate(zofi: str, native: Run, runs: int) -> float:
    """ZOFI takes the program after -bin, and its arguments after -args."""
    arguments: tuple[str, ...] = ("-test-runs", str(runs), "-j", "1")
    arguments += ("-args", *native.arguments) if native.arguments else ()
    launched = dataclasses.replace(native, arguments=arguments)
    return runs / execute(launched, [zofi, "-bin"], 0).seconds


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("--zofi", required=True, help="a built ZOFI")
    parser.add_argument("--native", type=Path, required=True, help="the x86-64 builds' folder")
    parser.add_argument("--zofi-runs", type=int, default=200)
    parser.add_argument("--options", default="--tier high", help="for `upset run`")
    options = parser.parse_args()
    upset = upset_of(options)

    print_row("runs a second", "upset", "ZOFI", "ratio")
    ratios = []
    for run in chosen_runs(options):
        # ZOFI gives a program no input stream, and misses short runs.
        if run.stdin or count_instructions(run, upset) < 100_000_000:
            continue
        native = dataclasses.replace(run, program=options.native.resolve() / run.program.name)
        theirs = zofi_rate(options.zofi, native, options.zofi_runs)
        campaign = run_campaign(run, upset, f"{options.options} --target reg.int -j 1")
        ours = campaign.runs / campaign.seconds
        ratios.append(ours / theirs)
        print_row(run.name, f"{ours:.1f}", f"{theirs:.1f}", f"{ratios[-1]:.1f}")
    if not ratios:
        sys.exit("no run is long enough; widen --only")
    print_row("geometric mean", "", "", f"{statistics.geometric_mean(ratios):.1f}")


if __name__ == "__main__":
    run_main(main)
