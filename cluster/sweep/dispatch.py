"""Running jobs as Ray tasks, and trying again when a worker or a sandbox is lost."""

import time
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import ray
from ray.exceptions import RayError, RayTaskError

from thrice.checks.base import Budget
from thrice.cluster.ray.autoscaler import why_no_worker
from thrice.cluster.ray.nodes import Nodes, working_nodes
from thrice.cluster.ray.worker import Trouble, job_task
from thrice.cluster.sweep.collect import Collector, Inbox
from thrice.cluster.sweep.events import Notice, Observer, Progress, Recorded, Retrying
from thrice.cluster.version import harness_version
from thrice.jobs.job import unrun
from thrice.jobs.spec import Activity, Chunk, JobSpec, Result
from thrice.results.errors import ThriceError
from thrice.results.records.job import Status
from thrice.results.support.text import format_duration

ATTEMPTS = 3
# How long jobs may wait with no node that fits them: for one to come back, or to be started.
RETURN_S, LAUNCH_S = 300, 1800
_UNREAD_MESSAGES = 4


@dataclass
class _Attempt:
    spec: JobSpec
    number: int
    inbox: Inbox
    results: list[Result] = field(default_factory=list)


class Dispatcher:
    def __init__(
        self,
        nodes: Nodes,
        collector: Collector,
        image_server: object,
        observe: Observer,
        budget: Budget | None = None,
    ) -> None:
        self._budget = budget
        self._nodes, self._collector, self._observe = nodes, collector, observe
        self._image_server = image_server
        self._task: Any = ray.remote(job_task)
        self._queued: deque[tuple[JobSpec, int]] = deque()
        self._running: dict[Any, _Attempt] = {}
        self._said: set[str] = set()
        self._had_room_at = self._looked_at = time.monotonic()

    def run(self, specs: Sequence[JobSpec]) -> int:
        """In the given order. As many are pending as could ever run, which the autoscaler sees.

        Returns how many the budget had no room for.
        """
        self._queued.extend((spec, 1) for spec in specs)
        window = max(self._nodes.slots(specs[0]), 1)
        try:
            while self._running or self._may_start():
                while self._may_start() and len(self._running) < window:
                    self._submit(*self._queued.popleft())
                streams: list[Any] = ray.wait(list(self._running), timeout=0.5)[0]
                for stream in streams:
                    self._read(stream)
                self._collector.raise_if_refused()
                if time.monotonic() - self._looked_at > 5:
                    window = max(window, self._look_for_room(specs[0]))
        finally:
            for stream, attempt in self._running.items():
                attempt.inbox.discard()
                ray.cancel(stream, force=True)
        return len(self._queued)

    def _may_start(self) -> bool:
        if not self._queued or not self._budget:
            return bool(self._queued)
        # A lost attempt may have been paid for, too.
        unrecorded = self._queued[0][1] + sum(it.number for it in self._running.values())
        return self._budget.affords(unrecorded)

    def _submit(self, spec: JobSpec, number: int) -> None:
        stream = self._task.options(
            name=f"thrice {spec.label}",
            num_cpus=self._nodes.cpus_to_ask(spec),
            memory=spec.memory_bytes,
            # Ray's own retry would replay a stream that we have half read.
            max_retries=0,
            _generator_backpressure_num_objects=_UNREAD_MESSAGES,
        ).remote(spec, harness_version(), self._image_server)
        self._running[stream] = _Attempt(spec, number, self._collector.inbox())

    def _read(self, stream: Any) -> None:
        attempt = self._running[stream]
        try:
            message = ray.get(next(stream))
        except StopIteration:
            message = Trouble(reason="the job ended without a record", stops_the_sweep=False)
        except RayTaskError as error:
            message = Trouble(reason=f"the task failed: {error.cause!r}", stops_the_sweep=False)
        except RayError as error:
            reason = f"the worker was lost ({type(error).__name__})"
            message = Trouble(reason=reason, stops_the_sweep=False)
        match message:
            case Activity(slot=slot, doing=doing):
                self._observe(Progress(repo=attempt.spec.label, slot=slot, doing=doing))
            case Chunk():
                attempt.inbox.add(message)
            case Result():
                attempt.results.append(message)
                if len(attempt.results) == len(attempt.spec.sides):
                    attempt.inbox.finish()
                    self._record(self._running.pop(stream), attempt.results)
            case Trouble(stops_the_sweep=True):
                raise ThriceError(message.reason)
            case Trouble():
                self._retry(self._running.pop(stream), message.reason)

    def _retry(self, attempt: _Attempt, reason: str) -> None:
        attempt.inbox.discard()
        if attempt.number < ATTEMPTS:
            self._observe(Retrying(repo=attempt.spec.label, reason=reason))
            self._queued.appendleft((attempt.spec, attempt.number + 1))
        else:
            self._record(attempt, unrun(attempt.spec, Status.INFRASTRUCTURE, reason))

    def _record(self, attempt: _Attempt, results: Sequence[Result]) -> None:
        for result in results:
            record = result.record.model_copy(update={"attempts": attempt.number})
            self._collector.add(replace(result, record=record))
            if self._budget:
                self._budget.add(record)
            self._observe(Recorded(sweep_id=result.sweep_id, job=attempt.spec.label, record=record))

    def _look_for_room(self, spec: JobSpec) -> int:
        """The slots on the nodes alive now. Raises if no job has fitted any for long."""
        now = self._looked_at = time.monotonic()
        offers = [node["Resources"] for node in working_nodes()]
        waiting = [attempt.spec for attempt in self._running.values()]
        if not waiting or any(
            offer["CPU"] >= self._nodes.cpus_to_ask(job) and offer["memory"] >= job.memory_bytes
            for offer in offers
            for job in waiting
        ):
            self._had_room_at = now
        slots = sum(int(offer["CPU"]) // self._nodes.cpus_to_ask(spec) for offer in offers)
        why = None
        if self._nodes.startable and slots < len(waiting):
            why = why_no_worker()
            self._say_once(f"Waiting for the autoscaler to add workers. {why or ''}".strip())
        patience = LAUNCH_S if self._nodes.startable else RETURN_S
        if now - self._had_room_at > patience:
            waited = f"No node has fitted the jobs for {format_duration(patience)}."
            raise ThriceError(f"{waited} {why or ''}".strip())
        return slots

    def _say_once(self, text: str) -> None:
        if text not in self._said:
            self._said.add(text)
            self._observe(Notice(text=text))
