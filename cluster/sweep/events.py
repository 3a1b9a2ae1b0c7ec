"""What a driver reports as it goes. On a cluster it prints these for the submitter."""

from collections.abc import Callable
from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field, TypeAdapter

from thrice.results.records.base import Record
from thrice.results.records.job import JobRecord
from thrice.results.records.sweep import Plan


class Notice(Record):
    event: Literal["notice"] = "notice"
    text: str


class Submitted(Record):
    event: Literal["submitted"] = "submitted"
    sweep_id: str
    address: str


class Planned(Record):
    event: Literal["planned"] = "planned"
    plans: tuple[Plan, ...]
    store: str
    weights: dict[str, float]
    """The jobs to run, in order, each with its expected share of the work."""
    weights_are_seconds: bool
    slots: int


class Progress(Record):
    event: Literal["progress"] = "progress"
    repo: str
    slot: str | None
    doing: str


class Retrying(Record):
    event: Literal["retrying"] = "retrying"
    repo: str
    reason: str


class Recorded(Record):
    event: Literal["recorded"] = "recorded"
    sweep_id: str
    job: str = ""
    """Its label in `Planned.weights`."""
    record: JobRecord
    earlier: bool = False
    """From before the sweep was resumed, or reused from another sweep."""


class Finished(Record):
    event: Literal["finished"] = "finished"
    at: datetime


class Failed(Record):
    event: Literal["failed"] = "failed"
    message: str
    unbuildable: bool = False


Event = Notice | Submitted | Planned | Progress | Retrying | Recorded | Finished | Failed
Observer = Callable[[Event], None]

EVENT_PREFIX = "thrice-event "
EVENT: TypeAdapter[Event] = TypeAdapter(Annotated[Event, Field(discriminator="event")])


def ignore(event: Event) -> None:
    """The observer for a caller who wants only the result."""
