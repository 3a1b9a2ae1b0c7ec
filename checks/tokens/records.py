"""What a subject's answers cost, what reading the source would have cost, and who was right."""

from collections.abc import Sequence
from enum import StrEnum

from thrice.checks.parts import Payload
from thrice.results.records.base import Record

LIMITS = (500, 2_000, 10_000, 50_000)


class Baseline(StrEnum):
    GREP_ONLY = "grep-only"
    GREP_WINDOWS = "grep-windows"
    READ_ALL = "read-all"


class Workflow(StrEnum):
    REFERENCES = "references"
    IMPACT = "impact"
    RENAME_PLAN = "rename-plan"


class Tokenizer(Record):
    path: str
    sha256: str


class TokenSettings(Record):
    queries: int = 10
    seed: int = 0
    baseline: Baseline = Baseline.GREP_WINDOWS
    """The one that the report leads with. All are measured."""
    instruction_tokens: int | None = None
    tokenizer: Tokenizer | None = None


class Ask(Record):
    """What the subject said at one limit, with no budget."""

    limit: int
    total: int
    rows: int
    cut_short: bool | None = None
    """None if the subject has no way to say."""


def total_is_true(asks: Sequence[Ask]) -> bool:
    """Whether the last total is the graph's, and not the limit's."""
    *earlier, last = asks
    if last.cut_short:
        return False
    if not earlier:
        return last.total != last.limit
    return last.total < last.limit or last.total == earlier[-1].total


def is_settled(asks: Sequence[Ask]) -> bool:
    """Whether a higher limit can add nothing. A subject that cannot say so is asked twice."""
    *earlier, last = asks
    confirmed = last.cut_short is False or any(it.total == last.total for it in earlier[-1:])
    return total_is_true(asks) and last.rows >= last.total and confirmed


class Overlap(Record):
    """Distinct lines, or files for impact."""

    true: int
    """Those that jedi finds."""
    listed: int
    found: int
    """Those of `listed` that are true."""
    found_shown: int
    """Those of `found` that are within the budget."""


class Reply(Record):
    """One workflow on one probe. The text is that of the last limit."""

    asks: tuple[Ask, ...]
    shown: int
    tokens: float
    unbudgeted_tokens: float
    overlap: Overlap | None = None


class Probe(Record):
    symbol: str
    name: str
    file: str
    line: int
    inbound: int
    ordinary: bool
    baselines: dict[Baseline, float]
    undecided_lines: int | None = None
    """Lines that use the name where jedi cannot tell what it means."""
    replies: dict[Workflow, Reply | None]
    """None where the subject refused. A workflow that it lacks is absent."""


class TokenCosts(Record):
    workflows: tuple[Workflow, ...]
    instruction_tokens: float | None
    probes: tuple[Probe, ...]


TOKEN_COSTS = Payload("tokens", TokenCosts)
