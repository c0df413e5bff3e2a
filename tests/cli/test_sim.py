"""Single runs, and the commands that only print."""

import json

from harness import CliTest, table_fault


class Sim(CliTest):
    def test_streams_and_status_pass_through(self):
        self.write("input", "from a file")
        self.assertEqual(self.upset("sim -- ./sum stdin", stdin="piped").stdout, "36\npiped")
        self.assertEqual(self.upset("sim --stdin input -- ./sum stdin").stdout, "36\nfrom a file")
        self.assertEqual(self.upset("sim --env A=0 --env A=b,c -- ./sum env A").stdout, "36\nb,c\n")
        self.upset("sim -- ./sum exit 7", status=7)

    def test_a_signal_gives_128_plus_its_number_and_a_remark(self):
        self.assertIn("upset: ", self.upset("sim -- ./sum crash", status=139).stderr)

    def test_a_faulty_run_writes_only_where_it_is_told_to(self):
        fault = f"--fault {table_fault(0, 0x2)}"
        self.assertEqual(self.upset(f"sim {fault} -- ./sum write out").stdout, "38\n")
        self.assertFalse((self.folder / "out").exists())
        self.upset(f"sim {fault} --files faulty -- ./sum write out")
        self.assertEqual((self.folder / "faulty/out").read_text(), "38\n")
        self.upset("sim -- ./sum write out")
        self.assertEqual((self.folder / "out").read_text(), "36\n")

    def test_a_detector_and_an_idle_fault_are_told(self):
        self.upset(f"sim --detect alarm_raised --fault {table_fault(0, 0x80)} -- ./sum", status=123)
        late = self.upset("sim --fault target=pc,mask=4,at=insn:99999999 -- ./sum")
        self.assertRegex(late.stderr, "not.injected")

    def test_statistics_agree_with_the_golden_run(self):
        self.upset("sim --stats stats.json -- ./sum")
        stats = json.loads((self.folder / "stats.json").read_text())
        golden = self.campaign("-n 1 -- ./sum")["golden"]
        self.assertEqual(stats["instructions"], golden["instructions"])
        self.assertEqual(stats["cycles"], golden["cycles"])
        self.assertEqual(stats["counters"]["mcycle"], golden["cycles"])


class Listings(CliTest):
    def test_targets_come_with_their_bits(self):
        listing = self.upset("targets --set l1d.size=32KiB -- ./sum").stdout
        self.assertRegex(listing, r"(?m)^reg +4,032 +yes")
        self.assertRegex(listing, r"(?m)^l1d +262,144 +yes")
        self.assertNotIn("l1d", self.upset("targets --machine functional -- ./sum").stdout)

    def test_help_is_by_command(self):
        self.assertIn("export", self.upset("--help").stdout)
        self.assertIn("--probability", self.upset("run --help").stdout)
        self.assertNotIn("--probability", self.upset("sim --help").stdout)
