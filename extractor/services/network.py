"""A repository's wiring with its terms worked out. Frameworks' link hooks read and change it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct, msgpack

from thrice.extractor.linking.linker import Linker
from thrice.extractor.linking.referents import Instance, Module, Symbol
from thrice.extractor.linking.resolver import Repository, Unit
from thrice.extractor.model.service_facts import Protocol
from thrice.extractor.reading import records
from thrice.extractor.reading.frameworks.names import written_name
from thrice.extractor.reading.frameworks.records import (
    EVERYWHERE,
    ITEM,
    NESTING,
    REASSIGNED,
    RESULT,
    RPC,
    Base,
    Note,
    Router,
    Text,
    Wiring,
)
from thrice.extractor.services.paths import HOLE

# A router: the id of a symbol or a file, or nothing, and a slot.
Key = tuple[str, str]

# Followed by a digit, it stands for a parameter of the function that makes a call.
PARAMETER = "\1"

# A router that is not in the repository, or is not known.
OUTSIDE: Key = ("", "")

_HOPS = 16
_LONGEST_TEXT = 1000
_NAMING = (records.SYMBOL, records.IMPORT, records.GLOBAL, records.MEMBER)
_CHOOSING = (records.EITHER, records.OR_ELSE, records.ANY_OF, records.UNION, records.TWINS)


class LinkedEndpoint(Struct, frozen=True):
    """An endpoint. `module` and `line` are where its fact goes."""

    framework: str
    module: Module
    line: int
    method: str
    path: str
    router: Key | None = None
    handler: Symbol | None = None
    style: int = 0
    protocol: Protocol = "http"
    hint: str = ""
    # Goes before every other prefix, as a context path does.
    context: str = ""


class LinkedMount(Struct, frozen=True):
    parent: Key
    child: Key
    prefix: str = ""
    style: int = 0
    test: bool = False


class LinkedCall(Struct, frozen=True, kw_only=True):
    """An outbound call. `source` is the id of the symbol or file that makes it."""

    framework: str
    module: Module
    line: int
    source: str
    method: str
    url: str
    client: Key | None = None
    protocol: Protocol = "http"


class LinkedTable(Struct, frozen=True):
    framework: str
    model: Symbol
    table: str


class Network:
    def __init__(self, repository: Repository, linker: Linker) -> None:
        self.repository = repository
        self.linker = linker
        decode = msgpack.Decoder(Wiring).decode
        self.files = [
            (module, decode(module.reading.wiring))
            for module in linker.modules.values()
            if module.is_wired
        ]
        # Each router or client, with the text of its prefix.
        self.bases: list[tuple[Key, Base, str]] = []
        self.endpoints: list[LinkedEndpoint] = []
        self.mounts: list[LinkedMount] = []
        self.calls: list[LinkedCall] = []
        self.tables: list[LinkedTable] = []
        # The file, the parent and the child of each mount whose child was computed.
        self.lost: list[tuple[str, Key, Key | None]] = []
        self.same: list[tuple[Key, Key]] = []
        # A router, and the result of the function whose call gave it.
        self.results: dict[tuple[Key, Key], None] = {}
        self._constants: dict[str, str] = {}
        self._overridden: dict[str, bool] = {}
        self._depth = 0
        # A reader has already tied a variable that is assigned again to its last values.
        self._followed: set[Key] = {
            (f"{module.path}:{note.texts[0][0]}", "") for module, note in self.notes("", REASSIGNED)
        }
        for module, wiring in self.files:
            self._add_routers(module, wiring)
            self._add_uses(module, wiring)
        self._add_items()

    def notes(self, framework: str, kind: str) -> Iterator[tuple[Module, Note]]:
        for module, wiring in self.files:
            for note in wiring.notes:
                if note.kind == kind and note.framework == framework:
                    yield module, note

    def notes_on(self, framework: str, kind: str) -> Iterator[tuple[Symbol, list[str]]]:
        """For each note on a definition of the repository, that definition and the note's texts."""
        for module, note in self.notes(framework, kind):
            if symbol := self.symbol(module, note.term):
                yield symbol, self.texts(module, note)

    def texts(self, module: Module, note: Note) -> list[str]:
        return [self.text(module, it) for it in note.texts]

    def paths(self, module: Module, note: Note) -> list[str]:
        """Like `texts`, but a function's parameter is a hole too."""
        return [self._path(module, it) for it in note.texts]

    def add_rpc(self, service: str, method: Symbol, module: Module) -> None:
        """Serve a method as the gRPC method of its name."""
        line, path = method.definition.sites[0][1], f"{service}/{method.definition.name}"
        served = LinkedEndpoint("grpc", module, line, RPC, path, handler=method, protocol="grpc")
        self.endpoints.append(served)

    def add_application(self, framework: str, router: Key) -> None:
        """Record that a router serves its routes even if nothing mounts it."""
        self.bases.append((router, Base(framework, Router()), ""))

    def add_lost_mount(
        self, module: Module, parent: Key, prefix: str, child: Key | None = None
    ) -> None:
        """Record that a computed router, which may be any, is mounted under a prefix."""
        if prefix.strip("/") and not is_test(module):
            self.lost.append((module.path, parent, child))

    def is_in_test(self, key: Key) -> bool:
        modules = self.linker.modules
        module = modules.get(key[0]) or modules.get(key[0].partition(":")[0])
        return module is not None and is_test(module)

    def symbol(self, module: Module, term: int) -> Symbol | None:
        """The definition that a term names, or the class of its value."""
        found = self.linker.named(self.linker.resolve(module, term))
        value = self.linker.value(found)
        found = value if isinstance(value, Symbol | Instance) else found
        found = found.of if isinstance(found, Instance) else found
        return found if isinstance(found, Symbol) else None

    def member(self, holder: Symbol, name: str) -> Symbol | None:
        found = self.linker.member(holder, name)
        return found if isinstance(found, Symbol) else None

    def classes(self, folder: str) -> Iterator[Symbol]:
        """Every class that has a base, in the languages of one folder."""
        for module in self.linker.modules.values():
            if module.language.folder == folder:
                for number, definition in enumerate(module.reading.definitions):
                    if definition.bases and definition.nature == records.CLASS:
                        yield self.linker.symbol(module, number)

    def lineage(self, symbol: Symbol) -> list[Symbol]:
        """A class and its bases in the repository, in the order that members are looked up."""
        return [it for it in self.linker.lineage(symbol) if isinstance(it, Symbol)]

    def base_names(self, symbol: Symbol, *, outside: bool = False) -> list[str]:
        """How its lineage's imported bases are written, such as `django.db.models.Model`.

        With `outside`, only those that the repository does not define.
        """
        return [
            self.written(it.module, base)
            for it in self.lineage(symbol)
            for base in it.definition.bases
            if not outside or self.symbol(it.module, base) is None
        ]

    def written(self, module: Module, term: int) -> str:
        terms, reading = module.terms, module.reading
        return written_name(
            term,
            lambda it: terms[3 * it : 3 * it + 2],
            lambda it: reading.names[terms[3 * it + 2]],
            reading.imports,
        )

    def text(self, module: Module, text: Text) -> str:
        """With HOLE for each piece that is not known."""
        joined = "".join(
            piece if isinstance(piece, str) else self._piece(module, piece) for piece in text
        )
        return joined if len(joined) <= _LONGEST_TEXT else HOLE

    def constant(self, symbol: Symbol | None) -> str:
        """The text that a variable holds, or HOLE."""
        if symbol is None or symbol.definition.nature != records.VARIABLE or self._depth > _HOPS:
            return HOLE
        if symbol.id not in self._constants:
            self._constants[symbol.id] = HOLE
            own = symbol.module.reading.strings.get(symbol.definition.path)
            self._depth += 1
            text = self.text(symbol.module, own or (symbol.definition.value,))
            self._depth -= 1
            self._constants[symbol.id] = without_parameters(text)
        return self._constants[symbol.id]

    def key(self, module: Module, router: Router | None) -> Key | None:
        """None if the router is not in the repository."""
        if router is None:
            return None
        if router.term in (records.UNKNOWN, EVERYWHERE):
            return "" if router.term == EVERYWHERE else module.path, router.slot
        found = self.linker.named(self.linker.resolve(module, router.term))
        if router.slot:
            found = self.symbol(module, router.term) or found
        found = found.of if isinstance(found, Instance) else found
        if isinstance(found, Unit):
            return found.files[0] if len(found.files) == 1 else found.path, router.slot
        if not isinstance(found, Symbol):
            return None
        self._follow(found, router.slot)
        return found.id, router.slot

    def _follow(self, symbol: Symbol, slot: str) -> None:
        """Tie a variable or a result to its value, also in a file that no reader looked at."""
        key, nature = (symbol.id, slot), records.FUNCTION if slot == RESULT else records.VARIABLE
        if key in self._followed or self._depth > _HOPS or slot not in ("", RESULT):
            return
        self._followed.add(key)
        self._depth += 1
        module, terms = symbol.module, symbol.module.terms
        for term in _choices(module, symbol.definition.value):
            if symbol.definition.nature != nature:
                break
            if terms[3 * term] == records.CALL:
                self._add_result(key, module, terms[3 * term + 1])
            elif terms[3 * term] in _NAMING and (value := self.key(module, Router(term))):
                self.same.append((key, value))
        self._depth -= 1

    def _add_result(self, key: Key, module: Module, callee: int) -> None:
        function = self.symbol(module, callee)
        if function is not None:
            slot = RESULT if function.definition.nature == records.FUNCTION else ""
            self._follow(function, slot)
            self.results[key, (function.id, slot)] = None

    def _piece(self, module: Module, piece: int) -> str:
        if piece < 0:
            return f"{PARAMETER}{-1 - piece}" if piece >= -10 else HOLE
        for term in _choices(module, piece):
            found = self.linker.resolve(module, term) if module.terms[3 * term] in _NAMING else None
            found = self.linker.named(found)
            if isinstance(found, Symbol) and (text := self.constant(found)) != HOLE:
                return HOLE if self._is_overridden(module, term, found) else text
        return HOLE

    def _is_overridden(self, module: Module, term: int, field: Symbol) -> bool:
        """Whether `self.field` may be that of a subclass, which gives it another text."""
        terms, name = module.terms, field.definition.name
        if terms[3 * term] != records.MEMBER or terms[3 * terms[3 * term + 1]] != records.SELF:
            return False
        if field.id not in self._overridden:
            holder = field.id.rpartition(".")[0]
            self._overridden[field.id] = False
            self._overridden[field.id] = any(
                self.constant(self.member(it, name)) != self.constant(field)
                for it in self.classes(module.language.folder)
                if name in (it.definition.members or ())
                and any(base.id == holder for base in self.lineage(it))
            )
        return self._overridden[field.id]

    def _path(self, module: Module, text: Text) -> str:
        return without_parameters(self.text(module, text))

    def _add_routers(self, module: Module, wiring: Wiring) -> None:
        test = is_test(module)
        for base in wiring.bases:
            if key := self.key(module, base.router):
                self.bases.append((key, base, self._path(module, base.prefix)))
        for one, other in wiring.same:
            if (key := self.key(module, one)) and (value := self.key(module, other)):
                self.same.append((key, value))
        for router, callee in wiring.results:
            self._add_result((module.path, router.slot), module, callee)
        for mount in wiring.mounts:
            child = self.key(module, mount.child)
            if child is None and not mount.style & NESTING:
                continue
            parent = self.key(module, mount.parent) or OUTSIDE
            prefix = self._path(module, mount.prefix)
            if child is not None:
                style = mount.style & ~NESTING
                self.mounts.append(LinkedMount(parent, child, prefix, style, test))
            if mount.style & NESTING:
                self.add_lost_mount(module, parent, prefix, child)

    def _add_items(self) -> None:
        """A loop that mounts the items of another file's list mounts each router in it."""
        mounted = {it.child for it in self.mounts if it.child[1] == ITEM}
        for module, note in self.notes("", ITEM) if mounted else ():
            listed, item = self.key(module, Router(note.term, ITEM)), self.key(module, note.router)
            if listed and item and listed in mounted:
                self.mounts.append(LinkedMount(listed, item, test=is_test(module)))

    def _add_uses(self, module: Module, wiring: Wiring) -> None:
        self.endpoints += [
            LinkedEndpoint(
                framework=it.framework,
                module=module,
                line=it.line,
                method=it.method,
                path=self._path(module, it.path),
                router=self.key(module, it.router) or OUTSIDE,
                handler=self.symbol(module, it.handler),
                style=it.style,
                protocol=it.protocol,
                hint=it.hint,
            )
            for it in wiring.endpoints
        ]
        self.calls += [
            LinkedCall(
                framework=it.framework,
                module=module,
                line=it.line,
                source=owner_id(module, it.owner),
                method=self.text(module, it.method),
                url=self.text(module, it.url),
                client=self.key(module, it.client),
                protocol=it.protocol,
            )
            for it in wiring.calls
        ]
        for table in wiring.tables:
            if model := self.symbol(module, table.model):
                self.tables.append(
                    LinkedTable(table.framework, model, self._path(module, table.name))
                )


def is_test(module: Module) -> bool:
    return re.search(module.language.tests, module.path) is not None


def owner_id(module: Module, owner: int) -> str:
    if owner == records.NO_SYMBOL:
        return module.path
    return f"{module.path}:{module.reading.definitions[owner].path}"


def with_arguments(text: str, arguments: Sequence[str]) -> str:
    """A function's text for one call. An argument that is left out counts as empty."""
    given = dict(enumerate(arguments))
    return re.sub(rf"{PARAMETER}(\d)", lambda it: given.get(int(it[1]), ""), text)


def without_parameters(text: str) -> str:
    return re.sub(f"{PARAMETER}.?", HOLE, text) if PARAMETER in text else text


def _choices(module: Module, term: int) -> list[int]:
    """The terms that one term chooses among."""
    terms, pending, found = module.terms, [term], list[int]()
    while pending and len(pending) + len(found) < _HOPS:
        term = pending.pop()
        if terms[3 * term] in _CHOOSING:
            pending += (terms[3 * term + 2], terms[3 * term + 1])
        else:
            found.append(term)
    return found
