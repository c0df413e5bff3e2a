"""`var:` with C expressions. The guest's own compiled code says which object a fault has hit."""

import shlex
import shutil
import subprocess

from harness import BUILD, CliTest


def flip(site, mask=1, at="pc:show#1"):
    return shlex.quote(f"--fault=target=var:{site},kind=flip,mask={mask:#x},at={at}")


class Variables(CliTest):
    def setUp(self):
        super().setUp()
        for suffix in ("", ".dynamic", ".dwarf4", ".plain"):
            shutil.copy(BUILD / f"tests/guests/data_fields{suffix}", self.folder / f"data{suffix}")

    def outcome(self, words):
        (self.folder / "one.db").unlink(missing_ok=True)
        self.upset(f"run -o one.db {words} -- ./data")
        return self.rows("one.db")[0]["outcome"]

    def test_an_expression_hits_what_the_compiler_means_by_it(self):
        cases = [
            ("single.count", 0x100, "single.count = 0x100"),
            ("single.count+2", 0x81, "single.count = 0x810000"),
            ("single+16", 1, "single.count = 0x1"),
            ("single.samples[2]", 4, "single.samples[2] = 0x4"),
            ("single.flags.low", 5, "single.flags.low = 0x5"),
            ("single.flags.across", 0x1A1, "single.flags.across = 0x1a1"),
            ("single.flags.negative", 7, "single.flags.negative = 0x7"),
            ("single.first_byte", 2, "single.word = 0x2"),
            ("grid[1][2].count", 1, "grid[1][2].count = 0x1"),
            ("grid[1][cursor].count", 1, "grid[1][2].count = 0x1"),
            ("(*grid[1]).count", 1, "grid[1][0].count = 0x1"),
            ("head->count", 1, "head->count = 0x1"),
            ("(*head).next->count", 1, "head->next->count = 0x1"),
            ("head[1].count", 1, "head->next->count = 0x1"),
            ("((node_type*)opaque)->count", 1, "head->next->count = 0x1"),
            ("((Node*)opaque)->count", 1, "head->next->count = 0x1"),
            ("*middle", 1, "row[1] = 0x1"),
            ("middle[backwards.negative]", 1, "row[0] = 0x1"),
            ("counted::calls", 1, "counted() = 0x1"),
            ("also_counted::calls", 1, "also_counted() = 0x1"),
            ("data_fields.c::row[2]", 1, "row[2] = 0x1"),
            ("ring.self->self", 0x1010, "(long)ring.self ^ (long)&ring = 0x1010"),
        ]
        for program in ("data", "data.dynamic", "data.dwarf4"):
            for site, mask, line in cases:
                with self.subTest(program=program, site=site):
                    done = self.upset(f"sim {flip(site, mask)} -- ./{program}")
                    self.assertEqual(done.stdout, line + "\n")

    def test_a_way_that_leads_nowhere_is_not_injected(self):
        self.assertEqual(self.outcome(flip("never_set->count")), "not-injected")
        self.assertEqual(self.outcome(flip("head->count", at="pc:main#1")), "not-injected")
        self.assertEqual(self.outcome(flip("head->next->next->count")), "not-injected")
        self.assertEqual(self.outcome(flip("row[backwards.negative]")), "not-injected")
        self.assertEqual(self.outcome(flip("head->count")), "sdc")

    def test_an_earlier_flip_of_an_index_moves_a_later_fault(self):
        # The program never reads `cursor`, which is 2, and it shows only samples[2].
        later = flip("single.samples[cursor]")
        self.assertEqual(self.outcome(later), "sdc")
        self.assertEqual(self.outcome(f"{flip('cursor', 2)} {later}"), "masked")
        self.assertEqual(self.outcome(flip("grid[cursor][0].count")), "not-injected")
        self.assertEqual(
            self.outcome(f"{flip('cursor', 3)} {flip('grid[cursor][0].count')}"), "sdc"
        )

    def test_results_come_by_field(self):
        report = self.campaign("-n 200 --at pc:show#1 --target var:pairs -- ./data")
        rates = {row["field"]: row["not_masked"]["value"] for row in self.table(report, "fields")}
        self.assertEqual(rates, {"pairs[].used": 1, "pairs[].unused": 0})
        self.assertEqual(
            [row["field"] for row in self.table(report, "triplicate")], ["pairs[].used"]
        )

    def test_each_field_can_have_its_own_sample_and_padding_has_none(self):
        report = self.campaign("-n 5 --per-field --target 'var: * head' -- ./data")
        self.assertEqual(
            {target["name"]: (target["bits"], target["runs"]) for target in report["targets"]},
            {
                f"var:head->{field}": (bits, 5)
                for field, bits in {
                    "tag": 8,
                    "next": 64,
                    "count": 64,
                    "samples": 48,
                    "flags.low": 3,
                    "flags.across": 9,
                    "flags.negative": 4,
                    "word": 32,
                }.items()
            },
        )

    def test_an_exhaustive_campaign_finds_the_half_of_a_structure_that_is_read(self):
        words = "--exhaustive --machine functional --window pc:main#1..pc:show#1"
        report = self.campaign(f"{words} --target var:pairs,var:pairs[].unused -- ./data")
        self.assertEqual([target["avf"]["value"] for target in report["targets"]], [0.5, 0])

    def test_acceleration_changes_no_row(self):
        targets = "'var:*head,var:grid[1][cursor],var:head->next,var:cursor,var:*ring.self'"
        for number, model in enumerate(
            ["", "--faults-per-run 3", "--kind random --duration 300 --period 900", "--machine o3"]
        ):
            with self.subTest(model):
                words = f"run -n 40 --window pc:main#1.. --target {targets} {model}"
                self.upset(f"{words} -o fast{number}.db -- ./data")
                self.upset(f"{words} -o slow{number}.db --accel none -- ./data")
                self.assertEqual(self.rows(f"fast{number}.db"), self.rows(f"slow{number}.db"))

    def test_a_plain_symbol_needs_no_dwarf(self):
        done = self.upset(f"sim {flip('row+8')} -- ./data.plain")
        self.assertEqual(done.stdout, "row[1] = 0x1\n")
        self.refused("run --target var:single.count -- ./data.plain", "-g")

    def test_a_bad_expression_is_refused_with_the_remedy(self):
        for expression, *parts in [
            ("single.cuont", "no field 'cuont'", "try count"),
            ("single.zzz", "its fields are tag, next"),
            ("signle", "try single"),
            ("head.count", "write ->"),
            ("single->count", "write ."),
            ("grid.count", "index"),
            ("grid[2]", "from 0 to 1"),
            ("grid[head]", "no integer"),
            ("head[]", "give an index"),
            ("head[0x7fffffffffffffff]", "past all memory"),
            ("*opaque", "cast it"),
            ("*(nothing*)opaque", "no type"),
            ("calls", "counted::calls", "also_counted::calls"),
            ("folded", "optimised", "volatile"),
            ("nodes", "local", "main"),
            ("single.", "a field's name"),
            ("grid[1", "]"),
            ("", "a variable's name"),
            ("head" + "->next" * 70, "64 steps"),
            ("(" * 100_000, "64 steps"),
        ]:
            self.refused(f"run --target {shlex.quote('var:' + expression)} -- ./data", *parts)
        self.refused(f"run {flip('pairs[].used')} -- ./data", "index")
        self.refused(f"run {flip('single.flags.low', 8)} -- ./data", "3 bits")
        self.refused(f"run {flip('single.count+8')} -- ./data", "from 0 to 7")
        self.refused("run --exhaustive --target 'var:head->count' -- ./data", "--exhaustive")
        self.refused("run --per-field -- ./data", "var:")

    def test_a_stripped_program_is_refused(self):
        subprocess.run(["riscv64-linux-gnu-strip", self.folder / "data"], check=True)
        self.refused("run --target var:single.count -- ./data", "stripped")
