"""Firmware on a board: beside qemu-system, and where the answer follows from its source."""

import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

from harness import BUILD, CliTest

FIRMWARE = BUILD / "tests/board"
PART = (Path(__file__).parent.parent / "board/part.toml").read_text()
QEMU = (
    "-M virt -bios none -icount shift=0,sleep=off -display none -monitor none "
    "-chardev stdio,id=all,mux=on -serial chardev:all "
    "-semihosting-config enable=on,target=native,chardev=all -kernel"
)


class BesideQemu(CliTest):
    def test_firmware_prints_and_exits_as_under_qemu(self):
        for name in ("machine", "aes", "bits", "fft"):
            for bits in (32, 64):
                image = FIRMWARE / f"{name}-rv{bits}"
                expected = subprocess.run(
                    [f"qemu-system-riscv{bits}", *QEMU.split(), image],
                    cwd=self.folder,
                    stdin=subprocess.DEVNULL,
                    capture_output=True,
                    text=True,
                    timeout=self.patience,
                )
                self.assertEqual(expected.returncode, 7 if name == "machine" else 0)
                for machine in ("functional", "inorder", "o3"):
                    with self.subTest(image=image.name, machine=machine):
                        words = f"sim --board virt --machine {machine} -- {image}"
                        done = self.upset(words, status=expected.returncode)
                        self.assertEqual(done.stdout, expected.stdout)


class OnAPart(CliTest):
    """The firmware ticks each millisecond, and then sums the sensor's value 500 times."""

    def setUp(self):
        super().setUp()
        self.write("part.toml", PART)
        shutil.copy(FIRMWARE / "part-rv32", self.folder / "part")

    def sim(self, words, status=0):
        return self.upset(f"sim --board part.toml {words} -- part", status=status)

    def result(self, fault, words="--until time:8.5ms"):
        (self.folder / "f.db").unlink(missing_ok=True)
        self.upset(f"run --board part.toml {words} --fault {fault} -o f.db -- part")
        return self.rows("f.db")[0]

    def test_inputs_come_at_their_times_and_outputs_are_listed(self):
        done = self.sim("--until time:4.5ms --output-var total")
        # Source 5 interrupts, and then the UART, which is source 10.
        self.assertEqual(done.stdout, "tick 1\ntick 2\n5tick 3\nGO0tick 4\n")
        total = (500 * (10 + 10 + 20 + 20)).to_bytes(4, "little").hex(" ")
        lines = [f"actuator = {value + 1:#010x}" for value in (10, 10, 20, 20)]
        self.assertEqual(done.stderr.splitlines(), [*lines, f"total = {total}"])

    def test_each_kind_of_end(self):
        for end, printed in (
            ("control", ""),
            ("control#3", "tick 1\ntick 2\n5"),
            ("'text:1\\nti'", "tick 1\nti"),
            ("1.5ms", "tick 1\n"),
            ("control#3 --until 1.5ms", "tick 1\n"),
        ):
            for machine in ("functional", "o3"):
                self.assertEqual(self.sim(f"--machine {machine} --until {end}").stdout, printed)

    def test_stdin_reaches_the_uart_only_if_named(self):
        self.write("typed", "abc")
        self.assertEqual(self.sim("--stdin typed --until 0.5ms").stdout, "ABC0")

    def test_a_watchdog_that_is_not_fed_detects(self):
        row = self.result("target=var:key,mask=1,at=time:1.5ms")
        self.assertEqual((row["outcome"], row["detector"]), ("detected", "watchdog"))

    def test_a_slow_watchdog_still_detects_and_counts_as_a_mechanism(self):
        words = "--board part.toml --set board.watchdog.timeout=50ms --until control#4 "
        words += "--fault target=var:halts,mask=1,at=time:2ms -o w.db --detect-within {} -- part"
        for limit, in_time in (("51ms", 1), ("49ms", 0)):
            row = self.campaign(words.format(limit))["tables"]["coverage"]["rows"][0]
            self.assertEqual((row["mechanism"], row["detected"]), ("watchdog", in_time))
        # It was last fed during the second tick.
        self.assertAlmostEqual(int(self.rows("w.db")[0]["latency"]), 50_000_000, delta=100_000)
        self.refused("run " + words.format(1000), "--detect-within")

    def test_sleeps_count_as_time_on_every_machine(self):
        for machine, ticks in (("functional", 8_000_000), ("inorder", 800_000), ("o3", 800_000)):
            report = self.campaign(
                f"--board part.toml --until 8ms --machine {machine} --target var:key -n 1 -- part"
            )
            exposure = report["targets"][0]["failing_bit_cycles"]["value"] / 32
            self.assertEqual(report["clock"], "nanosecond" if ticks > 1e6 else "cycle")
            self.assertAlmostEqual(exposure / ticks, 1, delta=0 if ticks > 1e6 else 0.15)

    def build(self, source):
        self.write("code.S", ".globl _start\n_start:\n" + source.replace(";", "\n") + "\n")
        words = "-march=rv32imac_zicsr -mabi=ilp32 -nostdlib -Wl,-Ttext=0x80000000 code.S -o code"
        subprocess.run(["riscv64-unknown-elf-gcc", *words.split()], cwd=self.folder, check=True)

    def test_a_golden_run_that_fails_in_a_handler_is_refused(self):
        finish = "li t0, 0x100000; li t1, 0x5555; sw t1, 0(t0)"
        self.build(finish)
        self.upset("sim --board virt -- code")
        start = "la t0, 1f; csrw mtvec, t0; sfence.vma; .balign 4; 1: "
        for handler in (finish, "j 1b", "unimp"):
            self.build(start + handler)
            self.refused("run --board virt -- code", "illegal instruction")

    def test_a_trap_that_the_golden_run_did_not_take_is_a_crash(self):
        row = self.result("target=reg:sp,mask=0x80000000,at=pc:control#2")
        self.assertEqual((row["outcome"], row["signal"]), ("crash", "11"))

    def test_the_handler_of_such_a_trap_may_detect_or_correct_it(self):
        self.build(
            "la t0, handler; csrw mtvec, t0; li s0, 0x80001000; use: csrr t2, mscratch;"
            "lw a0, 0(s0); li t0, 0x100000; li t1, 0x5555; sw t1, 0(t0); .balign 4;"
            "handler: li t0, 40000; 1: addi t0, t0, -1; bnez t0, 1b;"
            "soon: beqz s1, 2f; repair: li s0, 0x80001000; mret;"
            "2: li t0, 40000; 3: addi t0, t0, -1; bnez t0, 3b; late: j late"
        )
        words = "run --board virt --timeout-factor 100000 --fault target=reg:s0,mask=0x80000000,"
        words += "at=pc:use -o h.db --machine {} --accel {} {} -- code"
        repairable = "--fault target=reg:s1,mask=1,at=pc:use"
        for machine, accel in (("functional", "none"), ("functional", "exact"), ("o3", "exact")):
            for options, outcome, latency in (
                ("--detect handler", "detected", "2"),
                ("--detect soon", "detected", "80004"),
                ("--detect late", "crash", "1"),
                (f"--corrected repair {repairable}", "masked", ""),
                (f"--detect late {repairable}", "crash", "1"),
            ):
                self.upset(words.format(machine, accel, options))
                row = self.rows("h.db")[0]
                self.assertEqual((row["outcome"], row["latency"]), (outcome, latency), options)
                story = self.upset("replay h.db 0").stdout
                self.assertIn("s0 is 0x1000, not 0x80001000", story)
                self.assertEqual("to 0x1000\n" in story, repairable not in options)
                self.assertEqual("an access fault at 0x80000014" in story, outcome == "crash")
                (self.folder / "h.db").unlink()

    def test_a_recovery_that_repairs_nothing_is_a_timeout_wherever_the_limit_falls(self):
        self.build(
            "la t0, handler; csrw mtvec, t0; li s0, 0x80001000; use: lw a0, 0(s0);"
            "li t0, 0x100000; li t1, 0x5555; sw t1, 0(t0); .balign 4;"
            "handler: nop; nop; nop; repair: nop; nop; nop; nop; nop; nop; mret"
        )
        words = "run --board virt --corrected repair --fault target=reg:s0,mask=0x80000000,"
        words += "at=pc:use --timeout-factor {0} --accel {1} -o {0}{1}.db -- code"
        for factor in range(1000, 1011):
            for accel in ("none", "exact"):
                with self.subTest(factor=factor, accel=accel):
                    self.upset(words.format(factor, accel))
                    self.assertEqual(self.rows(f"{factor}{accel}.db")[0]["outcome"], "timeout")

    def test_a_window_closes_when_its_function_or_handler_returns(self):
        self.build(
            "la t0, handler; csrw mtvec, t0; li s0, 50; 1: jal work; ecall; addi s0, s0, -1;"
            "bnez s0, 1b; li t0, 0x100000; li t1, 0x5555; sw t1, 0(t0);"
            "work: nop; nop; ret; .balign 4;"
            "handler: csrr t0, mepc; addi t0, t0, 4; csrw mepc, t0; nop; mret"
        )
        for function, instructions in (("work", 3), ("handler", 5)):
            words = f"--board virt --target reg:s0 --window {function} -n 1 -o {function}.db"
            self.upset(f"run {words} -- code")
            with closing(sqlite3.connect(self.folder / f"{function}.db")) as database:
                exposure = database.execute("SELECT exposure FROM targets").fetchone()[0]
            self.assertEqual(exposure, 50 * instructions)

    def test_runs_of_different_lengths_are_not_compared(self):
        words = (
            "run --board part.toml --target var:key --duration 1ms --until {0} -o {0}.db -- part"
        )
        for end in ("6ms", "12ms"):
            self.upset(words.format(end))
        self.assertIn("for=1ms", self.rows("6ms.db")[0]["faults"])
        self.assertIn("conditions differ", self.upset("compare 6ms.db 12ms.db").stdout)

    def test_a_sleep_with_interrupts_off_is_a_timeout(self):
        self.write(
            "part.toml", PART[: PART.index("[watchdog]")] + "[register.w]\naddress=0x40001000"
        )
        self.assertEqual(self.result("target=var:halts,mask=1,at=time:2ms")["outcome"], "timeout")
        # A busy loop goes on to the end, without its output.
        self.assertEqual(self.result("target=var:halts,mask=2,at=time:2ms")["outcome"], "sdc")

    def test_a_variable_counts_only_as_named_output(self):
        fault = "target=var:total,mask=4,at=time:1.5ms"
        self.assertEqual(self.result(fault)["outcome"], "masked")
        self.assertEqual(self.result(fault, "--until 3ms --output-var total")["outcome"], "sdc")

    def test_control_registers_matter_when_they_are_used(self):
        for site, mask, outcome, has_effect in (
            ("mscratch", 1, "masked", False),
            ("mepc", 4, "masked", False),
            ("mie", 0x80, "detected", True),
            ("mtvec", 0x80000000, "crash", True),
        ):
            row = self.result(f"target=csr:{site},mask={mask},at=pc:control#2")
            self.assertEqual(
                (row["outcome"], row["first_effect"] != ""), (outcome, has_effect), site
            )

    def test_sites_have_the_width_and_the_addresses_of_the_part(self):
        targets = self.upset("targets --board part.toml -- part").stdout
        self.assertRegex(targets, rf"reg.int +{31 * 32}\b")
        self.assertRegex(targets, rf"mem +{8 * 1280 * 1024:,}\b")
        words = "run --board part.toml --until 1ms --fault target={},at=insn:1 -- part"
        self.refused(words.format("reg:s1,mask=0x100000000"), "32")
        self.refused(words.format("mem:0x1000,mask=1"), "0x80000000")

    def test_a_campaign_can_be_replayed_without_its_board_file(self):
        words = "--until 4.5ms --machine inorder --counters --target reg.int -n 30 -o c.db"
        self.upset(f"run --board part.toml {words} -- part")
        (self.folder / "part.toml").unlink()
        row = next(row for row in self.rows("c.db") if row["outcome"] != "masked")
        self.assertIn(row["outcome"], self.upset(f"replay c.db {row['run']}").stdout)

    def test_what_is_wrong_with_a_set_up_is_named(self):
        self.refused("run -- part", "--board")
        self.refused("run --board virt -- sum", "--board")
        self.refused("run --until main -- sum", "--board")
        self.refused("run --board virt --until 3ms -- part", "0x40000000", "[register.NAME]")
        self.refused("run --board part.toml --max-instructions 100000 -- part", "--until")
        self.refused("run --board part.toml --until insn:5 -- part", "SYMBOL")
        self.refused("run --board part.toml --until 0.1ms -- part", "--output-var")
        self.refused("run --target csr -- sum", "--board")
        for old, new, part in (
            ('"2.5ms"\n', '"0.5ms"\n', "watchdog"),
            ("0x8000_0000", "0x2000_0000", "0x80000000"),
            ("0x8004_0000", "0x8003_0000", "overlap"),
            ('"256KiB"', "1000", "4KiB"),
            ("value = 10", "vlaue = 10", "register.sensor.vlaue"),
            ('register = "sensor"', 'register = "sense"', "input.warmer.register"),
            ("[ram.main]", "[ram]", "[ram.NAME]"),
            ("100MHz", "5GHz", "1GHz"),
        ):
            self.write("bad.toml", new.join(PART.rsplit(old, 1)))
            self.refused("run --board bad.toml --until 3ms -- part", part)
