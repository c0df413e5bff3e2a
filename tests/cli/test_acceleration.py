"""--exhaustive, --verify, --counters, and what reports say of the steps."""

import json
import shutil

from harness import BUILD, CliTest


class Acceleration(CliTest):
    def copy(self, guest):
        shutil.copy(BUILD / "tests/guests" / guest, self.folder / guest)

    def test_an_exhaustive_campaign_gives_the_exact_rate_and_an_estimate(self):
        # s1 is set by the second instruction and stored by the 40,007th, of 80,019.
        self.copy("known_register")
        words = "--exhaustive --machine functional --target reg:s1 -- ./known_register"
        done = self.upset("run --format json " + words)
        self.assertRegex(done.stderr, r"128 runs to make, which should take about \d+ s")
        campaign = json.loads(done.stdout)["campaigns"][0]
        self.assertEqual(campaign["golden"]["instructions"], 80_019)
        target = campaign["targets"][0]
        self.assertAlmostEqual(target["failing_bit_cycles"]["value"], 64 * 40_005 + 32, places=3)
        self.assertIsNone(target["avf"]["low"])

    def test_a_target_that_nothing_reads_is_masked_without_a_run(self):
        campaign = self.campaign("--exhaustive --target mem:0x10000000-0x10000010 -- ./sum")
        self.assertEqual((campaign["runs"], campaign["targets"][0]["avf"]["value"]), (0, 0))

    def test_an_exhaustive_campaign_takes_only_single_flips(self):
        self.refused("run --exhaustive --kind stuck0 -- ./sum", "--exhaustive")
        self.refused("run --exhaustive -n 5 -- ./sum", "--exhaustive")

    def test_a_verified_campaign_has_the_same_rows(self):
        self.upset("run -n 200 --kind random -o plain.db -- ./sum")
        self.upset("run -n 200 --kind random --verify 100% -o checked.db -- ./sum")
        self.assertEqual(self.rows("plain.db"), self.rows("checked.db"))

    def test_the_report_accounts_for_every_run_by_its_step(self):
        campaign = self.campaign("-n 200 -- ./sum")
        steps = campaign["decided_by"]
        self.assertEqual(sum(step["runs"] for step in steps.values()), campaign["runs"])
        self.assertGreater(steps["prune"]["runs"], 0)
        self.assertEqual(
            list(self.campaign("-n 9 --accel none -o b.db -- ./sum")["decided_by"]), ["simulation"]
        )

    def test_a_fault_that_nothing_reads_leaves_the_counters_of_a_plain_run(self):
        self.upset("sim --stats plain.json -- ./sum")
        self.upset(
            "run --counters --fault target=reg:ft9,kind=flip,mask=1,at=insn:9 -o c.db -- ./sum"
        )
        plain = json.loads((self.folder / "plain.json").read_text())["counters"]
        self.assertEqual(len(plain), 20)
        self.assertEqual(json.loads(self.rows("c.db")[0]["counters"]), plain)

    def test_a_program_that_needs_what_we_lack_is_refused(self):
        self.copy("cli_needs")
        for feature in ("threads", "fork", "sockets"):
            self.refused(f"run -- ./cli_needs {feature}", feature)
