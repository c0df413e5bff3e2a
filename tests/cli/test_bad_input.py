"""Each mistake gets one line and exit status 2, and changes no file."""

import sqlite3
from contextlib import closing

from harness import CliTest


class BadInput(CliTest):
    def test_wrong_programs(self):
        elf = (self.folder / "sum").read_bytes()
        self.write("text", "hello\n")
        self.write("script", "#!/bin/sh\n")
        self.write("short", elf[:1000])
        self.write("x86", elf[:18] + b"\x3e\x00" + elf[20:])
        for command in ["run", "sim", "targets"]:
            for name in ["text", "script", "short", "x86", "missing"]:
                self.refused(f"{command} -- ./{name}", name)

    def test_wrong_usage(self):
        self.refused("", "no command")
        self.refused("fly", "fly")
        self.refused("run", "no program")
        self.refused("run ./sum", "put --")
        self.refused("run -n", "--runs")
        self.refused("sim --tier low -- ./sum", "--tier")
        self.refused("report", "database")
        self.refused("export a.db b.db", "one database")

    def test_wrong_options(self):
        for options, part in [
            ("--colour red", "--colour"),
            ("--target l9", "l9"),
            ("--target reg:x0", "x0"),
            ("--target var:nothing", "nothing"),
            ("--target l1d --machine functional", "functional"),
            ("--target reg,", "comma"),
            ("--detect nothing", "nothing"),
            ("--at pc:nothing", "nothing"),
            ("--window nothing", "nothing"),
            ("--window insn:5", "window"),
            ("--window insn:900..insn:100", "window"),
            ("--machine cray", "cray"),
            ("--set l1d.size=1000", "l1d"),
            ("--set l1d.colour=red", "l1d.colour"),
            ("--kind melt", "melt"),
            ("--kind flip=0", "weights"),
            ("--mask 0x100", "8-bit"),
            ("--mask 1 --bits 2", "together"),
            ("--bytes 2", "reg"),
            ("--kind stuck1 --period 5", "permanent"),
            ("--probability 2", "0 to 1"),
            ("--pairs reg:s1", "two"),
            ("-n 0", "at least 1"),
            ("-n -5", "-5"),
            ("-j 0", "at least 1"),
            ("--tier huge", "medium"),
            ("--confidence 99", "5%"),
            ("--margin 1e-9", "limit"),
            ("--shard 2/2", "0/4"),
            ("--timeout-factor 0.5", "more than 1"),
            ("--format pdf", "json"),
            ("--stdin missing", "missing"),
            ("--fault target=reg:s1", "mask"),
            ("--fault target=pc,mask=1,at=insn:1 -n 5", "together"),
            ("--faults missing", "missing"),
            ("--faults sum", "UTF-8"),
            ("--faults .", "directory"),
            ("-o nowhere/a.db", "nowhere"),
            ("--target 'a\x1b[2J\nb'", r"a\x1b[2J\nb"),
        ]:
            self.refused(f"run {options} -- ./sum", part)
        self.refused("run --probability 0.5 -- ./sum long", "limit is 100000")

    def test_wrong_toml(self):
        for text, part in [
            ("n = 5\ncolour = 1", "c.toml:2: unknown key 'colour'"),
            ("timeout_factor = 5", "'timeout-factor'"),
            ("tier = low", "c.toml:1"),
            ("n = [1, 2]", "wrong type"),
            ("n = 1\nruns = 2", "same key"),
            ("valid-only = 1", "true or false"),
            ('command = "./sum 1"', "list"),
        ]:
            self.write("c.toml", text)
            self.refused("run c.toml -- ./sum", part)

    def test_a_golden_run_must_end_well(self):
        self.refused("run -- ./sum crash", "signal 11")
        self.refused("run --max-instructions 100000 -- ./sum long", "--max-instructions")

    def test_a_database_of_another_campaign_is_kept(self):
        self.upset("run -n 3 -o a.db -- ./sum")
        self.refused("run --seed 2 -o a.db -- ./sum", "seed was '1', is now '2'")
        self.refused("run --kind stuck0 -o a.db -- ./sum", "kind")
        self.refused("run --set l1d.size=8KiB -o a.db -- ./sum", "l1d.size")
        self.refused("run -o a.db -- ./sum exit 0", "argument.1")
        for command in ["report a.db -o", "export a.db -o", "sim --stats"]:
            self.refused(f"{command} a.db" + (" -- ./sum" if "sim" in command else ""), "results")
        self.write("sum", (self.folder / "sum").read_bytes() + b"\0")
        self.refused("run -o a.db -- ./sum", "input.")

    def test_a_file_that_is_no_database_of_ours_is_kept(self):
        with closing(sqlite3.connect(self.folder / "foreign.db")) as database:
            database.execute("CREATE TABLE runs (x)")
        for name in ["foreign.db", "sum"]:
            self.refused(f"run -o {name} -- ./sum", "no upset database")
            self.refused(f"report {name}", "no upset database")
            self.refused(f"export {name}", "no upset database")
        self.refused("report missing.db", "does not exist")
