#!/usr/bin/python3
"""Measures how campaigns scale with cores, instructions and runs, and what a small one costs."""

from pathlib import Path

from harness import Campaign, best_time, count_instructions, make_parser, run_campaign, run_main
from harness import upset_of
from manifest import Run


def example(build: Path, program: str, size: int) -> Run:
    return Run(f"{program} {size}", build.resolve() / "examples" / program, build, "", (str(size),))


def describe(campaign: Campaign) -> str:
    return (
        f"{campaign.runs:,} runs of {campaign.report['golden']['instructions']:,} instructions in "
        f"{campaign.seconds:.2f} s and {campaign.peak_bytes / 2**20:.0f} MiB"
    )


def compare(title: str, first: Campaign, second: Campaign) -> None:
    print(f"{title}: {second.seconds / first.seconds:.1f} times the time", flush=True)
    print(f"  {describe(first)}\n  {describe(second)}")


def main() -> None:
    options = make_parser(__doc__).parse_args()
    upset = upset_of(options)

    small = example(options.build, "bits", 100)
    tiny = min(run_campaign(small, upset, "--tier low").seconds for _ in range(5))
    print(
        f"--tier low on {count_instructions(small, upset):,} instructions: {tiny * 1000:.0f} ms, "
        f"or {tiny / best_time(small, [options.qemu], 5):.1f} qemu runs"
    )

    medium = example(options.build, "sort", 50_000)
    one, two = (run_campaign(medium, upset, f"-n 1500 -j {jobs}") for jobs in (1, 2))
    gain = (one.seconds - one.first_passes()) / (two.seconds - two.first_passes())
    print(f"two cores after the golden passes: {gain:.2f} times one")

    short = example(options.build, "sort", 1500)
    runs = (run_campaign(short, upset, f"-n {count} -j 1") for count in (20_000, 200_000))
    compare("ten times the runs", *runs)

    sizes = (example(options.build, "bits", words) for words in (1_500_000, 15_000_000))
    compare("ten times the instructions", *(run_campaign(s, upset, "-n 40 -j 1") for s in sizes))

    large = run_campaign(example(options.build, "sort", 4_000_000), upset, "-n 3 -j 1")
    print(f"a guest that fills much memory:\n  {describe(large)}")


if __name__ == "__main__":
    run_main(main)
