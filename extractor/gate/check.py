"""Compare a repository with its baseline."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal

from msgspec import Struct

from thrice.extractor.gate.baseline import Baseline, BaselineFinding, NotComparableError
from thrice.extractor.gate.moves import Moves
from thrice.extractor.gate.policies import CONSTRAINTS, LAYERS
from thrice.extractor.gate.regressions import (
    Regression,
    folded,
    introduced,
    mended,
    with_new_witnesses,
)
from thrice.extractor.gate.snapshot import Snapshot, count_missing
from thrice.extractor.gate.unchecked import lost_architectures, unread_files
from thrice.extractor.model.cycles import import_graphs
from thrice.extractor.model.errors import GraphError
from thrice.extractor.sources.config import CONFIG_FILE


class ChangedFile(Struct, frozen=True, kw_only=True):
    file: str
    facts_added: int
    facts_removed: int


Status = Literal["pass", "fail", "error", "not_comparable"]


class RuleChange(Struct, frozen=True, kw_only=True):
    rule: str
    change: Literal["added", "removed", "changed"]
    # How many it has now. They are not graded, since they may be older than the rule.
    breaches: int


class Report(Struct, frozen=True, kw_only=True):
    status: Status
    fail_on: tuple[str, ...]
    regressions: tuple[Regression, ...]
    mended: tuple[BaselineFinding, ...]
    baseline_findings: int
    facts_added: int
    facts_removed: int
    files: tuple[ChangedFile, ...]
    rule_changes: tuple[RuleChange, ...]
    # What the baseline covered, or the change brought, and could not be checked.
    unchecked: tuple[str, ...]
    errors: tuple[str, ...]


def check(baseline: Baseline, snapshot: Snapshot, fail_on: tuple[str, ...]) -> Report:
    errors = snapshot.receipt.errors()
    if baseline.providers != snapshot.providers():
        raise _other_providers(baseline, snapshot, errors)
    if CONSTRAINTS in fail_on and not (errors or baseline.rules or snapshot.rule_lines):
        errors.append(
            f"--fail-on {CONSTRAINTS}: the repository declares no rule. Write one in {CONFIG_FILE}."
        )
    files = _changed_files(baseline.facts, snapshot.digests)
    rule_changes = _rule_changes(baseline, snapshot)
    ungraded = {it.rule for it in rule_changes}
    pinned = [it for it in baseline.findings if it.rule not in ungraded]
    moves = Moves(baseline, snapshot)
    before, followed = moves.excused(pinned), moves.followed(pinned)
    after = [it for it in snapshot.findings if it.rule not in ungraded]
    regressions = introduced(before, after, fail_on)
    if regressions:
        modules = snapshot.modules()
        graphs = import_graphs(modules, snapshot.imports())
        changed = {it.file for it in files if it.facts_added}
        regressions = with_new_witnesses(regressions, before, graphs, changed)
        regressions = folded(regressions, {it.file: it.package for it in modules})
    gone = set(mended(followed, after))
    unread, lost = unread_files(baseline, snapshot), lost_architectures(baseline, snapshot)
    status: Status = "pass"
    if any(it.fails for it in regressions):
        status = "fail"
    elif errors:
        status = "error"
    elif (
        (rule_changes and CONSTRAINTS in fail_on)
        or (lost and LAYERS in fail_on)
        or (unread and fail_on)
    ):
        status = "not_comparable"
    return Report(
        status=status,
        fail_on=fail_on,
        regressions=tuple(regressions),
        mended=tuple(it for it, now in zip(pinned, followed, strict=True) if now in gone),
        baseline_findings=len(baseline.findings),
        facts_added=sum(it.facts_added for it in files),
        facts_removed=sum(it.facts_removed for it in files),
        files=files,
        rule_changes=rule_changes,
        unchecked=(*unread, *lost),
        errors=tuple(errors),
    )


def _other_providers(baseline: Baseline, snapshot: Snapshot, errors: list[str]) -> GraphError:
    if errors:
        return GraphError(*errors)
    then, now = (", ".join(it) or "none" for it in (baseline.providers, snapshot.providers()))
    return NotComparableError(
        f"the baseline has the facts of other providers ({then}; now {now})."
        " Give --allow-providers to both commands or to neither, or pin it again."
    )


def _rule_changes(baseline: Baseline, snapshot: Snapshot) -> tuple[RuleChange, ...]:
    before, after = baseline.rules, snapshot.rule_digests()
    return tuple(
        RuleChange(
            rule=rule,
            change="added" if rule not in before else "changed" if rule in after else "removed",
            breaches=sum(it.rule == rule for it in snapshot.findings),
        )
        for rule in sorted({*before, *after})
        if before.get(rule) != after.get(rule)
    )


def _changed_files(before: Mapping[str, str], after: Mapping[str, str]) -> tuple[ChangedFile, ...]:
    return tuple(
        ChangedFile(
            file=file, facts_added=count_missing(new, old), facts_removed=count_missing(old, new)
        )
        for file in sorted({*before, *after})
        if (old := before.get(file, "")) != (new := after.get(file, ""))
    )
