"""What a build costs, and how that moved between two builds."""

from collections.abc import Iterable
from enum import StrEnum

from thrice.results.records.base import Record


class Cost(StrEnum):
    """In the words of `--fail-above`."""

    HEAP = "heap"
    RSS = "rss"
    ALLOCATIONS = "allocations"
    INSTRUCTIONS = "instructions"
    TIME = "time"


class Shift(Record):
    """One figure of one repository that moved by more than chance or the user allows."""

    repo: str
    cost: Cost
    figure: str
    before: float
    after: float
    threshold_pct: float
    fails: bool

    @property
    def rose(self) -> bool:
        return self.after > self.before

    @property
    def change_pct(self) -> float:
        return 100 * (self.after - self.before) / (self.before or 1)

    def __str__(self) -> str:
        return f"{self.figure} {self.change_pct:+.1f}%"


class Trend(StrEnum):
    BETTER = "better"
    WORSE = "worse"
    MIXED = "mixed"
    NO_CHANGE = "no change"

    @classmethod
    def of(cls, shifts: Iterable[Shift]) -> "Trend":
        ways = {shift.rose for shift in shifts}
        if len(ways) != 1:
            return cls.MIXED if ways else cls.NO_CHANGE
        return cls.WORSE if True in ways else cls.BETTER
