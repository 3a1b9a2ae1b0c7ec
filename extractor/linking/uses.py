"""Turn one file's uses into facts, and keep what each of its names means."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import compress, count

from msgspec.structs import replace

from thrice.extractor.linking.linker import Linker
from thrice.extractor.linking.places import WRAPPING, places_of
from thrice.extractor.linking.referents import Bond, Module, Several, Symbol, options_of
from thrice.extractor.linking.resolver import EXTERNAL, Unit
from thrice.extractor.model.facts import (
    ModuleFact,
    ReferenceFact,
    ReferenceKind,
    RelationFact,
    Resolution,
)
from thrice.extractor.model.places import BEYOND, ELSEWHERE, UNSEEN, Candidates, Places, Positions
from thrice.extractor.reading import records
from thrice.extractor.reading.records import AS_CALLEE, AS_EVALUATED, AS_KEY, CLASS, MEMBER

_KINDS: Mapping[int, ReferenceKind] = {
    records.AS_VALUE: "value_use",
    records.AS_TYPE: "type_use",
    AS_CALLEE: "call",
    records.AS_CONSTRUCTOR: "construction",
    records.AS_BASE: "inheritance",
    records.AS_IMPORT: "import_use",
    records.AS_KEY: "value_use",
    records.AS_SHORTHAND: "value_use",
}


class LinkedUses:
    def __init__(
        self,
        linker: Linker,
        module: Module,
        positions: Positions,
        ids: Sequence[str],
        fact: ModuleFact,
    ) -> None:
        """`ids` has those of the file's definitions, and then its own."""
        self._linker, self._module, self._ids, self._file = linker, module, ids, fact
        self._positions = positions
        self.facts: dict[ReferenceFact | RelationFact, None] = {}
        self._meanings: dict[int, str | Candidates] = {}
        self._missed: list[int] = []
        self._external: list[int] = []
        self._uncounted = 0
        self._tied: set[tuple[str, str]] = set()
        self._link()

    def _link(self) -> None:
        linker, module, ids, facts = self._linker, self._module, self._ids, self.facts
        language, path, test = self._file.language, module.path, self._file.test
        referents, resolve, variants = module.referents, linker.resolve, module.resolver.variants
        has_variants = module.resolver.has_variants()
        if module.resolver.variants_follow_lookups:
            is_global = map(records.GLOBAL.__eq__, module.terms[::3])
            for term in compress(count(), is_global):
                resolve(module, term)
        meanings, external = self._meanings, self._external
        numbers = iter(memoryview(self._positions.uses).cast("i"))
        uses = zip(numbers, numbers, numbers, numbers, strict=True)
        for number, (line, term, role, owner) in enumerate(uses):
            found = referents[term]
            if found is False:
                found = resolve(module, term)
            if role >= AS_KEY:
                self._link_key(number, line, term, role, owner)
                continue
            if found is EXTERNAL:
                external.append(term)
                continue
            if type(found) is Unit:
                found = linker.named(found) or found
            if type(found) is Symbol:
                # This repeats `_refer`, because it is the linker's hottest loop.
                definition = found.definition
                if role == AS_EVALUATED or (role == AS_CALLEE and definition.nature == CLASS):
                    role = _role_of(found, role)
                name = definition.name
                target = meanings[term] = found.id
                fact = ReferenceFact(
                    _KINDS[role], language, path, line, name, ids[owner], target, test
                )
                facts[fact] = None
                if has_variants and (others := variants(path, target)):
                    self._add_variants(fact, term, others)
            elif found is None:
                self._missed.append(term)
            elif found is EXTERNAL:
                external.append(term)
            elif type(found) is Several:
                if not self._link_several(found, line, term, role, owner):
                    self._missed.append(term)
            else:
                meanings[term] = ELSEWHERE

    def _add_variants(self, fact: ReferenceFact, term: int, others: Sequence[str]) -> None:
        self._meanings[term] = Candidates((fact.target, *others), True)
        for other in others:
            self.facts[replace(fact, target=other)] = None
            self._tie(fact.line, fact.name, fact.target, other)

    def _tie(self, line: int, name: str, one: str, other: str) -> None:
        """Once in a file is enough."""
        if one != other and (one, other) not in self._tied:
            self._tied.add((one, other))
            place = (self._file.language, self._file.file, line)
            self.facts[RelationFact("alternative", *place, name, one, other, self._file.test)] = (
                None
            )

    def _refer(self, symbol: Symbol, line: int, role: int, owner: int) -> None:
        if kind := _KINDS.get(_role_of(symbol, role)):
            file, name = self._file, symbol.definition.name
            place = (file.language, file.file, line)
            fact = ReferenceFact(kind, *place, name, self._ids[owner], symbol.id, file.test)
            self.facts[fact] = None

    def _relate(self, kind: str, line: int, source: str, symbol: Symbol) -> None:
        file, name = self._file, symbol.definition.name
        place = (file.language, file.file, line)
        self.facts[RelationFact(kind, *place, name, source, symbol.id, file.test)] = None

    def _link_several(self, found: Several, line: int, term: int, role: int, owner: int) -> bool:
        """Say whether the use is resolved: to twins, or to the one candidate that is in scope."""
        options = list(map(self._linker.named, found.options))
        symbols = [it for it in options if isinstance(it, Symbol)]
        others, sees = len(options) - len(symbols), self._module.resolver.sees
        path = self._module.path
        symbols = [
            it for it in symbols if sees(path, it.module.path, it.definition.name)
        ] or symbols
        is_certain = found.bond is Bond.TWINS or len(symbols) + others == 1 or not symbols
        self._meanings[term] = Candidates(tuple(it.id for it in symbols), is_certain)
        for symbol in symbols:
            if not is_certain:
                self._relate("possible_use", line, self._ids[owner], symbol)
            else:
                self._refer(symbol, line, role, owner)
            if found.bond is not Bond.NONE and symbol.definition.name == symbols[0].definition.name:
                self._tie(line, symbol.definition.name, symbols[0].id, symbol.id)
        return is_certain

    def _link_key(self, number: int, line: int, term: int, role: int, owner: int) -> None:
        found = self._linker.resolve(self._module, term)
        symbols = [it for it in options_of(found) if isinstance(it, Symbol)]
        if not symbols or role > records.AS_SHORTHAND:
            self._uncounted += 1
        if found is EXTERNAL:
            # A library's function may take a literal of one of our types, as a generic one does.
            if role > records.AS_SHORTHAND or self._module.terms[3 * term] == records.LABEL:
                self._meanings[term] = ELSEWHERE
            elif self._is_declared_outside(term):
                self._meanings[term] = BEYOND
        elif found is None:
            terms = self._module.terms
            if terms[3 * term] == MEMBER and terms[3 * term + 1] != records.UNKNOWN:
                self._meanings.setdefault(term, UNSEEN)
        elif isinstance(found, Several):
            if not self._link_several(found, line, term, role, owner):
                self._missed.append(term)
                return
        elif isinstance(found, Symbol):
            self._meanings[term] = found.id
            self._refer(found, line, role, owner)
        if symbols and role in (AS_KEY, records.AS_OVERRIDE):
            defined = self._defined.get(memoryview(self._positions.use_offsets).cast("i")[number])
            for symbol in symbols:
                if defined is not None and self._ids[defined] != symbol.id:
                    self._relate("override", line, self._ids[defined], symbol)

    def _is_declared_outside(self, key: int) -> bool:
        terms = self._module.terms
        holder = terms[3 * key + 1]
        is_typed = terms[3 * key] == MEMBER and terms[3 * holder] == records.INSTANCE
        return is_typed and self._linker.resolve(self._module, holder) is EXTERNAL

    @cached_property
    def _defined(self) -> dict[int, int]:
        numbers = memoryview(self._positions.defining_offsets).cast("i")
        return dict(zip(numbers[::2], numbers[1::2], strict=True))

    def counts(self) -> dict[Resolution, int]:
        external, missed = len(self._external), len(self._missed)
        resolved = len(self._positions.uses) // 16 - self._uncounted - external - missed
        return {"resolved": resolved, "external": external, "unresolved": missed}

    def unresolved(self) -> Counter[str]:
        written = {term: self._written_name(term) for term in set(self._missed)}
        return Counter(map(written.__getitem__, self._missed))

    def places(self) -> Places:
        if not self._positions.use_offsets and not self._positions.defining_offsets:
            return Places()
        return places_of(self._linker, self._module, self._meanings, self._external, self._missed)

    def _written_name(self, term: int) -> str:
        terms, reading = self._module.terms, self._module.reading
        while terms[3 * term] in WRAPPING:
            term = terms[3 * term + 1]
        if terms[3 * term] == records.IMPORT:
            wanted = reading.imports[terms[3 * term + 1]]
            return wanted.name or wanted.specifier
        if terms[3 * term] in (MEMBER, records.GLOBAL, records.LABEL, records.ENTRY):
            # A language may put a context before the name, or a dot to tell a field from a method.
            return reading.names[terms[3 * term + 2]].rpartition("\0")[2].removeprefix(".")
        return "?"


def _role_of(symbol: Symbol, role: int) -> int:
    nature = symbol.definition.nature
    if role == AS_EVALUATED:
        return AS_CALLEE if nature == records.FUNCTION else records.AS_VALUE
    return records.AS_CONSTRUCTOR if role == AS_CALLEE and nature == CLASS else role
