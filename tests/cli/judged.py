"""Campaigns of listed faults on the guest `judged`, each of which changes one known thing."""

import shutil

from harness import BUILD, CliTest


def flip(variable, mask):
    return f"target=var:{variable},kind=flip,mask={mask:#x},at=pc:start#1"


STAMP = flip("stamp", 0x10)  # time: 23
SMALL = flip("value", 1 << 42)  # 1 + 2^-10
LARGE = flip("value", 1 << 51)  # 1.5
COUNT = flip("count", 1)  # 101
LOGGED = flip("logged", 2)
GUARD = flip("guard", 1)
COPY = flip("copies+4", 1)


class JudgedTest(CliTest):
    def setUp(self):
        super().setUp()
        shutil.copy(BUILD / "tests/guests/judged", self.folder / "judged")
        self.write("input", "A")
        self.databases = 0

    def run_faults(self, faults, options=""):
        """Returns the database's name."""
        self.databases += 1
        name = f"{self.databases}.db"
        self.write("faults", "\n".join(faults))
        self.upset(f"run --faults faults -o {name} {options} -- ./judged input")
        return name

    def column(self, database, name):
        return [row[name] for row in self.rows(database)]

    def script(self, name, text):
        self.write(name, "#!/bin/sh\n" + text + "\n")
        (self.folder / name).chmod(0o755)
