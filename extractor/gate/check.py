"""Compare a repository with its baseline."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal

from msgspec import Struct

from thrice.extractor.findings import import_graphs
from thrice.extractor.gate.baseline import Baseline, Known
from thrice.extractor.gate.regressions import (
    Regression,
    folded,
    introduced,
    mended,
    with_new_witnesses,
)
from thrice.extractor.gate.snapshot import Snapshot, count_missing


class ChangedFile(Struct, frozen=True, kw_only=True):
    file: str
    facts_added: int
    facts_removed: int


class Report(Struct, frozen=True, kw_only=True):
    status: Literal["pass", "fail"]
    fail_on: tuple[str, ...]
    regressions: tuple[Regression, ...]
    mended: tuple[Known, ...]
    baseline_findings: int
    facts_added: int
    facts_removed: int
    files: tuple[ChangedFile, ...]


def check(baseline: Baseline, snapshot: Snapshot, fail_on: tuple[str, ...]) -> Report:
    files = _changed_files(baseline.facts, snapshot.digests)
    regressions = introduced(baseline.findings, snapshot.findings, fail_on)
    if regressions:
        modules = snapshot.modules()
        graphs = import_graphs(modules, snapshot.imports())
        changed = {it.file for it in files if it.facts_added}
        regressions = with_new_witnesses(regressions, baseline.findings, graphs, changed)
        regressions = folded(regressions, {it.file: it.package for it in modules})
    return Report(
        status="fail" if any(it.fails for it in regressions) else "pass",
        fail_on=fail_on,
        regressions=tuple(regressions),
        mended=tuple(mended(baseline.findings, snapshot.findings)),
        baseline_findings=len(baseline.findings),
        facts_added=sum(it.facts_added for it in files),
        facts_removed=sum(it.facts_removed for it in files),
        files=files,
    )


def _changed_files(before: Mapping[str, str], after: Mapping[str, str]) -> tuple[ChangedFile, ...]:
    return tuple(
        ChangedFile(
            file=file, facts_added=count_missing(new, old), facts_removed=count_missing(old, new)
        )
        for file in sorted({*before, *after})
        if (old := before.get(file, "")) != (new := after.get(file, ""))
    )
