"""docs/results.md describes the database as it is, and its example runs."""

import re
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

from harness import BUILD, CliTest

PAGE = (Path(__file__).parents[2] / "docs/results.md").read_text()


class Tables(CliTest):
    def setUp(self):
        super().setUp()
        options = "--target var:table -n 50 --at pc:sum#1"
        self.upset(f"run {options} -o qsort.db -- {BUILD}/tests/guests/story")

    def test_every_table_and_column_is_documented(self):
        query = """SELECT tables.name, columns.name FROM sqlite_schema AS tables,
            pragma_table_info(tables.name) AS columns"""
        with closing(sqlite3.connect(self.folder / "qsort.db")) as database:
            names = {name for row in database.execute(query) for name in row}
        self.assertEqual({name for name in names if f"`{name}`" not in PAGE}, set())

    def test_the_pandas_example_finds_the_variable_and_its_reader(self):
        (example,) = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
        done = subprocess.run(
            [sys.executable, "-c", example], cwd=self.folder, capture_output=True, text=True
        )
        self.assertEqual(done.stderr, "")
        self.assertRegex(done.stdout, r"var:table +50\n")
        self.assertRegex(done.stdout, r"table +element +14 +50\n")
