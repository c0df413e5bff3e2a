"""upset run --backend gem5."""

import itertools
import json
import os

from harness import GEM5, ISAS, Gem5Test, guest, script

LIVE = {"riscv64": "s1", "aarch64": "x19", "x86_64": "rbx"}
SMALL = "--set l1i.size=2KiB --set l1d.size=1KiB --set l2.size=4KiB --set mem.size=32MiB"
SCALE = int(os.environ.get("UPSET_GEM5_SCALE", "1"))
MACHINES = [(isa, "o3") for isa in ISAS] + [("riscv64", m) for m in ("atomic", "timing", "minor")]


def knob(mask, visit=1):
    """It changes before the caller reaches `turn`, so O3 has not loaded it yet."""
    return f"target=var:knob,mask={mask},at=pc:{'main' if visit == 1 else 'turn'}#{visit}"


class KnownPrograms(Gem5Test):
    def expect(self, words, *shares):
        report = self.campaign(f"--confidence 99.9% --window spin {words}")
        for target, share in zip(report["targets"], shares, strict=True):
            with self.subTest(words, target=target["name"]):
                self.assertLessEqual(target["avf"]["low"], share)
                self.assertGreaterEqual(target["avf"]["high"], share)

    def test_a_register_live_for_half_of_the_time_and_a_half_full_cache(self):
        for isa, model in MACHINES:
            self.expect(
                f"-n 150 --machine {model} --target reg:{LIVE[isa]},l1d --set l1d.size=8KiB "
                f"-- {guest('known.c', isa)}",
                0.5,
                0.5,
            )

    def test_a_buffer_pushed_out_to_the_l2_and_a_table_in_memory(self):
        # Of the buffer's 64 lines, the L1D keeps 4. Of the first 16 pages, one is the table.
        for isa in ISAS:
            self.expect(
                "-n 300 --target l2,mem:0-0xffff --set l1d.size=256B --set l2.size=8KiB "
                f"-- {guest('known.c', isa)}",
                60 / 128,
                1 / 16,
            )

    def test_the_shared_register_program_has_its_half(self):
        report = self.campaign(
            f"-n 100 --machine atomic --target reg:s1,reg:s2 -- {guest('known_register.S')}"
        )
        live, unused = (target["avf"] for target in report["targets"])
        self.assertTrue(live["low"] < 0.5 < live["high"], live)
        self.assertEqual(unused["value"], 0)

    def test_one_physical_register_holds_the_live_value(self):
        faults = [f"target=prf.int:{n},mask=0x10000000000,at=insn:1000" for n in range(256)]
        outcomes = self.outcomes(faults, f"-- {guest('known_register.S')}")
        self.assertEqual(outcomes.count("sdc"), 1)

    def test_a_stuck_store_queue_changes_every_store_and_its_address(self):
        def stuck(field, mask):
            each = f"target=lsq:{{}}.{field},kind=stuck1,mask={mask:#x},at=cycle:0"
            return " ".join(each.format(entry) for entry in range(32))

        faults = [stuck("data", 1), stuck("data", 4), stuck("address", 1 << 60)]
        # The one store is of 0x1234, in which bit 2 is set already.
        outcomes = self.outcomes(faults, f"-- {guest('known_register.S')}")
        self.assertEqual(outcomes, ["sdc", "masked", "crash"])

    def test_arm_has_floating_point_registers(self):
        words = f"targets --backend gem5 --gem5 {GEM5} -- {guest('work.c', 'aarch64')}"
        self.assertRegex(self.upset(words).stdout, r"reg\.fp +4,?096\b")
        fault = "target=reg:d0,kind=stuck1,mask=0x10000000000000,at=cycle:0"
        self.assertNotEqual(self.outcomes([fault], f"-- {guest('work.c', 'aarch64')}"), ["masked"])


class Exactness(Gem5Test):
    """`--verify` runs each fault again in a gem5 process of its own, and fails on a difference."""

    def verified(self, words, runs):
        rows = self.campaign(f"--verify 100% -n {runs * SCALE} {SMALL} {words}")["rows"]
        self.assertEqual({row["decided_by"] for row in rows}, {"prune", "start-late"})
        self.assertGreater(len({row["outcome"] for row in rows}), 1)

    def test_flips_on_every_machine(self):
        for isa, model in MACHINES:
            with self.subTest(isa=isa, model=model):
                targets = "reg.int,l1i,l1d,l2,mem:0-0x7ffff" + ",prf.int,lsq" * (model == "o3")
                self.verified(f"--machine {model} --target {targets} -- {guest('work.c', isa)}", 6)

    def test_lasting_and_several_faults(self):
        for words in (
            "--kind stuck1 --duration 500 --period 5000 --target reg,l1d,mem:0-0x7ffff",
            "--duration 300 --target reg.int,prf.int,l1d,mem:0-0x7ffff",
            "--faults-per-run 3 --valid-only --target l1i,l2",
            "--at pc:compare#40 --target reg:sp,reg.fp",
        ):
            with self.subTest(words):
                self.verified(f"{words} -- {guest('work.c')}", 8)

    def test_a_pruned_fault_changes_not_even_a_counter(self):
        for isa, model in MACHINES:
            with self.subTest(isa=isa, model=model):
                system = f"--counters --machine {model} {SMALL} -- {guest('work.c', isa)}"
                targets = "reg.int,reg.fp,l1i,l1d,l2,mem" + ",prf.int,prf.fp,lsq" * (model == "o3")
                # A margin, unlike -n, keeps to the part of memory that the program reads.
                margin = 0.3 / SCALE**0.5
                rows = self.campaign(f"--margin {margin} --target {targets} {system}")["rows"]
                pruned = [row["decided_by"] == "prune" for row in rows]
                golden = self.counters()[pruned.index(True)]
                # Two flips that cancel, of a stack pointer that is read, force a real run.
                stack = "rsp" if isa == "x86_64" else "sp"
                idle = f" target=reg:{stack},kind=flip,mask=1,at=pc:main#1" * 2
                faults = [row["faults"] + idle for row in itertools.compress(rows, pruned)]
                for row, counters in zip(self.listed(faults, system), self.counters()):
                    self.assertEqual(row["decided_by"], "start-late")
                    self.assertEqual((row["outcome"], counters), ("masked", golden), row["faults"])

    def test_workers_change_no_result(self):
        words = f"-n 20 --target reg.int -- {guest('work.c')}"
        self.assertEqual(self.campaign(f"-j 3 {words}")["rows"], self.campaign(words)["rows"])


class Endings(Gem5Test):
    def test_each_way_to_end_gets_its_outcome(self):
        expected = {
            1: ("detected", "signal", "6"),
            2: ("crash", "signal", "11"),
            4: ("timeout", "time-limit", ""),
            8: ("detected", "exit", ""),
            16: ("detected", "detector", ""),
            32: ("no-output", "exit", ""),
            64: ("timeout", "output-limit", ""),
            128: ("sdc", "exit", ""),
            256: ("masked", "exit", ""),
            512: ("detected", "exit", ""),
        }
        faults = [*map(knob, expected), "target=reg:sp,mask=1,at=cycle:1000000000"]
        for isa in ISAS:
            with self.subTest(isa):
                rows = self.listed(
                    [fault.replace("sp", "rsp" if isa == "x86_64" else "sp") for fault in faults],
                    f"--detect alarm_bell -- {guest('acts.c', isa)}",
                )
                self.assertEqual(
                    [(row["outcome"], row["ending"], row["signal"]) for row in rows],
                    [*expected.values(), ("not-injected", "", "")],
                )

    def test_a_corrector_is_noted_and_the_run_goes_on(self):
        words = f"--corrected alarm_bell --machine atomic -- {guest('acts.c')}"
        rows = self.listed([knob(16), knob(128)], words)
        found = [(row["ending"], row["corrected_by"], row["holder_name"]) for row in rows]
        self.assertEqual(found, [("exit", "alarm_bell", "knob"), ("exit", "", "knob")])

    def test_a_change_of_timing_alone_changes_no_printed_time(self):
        for isa in ISAS:
            with self.subTest(isa):
                words = f"--counters --machine timing -- {guest('acts.c', isa)} time"
                self.assertEqual(self.outcomes([knob(1), knob(2)], words), ["masked"] * 2)
                miss, hit = self.counters()
                self.assertGreater(miss["mhpmcounter28"], hit["mhpmcounter28"])

    def test_counters_count_what_the_program_does(self):
        for model in ("o3", "atomic", "minor"):
            with self.subTest(model):
                self.listed(
                    ["target=reg:s1,mask=1,at=insn:100"],
                    f"--counters --machine {model} -- {guest('known_register.S')}",
                )
                (row,) = self.counters()
                # Stores, system calls, branches and returns.
                counts = [row[f"mhpmcounter{number}"] for number in (5, 7, 9, 11)]
                self.assertEqual(counts, [1, 2, 40_000, 2])
                self.assertAlmostEqual(row["minstret"], 80_015, delta=5)


class Confinement(Gem5Test):
    def setUp(self):
        super().setUp()
        (self.folder / "out").mkdir()
        (self.folder / "out/copy.txt").write_text("old ")
        (self.folder / "in.txt").write_text("abcdefgh")

    def test_each_run_has_its_own_files_and_offsets(self):
        # From the k-th of 8 letters on, each is changed.
        faults = [knob(1, visit) for visit in (2, 5, 5, 8)] + [knob(256, 3)]
        for words, stdin in (("copy in.txt", ""), ("copy", "abcdefgh")):
            with self.subTest(words):
                rows = self.listed(faults, f"--machine timing -- {guest('acts.c')} {words}", stdin)
                self.assertEqual([row["changed_bytes"] for row in rows], list("74410"))
                self.assertEqual((self.folder / "out/copy.txt").read_text(), "old ")

    def test_runs_share_no_pipe(self):
        outcomes = self.outcomes([knob(2, 2), knob(4, 2)], f"-- {guest('acts.c')} pipe")
        self.assertEqual(outcomes, ["masked", "masked"])

    def test_a_program_gets_no_socket(self):
        report = self.campaign(f"-n 1 --target mem -- {guest('acts.c')} socket")
        self.assertEqual(report["golden"]["exit_status"], 7)

    def test_a_program_that_removes_a_file_of_the_host_is_refused(self):
        self.refused(f"-- {guest('acts.c')} remove in.txt", "removes or renames")
        self.assertTrue((self.folder / "in.txt").exists())

    def test_a_dynamic_program_runs(self):
        for isa in ISAS[1:]:
            words = f"--machine atomic -- {guest('acts.c', isa, '-pie')}"
            self.assertEqual(self.outcomes([knob(128)], words), ["sdc"])


class OwnScripts(Gem5Test):
    def test_targets_are_named_by_path_on_each_core(self):
        system = script("--cores=2", "--slice=1000000", guest("known_register.S"))
        listing = self.upset(f"targets --backend gem5 --gem5 {GEM5} {system}").stdout
        for path in ("system.cpu1.reg", "system.cpu0.dcache", "system.ctrl.dram"):
            self.assertIn(path, listing)
        flip = "mask=1,at=insn:100"
        faults = [f"target=reg:s1,{flip},cpu=1", f"target=system.cpu1.reg:s1,{flip}"]
        rows = self.listed([*faults, f"target=reg:s1,{flip}"], system)
        self.assertEqual([row["outcome"] for row in rows], ["sdc"] * 3)
        digests = [row["output_digest"] for row in rows]
        self.assertTrue(digests[0] == digests[1] != digests[2])

    def test_a_campaign_starts_at_a_checkpoint(self):
        program = guest("known_register.S")
        # An atomic instruction takes a cycle: 30,000 of the 80,000 are done, 10,000 still live.
        self.simulate(program, options="--cpu AtomicSimpleCPU --save 30000000 saved")
        system = script("--cpu=O3CPU", "--restore=saved", program)
        report = self.campaign(f"-n 60 --verify 10% --target reg:s1 {system}")
        self.assertLess(report["golden"]["instructions"], 70_000)
        live = (report["golden"]["instructions"] - 40_000) / report["golden"]["instructions"]
        avf = report["targets"][0]["avf"]
        self.assertTrue(avf["low"] < live < avf["high"], json.dumps(avf))

    def test_a_full_system_is_judged_by_its_terminal(self):
        faults = [f"target=reg:s1,mask={mask},at=pc:0x80000008#9" for mask in (1, 256)]
        outcomes = self.outcomes(faults, script("--full-system", guest("bare.S")))
        self.assertEqual(outcomes, ["sdc", "masked"])


class BadInput(Gem5Test):
    def test_a_gem5_without_the_modules(self):
        plain = os.environ.get("UPSET_GEM5_PLAIN")
        if not plain:
            self.skipTest("UPSET_GEM5_PLAIN names no gem5 without the modules")
        self.refused(f"-- {guest('work.c')}", "lacks upset's modules", gem5=plain)

    def test_each_is_refused_before_any_run(self):
        program = f"-- {guest('acts.c')}"
        for words, message in (
            (f"--target l3 {program}", "no target 'l3'"),
            (f"--target pc:1 {program}", "write only pc"),
            (f"--observe program-flow {program}", "embedded back end"),
            (f"--exhaustive --target l2 {program}", "narrow the target or the window"),
            (f"--target lsq --machine timing {program}", "O3 model"),
            (f"--target mem:0-0x20000000 {program}", "no range of physical memory"),
            (f"--target lsq --duration 5 {program}", "a flip cannot last"),
            (f"--target reg --machine minor --duration 5 {program}", "cannot last"),
            (f"--fault target=l1d:512.0+0,mask=1,at=cycle:1 {program}", "from 0 to 511"),
            (f"--fault target=reg:s1,mask=1,at=cycle:1,cpu=1 {program}", "no cpu 1"),
            (f"-- {guest('acts.c', flags='-pie')}", "link it statically"),
            (f"--corrected turn {program}", "without any fault"),
            (f"{program} cycles", "timing alone"),
            (f"{program} abort", "dies of signal 6"),
            (script("--cpu=None", guest("acts.c")), "RiscvNone"),
            (script("--add=system.cpu[0].switched_out=True", guest("acts.c")), "cannot switch"),
            (
                script("--add=system.m=CHAOSMem(probability=0.1)", guest("acts.c")),
                "faults in the golden run",
            ),
        ):
            self.refused(words, message)
