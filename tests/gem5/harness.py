"""Runs a real gem5, which UPSET_GEM5 names, and the built upset, in a scratch folder."""

import contextlib
import csv
import functools
import io
import json
import os
import shlex
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent))

from cli.harness import CliTest  # noqa: E402

GEM5 = os.environ.get("UPSET_GEM5")
OTHER_GEM5 = os.environ.get("UPSET_GEM5_OTHER")
SCRIPT = HERE / "user_system.py"
ISAS = ("riscv64", "aarch64", "x86_64")
BINARIES = tempfile.TemporaryDirectory()

FLAGS = {
    "known.c": "-static -nostdlib",
    "bare.S": "-static -nostdlib -Wl,-Ttext=0x80000000,-N,--build-id=none,--no-warn-rwx-segments",
}


@functools.cache
def guest(name, isa="riscv64", flags=None):
    """Compiles a source of guests/, or of the guests that all back ends share."""
    source = HERE / "guests" / name
    source = source if source.exists() else HERE.parent / "guests" / name
    usual = FLAGS.get(name, "-static -nostdlib" if name.endswith(".S") else "-static")
    binary = Path(tempfile.mkdtemp(dir=BINARIES.name), source.stem)
    system = "linux-gnueabihf" if isa == "arm" else "linux-gnu"
    command = [f"{isa}-{system}-gcc", "-O2", *(flags or usual).split(), source, "-o", binary]
    subprocess.run(command, check=True)
    return str(binary)


def address_of(binary, symbol):
    listing = subprocess.check_output(["riscv64-linux-gnu-nm", binary], text=True)
    return next(int(line[:16], 16) for line in listing.splitlines() if line[19:] == symbol)


def script(*arguments):
    return f"--gem5-config {SCRIPT} " + " ".join(f"--gem5-arg='{word}'" for word in arguments)


def read_statistics(path):
    rows = (line.split("#")[0].split() for line in path.read_text().splitlines())
    return {row[0]: row[1:] for row in rows if row and not row[0].startswith(("host", "---"))}


@unittest.skipUnless(GEM5, "UPSET_GEM5 names no gem5")
class Gem5Test(CliTest):
    patience = 3000

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.campaigns = 0

    def simulate(self, program, *modules, options="", fails=False, gem5=GEM5):
        """Runs user_system.py in gem5 itself. Each module is a statement such as `x = CHAOS...`."""
        shutil.rmtree(self.folder / "m5out", ignore_errors=True)
        added = [f"--add=system.{module}" for module in modules]
        added.append("--add=system.cpu[0].workload and setattr(system.cpu[0].workload[0], "
                     "'output', 'guest.out')")  # fmt: skip
        done = subprocess.run(
            [gem5, "--quiet", SCRIPT, *shlex.split(options), *added, program],
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=600,
        )
        if fails is not None:
            self.assertEqual(done.returncode != 0, fails, done.stderr[-2000:])
        return done.stderr

    def output(self, name="guest.out"):
        return (self.folder / "m5out" / name).read_bytes()

    def log(self, name):
        """Each line as a dictionary."""
        lines = self.output(name).decode().splitlines()
        return [dict(field.split(": ") for field in line.split(", ")) for line in lines]

    def statistics(self):
        return read_statistics(self.folder / "m5out/stats.txt")

    def campaign(self, words, stdin="", gem5=GEM5):
        """The report, with the exported `rows`."""
        self.campaigns += 1
        database = f"{self.campaigns}.db"
        jobs = "" if "-j" in words.split() else "-j 1"
        command = f"run --backend gem5 --gem5 {gem5} --format json {jobs} -o {database} {words}"
        report = json.loads(self.upset(command, stdin=stdin).stdout)["campaigns"][0]
        report["rows"] = list(csv.DictReader(io.StringIO(self.upset(f"export {database}").stdout)))
        return report

    def listed(self, faults, words, stdin=""):
        """The rows of a campaign with a run for each fault."""
        (self.folder / "faults.txt").write_text("\n".join(faults) + "\n")
        return self.campaign(f"--faults faults.txt {words}", stdin)["rows"]

    def counters(self):
        """Of each run of the last campaign."""
        with contextlib.closing(sqlite3.connect(self.folder / f"{self.campaigns}.db")) as database:
            rows = database.execute("SELECT counters FROM runs ORDER BY run")
            return [text and json.loads(text) for (text,) in rows]

    def outcomes(self, faults, words, stdin=""):
        return [row["outcome"] for row in self.listed(faults, words, stdin)]

    def refused(self, words, part, gem5=None):
        with self.subTest(words):
            done = self.upset(f"run --backend gem5 --gem5 {gem5 or GEM5} {words}", status=2)
            self.assertIn(part, done.stderr)
            self.assertEqual(list(self.folder.glob("*.db")), [])
