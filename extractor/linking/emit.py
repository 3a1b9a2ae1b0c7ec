"""Turn each linked file into its facts, keeping only what findings and the receipt need."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping
from operator import attrgetter

from msgspec import Struct
from msgspec.structs import force_setattr

from thrice.extractor.linking.aliases import use_real_paths
from thrice.extractor.linking.linker import Linker
from thrice.extractor.linking.referents import Module, Referent, Symbol
from thrice.extractor.linking.resolver import Unit
from thrice.extractor.linking.ties import ties_in
from thrice.extractor.linking.uses import LinkedUses
from thrice.extractor.model.facts import (
    Fact,
    ImportFact,
    ModuleFact,
    ReferenceFact,
    Resolution,
    SymbolFact,
    UnresolvedFact,
)
from thrice.extractor.model.places import Places, Positions
from thrice.extractor.reading import records
from thrice.extractor.reading.records import Import
from thrice.extractor.support.urls import redacted

_LINE = attrgetter("line")


class LinkedFile(Struct, frozen=True, kw_only=True):
    module: ModuleFact
    imports: list[ImportFact]
    # All of the file's facts, those above included, in the order they are written.
    facts: list[Fact]
    references: Mapping[Resolution, int]
    places: Places = Places()
    # Whether it adds members to types.
    extends: bool = False


def link_file(
    linker: Linker,
    module: Module,
    positions: Positions,
    services: list[Fact],
    aliases: Mapping[str, str],
) -> LinkedFile:
    """It is the same whichever files were linked before."""
    positions = module.resolver.with_roles(module.path, positions)
    linker.start_file()
    linked = _Emitter(linker, module).emit(positions, services)
    if linker.is_near_limit():
        # Where the limit cuts a chain depends on how much of it was known, so nothing may be.
        linker.start_file(from_nothing=True)
        linked = _Emitter(linker, module).emit(positions, services)
    if aliases:
        use_real_paths(linked.facts, aliases)
    return linked


class _Emitter:
    def __init__(self, linker: Linker, module: Module) -> None:
        self._linker = linker
        self._module = module
        self._language = module.reading.dialect or module.language.name
        self._test = re.search(module.language.tests, module.path) is not None
        # NO_SYMBOL is -1, so it picks the file itself from the end of this list.
        self._ids = [f"{module.path}:{it.path}" for it in module.reading.definitions]
        self._ids.append(module.path)

    def emit(self, positions: Positions, services: list[Fact]) -> LinkedFile:
        path, resolver = self._module.path, self._module.resolver
        name, package = resolver.module_name(path), resolver.package(path)
        module = ModuleFact("module", self._language, path, 1, name, package, self._test)
        imports = self._imports()
        uses = LinkedUses(self._linker, self._module, positions, self._ids, module)
        unresolved = uses.unresolved()
        facts: list[Fact] = [module]
        if unresolved:
            names = dict(sorted(unresolved.items()))
            facts.append(UnresolvedFact("unresolved", self._language, path, 1, names, self._test))
        facts += imports
        facts += self._symbols(name)
        facts += uses.facts
        facts += self._implementations()
        facts += ties_in(self._linker, self._module, module)
        facts += services
        facts.sort(key=_LINE)
        for first, last in self._module.reading.test_lines:
            start, end = bisect_left(facts, first, key=_LINE), bisect_right(facts, last, key=_LINE)
            for fact in facts[start:end]:
                if not isinstance(fact, ModuleFact | UnresolvedFact):
                    force_setattr(fact, "test", True)
        if self._module.language.import_kind != "import":
            imports = []
        return LinkedFile(
            module=module,
            imports=imports,
            facts=facts,
            references=uses.counts(),
            places=uses.places(),
            extends=self._module.extends,
        )

    def _symbols(self, module_name: str) -> list[SymbolFact]:
        path, ids = self._module.path, self._ids
        return [
            SymbolFact(
                "symbol",
                self._language,
                path,
                line,
                definition.name,
                ids[number],
                f"{module_name}.{definition.path}",
                kind,
                ids[definition.parent],
                self._test,
            )
            for number, definition in enumerate(self._module.reading.definitions)
            for kind, line in dict.fromkeys(definition.sites)
        ]

    def _imports(self) -> list[ImportFact]:
        """One fact for the names that a statement takes from one place in one way."""
        groups: dict[tuple[int, str, Resolution, str | None, bool, bool], list[str]] = {}
        is_loaded = self._module.resolver.is_loaded(self._module.path)
        for wanted in self._module.reading.imports:
            if not wanted.implied:
                key = (wanted.line, wanted.specifier, *self._follow(wanted), wanted.deferred)
                groups.setdefault(key, []).append(wanted.name)
        return [
            ImportFact(
                self._module.language.import_kind,
                self._language,
                self._module.path,
                line,
                redacted(specifier),
                resolution,
                target,
                tuple(name for name in names if name),
                type_only or not is_loaded,
                deferred,
                self._test,
            )
            for (line, specifier, resolution, target, type_only, deferred), names in groups.items()
        ]

    def _follow(self, wanted: Import) -> tuple[Resolution, str | None, bool]:
        """An import's resolution, its target, and whether it is only for types."""
        module = self._module
        unit = module.resolver.resolve(module.path, wanted.specifier)
        if not isinstance(unit, Unit):
            return "unresolved" if unit is None else "external", None, wanted.type_only
        if wanted.name in ("", records.STAR):
            return "resolved", unit.path, wanted.type_only
        found = self._linker.exported(unit, wanted.name)
        if isinstance(found, Unit) and found == module.resolver.fallback(unit, wanted.name):
            unit = found
        erased = module.language.erases_type_imports and _is_only_a_type(found)
        return "resolved", unit.path, wanted.type_only or erased

    def _implementations(self) -> Iterator[ReferenceFact]:
        module, linker = self._module, self._linker
        for name, unit, interface in module.resolver.implementations(module.path):
            source = linker.resolve(module, module.reading.exports[name])
            target = linker.exported(unit, interface)
            if isinstance(source, Symbol) and isinstance(target, Symbol):
                place = (self._language, module.path, source.definition.sites[0][1])
                yield ReferenceFact(
                    "implementation", *place, interface, source.id, target.id, self._test
                )


def _is_only_a_type(referent: Referent) -> bool:
    return isinstance(referent, Symbol) and all(
        kind in ("interface", "type") for kind, _ in referent.definition.sites
    )
