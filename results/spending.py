"""What a study has cost, and what more of it would."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from thrice.results.records import JobRecord, Status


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
            if record.conversation and record.conversation.cost is not None:
                self.costs.append(record.conversation.cost)
            elif record.conversation or record.status is Status.INFRASTRUCTURE:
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
