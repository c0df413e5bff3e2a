#!/usr/bin/python3
"""Checks accelerated campaigns against `--accel none`, run by run, and counts the runs by step.

It takes each short run of the manifests through every target, fault model and machine below, under
`--verify 100%`. Any difference ends it with the run that differs.
"""

from collections import Counter

from harness import chosen_runs, count_instructions, make_parser, print_row
from harness import run_campaign, run_main, upset_of

CACHED = "reg.int,reg.fp,pc,l1i,l1d,l2,l1i.tag,l1d.tag,l2.tag,mem"
SMALL_CACHES = "--set l1i.size=1KiB --set l1d.size=2KiB --set l2.size=8KiB"
MACHINES = (
    "--machine functional --target reg.int,reg.fp,pc,mem",
    f"--target {CACHED}",
    f"--target {CACHED} {SMALL_CACHES}",
)
O3 = f"--machine o3 --target {CACHED},prf.int,prf.fp,lsq"
OUT_OF_ORDER = (
    O3,
    f"{O3} {SMALL_CACHES} --set rob.entries=40 --set prf.int.entries=56 --set sq.entries=4",
)
# With how many shares of the runs each gets.
MODELS = {
    "": 4,
    "--bits random": 1,
    "--kind stuck0=1,stuck1=1": 1,
    "--kind random --duration 500": 1,
    "--kind random --duration 100 --period 20000": 1,
    "--faults-per-run 3": 1,
    "--kind flip=8,stuck1=1 --faults-per-run 2": 1,
}
# Runs share an experiment only in a dense sample, and a stuck pc makes the most hangs.
DENSE = ("--target reg.int -n 4000", "--target pc --kind stuck0=1,stuck1=1 -n 4000")


def campaigns(margin: float, is_out_of_order: bool) -> list[str]:
    """Unlike a fixed count, a margin samples memory only where the program touches it."""
    return [
        f"{machine} {model} --margin {margin / shares**0.5}"
        for machine in (OUT_OF_ORDER if is_out_of_order else MACHINES)
        for model, shares in MODELS.items()
    ] + list(() if is_out_of_order else DENSE)


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("--margin", type=float, default=0.3, help="of one share (default: 0.3)")
    parser.add_argument("--o3", action="store_true", help="in place of the other machines")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--max-instructions", type=int, default=2_000_000)
    options = parser.parse_args()
    upset = upset_of(options)

    steps: Counter[str] = Counter()
    for run in chosen_runs(options):
        if run.size != "small" or count_instructions(run, upset) > options.max_instructions:
            continue
        for index, words in enumerate(campaigns(options.margin, options.o3)):
            words += f" --seed {options.seed * 100 + index} --verify 100% -j {options.jobs}"
            steps.update(run_campaign(run, upset, words).decided_by())
        print_row(run.name, sum(steps.values()), "runs so far")
    for step, runs in steps.most_common():
        print_row(step, runs)
    print(f"{sum(steps.values())} runs, and no difference")


if __name__ == "__main__":
    run_main(main)
