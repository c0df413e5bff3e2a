"""For gem5: the CHAOS paper's system with the O3 CPU, running the RISC-V command that follows."""

import importlib
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent.parent / "src/backend/gem5/driver"))

FIGURES = {
    "mem.size": 512 << 20,
    "rob.entries": 192,
    "iq.entries": 64,
    "lq.entries": 32,
    "sq.entries": 32,
    "prf.int.entries": 256,
    "prf.fp.entries": 256,
}
for cache, values in {
    "l1i": (16 << 10, 2, 2, 4),
    "l1d": (64 << 10, 2, 2, 4),
    "l2": (256 << 10, 8, 20, 20),
}.items():
    for key, value in zip(("size", "ways", "latency", "mshrs"), values):
        FIGURES[f"{cache}.{key}"] = value

importlib.import_module("preset").run(
    {
        "figures": FIGURES,
        "model": "o3",
        "isa": "Riscv",
        "sysroot": "",
        "executable": sys.argv[1],
        "command": sys.argv[1:],
        "environment": [],
    }
)
