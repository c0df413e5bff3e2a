"""What `upset run --backend gem5` adds to a system. Scripts have no use for these."""

# mypy: allow-subclassing-any, disable-error-code="import"

from m5.objects.Workload import Workload
from m5.params import Param, VectorParam
from m5.SimObject import PyBindMethod, SimObject


class UpsetSystemCalls(Workload):
    type = "UpsetSystemCalls"
    cxx_header = "system_calls.hh"
    cxx_class = "gem5::UpsetSystemCalls"

    files = Param.String("The folder that takes what the guest writes")


class UpsetRun(SimObject):
    type = "UpsetRun"
    cxx_header = "run.hh"
    cxx_class = "gem5::UpsetRun"
    cxx_exports = [
        PyBindMethod(name)
        for name in (
            "describe expect guard arm detect stopAtInput evidence instructions inputs "
            "watch verdicts recordReads linesRead followFunction functionSpans slowDown"
        ).split()
    ]

    cpus = VectorParam.BaseCPU("All CPUs")
    caches = VectorParam.SimObject("All caches")
    memories = VectorParam.AbstractMemory("The memories that make up the target mem")
    requesters = VectorParam.SimObject("The owner of each port from which requests start")
    requesterPorts = VectorParam.String("The names of those ports")
    requesterIndices = VectorParam.Int("Their indices in a vector of ports, or -1")
    clockDomains = VectorParam.SrcClockDomain("All sources of clocks")
    isCoherent = Param.Bool("Whether a write makes all other copies stale")
    calls = Param.UpsetSystemCalls("Takes the guest's system calls first")
