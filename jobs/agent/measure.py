"""One run: start the command, watch it to its end, and say what it took."""

from __future__ import annotations

import os
import resource
import select
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, closing, suppress
from typing import Any

from . import machine, processes
from .cachegrind import Cachegrind
from .disk import Disk
from .hardware import HardwareCounter
from .heap import Heap
from .programs import Programs

LOG_END = 128 << 10
SHORTEST_INTERVAL_S, SAMPLE_INTERVAL_S, LONGEST_INTERVAL_S = 0.002, 0.02, 0.1
TIMELINE_POINTS = 60
_MAXRSS_UNIT = 1 if sys.platform == "darwin" else 1024


class Log:
    """The start and the end of a stream, however much goes through it."""

    def __init__(self) -> None:
        self._head, self._tail, self._size = b"", b"", 0

    def add(self, data: bytes) -> None:
        self._size += len(data)
        room = LOG_END - len(self._head)
        self._head += data[:room]
        self._tail = (self._tail + data[room:])[-LOG_END:]

    def add_ends_of(self, path: str) -> None:
        with suppress(OSError), open(os.open(path, os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as stream:
            self.add(stream.read(LOG_END))
            skipped = max(os.fstat(stream.fileno()).st_size - 2 * LOG_END, 0)
            stream.seek(skipped, os.SEEK_CUR)
            self._size += skipped
            self.add(stream.read(LOG_END))

    def content(self) -> bytes:
        dropped = self._size - len(self._head) - len(self._tail)
        gap = f"\n[{dropped:,} bytes left out]\n".encode() if dropped else b""
        return self._head + gap + self._tail


class Timeline:
    """RSS over time, halved in resolution whenever it grows too long."""

    def __init__(self) -> None:
        self.points: list[tuple[float, int]] = []
        self._step = SAMPLE_INTERVAL_S

    def add(self, elapsed: float, rss: int) -> None:
        if elapsed > self._step * TIMELINE_POINTS:
            self._step *= 2
            earlier, self.points = self.points, []
            for point in earlier:
                self.add(*point)
        if self.points and self.points[-1][0] // self._step == elapsed // self._step:
            rss = max(rss, self.points.pop()[1])
        self.points.append((round(elapsed, 3), rss))


class Measurement:
    def __init__(self, order: dict[str, Any], disk: Disk) -> None:
        self._order, self._disk = order, disk
        self._logs = [Log(), Log()]
        self._pipes: dict[int, Log] = {}
        self._timeline = Timeline()
        self._programs = Programs()
        self._heap: Heap | None = None
        self._counter: Cachegrind | HardwareCounter | None = None
        self._largest_process = 0
        self._exit_code: int | None = None
        self._stopped_for: str | None = None

    def take(self) -> tuple[dict[str, object], list[bytes]]:
        probe, counting, scratch = (self._order[it] for it in ("probe", "counting", "scratch"))
        with ExitStack() as held:
            if probe:
                self._heap = held.enter_context(closing(Heap(**probe, scratch=scratch)))
            if counting and counting["method"] == "hardware":
                self._counter = held.enter_context(closing(HardwareCounter()))
            elif counting:
                counter = Cachegrind(counting["library"], counting["functions"], scratch)
                self._counter = held.enter_context(closing(counter))
            figures = self._figures()
            programs = self._programs.all
            figures["runtimes"] = sorted({it.runtime for it in programs if it.runtime})
            if self._heap:
                # The kernel's figure for a child is never below the size of the agent at the fork.
                own = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * _MAXRSS_UNIT
                largest = self._largest_process if self._largest_process > own else 0
                figures.update(self._heap.figures(programs, largest))
            if self._counter and not self._stopped_for:
                figures["instructions"] = self._counter.count()
        return figures, [log.content() for log in self._logs]

    def _figures(self) -> dict[str, object]:
        cgroup, cpus = machine.Cgroup(), machine.affinity()
        kills, counters = cgroup.oom_kills(), machine.cpu_counters(cpus)
        own_cpu, cpu = _cpu_s(resource.RUSAGE_SELF), _cpu_s(resource.RUSAGE_CHILDREN)
        start = time.monotonic()
        wall, left_running = self._run(start)
        cpu = _cpu_s(resource.RUSAGE_CHILDREN) - cpu
        own_cpu = _cpu_s(resource.RUSAGE_SELF) - own_cpu
        after = machine.cpu_counters(cpus)
        peak = max([self._largest_process, *(rss for _, rss in self._timeline.points)])
        killed = processes.in_container() and cgroup.oom_kills() > kills
        if killed or peak > (self._order["memory"] or peak):
            self._stopped_for = "memory"
        elif not self._stopped_for and self._disk.exceeds(self._order["disk"]):
            self._stopped_for = "disk"
        for log, path in zip(self._logs, self._order["streams"]):  # noqa: B905 - not in Python 3.9
            if path:
                log.add_ends_of(path)
        return {
            "exit_code": self._exit_code,
            "stopped_for": self._stopped_for,
            "wall_s": round(wall, 4),
            "cpu_s": round(cpu, 4),
            "peak_rss_bytes": peak,
            "rss_timeline": self._timeline.points,
            "left_running": left_running,
            "free_disk_bytes": 0 if self._stopped_for == "full" else self._disk.free,
            "interference": {
                "outside_cpu_s": round(max(after[0] - counters[0] - cpu - own_cpu, 0), 2),
                "stolen_s": round(after[1] - counters[1], 2),
                "throttled": after[2] > counters[2],
            },
        }

    def _run(self, start: float) -> tuple[float, int]:
        woken, wake = os.pipe()
        os.set_blocking(wake, False)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
        child = None
        try:
            child = self._start()
            if child:
                self._watch(child.pid, start, woken)
            wall = time.monotonic() - start
            return wall, sum(rss > 0 for rss in processes.resident_sizes().values())
        finally:
            self._end(child)
            signal.set_wakeup_fd(-1)
            for descriptor in (woken, wake, *self._pipes):
                os.close(descriptor)

    def _start(self) -> subprocess.Popen[bytes] | None:
        order, ends = self._order, []
        for log in self._logs:
            ours, theirs = os.pipe()
            self._pipes[ours] = log
            ends.append(theirs)
        for number, path in enumerate(order["streams"]):
            if path:
                os.close(ends[number])
                ends[number] = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
        variables = dict(order["env"])
        for instrument in filter(None, (self._heap, self._counter)):
            variables.update(instrument.environment(variables))
        try:
            return subprocess.Popen(
                self._counter.command(order["command"]) if self._counter else order["command"],
                cwd=order["cwd"],
                env=variables,
                stdin=subprocess.DEVNULL,
                stdout=ends[0],
                stderr=ends[1],
                start_new_session=True,
                preexec_fn=processes.volunteer_for_oom,
            )
        except OSError as error:
            self._logs[1].add(os.fsencode(f"cannot start {error.filename}: {error.strerror}\n"))
            self._exit_code = 127
            return None
        finally:
            for end in ends:
                os.close(end)

    def _watch(self, pid: int, start: float, woken: int) -> None:
        next_sample = start
        while self._exit_code is None:
            wait = max(next_sample - time.monotonic(), 0)
            for descriptor in select.select([0, woken, *self._pipes], [], [], wait)[0]:
                if descriptor == 0:
                    raise EOFError("nobody is waiting for this run")
                if descriptor == woken:
                    os.read(woken, 4096)
                    self._reap(pid)
                else:
                    self._drain(descriptor)
            now = time.monotonic()
            if now >= next_sample and self._exit_code is None:
                spent = time.process_time()
                wanted = self._sample(pid, now - start)
                # Sampling shares the subject's CPU, so it slows down to take about a fiftieth.
                interval = max(SAMPLE_INTERVAL_S, 50 * (time.process_time() - spent))
                # At first it is quicker, or a brief program that bypasses malloc would go unseen.
                soon = max(min(now - start, wanted), SHORTEST_INTERVAL_S)
                next_sample = now + min(interval, soon, LONGEST_INTERVAL_S)

    def _sample(self, pid: int, elapsed: float) -> float:
        """Returns how soon the heap needs another."""
        order, sizes = self._order, processes.resident_sizes()
        alive = self._programs.sample(sizes)
        rss = sum(it.rss for it in alive) if sys.platform == "linux" else sum(sizes.values())
        self._timeline.add(elapsed, rss)
        wanted = self._heap.sample(alive) if self._heap else LONGEST_INTERVAL_S
        if elapsed > order["timeout_s"]:
            self._stopped_for = "time"
        elif order["memory"] and rss > order["memory"]:
            self._stopped_for = "memory"
        elif any(path and _size(path) > order["max_output"] for path in order["streams"]):
            self._stopped_for = "output"
        elif self._disk.exceeds(order["disk"], sizes):
            self._stopped_for = "disk"
        elif not self._disk.free:
            self._stopped_for = "full"
        if self._stopped_for:
            processes.kill_all(pid)
        return wanted

    def _reap(self, main: int) -> bool:
        """Collect those that have ended. Returns whether any child is left."""
        while True:
            try:
                pid, status, usage = os.wait4(-1, os.WNOHANG)
            except ChildProcessError:
                return False
            if not pid:
                return True
            # The kernel's high-water mark sees a spike between two samples.
            self._largest_process = max(self._largest_process, usage.ru_maxrss * _MAXRSS_UNIT)
            if pid == main:
                self._exit_code = os.waitstatus_to_exitcode(status)

    def _drain(self, descriptor: int) -> None:
        data = os.read(descriptor, 1 << 16)
        self._pipes[descriptor].add(data)
        if self._heap and self._heap.reports:
            self._heap.reports.hear(data)
        if not data:
            del self._pipes[descriptor]
            os.close(descriptor)

    def _end(self, child: subprocess.Popen[bytes] | None) -> None:
        if child:
            processes.kill_all(child.pid)
            while self._reap(child.pid):
                processes.kill_all(child.pid)
                time.sleep(0.002)
            child.returncode = self._exit_code
        deadline = time.monotonic() + 1
        while time.monotonic() < deadline and (ready := select.select(self._pipes, [], [], 0)[0]):
            for descriptor in ready:
                self._drain(descriptor)


def _cpu_s(who: int) -> float:
    usage = resource.getrusage(who)
    return usage.ru_utime + usage.ru_stime


def _size(path: str) -> int:
    with suppress(OSError):
        return os.path.getsize(path)
    return 0
