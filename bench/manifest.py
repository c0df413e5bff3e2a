"""Reads a manifest of named program runs, whose format examples/README.md gives."""

import shutil
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any


@dataclass(frozen=True)
class Run:
    """One command. It expects a working folder that `prepare` has filled."""

    name: str
    program: Path
    folder: Path  # the manifest's, which holds `inputs` and `stdin`
    size: str
    arguments: tuple[str, ...] = ()
    inputs: tuple[str, ...] = ()
    stdin: str | None = None
    status: int = 0
    prints_times: bool = False
    floating_point: bool = False

    def command(self) -> list[str]:
        return [str(self.program), *self.arguments]

    def prepare(self, work: Path) -> None:
        """Copies the inputs into `work`, so that no run can change the originals."""
        for name in self.inputs:
            source, copy = self.folder / name, work / name
            copy.parent.mkdir(parents=True, exist_ok=True)
            if source.is_dir():
                shutil.copytree(source, copy)
            else:
                shutil.copyfile(source, copy)

    def open_stdin(self) -> IO[bytes]:
        return open(self.folder / self.stdin if self.stdin else "/dev/null", "rb")


def read_manifest(path: Path, programs: Path | None = None) -> list[Run]:
    """The programs are in `programs`, by default the manifest's own folder."""
    folder = path.resolve().parent

    def read_run(table: dict[str, Any]) -> Run:
        fields: dict[str, Any] = {
            key: tuple(value) if isinstance(value, list) else value for key, value in table.items()
        }
        fields["program"] = (programs or folder).resolve() / table["program"]
        return Run(folder=folder, **fields)

    return [read_run(table) for table in tomllib.loads(path.read_text(encoding="utf-8"))["run"]]
