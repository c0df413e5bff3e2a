"""The HTML and SVG reports, in headless Chromium."""

import json
import shlex
import shutil
import sqlite3
import subprocess
import sys
import unittest
from contextlib import closing
from pathlib import Path
from xml.etree import ElementTree

from harness import BUILD, CliTest
from selenium.webdriver.support.ui import Select

sys.path.append(str(Path(__file__).resolve().parents[2] / "bench"))
from browser import Browser  # noqa: E402

HOSTILE = b"=</script><img src=x onerror=alert(1)>&amp;\"'\x1b[2J\t\xff<!--"
SHOWN = "=</script><img src=x onerror=alert(1)>&amp;\"'\\x1b[2J\\t\\xff<!--"


def words_in(svg):
    return " ".join(ElementTree.fromstring(svg).itertext())


class PageTest(CliTest):
    @classmethod
    def setUpClass(cls):
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def open(self, command, width=1280):
        self.upset(command + " --format html -o page.html")
        self.browser.open(self.folder / "page.html", width)

    def draw_all(self):
        """Draws every chart of every group, and gives the keys of the sections that have one."""
        drawn = set()
        for section in self.browser.all("article:not([hidden]) section:has(figure)"):
            key = section.get_attribute("data-key")
            if self.browser.shown(key, ":is(.chart svg, figure.empty)")[0].tag_name == "svg":
                drawn.add(key)
            self.browser.driver.execute_script(
                """for (const select of arguments[0].querySelectorAll('select')) {
                    for (let index = select.length - 1; index >= 0; --index) {
                        select.selectedIndex = index;
                        select.dispatchEvent(new Event('change'));
                    }
                }""",
                section,
            )
        return drawn

    def save(self, key):
        self.browser.shown(key, ".chart svg")
        self.browser.shown(key, ".save")[0].click()
        path = self.folder / f"{key}.svg"
        return self.browser.wait(lambda: path.exists() and path.read_text())

    def assert_quiet(self):
        self.assertEqual(self.browser.messages(), [])
        self.assertEqual(self.browser.requests(), [(self.folder / "page.html").as_uri()])

    @unittest.skipUnless((BUILD / "examples/freertos").exists(), "the build has no UPSET_FREERTOS")
    def test_it_draws_the_tolerance_sweeps_of_firmware(self):
        firmware = BUILD / "examples/freertos/control-rv32"
        self.upset(f"run --board virt --target freertos.globals -n 200 -o db -- {firmware}")
        self.open("report db")
        self.assertLessEqual({"tolerance_sweep", "field_tolerance_sweep"}, self.draw_all())
        self.assertIn("xNextTaskUnblockTime", words_in(self.save("field_tolerance_sweep")))
        self.assert_quiet()

    def test_it_draws_offline_and_shows_the_figures_of_the_text(self):
        options = "--machine o3 --target reg,l1d,var:table --counters --detect alarm_raised"
        text = self.upset(f"run {options} -n 150 --fit-per-mbit 9 --details -o db -- ./sum").stdout
        self.open("report db --fit-per-mbit 9")
        self.assertEqual(
            self.draw_all(),
            set(
                "outcomes vulnerability coverage ranking fault_map registers bit_positions "
                "variables functions causes latencies counter_variation counter_threshold".split()
            ),
        )
        lines = {" ".join(line.split()) for line in text.splitlines()}
        for key in ("outcomes", "vulnerability", "layers", "protection", "coverage", "codes"):
            for row in self.browser.shown(key, "tbody tr"):
                self.assertIn(" ".join(row.text.split()), lines)
        self.assertIn(
            "total += table[i];", self.browser.shown("source")[0].get_property("innerHTML")
        )
        self.assert_quiet()
        ticks = words_in(self.save("outcomes"))
        self.assertIn("var:table · sdc", ticks)
        self.assertIn(" 1% 10% 100% ", ticks)

    def test_runs_can_be_filtered(self):
        self.upset("run --machine functional --target reg,var:table -n 400 -o db -- ./sum")
        self.open("report db")
        rows = self.rows("db")

        def expect(wanted):
            self.assertTrue(wanted)
            self.assertRegex(self.browser.shown("runs", "output")[0].text, f" of {len(wanted)}$")
            commands = [code.text for code in self.browser.shown("runs", "code")]
            self.assertEqual(commands, [f"upset replay db {row['run']}" for row in wanted[:20]])

        expect(rows)
        Select(self.browser.shown("runs", "select")[1]).select_by_visible_text("crash")
        crashes = [row for row in rows if row["outcome"] == "crash"]
        expect(crashes)
        self.browser.shown("runs", "input")[0].send_keys("reg:sp SIGSEGV")
        expect([row for row in crashes if "reg:sp" in row["faults"] and row["signal"] == "11"])
        self.assert_quiet()

    def test_a_comparison_fits_a_narrow_screen(self):
        shutil.copy(BUILD / "tests/guests/report_weak", self.folder / "weak")
        for name in ("plain", "triplicated"):
            self.upset(f"run --machine functional -o {name} -- ./weak {name}")
        self.open("compare plain triplicated", width=375)
        self.assertLessEqual({"failures", "sdc", "ranking"}, self.draw_all())
        spare = "const root = document.documentElement; return root.scrollWidth - root.clientWidth"
        self.assertEqual(self.browser.driver.execute_script(spare), 0)
        Select(self.browser.all("main > .controls select")[0]).select_by_index(1)
        self.assertIn("./weak triplicated", self.browser.shown("set_up")[0].text)
        self.assertIn("fault_map", self.draw_all())
        self.assert_quiet()
        bars = words_in(self.upset("report plain triplicated --format svg").stdout)
        self.assertRegex(bars, "(?s)plain.*reg.*mem.*triplicated.*reg.*mem")

    def test_a_campaign_with_hardly_a_run_has_a_page(self):
        self.upset("run --target reg:ft11,l2 -n 1 --counters -o db -- ./sum")
        for _ in range(2):
            self.open("report db")
            self.draw_all()
            self.browser.shown("runs", "output")
            self.assert_quiet()
            with closing(sqlite3.connect(self.folder / "db")) as database, database:
                database.execute("DELETE FROM runs")

    def test_users_text_stays_text(self):
        self.upset("run --target var:table --detect alarm_raised -n 60 -o db -- ./sum")
        with closing(sqlite3.connect(self.folder / "db")) as database, database:
            for change in (
                "identity SET value = {} WHERE key IN ('program', 'detect.1')",
                "targets SET name = {0}, condition = {0}",
                "runs SET target = {}",
                "runs SET detector = {} WHERE detector NOT NULL",
                "holders SET name = {}",
                "places SET function = {0}, file = {0}, line = 1",
                "sources SET file = {0}, text = {0} WHERE rowid = 1",
            ):
                database.execute("UPDATE " + change.format("CAST(?1 AS TEXT)"), [HOSTILE])
        name = "-a b'$(echo x)\x1b<i>.db"
        (self.folder / "db").rename(self.folder / name)
        path = shlex.quote("./" + name)

        self.open("report " + path)
        self.draw_all()
        self.assertEqual(self.browser.all("img, i"), [])
        for key in ("set_up", "coverage", "ranking", "variables", "functions", "identity"):
            self.assertIn(SHOWN, self.browser.shown(key)[0].text, key)
        self.assertIn("</script><img", self.browser.shown("source")[0].text)
        self.assertIn(SHOWN, self.browser.shown("runs", "tbody")[0].text)
        command = self.browser.shown("runs", "code")[0].text
        words = subprocess.check_output(["bash", "-c", f"printf '%s\\n' {command}"], text=True)
        self.assertEqual(words.splitlines(), ["upset", "replay", "./" + name, "0"])
        self.assert_quiet()
        self.assertIn("=</script><img", words_in(self.save("variables")))

        self.assertIn(SHOWN, words_in(self.upset(f"report {path} --format svg").stdout))
        for words in (f"report {path} --details", f"compare {path} {path}", f"export {path}"):
            output = self.upset(words).stdout
            self.assertNotIn("\x1b", output)
            self.assertIn("</script><img", output)
            self.assertNotRegex(output, '(^|,)"?=')
        report = json.loads(self.upset(f"report {path} --details --format json").stdout)
        ranked = report["campaigns"][0]["tables"]["ranking"]["rows"][0]["site"]
        self.assertEqual(ranked, HOSTILE.decode(errors="replace"))
