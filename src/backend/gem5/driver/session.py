"""Serves upset's requests from inside gem5, each in a fork of a simulation that has not started.

A request is a line of JSON. So is a record, which the bytes of its `blobs` follow. The last record
of an answer has the key `last`. server.cpp is the other end.

The fork happens inside `m5.simulate`, so each child goes on through the user's script. Leaving the
event loop and entering it again changes nothing in the simulation; `m5.fork` would drain it.
"""

# mypy: disable-error-code="import"

import json
import os
import resource
import runpy
import signal
import sys
import traceback
from pathlib import Path
from typing import Any, BinaryIO, Callable, NoReturn, Optional

import _m5.core
import _m5.event
import m5
import m5.objects

from . import folders, preset
from .attach import Attachment

Record = dict[str, Any]

STOP = "upset"
NONE = 2**64 - 1
ENDINGS = (None, "signal", "detector", "stalled", "wants-input")  # as in evidence.hh
EVIDENCE = ("injected_at", "injected_tick", "ended_at", "pc", "corrector", "corrected_at")
MEMORY_ALLOWANCE = 2 << 30
LOG_TAIL = 1 << 14
PATIENCE = 10**7  # cycles between two looks at the progress of a fault-free run


def send(record: Record, blobs: Optional[list[tuple[str, bytes]]] = None) -> None:
    record["blobs"] = [[name, len(data)] for name, data in blobs or []]
    with open(folders.CHANNEL, "wb", closefd=False) as channel:
        channel.write(json.dumps(record).encode() + b"\n")
        channel.writelines(data for _, data in blobs or [])


def leave(status: int) -> NoReturn:
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


def set_caps(output_limit: int) -> None:
    in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    for kind, cap in (
        (resource.RLIMIT_AS, in_use + MEMORY_ALLOWANCE),
        (resource.RLIMIT_FSIZE, output_limit),
        (resource.RLIMIT_CORE, 0),
    ):
        resource.setrlimit(kind, (cap, resource.getrlimit(kind)[1]))
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)


class Session:
    def __init__(self, requests: BinaryIO) -> None:
        self.requests = requests
        self.real_instantiate = m5.instantiate
        self.real_simulate = m5.simulate
        self.is_serving = True
        self.first_tick = 0
        self.period = 0
        self.checkpoint: Optional[str] = None
        self.last_exit: Record = {}
        self.request: Record = {}
        self.on_stop: Callable[[], None] = lambda: None
        self.findings: Optional[Callable[[], Record]] = None

    def instantiate(self, ckpt_dir: Optional[str] = None) -> None:
        self.system = Attachment(m5.objects.Root.getInstance())
        self.checkpoint = None if ckpt_dir is None else str(ckpt_dir)
        self.real_instantiate(ckpt_dir)
        self.run = self.system.run.getCCObject()

    def simulate(self, *arguments: Any, **keywords: Any) -> Any:
        if self.is_serving:
            self.serve()
        event = self.advance(*arguments, **keywords)
        while event.getCause() == STOP:
            self.on_stop()
            event = self.advance()  # the script's own limit is still set
        self.last_exit = {"cause": event.getCause(), "code": event.getCode(), "tick": m5.curTick()}
        return event

    def advance(self, *arguments: Any, **keywords: Any) -> Any:
        try:
            return self.real_simulate(*arguments, **keywords)
        except Exception:
            # gem5's C++ has thrown, as when a guest asks it for too much memory.
            traceback.print_exc()
            leave(1)

    def stop_after(self, tick: int, action: Callable[[], None]) -> None:
        self.on_stop = action
        _m5.event.exitSimLoop(STOP, 0, min(tick, NONE - 1), 0, False)

    def serve(self) -> None:
        """Returns only in a child."""
        self.is_serving = False
        self.first_tick = m5.curTick()
        description = json.loads(self.run.describe()) | self.system.describe()
        self.period = description["period"]
        description |= {
            "version": _m5.core.gem5Version,
            "binary": os.readlink("/proc/self/exe"),
            "first_tick": self.first_tick,
            "checkpoint": self.checkpoint,
            "last": True,
        }
        send(description)
        for line in self.requests:
            self.request = json.loads(line)
            if self.fork({"last": True}):
                (self.lead if self.request["kind"] == "runs" else self.study)()
                return
        leave(0)

    def fork(self, record: Record) -> bool:
        """True in the child. The parent waits, and sends `record` with what the child left."""
        folder = folders.child_folder()
        sys.stdout.flush()
        child = os.fork()
        if child == 0:
            try:
                folders.move_to(folder)
            except OSError as error:
                send({"error": f"cannot give a run its own files: {error}"})
                leave(1)
            return True
        record["status"] = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        ending, record["detail"], record["part"], *numbers = self.run.evidence()
        record["ending"] = ENDINGS[ending]
        for key, number in zip(EVIDENCE, numbers):
            record[key] = None if number == NONE else number
        blobs = [("log", (folder / "upset.log").read_bytes()[-LOG_TAIL:])]
        if record["status"] == 0 and (folder / "result.json").exists():
            record |= json.loads((folder / "result.json").read_text())
        if "exit" in record and self.request["counters"]:
            blobs.append(("statistics", (folder / "m5out/stats.txt").read_bytes()))
        if "exit" in record or record["ending"] == "detector":
            for name, file in self.system.streams.items():
                blobs.append((f"output:{name}", (folder / "m5out" / file).read_bytes()))
            blobs += [(f"output:{name}", data) for name, data in folders.written_files(folder)]
        send(record, blobs)
        folders.remove(folder)
        return False

    def confine(self) -> None:
        os.close(folders.CHANNEL)
        set_caps(self.request["output_limit"])
        self.run.guard()
        for address in self.request["detectors"]:
            self.run.detect(address, False)
        for address in self.request["correctors"]:
            self.run.detect(address, True)

    def study(self) -> None:
        """Sets up a fault-free run."""
        self.confine()
        kind = self.request["kind"]
        if kind == "golden":
            self.run.recordReads()
            if self.request["stop_at_input"]:
                self.run.stopAtInput()
            self.findings = lambda: {"lines": self.run.linesRead(), "inputs": self.run.inputs()}
        elif kind == "watch":
            self.run.watch(self.request["runs"])
            self.findings = lambda: {"verdicts": self.run.verdicts()}
        elif kind == "function":
            self.run.followFunction(self.request["entry"])
            self.findings = lambda: {"spans": self.run.functionSpans()}
        else:
            self.findings = dict
        # Not sooner, as gem5 sets its clocks when it starts.
        self.stop_after(self.first_tick, self.begin_study)

    def begin_study(self) -> None:
        if self.request["kind"] == "slow":
            self.run.slowDown()
        self.check_progress(-1)

    def check_progress(self, before: int) -> None:
        done = self.run.instructions()
        if done > self.request["max_instructions"]:
            self.end({"ending": "endless"})
        if done == before and not self.system.full_system:
            self.end({"ending": "asleep"})
        self.stop_after(m5.curTick() + PATIENCE * self.period, lambda: self.check_progress(done))

    def lead(self) -> None:
        """Advances without faults, and forks each run just before its tick."""
        runs = self.request["runs"]
        self.run.expect([run["faults"] for run in runs])
        runs.reverse()
        self.fork_due(runs, self.first_tick)

    def fork_due(self, runs: list[Record], coming_tick: int) -> None:
        while runs and runs[-1]["tick"] <= coming_tick:
            run = runs.pop()
            if self.fork({"run": run["index"]}):
                self.confine()
                self.run.arm(run["faults"])
                self.findings = dict
                limit = self.first_tick + self.request["tick_limit"]
                self.stop_after(max(limit, m5.curTick()), lambda: self.end({"ending": "late"}))
                return
        if not runs:
            leave(0)
        tick = runs[-1]["tick"]
        self.stop_after(tick - 1, lambda: self.fork_due(runs, tick))

    def end(self, result: Record) -> NoReturn:
        # The cap on output is for the guest.
        highest = resource.getrlimit(resource.RLIMIT_FSIZE)[1]
        resource.setrlimit(resource.RLIMIT_FSIZE, (highest, highest))
        Path(folders.HOME, "result.json").write_text(json.dumps(result))
        leave(0)

    def finish(self) -> NoReturn:
        """The script has ended."""
        if self.findings is None:
            raise preset.Refusal(
                "the script never calls m5.simulate"
                if self.is_serving
                else "the simulation does not repeat itself: it ended earlier than before"
            )
        if self.request["counters"]:
            m5.stats.dump()
        result = {"exit": self.last_exit, "instructions": self.run.instructions()}
        self.end(result | self.findings())


def run_script(script: str, arguments: list[str]) -> None:
    sys.argv = [script, *arguments]
    sys.path.insert(0, os.path.dirname(script))
    runpy.run_path(script, run_name="__m5_main__")


def main(requests: BinaryIO) -> NoReturn:
    session = Session(requests)
    try:
        if not hasattr(m5.objects, "UpsetRun"):
            raise preset.Refusal(
                "this gem5 lacks upset's modules; build it with EXTRAS set to upset's folder gem5"
            )
        job = json.loads(session.requests.readline())
        folders.create_first()
        m5.options.outdir = folders.OUTPUT
        m5.core.setOutputDir(folders.OUTPUT)
        for module in (m5, sys.modules["m5.simulate"]):
            setattr(module, "instantiate", session.instantiate)
            setattr(module, "simulate", session.simulate)
        try:
            if "script" in job:
                run_script(job["script"], job["arguments"])
            else:
                preset.run(job)
        except SystemExit as error:
            # Scripts end so when the guest has; before that, it is the script's own complaint.
            if session.is_serving and error.code:
                raise
        except ValueError as error:
            if "No SE workload is compatible" not in str(error):
                raise
            raise preset.Refusal(
                "this gem5 lacks the program's ISA, or has no SE mode for it; build one that has"
            ) from error
        session.finish()
    except preset.Refusal as refusal:
        send({"refusal": str(refusal)})
    except SystemExit as error:
        if isinstance(error.code, str):
            print(error.code, file=sys.stderr)
    except Exception as error:
        traceback.print_exc()
        if session.findings is not None:
            # A script may well stumble over the way in which a faulty run has ended.
            if session.last_exit and session.request["kind"] == "runs":
                session.finish()
            session.end({"error": f"the script fails: {error!r}"})
    leave(1)
