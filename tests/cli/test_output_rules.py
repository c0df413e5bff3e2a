"""The user's rules for output, in campaigns and in `upset classify`; detectors and correctors."""

from judged import COPY, COUNT, GUARD, LARGE, LOGGED, SMALL, STAMP, JudgedTest, flip

FAULTS = [STAMP, SMALL, LARGE, COUNT, LOGGED]
# Prints the value, and fails unless the count is right.
SCORE = """test -f "$1"/files/*.log && grep -q 'count 100' "$2/stdout" &&
sed -n 's/^value *\\(.*\\),.*/\\1/p' "$2/stdout"
"""


class OutputRules(JudgedTest):
    def test_each_rule_masks_only_what_it_names(self):
        original = self.run_faults(FAULTS)
        for number, (rules, masked) in enumerate(
            [
                ("", []),
                ("--ignore-lines '^time: [0-9]+$'", [STAMP]),
                ("--relative-tolerance 0.2%", [SMALL]),
                ("--absolute-tolerance 0.5", [SMALL, LARGE]),
                ("--relative-tolerance 1% --ignore-lines time", [STAMP, SMALL, COUNT]),
                ("--only-output stdout", [LOGGED]),
                ("--only-output '*.log'", [STAMP, SMALL, LARGE, COUNT]),
                ("--ignore-output '$(touch x);.log'", [LOGGED]),
            ]
        ):
            with self.subTest(rules):
                direct = self.run_faults(FAULTS, rules)
                expected = ["masked" if fault in masked else "sdc" for fault in FAULTS]
                self.assertEqual(self.column(direct, "outcome"), expected)
                self.upset(f"classify {original} {rules} -o again{number}.db")
                self.assertEqual(self.rows(f"again{number}.db"), self.rows(direct))

    def test_a_score_splits_sdc_and_no_name_reaches_a_shell(self):
        self.script("my score; touch x", SCORE)
        database = self.run_faults(FAULTS, "--score './my score; touch x' --max-score 1.1")
        self.assertEqual(self.column(database, "score"), ["1.0", "1.001", "1.5", "", "1.0"])
        self.assertEqual(
            self.column(database, "severity"),
            ["tolerable", "tolerable", "egregious", "egregious", "tolerable"],
        )
        self.assertFalse((self.folder / "x").exists())
        self.upset(f"classify {database} -o plain.db")
        self.assertEqual(self.rows("plain.db"), self.rows(self.run_faults(FAULTS)))

    def test_sampled_runs_are_the_same_accelerated_plain_and_classified(self):
        self.script("score", SCORE)
        rules = "--ignore-lines ^time --relative-tolerance 1% --score score --max-score 2"
        campaign = "--target var:stamp,var:value,reg.int -n 60 --window pc:start#1.."
        campaign += " --detect alarmed -- ./judged input"
        self.upset(f"run -o fast.db --verify 100% {rules} {campaign}")
        self.upset(f"run -o raw.db {campaign}")
        self.upset(f"classify raw.db {rules} -o again.db")
        self.assertEqual(self.rows("again.db"), self.rows("fast.db"))
        self.assertNotEqual(self.rows("raw.db"), self.rows("fast.db"))
        self.upset(f"run -o again.db {rules} {campaign} ")
        self.refused(f"run -o again.db {campaign}", "rule.")

    def test_wrong_rules(self):
        self.script("silent", "true")
        self.script("low", "echo 3")
        self.write("plain", "echo 1")
        database = self.run_faults([STAMP])
        for rules, part in [
            ("--only-output stdot", "<stdout>"),
            ("--ignore-output '*'", "no output"),
            ("--ignore-lines '('", "regular expression"),
            (r"--ignore-lines '\d+'", "[0-9]"),
            ("--relative-tolerance much", "much"),
            ("--score low", "--min-score"),
            ("--min-score 1", "--score"),
            ("--score low --min-score high", "high"),
            ("--score plain --min-score 1", "executable"),
            ("--score silent --min-score 1", "no score"),
            ("--score low --min-score 4", "egregious"),
        ]:
            self.refused(f"run -n 1 {rules} -- ./judged input", part)
            self.refused(f"classify {database} {rules} -o new.db", part)
        self.refused(f"classify {database}", "-o")
        self.refused(f"classify {database} -o {database}", "exists")
        self.refused("run --observe program-flow --ignore-lines a -- ./judged", "program-flow")


class Detection(JudgedTest):
    def test_wrong_output_before_a_detector_follows_the_rules(self):
        faults = [GUARD, f"{GUARD} {STAMP}", f"{GUARD} {LARGE}", LARGE]
        database = self.run_faults(faults, "--detect alarmed --verify 100%")
        self.assertEqual(self.column(database, "wrong_output"), ["0", "1", "1", ""])
        self.upset(f"classify {database} --ignore-lines time -o lenient.db")
        self.assertEqual(self.column("lenient.db", "wrong_output"), ["0", "0", "1", ""])

    def test_a_corrected_run_goes_on_and_has_the_latency_of_a_detected_one(self):
        faults = [COPY, f"{COPY} {LOGGED}", flip("copies", 1), STAMP]
        corrected = self.rows(self.run_faults(faults, "--corrected recovered --verify 100%"))
        detected = self.rows(self.run_faults(faults, "--detect recovered"))
        self.assertEqual([row["outcome"] for row in corrected], ["masked", "sdc", "masked", "sdc"])
        self.assertEqual([row["corrected_by"] for row in corrected], ["recovered"] * 3 + [""])
        self.assertEqual(
            [row["correction_latency"] for row in corrected], [row["latency"] for row in detected]
        )
        self.refused("run --corrected start -- ./judged input", "without any fault")
        self.refused("run --detect-within 5 -- ./judged input", "--detect")
        self.refused("run --detect alarmed --detect-within 5 --exhaustive -- ./judged", "together")
