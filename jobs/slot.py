"""The memory and the exclusive CPUs of one job, and the proof that a container got them."""

from dataclasses import dataclass

from thrice.jobs.sandbox import Machine
from thrice.results.support.text import KIB, format_size

MOST_PROCESSES = 1024
_LARGEST_PAGE = 64 * KIB
_PERFMON = 1 << 38


@dataclass(frozen=True, kw_only=True)
class Slot:
    cpus: tuple[int, ...]
    memory_bytes: int
    may_count: bool = False
    """Whether it may use the hardware's counters."""


def limits_not_taken(slot: Slot, inside: Machine) -> list[str]:
    """Engines accept limits that they cannot apply, so each is read back from inside."""
    memory_holds = 0 <= slot.memory_bytes - (inside.memory or 0) < _LARGEST_PAGE
    faults = {
        f"memory is not limited to {format_size(slot.memory_bytes)}": not memory_holds,
        "it can swap": inside.can_swap,
        f"it runs on CPUs {list(inside.cpus)}, not {sorted(slot.cpus)}": (
            set(inside.cpus) != set(slot.cpus)
        ),
        "its processes are not limited": inside.processes != MOST_PROCESSES,
        "it runs as root": inside.is_root,
        "it has capabilities": bool(inside.capabilities & ~(_PERFMON * slot.may_count)),
        "it can gain privileges": inside.can_gain_privileges,
        "it has a network": inside.has_network,
        "its root is writable": inside.root_is_writable,
    }
    return [fault for fault, found in faults.items() if found]
