"""Holding a sweep of agents' trials to the money that it was allowed."""

from collections.abc import Iterable
from dataclasses import dataclass

from thrice.results.errors import ThriceError
from thrice.results.records import JobRecord
from thrice.results.spending import Ledger, dollars
from thrice.results.sweep import Checks, JobKind
from thrice.results.text import plural


@dataclass(frozen=True, kw_only=True)
class Budget:
    limit: float
    ledger: Ledger

    def affords(self, trials: int) -> bool:
        """Whether the limit holds if each of these costs as much as the dearest so far."""
        return round(self.ledger.spent + trials * self.ledger.dearest, 9) <= self.limit

    def outlook(self, left: int) -> str:
        return (
            f"Spent {dollars(self.ledger.spent)} of {dollars(self.limit)}, with "
            f"{plural(left, 'trial')} to go for about {dollars(self.ledger.expected(left))}."
        )

    def exhausted(self, left: int) -> str:
        return (
            f"The budget has no room for another trial of {dollars(self.ledger.dearest)}. "
            f"{self.outlook(left)} Resume with --network and a higher --budget."
        )


def budget_of(checks: Checks, earlier: Iterable[JobRecord]) -> Budget | None:
    if checks.kind is not JobKind.VARIANCE:
        return None
    if not checks.study:
        raise ThriceError("The study to go on with is in the sweep, so --store must reach it.")
    if not checks.allowance:
        raise ThriceError("An agent's trials need an allowance: a budget and a network.")
    ledger = Ledger(estimate=checks.study.agent.trial_estimate).add(earlier)
    return Budget(limit=checks.allowance.budget, ledger=ledger)
