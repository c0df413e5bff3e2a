"""Faults in the pc and in tags, flips that last, stuck variables, epochs and enumeration."""

import collections

from harness import ISAS, Gem5Test, guest

MODELS = ("atomic", "timing", "minor", "o3")
# One set of two ways. The tag of 32 MiB has 19 bits.
ONE_SET = "--set l1d.size=128B --set mem.size=32MiB"
VALID, DIRTY = 1 << 19, 1 << 20


class Steps(Gem5Test):
    """steps.S retires 608 instructions before `add`."""

    def statuses(self, faults, options):
        rows = self.listed(faults, f"--verify 100% {options} -- {guest('steps.S')}")
        return [int(row["exit_status"]) if row["exit_status"] else row["outcome"] for row in rows]

    def test_a_flip_of_the_pc_skips_instructions(self):
        faults = [
            "target=pc,mask=4,at=pc:add#1",
            "target=pc,mask=12,at=pc:add#1",
            "target=pc,mask=8,at=insn:609",
            "target=pc,mask=0x10000000,at=cycle:300",
            "target=pc,kind=stuck1,mask=4,at=pc:add#1,for=2",
        ]
        for model in MODELS:
            with self.subTest(model):
                self.assertEqual(
                    self.statuses(faults, f"--machine {model}"), [30, 24, 25, "crash", 26]
                )

    def test_a_wild_pc_crashes_at_its_address_on_each_isa(self):
        for isa in ISAS:
            with self.subTest(isa):
                faults = [f"target=pc,mask={1 << 40},at=cycle:{n}" for n in range(20000, 20008)]
                for row in self.listed(faults, f"--verify 25% -- {guest('work.c', isa)}"):
                    self.assertEqual((row["outcome"], int(row["pc"], 16) >> 40), ("crash", 1))

    def test_a_tag_fault_loses_a_dirty_block(self):
        def hit(mask):
            return f"target=l1d.tag:valid.0,mask={mask:#x},at=pc:wait#200"

        faults = [
            hit(VALID),
            hit(1 << 10),
            hit(DIRTY),
            f"{hit(1 << 10)} {hit(1 << 10)}",
            f"target=l1d.tag:0.1,mask={VALID | 1 << 10},at=pc:wait#200",
            " ".join(f"target=l1d.tag:0.{n},kind=stuck0,mask={VALID},at=insn:0" for n in (0, 1)),
        ]
        for model in MODELS:
            with self.subTest(model):
                found = self.statuses(faults, f"--machine {model} {ONE_SET}")
                self.assertEqual(found, [15, 15, 31, 31, 31, 15])

    def test_tag_faults_trip_none_of_gem5s_checks_of_coherence(self):
        small = "--set l1i.size=1KiB --set l1d.size=1KiB --set l2.size=4KiB --set mem.size=32MiB"
        words = f"-n 25 --verify 10% --target l1i.tag,l1d.tag,l2.tag {small} -- {guest('work.c')}"
        outcomes = collections.Counter(row["outcome"] for row in self.campaign(words)["rows"])
        self.assertEqual(outcomes["assert"], 0)
        self.assertTrue(0 < outcomes["masked"] < 75, outcomes)

    def test_epochs_count_the_instructions_before_each_event(self):
        faults = [
            "target=reg:s1,mask=1,at=insn:100",
            "target=reg:t1,mask=1,at=insn:100",
            "target=reg:s2,mask=1,at=insn:100",
            "target=var:cell,mask=2,at=pc:wait#51",
            "target=l1d:valid.0+0,mask=2,at=insn:100",
        ]
        columns = ("injected_at", "first_access", "ended_at", "decided_by")
        rows = self.listed(faults, f"--verify 100% --machine atomic -- {guest('steps.S')}")
        self.assertEqual(
            [tuple(row[column] for column in columns) for row in rows],
            [
                ("100", "608", "616", "start-late"),
                ("100", "612", "616", "prune"),
                ("100", "", "616", "prune"),
                ("106", "612", "616", "start-late"),
                ("100", "612", "616", "start-late"),
            ],
        )

    def test_parts_tell_what_a_cell_held(self):
        def parts(sites):
            faults = [f"target={site},mask=1,at=pc:wait#200" for site in sites]
            rows = self.listed(faults, f"--set l2.size=512B -- {guest('steps.S')}")
            return collections.Counter(row["part"] for row in rows)

        # gem5 renames x0, x1 to x31 and one temporary.
        registers = parts(f"prf.int:{number}" for number in range(256))
        self.assertEqual(registers["architectural"], 33)
        self.assertTrue(0 < registers["in-flight"] <= 192 and registers["unused"] > 30, registers)
        blocks = parts(f"l2:0.{way}+0" for way in range(8))
        self.assertEqual((blocks["data"], len(blocks)), (1, 3), blocks)
        self.assertEqual(parts(f"lsq:{entry}.data" for entry in range(32)), {"unused": 32})

    def test_an_exhaustive_campaign_equals_plain_enumeration(self):
        system = f"--machine atomic -- {guest('steps.S')}"
        # The load overwrites t1 at cycle 612, and the next two instructions read it.
        report = self.campaign(
            f"--exhaustive --target reg:t1 --window cycle:611..cycle:616 {system}"
        )
        self.assertEqual(report["runs"], 2 * 64)
        faults = [
            f"target=reg:t1,mask={1 << bit},at=cycle:{cycle}"
            for cycle in range(611, 616)
            for bit in range(64)
        ]
        failures = len(faults) - self.outcomes(faults, system).count("masked")
        # The exit status has 8 bits, and the first reader shifts by 4.
        self.assertEqual(failures, 4 + 8)
        self.assertAlmostEqual(report["targets"][0]["avf"]["value"], failures / len(faults))

    def test_each_acceleration_gives_the_same_rows(self):
        words = f"-n 8 --machine atomic --target reg:s1,reg:s2 -- {guest('steps.S')}"
        for name in ("exact", "none"):
            self.campaign(f"--accel {name} {words}")
        self.assertEqual(self.rows("1.db"), self.rows("2.db"))


class Lasting(Gem5Test):
    """known_stuck clears s1 and `cell` a thousand times, and counts when either is not 0."""

    def expect(self, faults, rounds, options):
        # A flip just before the count is stored makes a run print the expected one.
        known = [f"target=reg:t1,mask={count},at=pc:check+24#1" for count in rounds]
        program = guest("known_stuck.S", flags="-static -nostdlib -march=rv64g")
        rows = self.listed(faults, f"{options} -- {program}")
        wanted = self.listed(known, f"--machine atomic -- {program}")
        self.assertEqual(*([row["output_digest"] for row in each] for each in (rows, wanted)))

    def test_a_register_stays_inverted_through_every_write(self):
        faults = [
            "target=reg:s1,mask=1,at=cycle:0,for=permanent",
            "target=reg:s1,mask=1,at=pc:rewrite#101,for=80",
        ]
        for model in ("atomic", "timing"):
            with self.subTest(model):
                self.expect(faults, [1000, 10], f"--machine {model}")
        self.expect(faults[:1], [1000], "")

    def test_an_inversion_that_ends_before_its_read_leaves_nothing(self):
        faults = [
            f"target={site},mask=1,at=pc:wait#100,for={span}"
            for site in ("reg:s1", "l1d:valid.0+0")
            for span in (100, "permanent")
        ]
        # Inverted at each read, s1 goes from 0 to 2, 5, 8 and 17, which reads as 16.
        for model in ("atomic", "timing", "o3"):
            with self.subTest(model):
                rows = self.listed(faults, f"--machine {model} -- {guest('steps.S')}")
                self.assertEqual([row["exit_status"] for row in rows], ["31", "32", "31", "15"])

    def test_a_cache_cell_stays_inverted_through_every_write(self):
        # With ways of a page, `cell` is in set 0.
        both = " ".join(f"target=l1d:0.{way}+0,mask=1,at=cycle:0,for=permanent" for way in (0, 1))
        for model in ("atomic", "timing"):
            with self.subTest(model):
                self.expect([both], [1000], f"--machine {model} --set l1d.size=8KiB")

    def test_a_variable_sticks_through_every_write(self):
        for model in ("atomic", "timing", "o3"):
            with self.subTest(model):
                self.expect(
                    ["target=var:cell,kind=stuck1,mask=1,at=cycle:0"], [1000], f"--machine {model}"
                )
