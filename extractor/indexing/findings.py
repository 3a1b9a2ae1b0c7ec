"""Findings, from the few facts of each file that they can depend on."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from thrice.extractor.indexing.catalog import Catalog
from thrice.extractor.linking.emit import LinkedFile
from thrice.extractor.model.facts import Fact, ImportFact, ModuleFact, ReferenceFact, SymbolFact
from thrice.extractor.model.findings import Finding

if TYPE_CHECKING:
    from thrice.extractor.indexing.additions import Additions
    from thrice.extractor.layers.survey import Survey

_NAMESPACES = ("module", "namespace")
_OF_BASES = ("inheritance", "implementation")


class Dependencies(Struct, frozen=True, array_like=True, gc=False):
    module: ModuleFact
    # Those that count in cycles.
    loads: list[ImportFact]
    # For layers and rules, if any hold the file. A survey makes the same of these as of all.
    imports: list[ImportFact] = []
    uses: list[ReferenceFact] = []
    symbols: list[SymbolFact] = []

    def facts(self) -> list[Fact]:
        return [*self.imports, *self.uses, *self.symbols]


def dependencies_of(linked: LinkedFile, catalog: Catalog) -> Dependencies:
    module = linked.module
    if not (catalog.has_rules or (module.file.endswith(catalog.surveyed) and not module.test)):
        return Dependencies(module, linked.imports)
    own, imports = f"{module.file}:", []
    uses: dict[tuple[str, str, bool], ReferenceFact] = {}
    symbols: dict[tuple[str, bool], SymbolFact] = {}
    for fact in linked.facts:
        if type(fact) is ReferenceFact:
            if not fact.target.startswith(own):
                kind = fact.kind if fact.kind in _OF_BASES else ""
                uses.setdefault((fact.target, kind, fact.test), fact)
        elif type(fact) is SymbolFact:
            kind = fact.symbol_kind
            symbols.setdefault((fact.id if kind in _NAMESPACES else kind, fact.test), fact)
        elif type(fact) is ImportFact:
            imports.append(fact)
    return Dependencies(module, linked.imports, imports, [*uses.values()], [*symbols.values()])


def find(
    catalog: Catalog,
    files: Sequence[Dependencies],
    survey: Survey | None,
    additions: Additions | None,
) -> None:
    """Put the findings and the architectures in the catalog."""
    from thrice.extractor.model.cycles import find_cycles

    findings = find_cycles((it.module for it in files), [one for it in files for one in it.loads])
    catalog.architectures = ()
    if survey and survey.taxonomies:
        from thrice.extractor.layers.detection import detect

        for it in files:
            survey.add(it.module, it.facts())
        report = detect(survey)
        findings += [it.finding() for it in report.violations]
        catalog.architectures = tuple(it.pattern for it in report.architectures)
    if additions:
        findings += additions.findings((it.module, it.facts()) for it in files)
    catalog.findings = tuple(findings)


def moved_lines(old: Dependencies, new: Dependencies) -> dict[int, int] | None:
    """Where each line has gone, if nothing else has changed and the lines keep their order."""
    facts = [[*it.loads, *it.imports, *it.uses] for it in (old, new)]
    before, after = (sorted({fact.line for fact in it}) for it in facts)
    if len(before) != len(after) or _outline(old) != _outline(new):
        return None
    moves = dict(zip(before, after, strict=True))
    return moves if [replace(it, line=moves[it.line]) for it in facts[0]] == facts[1] else None


def _outline(file: Dependencies) -> object:
    symbols = {
        (it.symbol_kind, it.symbol_kind in _NAMESPACES and it.id, it.test) for it in file.symbols
    }
    return file.module, len(file.loads), symbols


def with_lines_moved(
    findings: Sequence[Finding], moves: Mapping[str, Mapping[int, int]]
) -> tuple[Finding, ...]:
    """A witness shows a line of one of its file's dependencies."""
    return tuple(
        replace(
            finding,
            witness=tuple(
                replace(it, line=moves[it.file][it.line]) if it.file in moves else it
                for it in finding.witness
            ),
        )
        for finding in findings
    )
