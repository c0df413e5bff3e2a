"""The example on the real kernel. What each fault must do follows from the kernel's source."""

import json
import shlex
import shutil
import subprocess
import unittest

from harness import BUILD, CliTest

EXAMPLE = BUILD / "examples/freertos"
GROUPS = ",".join(
    f"freertos.{group}"
    for group in ("globals", "current-tcb", "ready-tcbs", "ready-lists", "delayed-lists", "queues")
)
BEHAVIOURS = ("crash", "freeze", "degradation", "silent")


def flip(site, mask, at):
    return shlex.quote(f"--fault=target=var:{site},kind=flip,mask={mask:#x},at={at}")


@unittest.skipUnless(EXAMPLE.exists(), "the build has no UPSET_FREERTOS")
class FreeRtos(CliTest):
    def setUp(self):
        super().setUp()
        for variant in ("control", "control-hardened"):
            for width in (32, 64):
                shutil.copy(EXAMPLE / f"{variant}-rv{width}", self.folder)

    def study(self, words, firmware="control-rv32"):
        (self.folder / "study.db").unlink(missing_ok=True)
        return self.campaign(f"--board virt -o study.db {words} -- ./{firmware}")

    def behaviour(self, report):
        (row,) = self.table(report, "behaviour")
        (name,) = (name for name in BEHAVIOURS if row[name] == 1)
        return name

    def test_the_console_output_is_that_of_qemu_system(self):
        for name in sorted(path.name for path in self.folder.glob("control-*")):
            with self.subTest(name):
                words = "-M virt -bios none -icount shift=0,sleep=off -nographic -kernel"
                expected = subprocess.run(
                    [f"qemu-system-riscv{name[-2:]}", *words.split(), self.folder / name],
                    stdin=subprocess.DEVNULL,
                    capture_output=True,
                    text=True,
                    check=True,
                    timeout=self.patience,
                ).stdout
                self.assertEqual(expected.count(" 0 wrong"), 3)
                self.assertEqual(self.upset(f"sim --board virt -- ./{name}").stdout, expected)

    def test_the_groups_have_the_sizes_of_the_kernels_structures(self):
        # A list has 5 words. A TCB has 16 and a name of 8 bytes, then a word and a byte to notify.
        for width in (32, 64):
            report = self.study(f"-n 1 --target {GROUPS}", f"control-rv{width}")
            bits = {target["name"][9:]: target["bits"] for target in report["targets"]}
            self.assertEqual(bits["ready-lists"], 4 * 5 * width)
            self.assertEqual(bits["delayed-lists"], 2 * 5 * width)
            self.assertEqual(bits["current-tcb"], 16 * width + 64 + 32 + 8)
            self.assertEqual(bits["ready-tcbs"], bits["current-tcb"])
            self.assertEqual(bits["queues"], 17 * width + 16)

    def test_known_faults_have_their_behaviour(self):
        for expected, site, mask, at in [
            ("crash", "uxTopReadyPriority", 1 << 24, "pc:vTaskSwitchContext#20"),
            ("freeze", "uxSchedulerSuspended", 2, "time:500us"),
            ("silent", "pxCurrentTCB->pcTaskName", 1, "time:500us"),
        ]:
            with self.subTest(site):
                self.assertEqual(self.behaviour(self.study(flip(site, mask, at))), expected)

    def test_a_wrong_result_is_a_degradation_at_any_tolerance(self):
        report = self.study("--tolerance 100% " + flip("tallies[0].checksum", 1, "time:500us"))
        self.assertEqual(self.behaviour(report), "degradation")

    def test_a_task_that_never_wakes_is_named(self):
        # The last delayed task is to wake far in the future. The others stay ahead of it.
        sleeper = "((TCB_t*)pxDelayedTaskList->xListEnd.pxPrevious->pvOwner)->xStateListItem"
        report = self.study(flip(sleeper + ".xItemValue", 1 << 20, "time:480us"))
        self.assertEqual(self.behaviour(report), "degradation")
        self.assertNotEqual(self.rows("study.db")[0]["deviating_task"], "")

    def test_a_late_system_is_judged_by_the_tolerance_without_a_new_run(self):
        # Four ticks are lost, of about 32.
        self.study(flip("xTickCount", 4, "pc:xTaskIncrementTick#8"))
        self.assertEqual(self.rows("study.db")[0]["outcome"], "masked")
        for tolerance, is_silent in (("2%", False), ("20%", True)):
            done = self.upset(f"report --format json --tolerance {tolerance} study.db")
            report = json.loads(done.stdout)["campaigns"][0]
            self.assertEqual(self.behaviour(report) == "silent", is_silent)
        (sweep,) = self.table(report, "tolerance_sweep")
        self.assertEqual((sweep["2%"]["value"], sweep["20%"]["value"]), (1, 0))

    def test_other_output_rules_keep_the_timing_and_the_tolerance(self):
        self.study("--tolerance 7% -n 60 --target var:xTickCount,var:tallies")
        self.upset("classify study.db --ignore-lines results -o lenient.db")
        before, after = self.rows("study.db"), self.rows("lenient.db")
        self.assertNotEqual([row["outcome"] for row in before], [row["outcome"] for row in after])
        self.assertEqual([row["deviation"] for row in before], [row["deviation"] for row in after])
        self.assertIn("tolerance of 7%", self.upset("report lenient.db").stdout)

    def test_the_queue_and_the_mutex_are_found_on_the_heap_once_they_exist(self):
        def offset(site, at):
            self.study(flip(site + ".uxLength", 1, at))
            row = self.rows("study.db")[0]
            return row["outcome"] != "not-injected" and row["holder_offset"]

        for number, handle in enumerate(("results", "crc_mutex", "results")):
            expected = offset(f"(*(Queue_t*){handle})", "time:500us")
            self.assertTrue(expected)
            self.assertEqual(offset(f"freertos::queues[{number}]", "time:500us"), expected)
        self.assertFalse(offset("freertos::queues[0]", "pc:main#1"))

    def test_the_ready_tasks_are_the_four_that_wait_while_the_first_runs(self):
        def offset(site):
            self.study(flip(site + ".uxPriority", 1, "pc:control_task#1"))
            return self.rows("study.db")[0]["holder_offset"]

        ready = [offset(f"freertos::ready_tcbs[{number}]") for number in range(5)]
        self.assertEqual((len(set(ready)), ready[4]), (4, ready[0]))
        self.assertEqual(ready[0], offset("(*(TCB_t*)xIdleTaskHandle)"))
        self.assertNotIn(offset("(*pxCurrentTCB)"), ready)

    def test_the_equations_hold_for_each_field(self):
        report = self.study("-n 30 --per-field --target freertos.globals")
        fields = {row["target"]: row for row in self.table(report, "fields")}
        self.assertIn("var:uxPendedTicks", fields)
        for row in self.table(report, "behaviour"):
            misbehaviours = 30 - row["silent"]
            field = fields[row["target"]]
            self.assertAlmostEqual(field["consistency"]["value"], misbehaviours / 30)
            for name in BEHAVIOURS[:3] if misbehaviours else ():
                self.assertAlmostEqual(field[f"{name}_ratio"]["value"], row[name] / misbehaviours)
        first = [row["field"] for row in self.table(report, "triplicate")]
        self.assertIn("uxSchedulerSuspended", first)
        self.assertNotIn("uxTaskNumber", first)
        self.assertIn("Fields to triplicate first", self.upset("report study.db").stdout)
        self.assertIn("by tolerance", self.upset("report --format html study.db").stdout)

    def test_acceleration_changes_no_row(self):
        for firmware, model in [
            ("control-rv32", "-n 120"),
            ("control-rv64", "-n 30 --faults-per-run 2"),
            ("control-hardened-rv32", "-n 20 --kind random --corrected guard_repair"),
            ("control-rv32", "-n 15 --machine inorder --detect assertion_failed"),
            ("control-rv32", "-n 30 --until time:1ms"),
        ]:
            with self.subTest(model):
                self.study(f"--target {GROUPS} {model}", firmware)
                fast = self.rows("study.db")
                self.study(f"--target {GROUPS} {model} --accel none", firmware)
                self.assertEqual(fast, self.rows("study.db"))

    def test_a_loop_through_a_critical_section_is_no_proven_hang(self):
        # A sender that finds the count too high retries for ever, and the tick still preempts it.
        self.study("--verify 100% -n 40 --target var:freertos::queues[].uxMessagesWaiting")
        self.assertIn("timeout", [row["outcome"] for row in self.rows("study.db")])

    def test_the_hardened_variant_fails_less(self):
        for name in ("control", "control-hardened"):
            words = "--board virt -n 400 --target freertos.ready-lists"
            self.upset(f"run {words} -o {name}.db -- ./{name}-rv32")
        done = self.upset("compare --format json control.db control-hardened.db")
        self.assertEqual(
            json.loads(done.stdout)["comparison"]["failures"]["rows"][0]["verdict"], "better"
        )

    def test_firmware_without_dwarf_runs_and_says_what_the_groups_lack(self):
        strip = ["riscv64-unknown-elf-strip", self.folder / "control-rv32"]
        words = "run --board virt --target freertos.globals -- ./control-rv32"
        self.refused(words.replace("globals", "global"), "freertos.ready-tcbs")
        subprocess.run([*strip, "--strip-debug"], check=True)
        self.refused(words, "DWARF", "-g")
        report = self.study(flip("uxSchedulerSuspended", 2, "time:500us"))
        self.assertEqual(self.behaviour(report), "freeze")
        subprocess.run(strip, check=True)
        self.refused(words, "stripped")

    def test_a_linux_program_has_no_kernel_and_no_tolerance(self):
        self.refused("run --target freertos.queues -- ./sum", "pxCurrentTCB")
        self.refused("run --tolerance 5% -- ./sum", "--board")
