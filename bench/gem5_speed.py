#!/usr/bin/python3
"""Compares campaigns on gem5 with one gem5 process a fault, on one core."""

import argparse
import csv
import io
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

Row = dict[str, str]


def campaign(options: argparse.Namespace, database: Path, *words: str) -> tuple[float, list[Row]]:
    """The seconds that the whole command takes, and its runs."""
    command = [options.upset, "run", "--backend", "gem5", "--gem5", options.gem5, "-j", "1"]
    command += ["--machine", options.machine, "-o", str(database), *words, "--", *options.command]
    started = time.perf_counter()
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    seconds = time.perf_counter() - started
    if done.returncode != 0:
        sys.exit(done.stderr)
    exported = subprocess.check_output([options.upset, "export", str(database)], text=True)
    return seconds, list(csv.DictReader(io.StringIO(exported)))


def evidence(row: Row) -> Row:
    return {key: cell for key, cell in row.items() if key not in ("run", "target", "decided_by")}


def measure(options: argparse.Namespace, target: str, folder: Path) -> float:
    seconds, rows = campaign(
        options, folder / "fast.db", "--target", target, "--tier", options.tier
    )
    sample = rows[: options.sample]
    listed = folder / "faults.txt"
    listed.write_text("".join(row["faults"] + "\n" for row in sample))
    slow_seconds, slow_rows = campaign(
        options, folder / "slow.db", "--faults", str(listed), "--accel", "none"
    )
    if list(map(evidence, sample)) != list(map(evidence, slow_rows)):
        sys.exit(f"{target}: the two ways give different results")
    # The slow command's golden run counts as one of its runs; the fast one's does not.
    fast, slow = len(rows) / seconds, (len(sample) + 1) / slow_seconds
    pruned = sum(row["decided_by"] == "prune" for row in rows) / len(rows)
    print(f"{target:8} {pruned:7.0%} {fast:10.1f} {slow:10.2f} {fast / slow:7.1f}", flush=True)
    return fast / slow


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--upset", default="build/upset")
    parser.add_argument("--gem5", required=True)
    parser.add_argument("--machine", default="o3")
    parser.add_argument("--targets", default="reg,l1i,l1d,l2,mem")
    parser.add_argument("--tier", default="medium")
    parser.add_argument("--sample", type=int, default=30, help="runs made both ways")
    parser.add_argument("command", nargs="+")
    options = parser.parse_args()

    print("target    pruned     runs/s  unforked   ratio")
    ratios = []
    for target in options.targets.split(","):
        with tempfile.TemporaryDirectory() as folder:
            ratios.append(measure(options, target, Path(folder)))
    print(f"geometric mean {statistics.geometric_mean(ratios):.1f}")


if __name__ == "__main__":
    main()
