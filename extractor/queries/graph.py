"""The facts as the queries see them. Only the files and lines that a question needs are read.

Every list is in the order of facts.jsonl, unless it says otherwise.
"""

from __future__ import annotations

from array import array
from collections.abc import Collection, Iterable, Iterator
from functools import cache, cached_property, lru_cache
from typing import TYPE_CHECKING, Final, get_args

from msgspec import Struct, json

from thrice.extractor.indexing.index import Index
from thrice.extractor.model.facts import ReferenceKind, SymbolFact
from thrice.extractor.queries import keys
from thrice.extractor.queries.keys import Sort, decode_symbol, key, lines_with, qualified_type
from thrice.extractor.queries.postings import Postings

if TYPE_CHECKING:
    from thrice.extractor.model.service_facts import RouteFact

POSSIBLE: Final = keys.POSSIBLE
_REFERENCE_KINDS: Final = frozenset(get_args(ReferenceKind))
_FILES_KEPT = 8
_OUTLINES_KEPT = 1024
# To search a file for more targets than this takes longer than to decode it.
_FEW_TARGETS = 8


class Use(Struct, frozen=True, gc=False):
    """What a reference and an import have in common. Any fact can be decoded as one."""

    kind: str
    file: str
    line: int
    name: str = ""
    source: str = ""
    target: str | None = None
    test: bool = False


_USES = json.Decoder(Use)


class Graph:
    def __init__(self, index: Index) -> None:
        self._store = store = index.store
        self._stored = index.stored_facts
        self._marks = array("q", store.get("parts", "marks", index.state.marks))
        self._ranks = array("i", store.get("parts", "ranks", index.state.ranks))
        self._facts = lru_cache(_FILES_KEPT)(self._read)
        self._members = lru_cache(_OUTLINES_KEPT)(self._read_members)
        self._files_at = cache(lambda path: self._files(key(Sort.FILE, path)))
        self._inheritances = cache(self._read_inheritances)
        self._inheritances_near = cache(self._find_inheritances)
        # By name: the symbols, their uses, and their possible uses with the facts that tie them.
        self.symbols = cache(self._find_symbols)
        self.uses = cache(self._find_uses)
        self.relations = cache(self._find_relations)

    @cached_property
    def postings(self) -> Postings:
        return Postings(self._store, "facts", self._marks, lambda it: keys.keys_in(self._read(it)))

    def symbol(self, identity: str) -> SymbolFact | None:
        return next(iter(self.declarations(identity)), None)

    def declarations(self, identity: str) -> list[SymbolFact]:
        """The facts of one symbol."""
        files = {*self._homes(identity), *self.postings.files_with(key(Sort.ID, identity))}
        ordered = sorted(files, key=self._ranks.__getitem__)
        lines = self._lines(ordered, b',"id":%b,"qualified_name":' % json.encode(identity))
        return list(map(decode_symbol, lines))

    def overridable(self, identity: str) -> list[SymbolFact]:
        """Those of `declarations` that are methods, and then those that are properties."""
        if self.postings.files_with(key(Sort.ID, identity)):
            found = self.declarations(identity)
            return [it for kind in keys.OVERRIDABLE for it in found if it.symbol_kind == kind]
        return [
            it for file in self._homes(identity) for it in self._members(file).get(identity, ())
        ]

    def members(self, holder: str, name: str) -> list[SymbolFact]:
        """The same for the members of one name that are defined within a type."""
        return [
            it for at in self._homes(holder) for it in self._members(at).get((holder, name), ())
        ]

    def has_members_apart(self, name: str) -> bool:
        """Whether a method or a property of this name may be defined outside its type."""
        return bool(self.postings.files_with(key(Sort.APART, name)))

    def is_interface(self, identity: str) -> bool:
        """Or a type that is only an alias."""
        return any(it.symbol_kind in ("interface", "type") for it in self.declarations(identity))

    def uses_of(self, name: str, targets: Collection[str]) -> list[Use]:
        """Those of `uses` that lead to one of these ids."""
        files = self._files(*(key(Sort.TARGET, it) for it in targets))
        return [it for it in self._uses_in(files, name) if it.target in targets]

    def unresolved(self, name: str) -> dict[str, int]:
        """For each file, how many uses of this name could not be worked out."""
        lines = self._lines(self._files(key(Sort.UNRESOLVED, name)), keys.UNRESOLVED)
        found = map(keys.decode_unresolved, lines)
        return {it.file: it.names[name] for it in found if name in it.names}

    def components(self, stem: str) -> list[SymbolFact]:
        """Those whose file has this name."""
        lines = self._lines(self._files(key(Sort.COMPONENT, stem)), keys.COMPONENT)
        return [it for it in map(decode_symbol, lines) if keys.stem_of(it.file) == stem]

    def constructors(self, owners: Collection[str]) -> list[SymbolFact]:
        """Given the ids of types, and their names for constructors that are defined apart."""
        files = self._files(*(key(Sort.CONSTRUCTOR, it) for it in owners))
        found = map(decode_symbol, self._lines(files, keys.CONSTRUCTOR))
        return [it for it in found if keys.owner_of(it) in owners]

    def ties(self, identity: str) -> list[Use]:
        """The facts that tie a symbol to another, in either direction."""
        found = self._relations_in(self._files(key(Sort.TIE, identity)), json.encode(identity))
        ties = [it for it in found if it.kind != POSSIBLE and identity in (it.source, it.target)]
        return self._by_name(ties)

    def bases(self, identity: str) -> list[str]:
        """The types that one extends or implements."""
        near = self._inheritances_near(qualified_type(identity))
        return [it.target or "" for it in near if it.source == identity]

    def heirs(self, identity: str) -> list[str]:
        near = self._inheritances_near(qualified_type(identity))
        return [it.source for it in near if it.target == identity]

    def type_of(self, member: str) -> str:
        """The type, with a base or an heir, whose name a member's begins with in its folder."""
        wanted = qualified_type(member, 1)
        near = self._inheritances_near(wanted)
        ends = ([it.target or "" for it in near], [it.source for it in near])
        found = ([it for it in dict.fromkeys(end) if qualified_type(it) == wanted] for end in ends)
        return next((it[-1] for it in found if it), "")

    def users(self, targets: Iterable[str]) -> dict[str, list[Use]]:
        """By the id of a symbol, its uses and possible uses; by the path of a file, its imports."""
        wanted: dict[int, set[str]] = {}
        for target in targets:
            for file in self.postings.files_with(key(Sort.TARGET, target)):
                wanted.setdefault(file, set()).add(target)
        users: dict[str, list[Use]] = {}
        possible: dict[str, list[Use]] = {}
        for file in sorted(wanted, key=self._ranks.__getitem__):
            facts, ids = self._facts(file), wanted[file]
            if len(ids) > _FEW_TARGETS:
                uses = _USES.decode_lines(facts)
            else:
                needles = (b',"target":' + json.encode(it) for it in ids)
                uses = [_USES.decode(line) for it in needles for line in lines_with(facts, it)]
            for use in uses:
                if use.target in ids and use.target and use.kind != "link":
                    users.setdefault(use.target, []).append(use)
            for use in self._relations_in([file], keys.RELATION):
                if use.kind == POSSIBLE and use.target in ids and use.target:
                    possible.setdefault(use.target, []).append(use)
        for target, found in possible.items():
            users.setdefault(target, []).extend(self._by_name(found))
        return users

    def ends(self) -> Iterator[str]:
        """The source and the target of all that `users` can give. It reads every file."""
        for file in self._every_file():
            possible = self._relations_in([file], b'{"kind":"%b"' % POSSIBLE.encode())
            for use in (*_USES.decode_lines(self._facts(file)), *possible):
                if use.target and use.kind != "link":
                    yield from (use.source or use.file, use.target)

    def routes(self) -> list[RouteFact]:
        from thrice.extractor.model.service_facts import RouteFact

        lines = self._lines(self._files(key(Sort.ROUTES, "")), keys.ROUTE)
        return list(map(json.Decoder(RouteFact).decode, lines))

    def _find_symbols(self, name: str) -> list[SymbolFact]:
        files = self._files(key(Sort.SYMBOL_NAME, name))
        lines = self._lines(files, b',"name":%b,"id":' % json.encode(name))
        return [decode_symbol(it) for it in lines if it.startswith(keys.SYMBOL)]

    def _find_uses(self, name: str) -> list[Use]:
        return list(self._uses_in(self._files(key(Sort.NAME, name)), name))

    def _find_relations(self, name: str) -> list[Use]:
        files = self._files(key(Sort.RELATION_NAME, name))
        return list(self._relations_in(files, b',"name":%b,"symbol":' % json.encode(name)))

    def _find_inheritances(self, qualified: str) -> list[Use]:
        """Those with such a type at one end. Implementations come last."""
        files = self._files(key(Sort.TYPE, qualified))
        found = [it for file in files for it in self._inheritances(file).get(qualified, ())]
        return sorted(found, key=lambda it: it.kind != "inheritance")

    def _read_inheritances(self, file: int) -> dict[str, list[Use]]:
        found: dict[str, list[Use]] = {}
        for start in keys.OF_BASES:
            for use in map(_USES.decode, self._lines([file], start)):
                for end in {qualified_type(use.source), qualified_type(use.target or "")}:
                    found.setdefault(end, []).append(use)
        return found

    def _read_members(self, file: int) -> dict[str | tuple[str, str], list[SymbolFact]]:
        """By id, and by parent and name."""
        found: dict[str | tuple[str, str], list[SymbolFact]] = {}
        for kind in keys.OVERRIDABLE:
            for it in map(
                decode_symbol, self._lines([file], b'"symbol_kind":"%b"' % kind.encode())
            ):
                found.setdefault(it.id, []).append(it)
                found.setdefault((it.parent, it.name), []).append(it)
        return found

    def _homes(self, identity: str) -> list[int]:
        """The files whose paths an id begins with. A path may have colons of its own."""
        files, end = [], 0
        while end := identity.find(":", end) + 1:
            files += self._files_at(identity[: end - 1])
        return files

    def _by_name(self, relations: list[Use]) -> list[Use]:
        """Those of one name together, with the names in the order of their first relations."""
        names = {it.name for it in relations}
        if len(names) < 2:
            return relations
        files = self._files(*(key(Sort.RELATION_NAME, it) for it in names))
        order = list(dict.fromkeys(it.name for it in self._relations_in(files, keys.RELATION)))
        return sorted(relations, key=lambda it: order.index(it.name))

    def _uses_in(self, files: Iterable[int], name: str) -> Iterator[Use]:
        found = map(_USES.decode, self._lines(files, b',"name":%b,' % json.encode(name)))
        return (it for it in found if it.kind in _REFERENCE_KINDS)

    def _relations_in(self, files: Iterable[int], needle: bytes) -> Iterator[Use]:
        for line in self._lines(files, needle):
            if keys.RELATION in line:
                it = keys.decode_relation(line)
                yield Use(it.kind, it.file, it.line, it.name, it.symbol, it.other, it.test)

    def _lines(self, files: Iterable[int], needle: bytes) -> Iterator[bytes]:
        return (line for file in files for line in lines_with(self._facts(file), needle))

    def _files(self, *wanted: int) -> list[int]:
        found = set[int]().union(*map(self.postings.files_with, wanted))
        return sorted(found, key=self._ranks.__getitem__)

    def _every_file(self) -> list[int]:
        return [file for file, mark in enumerate(self._marks) if mark]

    def _read(self, file: int) -> bytes:
        return self._stored.get(file, self._marks[file])
