"""Gives each forked process its own files and offsets."""

import fcntl
import os
import shutil
import stat
from pathlib import Path
from typing import Iterator

SCRATCH = Path("/dev/upset")
CHANNEL = 3

# gem5 keeps paths as text. These lead through a descriptor, so they follow each fork.
HOME_DESCRIPTOR = 900
HOME = f"/proc/self/fd/{HOME_DESCRIPTOR}"
FILES = f"{HOME}/files"
OUTPUT = f"{HOME}/m5out"


def replace_descriptor(number: int, opened: int) -> None:
    os.dup2(opened, number)
    os.close(opened)


def enter(folder: Path) -> None:
    replace_descriptor(HOME_DESCRIPTOR, os.open(folder, os.O_RDONLY))


def create_first() -> None:
    home = SCRATCH / "0"
    (home / "files/dev").mkdir(parents=True)
    for stream in ("stdout", "stderr"):
        (home / "files/dev" / stream).symlink_to(f"../../m5out/guest-{stream}")
    enter(home)


def child_folder() -> Path:
    """A process has one child at a time."""
    return SCRATCH / str(int(Path(os.readlink(HOME)).name) + 1)


def reopen(number: int, old: Path, new: Path) -> None:
    link = f"/proc/self/fd/{number}"
    status = os.fstat(number)
    if not stat.S_ISREG(status.st_mode) and not stat.S_ISDIR(status.st_mode):
        return
    flags = fcntl.fcntl(number, fcntl.F_GETFL) & (os.O_ACCMODE | os.O_APPEND)
    path = Path(os.readlink(link))
    if path.is_relative_to(old):
        link, source = str(new / path.relative_to(old)), link
        if status.st_nlink == 0:
            link = str(new / f"deleted.{number}")
            shutil.copyfile(source, link)
    offset = os.lseek(number, 0, os.SEEK_CUR)
    replace_descriptor(number, os.open(link, flags))
    os.lseek(number, offset, os.SEEK_SET)


def move_to(new: Path) -> None:
    """Copies the present folder, and takes every open file along."""
    old = Path(os.readlink(HOME))
    shutil.copytree(old, new, symlinks=True, ignore=shutil.ignore_patterns("upset.log"))
    log = os.open(new / "upset.log", os.O_WRONLY | os.O_CREAT | os.O_APPEND)
    os.dup2(log, 1)
    replace_descriptor(2, log)
    for name in os.listdir("/proc/self/fd"):
        # The listing's own descriptor is gone by now.
        if int(name) not in (1, 2, HOME_DESCRIPTOR) and os.path.lexists(f"/proc/self/fd/{name}"):
            reopen(int(name), old, new)
    enter(new)


def remove(folder: Path) -> None:
    # A guest may have taken away our right to read.
    for parent, names, _ in os.walk(folder):
        for name in names:
            if not Path(parent, name).is_symlink():
                Path(parent, name).chmod(0o700)
    shutil.rmtree(folder)


def written_files(folder: Path) -> Iterator[tuple[str, bytes]]:
    """Each is named as the guest sees it, and relative to the working directory if it is there."""
    for path in (folder / "files").rglob("*"):
        if path.is_file() and not path.is_symlink():
            name = "/" / path.relative_to(folder / "files")
            if name.is_relative_to(Path.cwd()):
                name = name.relative_to(Path.cwd())
            path.chmod(0o600)
            yield os.fsencode(name).decode(errors="backslashreplace"), path.read_bytes()
