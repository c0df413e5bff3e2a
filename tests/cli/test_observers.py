"""The options that choose an observer or a lossy shortcut."""

from harness import CliTest

CAMPAIGN = "--machine o3 --target prf.int -n 10 -- ./sum"
LIMITS = {"idle-limit": "100000", "manifestation-limit": "100000"}
KEYS = ["observe", "observe-timing", "early-switch", "gefin", *LIMITS]


class Observers(CliTest):
    def test_each_choice_is_part_of_the_identity(self):
        self.upset(f"run -o plain.db {CAMPAIGN}")
        flow = {"observe": "program-flow"}
        switching = {"gefin": "early-fwd-sw", **LIMITS}
        for options, expected in [
            ("--observe program-flow", flow),
            ("--observe program-flow --observe-timing", flow | {"observe-timing": "true"}),
            ("--idle-limit 1_000", {"idle-limit": "1000"}),
            ("--manifestation-limit 5", {"manifestation-limit": "5"}),
            ("--early-switch", {"early-switch": "true"}),
            ("--gefin early", {"gefin": "early"}),
            ("--gefin early-fwd-sw", switching | {"early-switch": "true"}),
            ("--gefin early-fwd-sw --observe program-flow", switching | flow),
        ]:
            identity = self.campaign(f"{options} {CAMPAIGN}")["identity"]
            self.assertEqual({key: identity[key] for key in KEYS if key in identity}, expected)
            self.refused(f"run -o plain.db {options} {CAMPAIGN}", "another campaign")

    def test_contradictions_are_refused(self):
        for options, part in [
            ("--observe everything", "program-flow"),
            ("--observe-timing", "program-flow"),
            ("--observe program-flow --early-switch", "--early-switch"),
            ("--observe program-flow --detect abort", "--detect"),
            ("--observe program-flow --counters", "--counters"),
            ("--gefin early-fwd-sw --counters", "--counters"),
            ("--gefin early --accel none", "together"),
            ("--gefin early --idle-limit 5", "together"),
            ("--idle-limit 0", "at least 1"),
            ("--idle-limit 5 --exhaustive", "--exhaustive"),
            ("--early-switch --machine functional", "o3"),
            ("--early-switch --backend gem5", "embedded"),
        ]:
            self.refused(f"run {options} -- ./sum", part)
