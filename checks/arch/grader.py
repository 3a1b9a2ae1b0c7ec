"""Whether a subject named the documented architectures, their orders and their violations."""

from collections.abc import Iterator
from itertools import product

from thrice.checks.arch.records import (
    ARCHITECTURES,
    UNLABELLED,
    Architectures,
    Documented,
    Expect,
    Expectations,
    Named,
    Row,
)
from thrice.checks.expectations import Judgement, conclude, verdict_of
from thrice.results.records.job import JobRecord
from thrice.results.records.verdict import Graded, Verdict, trouble_with
from thrice.results.support.text import plural


class ArchitectureGrade(Graded):
    parts: dict[str, Verdict] = {}  # noqa: RUF012 - pydantic copies defaults
    """Of `labels`, `order` and `violations`."""


def grade_architecture(
    record: JobRecord, expectations: Expectations, subject: str
) -> ArchitectureGrade:
    seen, trouble = ARCHITECTURES.of(record), trouble_with(record)
    if trouble or not seen:
        verdict, reason = trouble or (Verdict.ERROR, "the sweep lacks the answer")
        return ArchitectureGrade(verdict=verdict, reason=reason)
    row = expectations.row(record.name)
    pinned = expectations.pinned_violations.get(subject, {}).get(row.name)
    named = [(it, said) for it in row.architecture for said in seen.named if said.label == it.label]
    parts = {
        "labels": list(_labels(row, seen)),
        "order": [_order(it, said) for it, said in named],
        "violations": [
            *(_enforced(it, seen) for it in dict(named) if it.enforced_by),
            *([] if pinned is None else [_pinned(pinned, seen)]),
        ],
    }
    graded = conclude([it for part in parts.values() for it in part], row.known_gap)
    if row.expect is Expect.NO_TAXONOMY and graded.verdict is Verdict.GAP_CLOSED:
        reason = f"it names {', '.join(seen.labels)}. If the documentation agrees, expect that"
        graded = Graded(verdict=Verdict.GAP_CLOSED, reason=reason)
    verdicts = {name: verdict_of(part) for name, part in parts.items()}
    return ArchitectureGrade(verdict=graded.verdict, reason=graded.reason, parts=verdicts)


def _labels(row: Row, seen: Architectures) -> Iterator[Judgement]:
    labels = [it for it in seen.labels if it not in row.not_graded]
    wanted = [it.label for it in row.architecture]
    if row.expect is Expect.NO_TAXONOMY:
        # No documented label can confirm the one that closes the gap.
        if not labels:
            yield Judgement(Verdict.FAIL, "no taxonomy fits")
    elif set(labels) == set(wanted):
        yield Judgement(Verdict.PASS)
    else:
        said, expected = (" and ".join(it) or "nothing" for it in (labels, wanted))
        yield Judgement(Verdict.FAIL, f"it names {said}, expected {expected}")


def _order(documented: Documented, said: Named) -> Judgement:
    if said.order is None:
        return Judgement(Verdict.NOT_GRADED, "it does not report layer orders")
    wanted = {layer: depth for depth, tier in enumerate(documented.order) for layer in tier}
    found = {it: depth for depth, tier in enumerate(said.order) for it in tier if it in wanted}
    if len({wanted[layer] for layer in found}) < 2:
        return Judgement(Verdict.FAIL, f"{said.label} orders fewer than two documented tiers")
    for outer, inner in product([layer for layer in wanted if layer in found], repeat=2):
        if wanted[outer] < wanted[inner] and found[outer] >= found[inner]:
            place = "beside" if found[outer] == found[inner] else "below"
            return Judgement(Verdict.FAIL, f"{said.label} puts {outer} {place} {inner}, not above")
    return Judgement(Verdict.PASS)


def _enforced(documented: Documented, seen: Architectures) -> Judgement:
    if seen.violations is None:
        return Judgement(Verdict.NOT_GRADED, "it does not report violations")
    count, unlabelled = (seen.violations.get(it, 0) for it in (documented.label, UNLABELLED))
    if len(seen.labels) == 1:
        count += unlabelled
    if count:
        found = f"{plural(count, 'violation')} of {documented.label}"
        return Judgement(Verdict.FAIL, f"it reports {found}, which the project's build forbids")
    if unlabelled:
        return Judgement(Verdict.NOT_GRADED, "it does not say which order a violation breaks")
    return Judgement(Verdict.PASS)


def _pinned(pinned: int, seen: Architectures) -> Judgement:
    if seen.violation_count is None:
        return Judgement(Verdict.NOT_GRADED, "it does not report violations")
    if seen.violation_count == pinned:
        return Judgement(Verdict.PASS)
    reason = f"it reports {plural(seen.violation_count, 'violation')}, pinned {pinned:,}"
    return Judgement(Verdict.FAIL, reason, excusable=False)
