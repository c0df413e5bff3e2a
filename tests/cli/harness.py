"""Runs the built program in a scratch folder that holds the guest cli_sum as ./sum."""

import csv
import io
import json
import os
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

BUILD = Path(os.environ.get("UPSET_BUILD", "build")).resolve()
UPSET = BUILD / "upset"


def table_fault(byte, mask):
    """A flip in the table that the guest sums to 36, just before it does."""
    return f"target=var:table+{byte},kind=flip,mask={mask:#x},at=pc:sum#1"


class CliTest(unittest.TestCase):
    patience = 600  # seconds

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        shutil.copy(BUILD / "tests/guests/cli_sum", self.folder / "sum")

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def files(self):
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}

    def upset(self, words, status=0, stdin=""):
        done = subprocess.run(
            [UPSET, *shlex.split(words)],
            cwd=self.folder,
            input=stdin,
            capture_output=True,
            text=True,
            timeout=self.patience,
        )
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def campaign(self, words):
        return json.loads(self.upset("run --format json " + words).stdout)["campaigns"][0]

    def table(self, campaign, key):
        return campaign["tables"][key]["rows"]

    def rows(self, database):
        """The exported rows, without the one column that may depend on acceleration."""
        rows = list(csv.DictReader(io.StringIO(self.upset("export " + database).stdout)))
        for row in rows:
            del row["decided_by"]
        return rows

    def refused(self, words, *parts):
        """Expects status 2, one line with a cause and a remedy, and no change to any file."""
        with self.subTest(words):
            before = self.files()
            done = self.upset(words, status=2)
            self.assertRegex(done.stderr, r"\Aupset: [^\n]+; [^\n]+\n\Z")
            for part in parts:
                self.assertIn(part, done.stderr)
            self.assertTrue(self.files() == before, "a file was made or changed")
