"""Which findings a change introduced, and which it mended."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from thrice.extractor.gate.baseline import BaselineFinding
from thrice.extractor.gate.policies import RULES
from thrice.extractor.model.cycles import Graph, cycle_through
from thrice.extractor.model.findings import Finding, WitnessStep


class Regression(Struct, frozen=True, kw_only=True):
    id: str
    kind: str
    policy: str
    fails: bool
    change: Literal["new", "grew", "merged"]
    members: tuple[str, ...]
    # Those that were not in the largest of the old cycles that this one holds.
    new_members: tuple[str, ...]
    witness: tuple[WitnessStep, ...]
    # The cycles between packages that a cycle between files brings with it.
    also: tuple[Regression, ...] = ()
    rule: str | None = None
    reason: str | None = None


class _Cycles:
    """Cycles of one kind and rule share no member, so each member names its cycle."""

    def __init__(self, findings: Sequence[BaselineFinding | Finding]) -> None:
        self._ids = {
            (it.kind, it.rule, member): it.id
            for it in findings
            if _is_cycle(it)
            for member in it.members
        }

    def holding(self, like: BaselineFinding | Finding | Regression, member: str) -> str | None:
        return self._ids.get((like.kind, like.rule, member))

    def parts_of(self, cycle: BaselineFinding | Finding) -> list[list[str]]:
        """Those of its members that each of these cycles holds, the largest part first."""
        parts: dict[str, list[str]] = {}
        for member in cycle.members:
            if held_by := self.holding(cycle, member):
                parts.setdefault(held_by, []).append(member)
        return sorted(parts.values(), key=len, reverse=True)


def _is_cycle(finding: BaselineFinding | Finding | Regression) -> bool:
    return finding.kind in RULES and RULES[finding.kind].is_cycle


def introduced(
    before: Sequence[BaselineFinding], after: Sequence[Finding], fail_on: Collection[str]
) -> list[Regression]:
    """A cycle that lies within an old one has only shrunk or split, and is no regression."""
    known, cycles, found = {it.id for it in before}, _Cycles(before), []
    for finding in after:
        parts = cycles.parts_of(finding)
        largest = set(parts[0] if parts else ())
        new_members = tuple(it for it in finding.members if it not in largest)
        if finding.id in known or (parts and not new_members):
            continue
        policy = RULES[finding.kind].policy
        found.append(
            Regression(
                id=finding.id,
                kind=finding.kind,
                policy=policy,
                fails=policy in fail_on,
                change="merged" if len(parts) > 1 else "grew" if parts else "new",
                members=finding.members,
                new_members=new_members,
                witness=finding.witness,
                rule=finding.rule,
                reason=finding.reason,
            )
        )
    return found


def mended(before: Sequence[BaselineFinding], after: Sequence[Finding]) -> list[BaselineFinding]:
    """The findings that are gone. A cycle is gone when no two of its members are still in one."""
    ids, cycles = {it.id for it in after}, _Cycles(after)
    return [
        it
        for it in before
        if it.id not in ids and all(len(part) < 2 for part in cycles.parts_of(it))
    ]


def with_new_witnesses(
    regressions: Sequence[Regression],
    before: Sequence[BaselineFinding],
    graphs: Mapping[str, Graph],
    changed: Collection[str],
) -> list[Regression]:
    """Begin each cycle's witness at a step that no old cycle had, in a changed file if one is."""
    cycles = _Cycles(before)

    def witness(cycle: Regression) -> tuple[WitnessStep, ...]:
        graph = graphs[cycle.kind]
        old = {it: cycles.holding(cycle, it) for it in cycle.members}
        _, source, target = min(
            (fact.file not in changed, source, target)
            for source in cycle.members
            for target, fact in graph[source].items()
            if target in old and (old[source] is None or old[source] != old[target])
        )
        return cycle_through(graph, cycle.members, source, target)

    return [replace(it, witness=witness(it)) if it.kind in graphs else it for it in regressions]


def folded(regressions: Sequence[Regression], packages: Mapping[str, str]) -> list[Regression]:
    """Files in two packages that import each other are one mistake, though two cycles."""
    waiting = {it.id: it for it in regressions if it.kind == "package_cycle"}
    by_package = {package: it for it in waiting.values() for package in it.members}
    brought: dict[str, list[Regression]] = {}
    for files in (it for it in regressions if it.kind == "file_cycle"):
        spanned = {packages.get(file, file) for file in files.members}
        for identity in sorted({by_package[it].id for it in spanned if it in by_package}):
            cycle = waiting.get(identity)
            shared = spanned.intersection(cycle.members if cycle else ())
            if cycle and len(shared) > 1 and not shared.isdisjoint(cycle.new_members):
                brought.setdefault(files.id, []).append(waiting.pop(identity))
    return [
        replace(it, also=tuple(brought.get(it.id, ())))
        for it in regressions
        if it.kind != "package_cycle" or it.id in waiting
    ]
