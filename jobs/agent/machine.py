"""What the kernel says about the sandbox's limits and CPUs. Absent files read as unknown."""

from __future__ import annotations

import glob
import os
import platform
from collections.abc import Iterable


def read(path: str) -> str:
    try:
        with open(path, errors="replace") as stream:
            return stream.read()
    except OSError:
        return ""


def field(text: str, name: str) -> str | None:
    """The value on a line like `name 12` or `name: value`."""
    for line in text.splitlines():
        key, _, value = line.partition(":" if ":" in line else " ")
        if key.strip() == name:
            return value.strip()
    return None


def number(text: str | None) -> int | None:
    first = (text or "").split()[:1]
    return int(first[0]) if first and first[0].isdigit() else None


class Cgroup:
    """This process's control group. `root` lets a test supply a made-up machine."""

    def __init__(self, root: str = "") -> None:
        self._root, self._mount = root, f"{root}/sys/fs/cgroup"
        self.version: int | None = None
        if os.path.exists(f"{self._mount}/cgroup.controllers"):
            self.version = 2
        elif os.path.isdir(f"{self._mount}/memory"):
            self.version = 1

    def _read(self, name: str) -> str:
        controller = name.partition(".")[0] if self.version == 1 else ""
        mount = f"{self._mount}/{controller}"
        # With a cgroup namespace the mount is our group. Without one, we are somewhere below it.
        for line in read(f"{self._root}/proc/self/cgroup").splitlines():
            _, controllers, path = line.split(":", 2)
            if controller in controllers.split(",") and os.path.isdir(mount + path):
                return read(f"{mount}{path}/{name}")
        return read(f"{mount}/{name}")

    def memory(self) -> int | None:
        return number(self._read("memory.limit_in_bytes" if self.version == 1 else "memory.max"))

    def can_swap(self) -> bool:
        if number(field(read(f"{self._root}/proc/meminfo"), "SwapTotal")) == 0:
            return False
        if self.version != 1:
            return number(self._read("memory.swap.max")) != 0
        both = number(self._read("memory.memsw.limit_in_bytes"))
        return both != self.memory() and number(self._read("memory.swappiness")) != 0

    def processes(self) -> int | None:
        return number(self._read("pids.max"))

    def oom_kills(self) -> int:
        """Docker's own OOMKilled flag stays false unless the first process is the victim."""
        events = self._read("memory.oom_control" if self.version == 1 else "memory.events")
        return number(field(events, "oom_kill")) or 0

    def throttlings(self) -> int:
        return number(field(self._read("cpu.stat"), "nr_throttled")) or 0


def affinity() -> list[int]:
    return sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else []


def cpu_model() -> str:
    info = read("/proc/cpuinfo")
    arm = " ".join(filter(None, (field(info, "CPU implementer"), field(info, "CPU part"))))
    return field(info, "model name") or arm or platform.processor() or "unknown"


def describe() -> dict[str, object]:
    cgroup, status = Cgroup(), read("/proc/self/status")
    return {
        "cpu_model": cpu_model(),
        "architecture": platform.machine(),
        "cgroup_version": cgroup.version,
        "memory": cgroup.memory(),
        "can_swap": cgroup.can_swap(),
        "processes": cgroup.processes(),
        "cpus": affinity(),
        "has_counters": bool(glob.glob("/sys/bus/event_source/devices/*/events/inst*")),
        "is_root": os.getuid() == 0,
        "capabilities": int(field(status, "CapBnd") or "0", 16),
        "can_gain_privileges": field(status, "NoNewPrivs") != "1",
        "has_network": len(read("/proc/net/route").splitlines()) > 1,
        "root_is_writable": not os.statvfs("/").f_flag & os.ST_RDONLY,
    }


def cpu_counters(cpus: Iterable[int]) -> tuple[float, float, int]:
    """Seconds busy, seconds taken by the hypervisor, and times slowed by heat or a quota."""
    busy = stolen = 0
    throttlings, stat = Cgroup().throttlings(), read("/proc/stat")
    for cpu in cpus:
        ticks = [int(word) for word in (field(stat, f"cpu{cpu}") or "").split()] + [0] * 8
        busy, stolen = busy + sum(ticks[:3]), stolen + ticks[7]
        thermal = f"/sys/devices/system/cpu/cpu{cpu}/thermal_throttle/core_throttle_count"
        throttlings += number(read(thermal)) or 0
    tick = 1 / os.sysconf("SC_CLK_TCK")
    return busy * tick, stolen * tick, throttlings
