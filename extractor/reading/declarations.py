"""What one file declares, gathered in source order. Queries and language hooks both add to it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar, cast

from msgspec import Struct

from thrice.extractor.model import limits
from thrice.extractor.native.core import Node, Source, Terms
from thrice.extractor.reading.annotations import AccessPath
from thrice.extractor.reading.overloads import Overload
from thrice.extractor.reading.records import (
    ALIAS,
    AS_ECHO,
    AS_IMPORT,
    AS_TWIN,
    CLASS,
    FUNCTION,
    IMPORT,
    NO_SYMBOL,
    SYMBOL,
    TWINS,
    VARIABLE,
    Import,
    Notes,
)
from thrice.extractor.reading.rules import AnyRules
from thrice.extractor.reading.scopes import TOP, Binding, Narrowing, Origin, Scope, ScopeMap

_EXTENSIONS_HOME = -2
_BRANCHES_SEEN = 8

_Context = TypeVar("_Context")


class Draft(Struct, gc=False):
    """A definition whose expressions cannot be read until all names are bound."""

    name: str
    path: str
    nature: int
    parent: int
    term: int
    sites: list[tuple[str, int]]
    origins: list[Origin]
    bases: list[Node]
    members: dict[bytes, Binding]
    alias: Node | None = None
    is_type: bool = False
    overloads: list[Overload] | None = None
    # Members that no source spells, such as a parameter's type, with an origin for each overload.
    hidden: dict[bytes, list[Origin]] | None = None

    def add_hidden(self, key: bytes, origin: Origin) -> None:
        self.hidden = self.hidden or {}
        self.hidden.setdefault(key, []).append(origin)

    def add_overload(self, fewest: int, most: int, result: Origin, parameters: Node) -> None:
        self.overloads = [
            *(self.overloads or ()),
            Overload(fewest, most, result, parameters.start_byte),
        ]


class _StandIn(Struct, gc=False):
    id: int


class Declarations(Source):
    def __init__(self, source: bytes, syntax: AnyRules) -> None:
        super().__init__(source)
        self.syntax = syntax
        self.scopes = ScopeMap(Scope(TOP, None, len(source) + 1, {}))
        self.terms = Terms()
        self.drafts: list[Draft] = []
        self.imports: list[Import] = []
        self.exports: dict[str, Binding] = {}
        self.extensions: list[tuple[Node, int]] = []
        self.notes = Notes()
        # The offsets of the names of locals, and (offset, definition) for each defining name.
        self.locals: list[int] = []
        self.defining: list[int] = []
        # The names that some scope binds more than once, or whose type is tested.
        self.changing: set[bytes] = set()
        # By where a function ends: what its parameters are, if its surroundings say.
        self.lent: dict[int, list[Origin]] = {}
        # By a local's name, where a test has shown its type.
        self.narrowings: dict[bytes, list[Narrowing]] = {}
        # Uses that no capture shows, as (offset, a term, path of names or origin, role).
        self.extra_uses: list[tuple[int, int | AccessPath | Origin, int]] = []
        # The same for uses whose term can only be made once every name is bound.
        # The callback is given the file's `Expressions`.
        self.late_uses: list[tuple[int, Callable[[Any], int], int]] = []
        # The role of the name that ends at each offset: `a.b.c(...)` calls only the `c`.
        self.roles: dict[int, int] = {}
        # Members known only from assignments. They wait, since a declaration may yet come.
        self.assigned_fields: list[tuple[int, Node, Origin]] = []
        self.type_regions: list[tuple[int, int]] = []
        # By node id: "static", "class" or "property" for a function, or a language's own word.
        self.traits: dict[int, str] = {}
        self.too_deep_at: int | None = None
        # The terms that hooks have already worked out, by node id.
        self.settled: dict[int, int] = {}
        # Statements whose definitions are exported, as a range of offsets.
        self.exporting = range(0)
        # Statements that only a type checker runs.
        self.checking_only = range(0)
        # The first and last line of each test in a file that is not a test file.
        self.test_lines: list[tuple[int, int]] = []
        # Top-level statements whose bindings give way to earlier ones, as after a failed import.
        self.fallback = range(0)
        # The branches so far that run in place of earlier ones, and where those begin.
        self.alternatives: list[tuple[int, range]] = []
        # Nature and kind of each node that has a body but no name, by node id.
        self.nameless: dict[int, tuple[int, str]] = {}
        # The definition that gives such a node its name, and the receiver it gives it.
        self.adopted: dict[int, tuple[int, int | None]] = {}
        self._numbers: dict[tuple[int, bytes], int] = {}
        self._paths: dict[str, int] = {}
        self._context: object = None

    def context(self, make: Callable[[Declarations], _Context]) -> _Context:
        """What a language's hooks remember while they read this file. The first to ask makes it."""
        if self._context is None:
            self._context = make(self)
        return self._context  # type: ignore[return-value]  # `cast` would be one more call.

    def drop_context(self) -> None:
        """It may point back at us, and a cycle would keep the syntax tree alive."""
        self._context = None

    def has_room(self, node: Node) -> bool:
        """Whether another scope may open here. If not, the file is marked as too deep."""
        if self.scopes.depth < limits.SCOPE_DEPTH:
            return True
        if self.too_deep_at is None:
            self.too_deep_at = node.start_byte
        return False

    def enter(self, sort: int, node: Node, symbol: int = NO_SYMBOL) -> Scope | None:
        """Open a scope if there is room, as the body of `symbol` if one is given."""
        if not self.has_room(node):
            return None
        scope = self.scopes.open(sort, node)
        if symbol != NO_SYMBOL:
            scope.symbol = scope.owner = symbol
        return scope

    def stand_in(self, term: int) -> Node:
        """A placeholder node for a term that is already known, to use as a base or an origin."""
        self.settled[-1 - term] = term
        return cast("Node", _StandIn(-1 - term))

    def bind(self, scope: Scope, name: bytes, binding: Binding) -> None:
        bindings = scope.names.get(name)
        if bindings is None:
            scope.names[name] = [binding]
        elif not bindings:
            return  # An empty list marks a name as belonging to an outer scope.
        elif self.alternatives and self._is_twin(bindings[-1], binding):
            twins = self.terms.any_of(bindings[-1].term or 0, binding.term or 0, TWINS)
            for it in (bindings[-1], binding):
                # An import's own name for the thing changes with its twin's.
                if self.terms.parts(it.term or 0)[0] == IMPORT:
                    self.extra_uses.append((it.at, twins, AS_ECHO))
            bindings[-1].term = twins
            self.extra_uses.append((binding.at - 1, twins, AS_TWIN))
        elif scope.parent is not None or binding.at not in self.fallback:
            binding.at = max(binding.at, bindings[-1].at)
            bindings.append(binding)
            self.changing.add(name)

    def _is_twin(self, earlier: Binding, later: Binding) -> bool:
        """Whether two branches give one name to different imports or definitions."""
        if not (earlier.is_linked and later.is_linked) or earlier.term == later.term:
            return False
        return any(
            start <= earlier.at < branch.start and later.at in branch
            for start, branch in self.alternatives[-_BRANCHES_SEEN:]
        )

    def claim_local(self, name: Node) -> bytes:
        """Like `claim`, for a name that declares a local."""
        self.locals.append(name.start_byte)
        return self.claim(name)

    def narrow(self, name: bytes, narrowing: Narrowing) -> None:
        self.narrowings.setdefault(name, []).append(narrowing)
        self.changing.add(name)

    def define(
        self, name: bytes, nature: int, kind: str, offset: int, *, parent: int, home: int
    ) -> int:
        """Add a definition, or one more site to the one that `home` already has by this name.

        `home` is any number that tells this scope from the others in the file.
        """
        number = self._numbers.get((home, name))
        if number is None:
            number = self._numbers[home, name] = len(self.drafts)
            text = name.decode("utf-8", "replace")
            term = self.terms.add(SYMBOL, number)
            path = self._unique_path(text, parent)
            self.drafts.append(Draft(text, path, nature, parent, term, [], [], [], {}))
        draft = self.drafts[number]
        self.defining += (offset, number)
        only_typed = draft.nature == ALIAS or (draft.sites and draft.sites[-1][0] == "interface")
        if nature != VARIABLE or only_typed or not draft.sites:
            draft.sites.append((kind, self.line(offset)))
        if only_typed and nature != ALIAS:
            draft.nature = nature
        elif draft.nature == VARIABLE and nature in (FUNCTION, CLASS) and kind != "interface":
            draft.nature = nature
            draft.origins.clear()
        draft.is_type |= nature == CLASS
        return number

    def extend(self, holder: Node, name: Node, nature: int, kind: str) -> int:
        """Define a member of a type that may be another file's. The linker attaches it."""
        text = self.claim(name)
        path, offset = self.text(holder) + b"." + text, name.start_byte
        number = self.define(path, nature, kind, offset, parent=NO_SYMBOL, home=_EXTENSIONS_HOME)
        self.drafts[number].name = text.decode("utf-8", "replace")
        self.extensions.append((holder, number))
        return number

    def _unique_path(self, name: str, parent: int) -> str:
        path = name if parent == NO_SYMBOL else f"{self.drafts[parent].path}.{name}"
        count = self._paths[path] = self._paths.get(path, 0) + 1
        return path if count == 1 else f"{path}#{count}"

    def unwrap(self, node: Node | None) -> Node | None:
        while node is not None and node.type in self.syntax.wrappers and node.named_child_count:
            node = node.named_child(0)
        return node

    def define_value(
        self, name: bytes, kind: str, offset: int, origin: Origin, *, parent: int, home: int
    ) -> int:
        """Define a variable. One that holds a function, class or object literal becomes it."""
        value = None if origin.steps else self.unwrap(origin.value)
        body = self.nameless.get(value.id) if value is not None else None
        nature = VARIABLE
        if body is not None and body[0] != VARIABLE:
            nature = body[0]
            kind = "method" if nature == FUNCTION and kind == "field" else body[1]
        number = self.define(name, nature, kind, offset, parent=parent, home=home)
        if body is not None and value is not None:
            self.adopted[value.id] = (number, None)
            origin = Origin(type=origin.type)
        if nature == VARIABLE == self.drafts[number].nature:
            self.drafts[number].origins.append(origin)
        return number

    def binding_of(self, number: int, at: int = 0) -> Binding:
        draft = self.drafts[number]
        return Binding(at, draft.term, None, True, draft.nature != VARIABLE)

    def add_import(self, specifier: str, name: str, offset: int, **flags: bool) -> int:
        """Record an import by the statement at `offset`, and return its term."""
        if offset in self.checking_only:
            flags["type_only"] = True
        deferred = flags.pop("deferred", False) or self.scopes.current.in_routine
        self.imports.append(Import(specifier, name, self.line(offset), deferred=deferred, **flags))
        return self.terms.add(IMPORT, len(self.imports) - 1)

    def bind_import(self, name: Node, term: int) -> None:
        scope, text = self.scopes.current, self.claim(name)
        binding = Binding(name.start_byte, term, None, True)
        self.bind(scope, text, binding)
        if scope.hidden_from_routines and scope.symbol != NO_SYMBOL:
            self.drafts[scope.symbol].members.setdefault(text, binding)

    def use_imported(self, name: Node, term: int) -> None:
        """Count the name in an import statement as a use of what it imports."""
        self.claimed.add(name.start_byte)
        self.extra_uses.append((name.start_byte, term, AS_IMPORT))
