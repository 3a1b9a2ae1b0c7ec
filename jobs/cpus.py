"""Which CPUs a node has for jobs, grouped into physical cores."""

import os
import platform
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import docker
import psutil

TOPOLOGY = Path("/sys/devices/system/cpu")


@dataclass(frozen=True, slots=True, order=True)
class Core:
    id: int
    """The lowest of its hyperthreads, allowed to us or not, so that all processes agree on it."""
    cpu: int
    """The one hyperthread that a job uses. The others stay idle."""


@dataclass(frozen=True, kw_only=True)
class Capacity:
    cores: tuple[Core, ...]
    memory_bytes: int
    is_this_machine: bool = True

    def slots(self, cpus: int, memory_bytes: int, wanted: int | None = None) -> int:
        most = min(len(self.cores) // cpus, self.memory_bytes // memory_bytes)
        return min(most, wanted or most)


def parse_cpu_list(text: str) -> list[int]:
    """The kernel's `0-2,8`."""
    spans = [[int(end) for end in span.split("-")] for span in text.strip().split(",") if span]
    return [cpu for span in spans for cpu in range(span[0], span[-1] + 1)]


def physical_cores(allowed: Iterable[int], topology: Path = TOPOLOGY) -> tuple[Core, ...]:
    cores: dict[int, Core] = {}
    for cpu in sorted(allowed):
        try:
            threads = (topology / f"cpu{cpu}/topology/thread_siblings_list").read_text()
        except OSError:
            threads = ""
        first = min(parse_cpu_list(threads), default=cpu)
        cores.setdefault(first, Core(first, cpu))
    return tuple(cores.values())


def capacity(engine: docker.DockerClient | None) -> Capacity:
    """Of this machine, or of the engine's if that is another, such as Docker Desktop's."""
    if hasattr(os, "sched_getaffinity"):
        allowed = os.sched_getaffinity(os.getpid())
    else:
        allowed = set(range(psutil.cpu_count(logical=False) or 1))
    if engine:
        info = engine.info()
        counts = (os.cpu_count(), len(allowed))  # a host can be held to some of its CPUs
        if info["KernelVersion"] != platform.release() or info["NCPU"] not in counts:
            cores = tuple(Core(cpu, cpu) for cpu in range(info["NCPU"]))
            return Capacity(cores=cores, memory_bytes=info["MemTotal"], is_this_machine=False)
    return Capacity(cores=physical_cores(allowed), memory_bytes=psutil.virtual_memory().total)
