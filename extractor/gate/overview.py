"""A repository's components and rules, with every breach, from a fresh index."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct

from thrice.extractor.constraints.declarations import ComponentFact, RuleFact
from thrice.extractor.gate.snapshot import Snapshot
from thrice.extractor.model.errors import GraphError
from thrice.extractor.model.findings import Finding
from thrice.extractor.sources.config import CONFIG_FILE, PAGE_SUFFIX


class Overview(Struct, frozen=True, kw_only=True):
    status: Literal["pass", "fail", "error"]
    components: list[ComponentFact]
    rules: list[RuleFact]
    breaches: list[Finding]
    # Imports in governed files that lead nowhere known. Any of them may hide a breach.
    unresolved_imports: int
    errors: list[str]


def nothing_declared(repo: str) -> GraphError:
    return GraphError(
        f"{repo}: it declares no rule. Write one in {CONFIG_FILE}, or in a *{PAGE_SUFFIX} page."
    )


def overview_of(snapshot: Snapshot) -> Overview:
    components, rules = snapshot.declared()
    breaches, errors = [it for it in snapshot.findings if it.rule], snapshot.receipt.errors()
    governed = [it for it in components if any(it.name in rule.governed() for rule in rules)]
    errors += [
        f"{entry.file} is not read ({entry.reason}), so no rule is checked on it."
        " Fix that, or put it in its component's `exclude`."
        for entry in snapshot.receipt.unread_sources()
        if any(it.holds(entry.file.removesuffix("/")) for it in governed)
    ]
    unresolved = (it.file for it in snapshot.imports() if it.resolution == "unresolved")
    return Overview(
        status="fail" if breaches else "error" if errors else "pass",
        components=components,
        rules=rules,
        breaches=breaches,
        unresolved_imports=sum(any(it.holds(file) for it in governed) for file in unresolved),
        errors=errors,
    )
