"""The rules that govern some paths or symbols, and what depends on them."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from thrice.extractor.constraints.declarations import ComponentFact, RuleFact, selects
from thrice.extractor.gate.check import Report
from thrice.extractor.indexing.index import Index
from thrice.extractor.model.errors import GraphError
from thrice.extractor.model.language import language_of
from thrice.extractor.model.service_facts import facts_of_kind
from thrice.extractor.queries.graph import Graph
from thrice.extractor.queries.impact import Dependent, find_dependents
from thrice.extractor.queries.references import SymbolError, symbol_in


class Subject(Struct, frozen=True, kw_only=True):
    kind: Literal["path", "new_path", "symbol"]
    # A path from the repository's root, or a symbol's id.
    id: str
    components: list[str]
    rules: list[str]


class Plan(Struct, frozen=True, kw_only=True):
    subjects: list[Subject]
    rules: list[RuleFact]
    total_count: int
    truncated: bool
    dependents: list[Dependent]
    verdict: Report | None = None
    errors: list[str] = []


class Planner:
    def __init__(self, repo: str, index: Index) -> None:
        """The index may be that of a copy of the repository."""
        self._repo, self._graph, self._files = repo, Graph(index), list(index.catalog.rows)
        self._components: list[ComponentFact] = []
        self._rules: list[RuleFact] = []
        for facts in index.facts() if index.catalog.has_declarations else ():
            self._components += facts_of_kind(facts, "component", ComponentFact)
            self._rules += facts_of_kind(facts, "rule", RuleFact)

    def subject(self, wanted: str) -> Subject:
        """A path that exists, else a symbol, else a path that is yet to be written."""
        path = self._relative(wanted)
        if not os.path.lexists(os.path.join(self._repo, path)):
            try:
                symbol = symbol_in(self._graph, wanted)
                return self._subject("symbol", symbol.id, [symbol.file])
            except SymbolError as error:
                if error.candidates or ":" in path or not ("/" in wanted or language_of(path)):
                    raise
        return self.path_subject(path)

    def path_subject(self, path: str) -> Subject:
        exists = os.path.lexists(os.path.join(self._repo, path))
        path = os.fsencode(path).decode(errors="backslashreplace")
        files = [it for it in self._files if selects(path, it)] or [path]
        return self._subject("path" if exists else "new_path", path, files)

    def plan(self, subjects: Sequence[Subject], depth: int, limit: int | None) -> Plan:
        dependents = find_dependents(
            self._graph,
            symbols=[it.id for it in subjects if it.kind == "symbol"],
            paths=[it.id for it in subjects if it.kind != "symbol"],
            depth=depth,
        )
        return Plan(
            subjects=list({it.id: it for it in subjects}.values()),
            rules=[rule for rule in self._rules if any(rule.name in it.rules for it in subjects)],
            total_count=len(dependents),
            truncated=limit is not None and len(dependents) > limit,
            dependents=dependents[:limit],
        )

    def _subject(
        self, kind: Literal["path", "new_path", "symbol"], identity: str, files: list[str]
    ) -> Subject:
        holders = [it.name for it in self._components if any(map(it.holds, files))]
        rules = [it.name for it in self._rules if not set(it.named()).isdisjoint(holders)]
        return Subject(kind=kind, id=identity, components=holders, rules=rules)

    def _relative(self, wanted: str) -> str:
        path = os.path.normpath(wanted)
        if os.path.isabs(path):
            path = os.path.relpath(os.path.realpath(path), os.path.realpath(self._repo))
        if not wanted or path.split("/")[0] == "..":
            raise GraphError(f"{wanted!r} is not in {self._repo}. Give a path from its root.")
        return path
