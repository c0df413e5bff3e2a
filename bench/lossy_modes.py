#!/usr/bin/python3
"""Measures the speed and the deviation of GeFIN's configurations on `--machine o3`.

All get the same faults. A deviation is that of the share of not-masked runs from the baseline's, in
percentage points, as the mean of its size over the programs; undecided runs count as masked, as
in GeFIN, and their share stands beside it. A speed-up is the geometric mean over the programs.
"""

import statistics
from typing import Any

from harness import Campaign, chosen_runs, make_parser, print_row
from harness import run_campaign, run_main, upset_of

MODES = {
    "early": "--gefin early",
    "early-fwd": "--gefin early-fwd",
    "early-fwd-sw": "--gefin early-fwd-sw",
    "exact (default)": "",
}


def share(campaign: Campaign, *outcomes: str) -> float:
    counts: dict[str, Any] = campaign.report["targets"][0]["outcomes"]
    return (
        100 * sum(int(counts[name]["runs"]) for name in outcomes if name in counts) / campaign.runs
    )


def failures(campaign: Campaign) -> float:
    return 100 - share(campaign, "masked", "undecided", "not-injected")


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("--targets", default="l1i,l1d,l2,prf.int,lsq")
    parser.add_argument("--options", default="--tier low", help="for `upset run`")
    options = parser.parse_args()
    upset, runs = upset_of(options), chosen_runs(options)

    for observer in ("output", "program-flow"):
        print_row(f"--observe {observer}", "speed-up", "deviation", "undecided")
        for target in options.targets.split(","):
            words = f"--machine o3 -j 1 --observe {observer} --target {target} {options.options}"
            baselines = [run_campaign(run, upset, f"{words} --gefin baseline") for run in runs]
            for name, mode in MODES.items():
                campaigns = [run_campaign(run, upset, f"{words} {mode}") for run in runs]
                pairs = list(zip(baselines, campaigns))
                print_row(
                    f"{target}, {name}",
                    f"{statistics.geometric_mean(a.seconds / b.seconds for a, b in pairs):.1f}",
                    f"{statistics.mean(abs(failures(a) - failures(b)) for a, b in pairs):.2f}",
                    f"{statistics.mean(share(each, 'undecided') for each in campaigns):.1f}%",
                )


if __name__ == "__main__":
    run_main(main)
