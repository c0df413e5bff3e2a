"""What to protect, comparisons and limits on rates, on programs whose answers are planted."""

import json
import shutil

from harness import BUILD, CliTest, table_fault

MEMORY = "--machine functional --target mem --margin 2%"


class AnswersTest(CliTest):
    def setUp(self):
        super().setUp()
        shutil.copy(BUILD / "tests/guests/report_weak", self.folder / "weak")

    def test_the_planted_variable_is_ranked_first(self):
        for options in (MEMORY, MEMORY + " --seed 2", "--target l1d,l2,mem --margin 2%"):
            with self.subTest(options):
                tables = self.campaign(f"{options} --details -- ./weak")["tables"]
                sites = [row["site"] for row in tables["ranking"]["rows"]]
                self.assertEqual(sites[0], "weak")
                self.assertIn("passing", sites)
                self.assertEqual(tables["ranking"]["rows"][0]["bytes"], 2048)
                source = [
                    row["text"] for row in tables["source"]["rows"] if row["share_of_failures"]
                ]
                self.assertIn("        uint64_t value = weak[i];", source)

    def test_triplication_is_a_gain_and_padding_is_none(self):
        names = ["plain", "triplicated", "idle-memory", "idle-time"]
        failing = {}
        for name in names:
            more = "--set mem.size=2GiB" if name == "idle-memory" else ""
            campaign = self.campaign(f"{MEMORY} {more} -o {name} -- ./weak {name}")
            failing[name] = campaign["targets"][0]
        # The rates do fall, so a comparison of those would be deceived.
        for name in names[2:]:
            self.assertLess(failing[name]["avf"]["high"], failing["plain"]["avf"]["low"])

        report = json.loads(self.upset("compare --format json " + " ".join(names)).stdout)
        rows = {row["variant"]: row for row in report["comparison"]["sdc"]["rows"]}
        self.assertEqual(rows["triplicated"]["verdict"], "better")
        # Every flip in the variable's 2,048 bytes was an SDC, through nearly the whole run.
        planted = 2048 * 8 * report["campaigns"][0]["golden"]["instructions"]
        difference = rows["triplicated"]["difference"]
        self.assertTrue(difference["low"] < -planted < difference["high"], difference)
        for name in names[2:]:
            self.assertIn(rows[name]["verdict"], ("not significant", "worse"))
        self.assertRegex(
            self.upset("compare plain triplicated").stdout, r"triplicated +mem +better "
        )

    def test_an_exhaustive_campaign_ranks_exactly(self):
        tables = self.campaign("--target var:table --exhaustive --details -- ./sum")["tables"]
        whole = {"value": 1, "low": None, "high": None}
        self.assertEqual(tables["protection"]["rows"][0]["share_of_failures"], whole)
        self.assertEqual(tables["functions"]["rows"][0]["name"], "sum")

    def test_observing_the_flow_gives_the_hardware_vulnerability_of_a_full_campaign(self):
        common = "--machine o3 --target reg,prf.int -n 200"
        full = self.campaign(f"{common} -- ./sum")
        flow = self.campaign(f"{common} --observe program-flow -- ./sum")
        for layers, target in zip(full["tables"]["layers"]["rows"], flow["targets"], strict=True):
            self.assertEqual(layers["hardware_vulnerability"], target["not_masked"])
            self.assertGreater(target["not_masked"]["value"], 0)
            self.assertIsNone(target["avf"])

    def test_coverage_counts_the_named_detector(self):
        # Only the highest bit of a byte takes the sum over the alarm's level.
        self.write("list", "\n".join(table_fault(0, 1 << bit) for bit in range(8)))
        tables = self.campaign("--faults list --detect alarm_raised -o db -- ./sum")["tables"]
        self.assertEqual(tables["coverage"]["rows"][0]["coverage"]["value"], 1 / 8)
        self.assertRegex(
            self.upset("report db --detect-within 1").stdout, r"alarm_raised +0 +8 +0%"
        )

    def test_a_rate_above_its_limit_fails_after_the_report(self):
        run = "run --target var:table --at pc:sum#1 -n 100 -o db"
        done = self.upset(f"{run} --max-rate sdc=2% -- ./sum", status=1)
        self.assertIn("Golden run", done.stdout)
        self.assertIn("db fails --max-rate: the rate of sdc in var:table", done.stderr)
        # With no crash in 100 runs, the bound is 6.2%.
        self.upset("report db --max-rate crash=6.3%")
        self.upset("report db --max-rate crash=6.1%", status=1)
        self.upset("report db --max-rate crash=50% --max-rate failures=99%", status=1)
        self.write("limits.toml", 'max-rate = { sdc = "2%" }')
        self.upset(f"{run} limits.toml -- ./sum", status=1)
        self.upset(f"{run} limits.toml --max-rate sdc=100% -- ./sum")

    def test_wrong_requests_are_refused(self):
        self.upset("run --target reg -n 10 -o db -- ./sum")
        self.refused("run --max-rate sdk=2% -- ./sum", "'sdk'", "sdc")
        self.refused("report db --max-rate sdc=2", "--max-rate sdc")
        self.refused("report db --max-rate sdc", "OUTCOME=RATE")
        self.refused("report db --rank-by masked", "'masked'")
        self.refused("compare db", "two databases")
        self.refused("compare db db -o db", "holds a campaign's results")
