#!/usr/bin/python3
"""Measures how long the reports of a large campaign take to make, and its page to use."""

import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from browser import Browser
from harness import make_parser, print_row, run_main, upset_of


def measure(title: str, action: Callable[[], object]) -> None:
    started = time.perf_counter()
    action()
    print_row(title, f"{time.perf_counter() - started:.2f} s")


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("--runs", type=int, default=200_000, help="for each of five targets")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:

        def upset(*words: str) -> None:
            command = [upset_of(options), *words]
            subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        program = str(options.build.resolve() / "examples" / "sort")
        campaign = ["run", "-n", str(options.runs), "-o", "runs.db", "--", program, "300"]
        measure("the campaign", lambda: upset(*campaign))
        measure("text", lambda: upset("report", "runs.db"))
        measure("text with --details", lambda: upset("report", "runs.db", "--details"))
        page = Path(folder) / "page.html"
        measure("html", lambda: upset("report", "runs.db", "--format", "html", "-o", str(page)))
        print_row("the page's size", f"{page.stat().st_size / 1e6:.1f} MB")

        browser = Browser()
        try:
            measure("loading it", lambda: browser.open(page))
            measure("drawing the map", lambda: browser.shown("fault_map", "svg path"))
            measure("unpacking the runs", lambda: browser.shown("runs", "tbody tr"))
            search = "arguments[0].value = 'reg:sp'; arguments[0].dispatchEvent(new Event('input'))"
            field = browser.shown("runs", "input")[0]
            measure("searching them", lambda: browser.driver.execute_script(search, field))
        finally:
            browser.close()


if __name__ == "__main__":
    run_main(main)
