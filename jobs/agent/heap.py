"""The peak heap of a process tree, with each program measured in the way that suits it."""

from __future__ import annotations

import math
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from .counters import Counters, Share
from .programs import Program
from .reports import Report, Reports

MALLOC, ANONYMOUS = "malloc", "anonymous"
_MIB = 1 << 20
# A helper that is this small is seen in one run and missed in the next, so it names no method.
_LEAST_SHARE, _LEAST_SIZE = 0.05, _MIB
_MOST_MOMENTS = 200
# The share by which a program may grow between two samples.
_MOST_UNSEEN = 0.02

# For each program that was alive, its anonymous memory and what it had from malloc.
Moment = dict[Program, tuple[int, int]]


class Heap:
    def __init__(self, library: str | None, reports: bool, scratch: str, memory_limit: int) -> None:
        self._library = library
        self._counters = Counters(scratch, memory_limit)
        self.reports = Reports(scratch) if reports else None
        self._shares: dict[Program, Share] = {}
        self._moments: dict[frozenset[Program], Moment] = {}
        self._growth: dict[Program, list[tuple[float, int]]] = defaultdict(list)
        self._unprobed = time.monotonic(), 0

    def environment(self, given: Mapping[str, str]) -> dict[str, str]:
        variables = self.reports.environment(given) if self.reports else {}
        if self._library:
            variables["LD_PRELOAD"] = " ".join(
                [self._library, *given.get("LD_PRELOAD", "").split()]
            )
            variables["THRICE_HEAP_COUNTERS"] = self._counters.path
            variables["PYTHONMALLOC"] = "malloc"
        return variables

    def sample(self, alive: Sequence[Program]) -> float:
        """Returns how soon to look again: a program without the probe says nothing as it exits."""
        shares, moment = self._counters.shares(), {}
        unprobed = sum(
            it.highest_sampled for it in alive if it.pid not in shares and not it.forked_from
        )
        (then, before), now = self._unprobed, time.monotonic()
        self._unprobed = now, unprobed
        for program in alive:
            if share := shares.get(program.pid):
                self._shares[program] = share
            moment[program] = (program.anonymous, share.now if share else 0)
            if program.runtime and self.reports:
                growth = self._growth[program]
                if len(growth) > 1 and growth[-2][1] == growth[-1][1] == program.highest_sampled:
                    growth.pop()
                growth.append((now, program.highest_sampled))
        company = frozenset(alive)
        self._moments[company] = max(moment, self._moments.get(company, {}), key=_weight)
        if len(self._moments) > 2 * _MOST_MOMENTS:
            ranked = sorted(self._moments.values(), key=_weight)[-_MOST_MOMENTS:]
            self._moments = {frozenset(it): it for it in ranked}
        grown = unprobed - before
        if grown > 0 and before < _LEAST_SIZE:  # it has only begun, so its pace is not known
            return 0
        return (now - then) * _MOST_UNSEEN * unprobed / grown if grown > _LEAST_SIZE else math.inf

    def figures(self, programs: list[Program], largest_process: int) -> dict[str, object]:
        """`largest_process` is the highest RSS of any one, or 0 if the kernel could not tell."""
        counted = self._counters.header()
        programs = self._with_last_moments(programs, largest_process)
        totals = list(self._totals(programs, was_probed=bool(counted.highest)))
        totals.append(Counter({MALLOC: counted.peak}))
        peak = max(sum(it.values()) for it in totals)
        # The probe's own peak includes what the other programs had from malloc.
        tops: Counter[str] = Counter()
        for parts in totals if counted.peak == peak else totals[:-1]:
            tops |= parts
        least = max(_LEAST_SHARE * peak, _LEAST_SIZE if counted.allocations else 0)
        methods = [method for method, size in tops.most_common() if size >= least]
        if counted.highest and methods in ([], [MALLOC]):
            peak, allocations = counted.peak, counted.allocations
            return {"peak_heap_bytes": peak, "allocations": allocations, "heap_methods": [MALLOC]}
        return {"peak_heap_bytes": peak, "heap_methods": methods or [ANONYMOUS]}

    def close(self) -> None:
        self._counters.close()
        if self.reports:
            self.reports.close()

    def _with_last_moments(self, programs: list[Program], largest_process: int) -> list[Program]:
        by_pid = {it.pid: it for it in programs}
        for farewell in self._counters.farewells():
            program = by_pid.get(farewell.pid)
            if program not in self._shares:
                programs.append(program := Program(farewell.pid))
                # The others, whom no sample saw beside it.
                self._shares[others := Program(0)] = Share(farewell.others, farewell.others, False)
                self._moments[frozenset([program])] = {
                    program: (0, 0),
                    others: (0, farewell.others),
                }
            assert program
            program.saw(farewell.highest_rss, farewell.file_rss)
            self._shares[program] = Share(0, farewell.peak, True)
        largest = max(programs, key=lambda it: it.highest_rss, default=None)
        if largest and largest not in self._shares:
            largest.saw(largest_process, 0)
        return programs

    def _totals(self, programs: list[Program], *, was_probed: bool) -> Iterator[Counter[str]]:
        """By method, at each moment that may have been the highest."""
        in_go = (it for it in programs if it.runtime == "go")
        speaker = max(in_go, key=lambda it: it.peak, default=None)
        bypassing = (it for it in programs if self._bypasses_malloc(it, was_probed))
        peaks = {it: self._peak(it, speaker) for it in bypassing}
        for method, size in peaks.values():
            yield Counter({method: size})
        for moment in self._moments.values():
            parts: Counter[str] = Counter()
            for program, (anonymous, from_malloc) in moment.items():
                method, size = peaks.get(program, (MALLOC, from_malloc))
                if method != MALLOC and program.highest_sampled:
                    size = size * anonymous // program.highest_sampled
                parts[method] += size
            yield parts

    def _bypasses_malloc(self, program: Program, was_probed: bool) -> bool:
        if not (share := self._shares.get(program)):
            is_starting = was_probed and not program.is_loaded
            return not (is_starting or program.forked_from in self._shares)
        if program.runtime:
            return True
        if share.maps_a_heap:
            return program.peak > 2 * share.peak
        # An allocator can also ask the kernel directly.
        return program.peak > max(10 * share.peak, 16 * _MIB)

    def _peak(self, program: Program, speaker: Program | None) -> tuple[str, int]:
        """`speaker` is the largest Go program, which Go's report is taken to be of."""
        share, report = self._shares.get(program), None
        if self.reports and program.runtime == "go":
            report = self.reports.go if program is speaker else None
        # These keep buffers and their own workings in malloc's heap, so half a figure is none.
        elif self.reports and program.runtime and share:
            report = self.reports.of(program.runtime, program.pid)
        if not (report and program.runtime):
            return ANONYMOUS, program.peak
        held = report.highest + (share.peak if share else 0)
        if program.runtime == "jvm":  # G1 counts a large array as whole regions, up to twice over
            held = min(held, program.peak)
        return program.runtime, max(held, self._held_at_the_end(program, report))

    def _held_at_the_end(self, program: Program, report: Report) -> int:
        """What the last collection left, and all the memory that was first touched after it."""
        if report.last_time == math.inf:
            return 0
        then, earlier = program.peak, (-math.inf, 0)
        for when, size in self._growth[program]:
            if when >= report.last_time:
                pace = (size - earlier[1]) / (when - earlier[0])
                then = size - round(pace * (when - report.last_time))
                break
            earlier = (when, size)
        return program.peak - max(then - report.last, 0)


def _weight(moment: Moment) -> int:
    return sum(max(sizes) for sizes in moment.values())
