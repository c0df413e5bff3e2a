"""What the benchmarks share: their common options, and running upset and its peers."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from manifest import Run, read_manifest

ROOT = Path(__file__).resolve().parent.parent
EXAMPLES = ROOT / "examples" / "runs.toml"


def make_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    add = parser.add_argument
    add("manifests", nargs="*", type=Path, default=[EXAMPLES], help="default: the examples'")
    add("--build", type=Path, default=ROOT / "build", help="the folder with upset and examples/")
    add("--qemu", default="qemu-riscv64")
    add("--only", type=lambda text: text.split(","), metavar="NAME,...", help="only these runs")
    return parser


def chosen_runs(options: argparse.Namespace) -> list[Run]:
    runs: list[Run] = []
    for path in options.manifests:
        programs = options.build / "examples" if path.resolve() == EXAMPLES else None
        runs += read_manifest(path, programs)
    return [run for run in runs if options.only is None or run.name in options.only]


def upset_of(options: argparse.Namespace) -> str:
    return str(options.build.resolve() / "upset")


@dataclass(frozen=True)
class Finished:
    seconds: float
    peak_bytes: int
    output: bytes


def execute(run: Run, launcher: list[str], status: int, keep_output: bool = False) -> Finished:
    """Starts `launcher` with the run's command after it, in a fresh folder."""
    with tempfile.TemporaryDirectory() as work, run.open_stdin() as stdin:
        run.prepare(Path(work))
        with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
            started = time.perf_counter()
            child = subprocess.Popen(
                launcher + run.command(),
                cwd=work,
                stdin=stdin,
                stdout=output if keep_output else subprocess.DEVNULL,
                stderr=errors,
            )
            _, ending, usage = os.wait4(child.pid, 0)
            seconds = time.perf_counter() - started
            child.returncode = os.waitstatus_to_exitcode(ending)
            output.seek(0)
            errors.seek(0)
            if child.returncode != status:
                sys.exit(
                    f"{run.name}: {' '.join(launcher)} gave status {child.returncode}, "
                    f"not {status}\n" + errors.read().decode(errors="replace")
                )
            return Finished(seconds, usage.ru_maxrss * 1024, output.read())


def time_run(run: Run, simulator: list[str]) -> float:
    return execute(run, simulator, run.status).seconds


def best_time(run: Run, simulator: list[str], repeats: int = 3) -> float:
    return min(time_run(run, simulator) for _ in range(repeats))


def count_instructions(run: Run, upset: str) -> int:
    with tempfile.TemporaryDirectory() as folder:
        stats = Path(folder) / "stats.json"
        time_run(run, [upset, "sim", "--machine", "functional", "--stats", str(stats), "--"])
        return int(json.loads(stats.read_text(encoding="utf-8"))["instructions"])


@dataclass(frozen=True)
class Campaign:
    seconds: float  # of the whole command
    peak_bytes: int
    report: dict[str, Any]

    @property
    def runs(self) -> int:
        return int(self.report["runs"])

    def decided_by(self) -> dict[str, int]:
        return {step: entry["runs"] for step, entry in self.report["decided_by"].items()}

    def first_passes(self) -> float:
        return float(self.report["golden_seconds"] + self.report["preparation_seconds"])


def run_campaign(run: Run, upset: str, options: str) -> Campaign:
    launcher = [upset, "run", "--format", "json", *options.split(), "--"]
    finished = execute(run, launcher, 0, keep_output=True)
    report = json.loads(finished.output)["campaigns"][0]
    return Campaign(finished.seconds, finished.peak_bytes, report)


def print_row(*cells: object) -> None:
    print(f"{cells[0]!s:<30}" + "".join(f"{cell!s:>12}" for cell in cells[1:]), flush=True)


def run_main(main: Callable[[], None]) -> None:
    try:
        main()
    except OSError as error:
        sys.exit(str(error))
