"""Campaigns: their rows, their files and their reports."""

import json
import signal
import subprocess
import time

from harness import UPSET, CliTest, table_fault


class SameRows(CliTest):
    def test_threads_shards_and_acceleration_change_no_row(self):
        self.upset("run -n 60 -j 1 -o one.db -- ./sum")
        self.upset("run -n 60 -j 2 -o two.db -- ./sum")
        self.upset("run -n 60 --accel none -o slow.db -- ./sum")
        self.upset("run -n 60 --shard 0/2 -o a.db -- ./sum")
        self.upset("run -n 60 --shard 1/2 -o b.db -- ./sum")
        self.upset("run -n 60 --seed 2 -o other.db -- ./sum")
        rows = self.rows("one.db")
        self.assertEqual([int(row["run"]) for row in rows], list(range(300)))
        self.assertEqual(self.rows("two.db"), rows)
        self.assertEqual(self.rows("slow.db"), rows)
        shards = self.rows("a.db") + self.rows("b.db")
        self.assertEqual(sorted(shards, key=lambda row: int(row["run"])), rows)
        self.assertNotEqual(self.rows("other.db"), rows)

    def test_an_extended_campaign_equals_a_fresh_one(self):
        self.upset("run -n 10 -o grown.db -- ./sum")
        self.upset("run -n 25 -o grown.db -- ./sum")
        self.upset("run -n 25 -o fresh.db -- ./sum")
        self.assertEqual(self.rows("grown.db"), self.rows("fresh.db"))

    def test_an_extension_keeps_to_the_touched_memory(self):
        first = self.campaign("--target mem --margin 30% -o a.db -- ./sum")["targets"][0]
        second = self.campaign("--target mem -n 40 -o a.db -- ./sum")["targets"][0]
        self.assertLess(first["sampled_bits"], first["bits"])
        self.assertEqual((second["sampled_bits"], second["runs"]), (first["sampled_bits"], 40))

    def test_an_export_is_a_fault_list(self):
        for index, model in enumerate(
            [
                "--target reg,pc,l1d.tag,mem --kind random --bits random",
                "--target l1d --valid-only --bytes 3 --duration 50 --period 200",
                "--target reg --class-first --probability 0.02 --window sum",
                "--pairs reg:a0,reg:sp,var:table",
                "--target reg:a0 --mask 0x11 --at 'pc:sum#*'",
            ]
        ):
            with self.subTest(model):
                self.upset(f"run -n 20 {model} -o a{index}.db -- ./sum")
                exported = self.upset(f"export a{index}.db").stdout
                self.write("list.csv", "\ufeff" + exported.replace("\n", "\r\n"))
                self.upset(f"run --faults list.csv -o b{index}.db -- ./sum")
                self.assertEqual(self.rows(f"b{index}.db"), self.rows(f"a{index}.db"))

    def stop_and_resume(self, stop, status):
        words = "run --target reg:sp --accel none --machine functional -j 1 -o a.db".split()
        command = [UPSET, *words, "-n", "100000", "--", "./sum", "long"]
        process = subprocess.Popen(command, cwd=self.folder, stderr=subprocess.DEVNULL)
        self.addCleanup(process.kill)
        seen = 0
        while seen == 0:
            self.assertIsNone(process.poll())
            time.sleep(0.05)
            report = subprocess.run(
                [UPSET, "report", "--format", "json", "a.db"], cwd=self.folder, capture_output=True
            )
            seen = json.loads(report.stdout)["campaigns"][0]["runs"] if report.stdout else 0
        process.send_signal(stop)
        self.assertEqual(process.wait(), status)
        self.assertIn("INCOMPLETE", self.upset("report a.db").stdout)
        kept = self.rows("a.db")
        self.assertGreaterEqual(len(kept), seen)

        self.upset(" ".join(words) + " -n 12 -- ./sum long")
        self.upset(" ".join(words) + " -n 12 -o fresh.db -- ./sum long")
        resumed = self.rows("a.db")
        self.assertEqual(resumed[:12], self.rows("fresh.db"))
        self.assertEqual([row for row in kept if row not in resumed], [])

    def test_ctrl_c_loses_nothing_that_was_reported(self):
        self.stop_and_resume(signal.SIGINT, 130)

    def test_a_killed_campaign_resumes(self):
        self.stop_and_resume(signal.SIGKILL, -signal.SIGKILL)


class Outcomes(CliTest):
    def test_listed_faults_get_the_outcomes_built_into_the_guest(self):
        lines = [
            (table_fault(0, 0x2), "sdc"),
            (table_fault(0, 0x2) + " " + table_fault(1, 0x2), "masked"),
            (table_fault(0, 0x80), "detected"),
            ("target=pc,mask=0x4000000000,at=pc:sum#1", "crash"),
            ("target=var:rounds,kind=stuck1,mask=0x1,at=pc:sum#1", "timeout"),
            ("target=reg:a0,mask=1,at=pc:sum#2", "not-injected"),
        ]
        self.write("list", "".join(line + "\n" for line, _ in lines))
        self.upset("run --faults list --detect alarm_raised -o a.db -- ./sum long")
        rows = self.rows("a.db")
        self.assertEqual([row["outcome"] for row in rows], [outcome for _, outcome in lines])
        self.assertEqual(rows[0]["changed_bytes"], "1")
        self.assertEqual(rows[2]["detector"], "alarm_raised")
        self.assertEqual(rows[3]["signal"], "11")

    def test_every_bit_of_the_table_matters_before_the_sum(self):
        report = self.campaign("--target var:table --at pc:sum --tier low -- ./sum")
        target = report["targets"][0]
        self.assertEqual((report["confidence"], target["runs"]), (0.95, 384))
        self.assertEqual(target["avf"]["value"], 1)
        self.assertAlmostEqual(target["avf"]["low"], 384 / (384 + 1.959964**2))
        self.assertEqual(target["condition"], "at pc:sum#1")


class Files(CliTest):
    def test_the_main_job_needs_no_option_and_leaves_one_file(self):
        summary = self.upset("run -- ./sum write out.txt").stdout
        for part in ["3,315", "reg", "l1i", "l1d", "l2", "mem", "99% interval", "AVF"]:
            self.assertIn(part, summary)
        (database,) = {path.name for path in self.files()} - {"sum"}
        self.assertRegex(database, r"\Asum-[0-9a-f]{8}\.db\Z")
        self.assertEqual(self.upset("report " + database).stdout, summary)
        self.assertEqual(self.upset("run -- ./sum write out.txt").stdout, summary)

    def test_toml_keys_are_the_options_and_the_command_line_wins(self):
        self.write("input", "outer")
        self.write("study/input", "inner")
        self.write("study/small.toml", 'model = "inorder"\n[l1d]\nsize = "4KiB"\n')
        self.write(
            "study/c.toml",
            'command = ["../sum", "read", "input"]\nmachine = "small.toml"\no = "c.db"\n'
            'n = 5\nseed = 9\ntarget = ["l1d", "l2"]\nvalid-only = true\n'
            'kind = { flip = 3, stuck0 = 1 }\n[set]\nl2.size = "64KiB"\n',
        )
        report = self.campaign("study/c.toml --seed 4 --margin 50% --set l2.size=32KiB")
        targets = [(each["name"], each["bits"], each["runs"]) for each in report["targets"]]
        self.assertEqual(targets, [("l1d", 8 * 4096, 7), ("l2", 8 * 32768, 7)])
        self.assertEqual(report["identity"]["seed"], "4")
        self.assertEqual(report["identity"]["kind"], "flip=3,stuck0=1")
        self.assertTrue((self.folder / "study/c.db").exists())

        again = "run study/c.toml --seed 4 --set l2.size=32KiB"
        self.write("input", "changed")
        self.upset(again)
        self.write("study/input", "other")
        self.refused(again, "another campaign", "input")
