"""Campaign files with `sweep` tables."""

import json
import shlex
import shutil
import sqlite3
from contextlib import closing

from harness import BUILD, CliTest

SWEEP = """
runs = 20
target = "l1d"
set.l1d.ways = 1

[sweep.program.sum]
command = ["../sum"]
[sweep.program.other]
command = ["./story"]

[sweep.machine]
small = { set.l1d.size = "1KiB" }
large = {}

[sweep.model.stuck]
kind = "stuck1"
target = "reg"
"""
NAMES = ["sum-small-stuck", "sum-large-stuck", "other-small-stuck", "other-large-stuck"]


class Sweeps(CliTest):
    def setUp(self):
        super().setUp()
        self.write("in/study.toml", SWEEP)
        shutil.copy(BUILD / "tests/guests/story", self.folder / "in")

    def test_each_combination_is_the_campaign_that_its_options_give(self):
        done = self.upset("run in/study.toml --format json")
        paths = [str(self.folder / f"study-results/{name}.db") for name in NAMES]
        campaigns = json.loads(done.stdout)["campaigns"]
        self.assertEqual([campaign["database"] for campaign in campaigns], paths)
        sizes = [campaign["identity"]["machine.l1d.size"] for campaign in campaigns]
        self.assertEqual(sizes, ["1024", "65536"] * 2)
        options = "-n 20 --target reg --kind stuck1 --set l1d.ways=1 --set l1d.size=1KiB"
        self.write("in/one.toml", 'command = ["./story"]')
        self.upset(f"run in/one.toml {options} -o one.db")
        self.assertEqual(self.rows(paths[2]), self.rows("one.db"))

        hint = shlex.split(done.stderr.splitlines()[-1].partition("them: ")[2])
        self.assertEqual(hint, ["upset", "compare", *paths])
        self.assertIn("other-large-stuck", self.upset(shlex.join(hint[1:])).stdout)
        self.upset(f"replay {paths[2]} 0")

    def test_resumes_and_extends(self):
        self.upset("run in/study.toml -o out -n 5")
        with closing(sqlite3.connect(self.folder / f"out/{NAMES[0]}.db")) as database, database:
            database.execute("UPDATE runs SET latency = 77 WHERE run = 0")
        (self.folder / f"out/{NAMES[3]}.db").unlink()
        self.upset("run in/study.toml -o out -n 8")
        self.assertEqual([len(self.rows(f"out/{name}.db")) for name in NAMES], [8] * 4)
        self.assertEqual(self.rows(f"out/{NAMES[0]}.db")[0]["latency"], "77")

    def test_mistakes_are_found_before_any_campaign_runs(self):
        many = "".join(f"[sweep.a{axis}]\nx = {{}}\ny = {{}}\n" for axis in range(10))
        for more, part in [
            ("[sweep.model.bad]\nkind = 'melt'", "sum-small-bad: "),
            ("[sweep.model.bad]\nkinde = 'flip'", "study.toml:19"),
            ("[sweep.more.x]\nkind = 'flip'", "one axis"),
            ("[sweep.more.x]\nset.l1d.size = '2KiB'", "set.l1d.size"),
            ("[sweep.more]\nkind = 'flip'", "no choice"),
            ("[sweep.more]", "no choices"),
            ("[sweep.model.'../x']", "cannot name a file"),
            ("[sweep.model.STUCK]", "two campaigns"),
            ("[sweep.model.x]\noutput = 'a.db'", "whole sweep"),
            (many, "1000"),
        ]:
            self.write("in/study.toml", SWEEP + more)
            self.refused("run in/study.toml", part)
        self.write("in/study.toml", SWEEP)
        self.refused("run in/study.toml --kind flip", "varies")
        self.refused("run in/study.toml -- ./sum", "varies")
        self.refused("run in/study.toml -o sum", "folder")
        self.assertFalse((self.folder / "study-results").exists())

    def test_campaigns_cannot_share_our_standard_input(self):
        self.write("a.toml", "[sweep.seed]\na.seed = 1\nb.seed = 2")
        done = self.upset(f"run a.toml -- {BUILD}/tests/guests/judged", status=2, stdin="A")
        self.assertIn("--stdin", done.stderr)
