"""Adds what a campaign needs to any system, just before gem5 instantiates it."""

# mypy: disable-error-code="import"

from typing import Any, Iterator, Optional

from m5 import objects

from . import folders
from .preset import Refusal


def is_a(thing: Any, *names: str) -> bool:
    """By name, since a build of gem5 may lack the class."""
    return any(kind.__name__ in names for kind in type(thing).__mro__)


def request_ports(owner: Any) -> Iterator[Any]:
    for reference in owner._port_refs.values():
        if reference.role == "GEM5 REQUESTOR":
            for port in getattr(reference, "elements", [reference]):
                if port.peer is not None:
                    yield port


def next_cache(owner: Any, port_name: str) -> Optional[Any]:
    """The nearest cache behind a port."""
    ports = [port for port in request_ports(owner) if port.name == port_name]
    seen = set()
    for port in ports:
        peer = port.peer.simobj
        if is_a(peer, "BaseCache"):
            return peer
        if is_a(peer, "BaseXBar", "CommMonitor") and peer not in seen:
            seen.add(peer)
            ports.extend(request_ports(peer))
    return None


class Attachment:
    def __init__(self, root: Any) -> None:
        for part in root.descendants():
            part.adoptOrphanParams()
        self.parts = list(root.descendants())
        self.full_system = bool(root.full_system)
        self.cpus = [cpu for cpu in self.all("BaseCPU") if not is_a(cpu, "CheckerCPU")]
        self.check()
        self.is_coherent = self.find_coherence()
        self.memories = [memory for memory in self.all("AbstractMemory") if memory.in_addr_map]
        self.streams: dict[str, str] = {}
        self.redirect()

        owners = [part for part in self.parts if not is_a(part, "BaseCache", "BaseXBar")]
        ports = [port for owner in owners for port in request_ports(owner) if self.is_coherent]
        root.upset = self.run = objects.UpsetRun(
            cpus=self.cpus,
            caches=self.all("BaseCache", "RubyCache"),
            memories=self.memories,
            requesters=[port.simobj for port in ports],
            requesterPorts=[port.name for port in ports],
            requesterIndices=[port.index for port in ports],
            clockDomains=self.all("SrcClockDomain"),
            isCoherent=self.is_coherent,
            calls=objects.UpsetSystemCalls(files=folders.FILES),
        )

    def all(self, *names: str) -> list[Any]:
        return [part for part in self.parts if is_a(part, *names)]

    def check(self) -> None:
        if len(self.all("System")) != 1 or not self.cpus:
            raise Refusal("a campaign needs exactly one System, with a CPU")
        if any(cpu.switched_out for cpu in self.cpus) or self.all("BaseKvmCPU"):
            raise Refusal(
                "a campaign cannot switch CPUs or use KVM; take a checkpoint at the switch, and "
                "restore it on the CPU to study"
            )
        if str(self.all("System")[0].shared_backstore):
            raise Refusal("forked runs cannot share their memory; leave out shared_backstore")
        if any(ruby.access_backing_store for ruby in self.all("RubySystem")):
            raise Refusal("with access_backing_store no fault in memory is read; turn it off")
        for module in self.all("CHAOSModule"):
            if float(module.probability) > 0 or len(module.faults) > 0:
                raise Refusal(f"{module.path()} would put faults in the golden run; leave it out")

    def find_coherence(self) -> bool:
        """Whether all agree on addresses, and a write makes every other copy stale."""
        below = [
            port.peer.simobj for cache in self.all("BaseCache") for port in request_ports(cache)
        ]
        return not self.all("RubySystem", "NoncoherentCache", "AddrMapper") and all(
            is_a(peer, "CoherentXBar", "BaseCache", "MemCtrl", "SimpleMemory") for peer in below
        )

    def redirect(self) -> None:
        """Sends all that the guest writes to the run's own folder."""
        for number, process in enumerate(self.all("Process")):
            suffix = f".{number}" if number else ""
            for parameter, name in (("output", f"stdout{suffix}"), ("errout", f"stderr{suffix}")):
                setattr(process, parameter, f"guest-{name}")
                self.streams[f"<{name}>"] = f"guest-{name}"
        for terminal in self.all("Terminal"):
            terminal.outfile = "file"
            self.streams[f"<{terminal.path()}>"] = terminal.path()
        if not self.full_system:
            system = self.all("System")[0]
            pairs = [(str(path.app_path), path.host_paths) for path in system.redirect_paths]
            system.upset_paths = [
                objects.RedirectPath(app_path=guest, host_paths=[folders.FILES + guest, *hosts])
                for guest, hosts in [*pairs, ("/", ["/"])]
            ]
            system.redirect_paths = list(system.upset_paths)

    def describe(self) -> dict[str, Any]:
        ruby = next(iter(self.all("RubyCache")), None)
        threads = []
        for cpu in self.cpus:
            data = next_cache(cpu, "dcache_port")
            caches = {
                "l1i": next_cache(cpu, "icache_port") or ruby,
                "l1d": data or ruby,
                "l2": next_cache(data, "mem_side") if data else ruby,
            }
            threads += [
                {
                    "cpu": cpu.path(),
                    "thread": thread,
                    "caches": {name: cache.path() for name, cache in caches.items() if cache},
                }
                for thread in range(int(cpu.numThreads))
            ]
        processes = self.all("Process")
        return {
            "threads": threads,
            "is_coherent": self.is_coherent,
            "programs": [str(process.executable) or str(process.cmd[0]) for process in processes],
            "has_our_stdin": any(str(process.input) in ("cin", "stdin") for process in processes),
            "memories": {
                memory.path(): [int(memory.range.start), int(memory.range.end)]
                for memory in self.memories
                if not memory.range.masks and not int(memory.range.intlvBits)
            },
        }
