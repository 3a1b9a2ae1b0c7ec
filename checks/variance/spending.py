"""What a study has cost, what more of it would, and the limit that it is held to."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from thrice.checks.variance.records import CONVERSATION
from thrice.results.records.job import JobRecord, Status
from thrice.results.support.text import plural


def dollars(amount: float) -> str:
    return f"${amount:.4f}" if 0 < amount < 0.1 else f"${amount:,.2f}"


@dataclass(kw_only=True)
class Ledger:
    estimate: float
    """For one trial."""
    costs: list[float] = field(default_factory=list)
    unknown: int = 0
    """Attempts that may have been paid for, and did not say how much."""

    def add(self, records: Iterable[JobRecord]) -> "Ledger":
        for record in records:
            self.unknown += record.attempts - 1
            seen = CONVERSATION.of(record)
            if seen and seen.cost is not None:
                self.costs.append(seen.cost)
            elif seen or record.status is Status.INFRASTRUCTURE:
                self.unknown += 1
        return self

    @property
    def dearest(self) -> float:
        return max(self.costs, default=self.estimate)

    @property
    def spent(self) -> float:
        return sum(self.costs) + self.unknown * self.dearest

    def expected(self, trials: int) -> float:
        return trials * (sum(self.costs) / len(self.costs) if self.costs else self.estimate)


@dataclass(frozen=True, kw_only=True)
class DollarBudget:
    limit: float
    ledger: Ledger

    def affords(self, jobs: int) -> bool:
        """Whether the limit holds if each of these costs as much as the dearest so far."""
        return round(self.ledger.spent + jobs * self.ledger.dearest, 9) <= self.limit

    def add(self, record: JobRecord) -> None:
        self.ledger.add([record])

    def outlook(self, jobs_left: int) -> str:
        return (
            f"Spent {dollars(self.ledger.spent)} of {dollars(self.limit)}, with "
            f"{plural(jobs_left, 'trial')} to go for about "
            f"{dollars(self.ledger.expected(jobs_left))}."
        )

    def exhausted(self, jobs_left: int) -> str:
        return (
            f"The budget has no room for another trial of {dollars(self.ledger.dearest)}. "
            f"{self.outlook(jobs_left)} Resume with --network and a higher --budget."
        )
