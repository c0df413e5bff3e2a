"""Firmware on a board: beside qemu-system, and where the answer follows from its source."""

import shutil
import subprocess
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

    def test_a_trap_that_the_golden_run_did_not_take_is_a_crash(self):
        row = self.result("target=reg:sp,mask=0x80000000,at=pc:control#2")
        self.assertEqual((row["outcome"], row["signal"]), ("crash", "11"))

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
        self.upset("run --board part.toml --until 4.5ms --target reg.int -n 30 -o c.db -- part")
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
