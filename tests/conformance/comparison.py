"""Runs a command under qemu-riscv64 and under `upset sim`, and compares all that it leaves."""

import os
import re
import resource
import shutil
import stat
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("UPSET_BUILD", ROOT / "build")).resolve()
MACHINES = ("functional", "inorder")
QEMU = [shutil.which("qemu-riscv64") or "qemu-riscv64", "-L", "/usr/riscv64-linux-gnu"]
# In MiBench, bitcount prints times and ranks by them, and typeset prints the date.
TIMES = rb"Time: *[0-9.]+|> .*|%%CreationDate: .*"

sys.path.append(str(ROOT / "bench"))
from manifest import read_manifest  # noqa: E402

resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
os.umask(0o022)


def outside_folder(variable):
    if variable not in os.environ:
        raise unittest.SkipTest(f"{variable} names no folder")
    return Path(os.environ[variable]).resolve()


def make_sample_files(work):
    words = [f"{chr(97 + n * 7 % 26)}word{n * 7919 % 613}" for n in range(1500)]
    (work / "words").write_text("\n".join(words) + "\n")
    (work / "numbers").write_text("".join(f"{n * 104729 % 997 - 300}\n" for n in range(400)))
    (work / "table").write_text("".join(f"{words[n]}:{n}:{n * n}\n" for n in range(40)))
    (work / "tree/deep").mkdir(parents=True)
    (work / "tree/a").write_text("first\n")
    (work / "tree/b.txt").write_text("second\nfile\n")
    (work / "tree/deep/c").write_bytes(bytes(range(256)) * 40)
    (work / "link").symlink_to("words")


def read_tree(work):
    tree = {}
    for path in sorted(work.rglob("*")):
        mode = path.lstat().st_mode
        if stat.S_ISLNK(mode):
            contents = os.readlink(path)
        else:
            contents = path.read_bytes() if stat.S_ISREG(mode) else None
        tree[str(path.relative_to(work))] = (stat.filemode(mode), contents)
    return tree


class Comparison(unittest.TestCase):
    def observe(self, runner, command, work, prepare, stdin, mask):
        shutil.rmtree(work, ignore_errors=True)
        work.mkdir()
        prepare(work)
        done = subprocess.run(
            [*runner, *command], cwd=work, input=stdin, env={}, capture_output=True, timeout=900
        )
        status = done.returncode if done.returncode >= 0 else 128 - done.returncode
        # Each runner has its own words for a fatal signal.
        stderr = re.sub(rb"(?m)^(qemu|upset): .*\n", b"", done.stderr)
        stdout = re.sub(mask, b"", done.stdout) if mask else done.stdout
        return {"stderr": stderr, "status": status, "stdout": stdout, **read_tree(work)}

    def compare(self, command, prepare=make_sample_files, stdin=b"", status=0, mask=None):
        """`status` shows that the reference run did its job. `mask` hides what may differ."""
        with tempfile.TemporaryDirectory() as folder:
            work = Path(folder) / "work"
            expected = self.observe(QEMU, command, work, prepare, stdin, mask)
            self.assertEqual(expected["status"], status, expected["stderr"])
            for machine in MACHINES:
                runner = [BUILD / "upset", "sim", "--machine", machine, "--"]
                actual = self.observe(runner, command, work, prepare, stdin, mask)
                for name in {**expected, **actual}:
                    self.assertEqual(actual.get(name), expected.get(name), f"{name} on {machine}")

    def compare_manifest(self, manifest, programs=None):
        """Large runs take minutes, so UPSET_LARGE=1 must ask for them."""
        runs = read_manifest(manifest, programs)
        self.assertTrue(runs)
        for run in runs:
            if run.size == "large" and not os.environ.get("UPSET_LARGE"):
                continue
            with self.subTest(run.name), run.open_stdin() as stdin:
                times = TIMES if run.prints_times else None
                self.compare(run.command(), run.prepare, stdin.read(), run.status, times)
