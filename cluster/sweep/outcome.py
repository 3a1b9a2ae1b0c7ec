"""Putting a driver's events back together, so that a submitter needs no access to the store."""

from datetime import datetime

from thrice.cluster.sweep.events import Event, Failed, Finished, Observer, Planned, Recorded
from thrice.images.recipe import BuildError
from thrice.results.errors import ThriceError
from thrice.results.records.job import JobRecord
from thrice.results.records.sweep import Plan, Sweep


class Outcome:
    """An observer that remembers, and passes each event on."""

    def __init__(self, observe: Observer) -> None:
        self._observe = observe
        self._records: dict[tuple[str, str], JobRecord] = {}
        self.plans: tuple[Plan, ...] = ()
        self.finished_at: datetime | None = None

    def __call__(self, event: Event) -> None:
        match event:
            case Planned():
                self.plans = event.plans
            case Recorded():
                self._records[event.sweep_id, event.record.name] = event.record
            case Finished():
                self.finished_at = event.at
            case Failed():
                raise (BuildError if event.unbuildable else ThriceError)(event.message)
        self._observe(event)

    def sweeps(self) -> list[Sweep]:
        return [
            Sweep(
                plan=plan,
                records=tuple(self._records[plan.id, name] for name in plan.conditions.repos),
                finished_at=self.finished_at,
            )
            for plan in self.plans
        ]
