"""A running sweep on standard error: live on a terminal, plain lines anywhere else."""

import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass

from rich.console import Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table

from thrice.checks import check_of
from thrice.cluster.sweep.events import (
    Event,
    Notice,
    Planned,
    Progress,
    Recorded,
    Retrying,
    Submitted,
)
from thrice.results.report.blocks import Line, outcome
from thrice.results.report.terminal import console, text
from thrice.results.support.text import format_duration, plural

MOST_SLOTS_SHOWN = 24


@dataclass
class _Running:
    slot: str | None
    doing: str
    since: float


class Tracker:
    """What is known of the sweep so far, and from that, the time left."""

    def __init__(self, planned: Planned) -> None:
        self.planned = planned
        self.running: dict[str, _Running] = {}
        self.done: dict[str, float] = {}

    def seconds_left(self, now: float) -> float | None:
        weights = self.planned.weights
        if finished := sum(weights[name] for name in self.done):
            rate = sum(self.done.values()) / finished
        elif self.planned.weights_are_seconds:
            rate = 1.0
        else:
            return None
        spent = {name: now - job.since for name, job in self.running.items() if job.slot}
        left = [
            max(weight * rate - spent.get(name, 0), 0)
            for name, weight in weights.items()
            if name not in self.done
        ]
        return max([sum(left) / max(self.planned.slots, 1), *left])

    def summary(self) -> str:
        left = self.seconds_left(time.monotonic())
        count = f"{len(self.done)}/{len(self.planned.weights)}"
        return f"{count}, about {format_duration(max(left, 1))} left" if left else count


class Display:
    def __init__(self) -> None:
        self.console, self._lock = console(stderr=True), threading.Lock()
        self._tracker: Tracker | None = None
        self.submitted: Submitted | None = None
        self.planned: Planned | None = None

    def shown(self) -> AbstractContextManager[object]:
        if not self.console.is_terminal:
            return nullcontext()
        return Live(self, console=self.console, transient=True, redirect_stdout=False)

    def __call__(self, event: Event) -> None:
        with self._lock:
            lines = list(self._apply(event))
        for line in lines:
            self.console.print(text(line), soft_wrap=True)

    def _apply(self, event: Event) -> Iterator[Line]:
        tracker = self._tracker
        match event:
            case Notice():
                yield Line(event.text, "dim")
            case Submitted():
                self.submitted = event
                yield Line(f"Submitted sweep {event.sweep_id} to {event.address}.")
            case Planned():
                self.planned, self._tracker = event, Tracker(event)
                subjects = " and ".join(str(plan.subject) for plan in event.plans)
                check = check_of(event.plans[0].checks)
                jobs = check.counted(len(event.weights))
                if event.plans[0].rules:
                    jobs = plural(len(event.weights), "job")
                kept = f"into {event.store}" if check.is_stored else "not stored"
                yield Line(
                    f"Sweep {event.plans[0].id}: {subjects} on {jobs}, "
                    f"{plural(event.slots, 'slot')}, {kept}"
                )
            case Progress() if tracker:
                before = tracker.running.get(event.repo)
                since = before.since if before and before.slot else time.monotonic()
                tracker.running[event.repo] = _Running(event.slot, event.doing, since)
                if not self.console.is_terminal and event.doing != "fetching":
                    place = f" [{event.slot}]" if event.slot else ""
                    yield Line(f"{event.repo}: {event.doing}{place}")
            case Retrying() if tracker:
                tracker.running.pop(event.repo, None)
                yield Line(f"{event.repo}: {event.reason}; trying again", "yellow")
            case Recorded() if tracker and not event.earlier:
                record = event.record
                tracker.running.pop(event.job, None)
                tracker.done[event.job] = record.duration_s
                if not self.console.is_terminal or record.reason:
                    is_ab = len(tracker.planned.plans) > 1
                    side = f", {event.sweep_id[-1].upper()}" if is_ab else ""
                    said = f"{record.name}{side}: {record.status} ({tracker.summary()})"
                    yield Line(said, outcome(record.status).style)

    def __rich__(self) -> Group:
        with self._lock:
            tracker = self._tracker
            if not tracker or len(tracker.done) == len(tracker.planned.weights):
                return Group()
            slots, bar = Table.grid(padding=(0, 2)), Table.grid(padding=(0, 2))
            jobs = sorted(tracker.running.items(), key=lambda item: item[1].slot or "~")
            for name, job in jobs[:MOST_SLOTS_SHOWN]:
                elapsed = format_duration(time.monotonic() - job.since)
                cells = (
                    Line(job.slot or "", "dim"),
                    Line(name, "bold"),
                    Line(job.doing),
                    Line(elapsed),
                )
                slots.add_row(*map(text, cells))
            weights = tracker.planned.weights
            done = sum(weights[name] for name in tracker.done)
            bar.add_row(ProgressBar(sum(weights.values()), done, width=30), tracker.summary())
            return Group(slots, bar)
