"""Which functions the added allocations or instructions come through, from two profiles."""

from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

from thrice.results.formats.facts import parse_fields
from thrice.results.records.base import Record
from thrice.results.support.text import printable

# A caller is left out when one function that it calls accounts for this much of its rise.
EXPLAINED = 0.9
LEAST_SHARE = 0.02
MOST_FUNCTIONS = 12


class Culprit(Record):
    function: str
    added: int
    """In the function and in all that it calls."""
    added_directly: int
    share_pct: float


class ProfileDiff(Record):
    allocations_a: int
    allocations_b: int
    functions: tuple[Culprit, ...]


class InstructionDiff(Record):
    instructions_a: int
    instructions_b: int
    functions: tuple[Culprit, ...]


def diff_profiles(a: Iterable[str], b: Iterable[str]) -> ProfileDiff:
    totals, culprits = _culprits(a, b, "allocations")
    return ProfileDiff(allocations_a=totals[0], allocations_b=totals[1], functions=culprits)


def diff_instructions(a: Iterable[str], b: Iterable[str]) -> InstructionDiff:
    totals, culprits = _culprits(a, b, "instructions")
    return InstructionDiff(instructions_a=totals[0], instructions_b=totals[1], functions=culprits)


def _culprits(
    a: Iterable[str], b: Iterable[str], counted: str
) -> tuple[list[int], tuple[Culprit, ...]]:
    through: Counter[str] = Counter()
    directly: Counter[str] = Counter()
    calls: Counter[tuple[str, str]] = Counter()
    totals = []
    for sign, lines in ((-1, a), (1, b)):
        totals.append(0)
        for row in filter(None, map(parse_fields, lines)):
            stack, count = row["stack"], row[counted]
            totals[-1] += count
            # Sets, so that recursion counts an allocation once.
            through.update(dict.fromkeys(stack, sign * count))
            calls.update(dict.fromkeys(pairwise(stack), sign * count))
            directly.update(dict.fromkeys(stack[-1:], sign * count))
    # Shares are of what was added, which a saving elsewhere does not make smaller.
    added = max([totals[1] - totals[0], *through.values()])
    passed_on: Counter[str] = Counter()
    for (caller, callee), count in calls.items():
        if caller != callee and (
            through[callee] < through[caller] or (callee, caller) not in calls
        ):
            passed_on[caller] = max(passed_on[caller], count)
    culprits = [
        Culprit(
            function=printable(name)[:200],
            added=count,
            added_directly=directly[name],
            share_pct=round(100 * count / added, 1),
        )
        for name, count in through.most_common()
        if count > max(LEAST_SHARE * added, totals[0] / 1000)
        and passed_on[name] < EXPLAINED * count
    ]
    return totals, tuple(culprits[:MOST_FUNCTIONS])
