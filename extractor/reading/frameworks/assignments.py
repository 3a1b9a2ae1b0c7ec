"""Which assignments to a name can reach one of its uses, in any grammar."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import groupby

from msgspec import Struct

from thrice.extractor.model import limits
from thrice.extractor.native.core import Node
from thrice.extractor.reading.declarations import Declarations
from thrice.extractor.reading.nodes import children_of, node_at, value_at
from thrice.extractor.reading.records import NO_SYMBOL
from thrice.extractor.reading.scopes import ROUTINE, Scope, look_up

NAMES = (
    "identifier",
    "simple_identifier",
    "variable_name",
    "shorthand_property_identifier",
    "interpolated_identifier",
)
MEMBERS = ("attribute", "member_expression", "selector_expression", "member_access_expression")

_ASSIGNMENT = re.compile(
    rb"(?<![\w$.])(var (?=\w++ [\w.*]{1,40}+ =))?([\w$]++(?:\.\w++){0,3})(?(1) [\w.*]++)"
    rb" *+(?::[^=\n;]{1,80}+)?"
    rb"([:+.]|\?\?|\|\|)?=(?![=>])"
)
# The rest of a line that may assign, up to its last sign. Both patterns are slow, and most lines
# have none.
_SIGNS = re.compile(rb"=(?<![=!]=)(?![=>])(?:[^\n=]*+=)*+")
_SPACE = re.compile(rb"\s{0,80}+")
# Several names at once, as in `a, b = f()`.
_UNPACKING = re.compile(
    rb"(?<![\w$.])()([\w$]++)(?=(?:(?:, ?[\w$]++){1,5}+[\])]?|[\])]) ?:?=(?![=>]))(,)?"
)
_SEVERAL = re.compile(rb"[,\])]")
_PATTERNS = ("pattern_list", "tuple_pattern", "array_pattern", "expression_list", "list_literal")
_WRITING = re.compile(r"assignment|declarat(?:or|ion)$|_spec$")
_AROUND_TARGET = ("expression_list", "directly_assignable_expression", "variable_declaration")
_SEQUENCES = ("expression_list", "array", "tuple", "tuple_expression")
_NOTHING = (b"None", b"null", b"nil", b"undefined")
_IF = ("if_statement", "if_expression")
_CASES = re.compile(r"_case$|^case_|^switch_(?:default|section|rule|block_)|^match_arm|^when_entry")
_LOOP = re.compile(r"^(?:enhanced_)?(?:for|foreach|for_in|while|do|loop)_(?:statement|expression)")
_MAY_NOT_RUN = re.compile(r"^(?:except|catch)_(?:clause|block)|function|lambda|closure")
# How many assignments before a use are looked at.
_WINDOW = 24


class Write(Struct, frozen=True, eq=False):
    statement: Node
    name: Node
    value: Node
    # As in `name += value`.
    is_added: bool
    # As in `name ??= value`.
    is_fallback: bool
    routine: Scope | None


class Reach(Struct, frozen=True):
    """The assignments that may have been the last before a use, in source order."""

    writes: list[Write]
    # Whether one of them must have run.
    is_certain: bool = False
    # Whether a loop around the use builds the value up from one turn to the next.
    is_carried: bool = False


class Assignments:
    def __init__(self, declared: Declarations, roots: Sequence[Node]) -> None:
        self._declared = declared
        self._roots = roots
        self._variables: dict[bytes, dict[int, list[Write]]] = {}
        self._reached: dict[tuple[Node, bytes], Reach | None] = {}

    def count(self, name: bytes) -> int:
        """At least as many as there are assignments to the name. It looks at no node."""
        return len(self._matches.get(name, ()))

    def offsets(self, name: bytes) -> list[int]:
        """Where the value starts in each plain assignment to the name."""
        return [
            self._value_start(it)
            for it in self._matches.get(name, ())
            if it.re is _ASSIGNMENT and it[3] in (None, b":")
        ]

    def reaching(self, use: Node, name: bytes = b"") -> Reach | None:
        """None if nothing in the file assigns to the variable."""
        if (use, name) not in self._reached:
            writes = self.of(use, name)
            self._reached[use, name] = self._at_use(use, writes) if writes else None
        return self._reached[use, name]

    def lasting(self, name: Node) -> Reach | None:
        """What a variable holds once the code that declares it has run."""
        writes = self.of(name)
        return (
            self._with_others(self._at_end(writes), writes, writes[0].routine) if writes else None
        )

    def targets(self, name: bytes) -> list[list[Write]]:
        """The assignments to each variable of a name."""
        if name not in self._variables:
            found: dict[int, list[Write]] = {}
            for write in filter(None, map(self._write, self._matches.get(name, ()))):
                home = self._home(name, write.name, write.statement.end_byte + 1)
                found.setdefault(id(home), []).append(write)
            self._variables[name] = found
        return list(self._variables[name].values())

    @cached_property
    def _matches(self) -> dict[bytes, list[re.Match[bytes]]]:
        found: dict[bytes, list[re.Match[bytes]]] = {}
        source = self._declared.source
        for signs in _SIGNS.finditer(source):
            start, end = source.rfind(b"\n", 0, signs.start()) + 1, signs.end() + 1
            matches = list(_ASSIGNMENT.finditer(source, start, end))
            if _SEVERAL.search(source, start, end):
                matches += _UNPACKING.finditer(source, start, end)
                matches.sort(key=re.Match.start)
            for match in matches:
                found.setdefault(match[2], []).append(match)
        return found

    def of(self, use: Node, name: bytes = b"") -> list[Write]:
        """Every assignment to the variable that a name means."""
        name = name or self._declared.text(use)
        self.targets(name)
        found = self._variables[name].get(id(self._home(name, use, use.start_byte)))
        if found is None:
            # A name that is being declared is bound only after its statement.
            own = (its for its in self.targets(name) if its[0].name == use)
            return next(own, [])
        return found

    def _value_start(self, match: re.Match[bytes]) -> int:
        return (_SPACE.match(match.string, match.end()) or match).end()

    def _write(self, match: re.Match[bytes]) -> Write | None:
        name = node_at(self._roots, *match.span(2))
        # A word that is a keyword elsewhere is a token inside the name.
        name = name if name is None or name.is_named else name.parent
        if name is None or (name.type not in NAMES and name.type not in MEMBERS):
            return None
        statement = name.parent
        if statement is not None and statement.type in _PATTERNS and _is_unpacked(statement):
            return self._unpacked(name, statement)
        if statement is not None and statement.type in _AROUND_TARGET:
            statement = statement.parent
        if statement is None or not _WRITING.search(statement.type) or "pattern" in statement.type:
            return None
        value = value_at(self._roots, self._value_start(match))
        if value is None or "parameter" in statement.type or value.end_byte > statement.end_byte:
            return None
        if value.end_byte - value.start_byte < 10 and self._declared.text(value) in _NOTHING:
            return None
        is_added, is_fallback = match[3] in (b"+", b"."), match[3] in (b"??", b"||")
        return Write(statement, name, value, is_added, is_fallback, self._routine(name.start_byte))

    def _unpacked(self, name: Node, pattern: Node) -> Write | None:
        statement, names = pattern.parent, children_of(pattern)
        if statement is None or not _WRITING.search(statement.type):
            return None
        whole = statement.named_children[-1]
        if whole == pattern or name not in names:
            return None
        values = children_of(whole) if whole.type in _SEQUENCES else []
        position = names.index(name)
        if len(values) == len(names):
            value = values[position]
        else:
            # Of Go's several results, the first is the value. Any other part is not known.
            value = values[0] if values and not position else pattern
        return Write(statement, name, value, False, False, self._routine(name.start_byte))

    def _home(self, text: bytes, name: Node, offset: int) -> Scope | None:
        """The scope that a variable lives in."""
        scope: Scope | None = self._declared.scopes.at(name.start_byte)
        text = text.partition(b".")[0]
        binding = look_up(scope, text, offset)
        while scope is not None and not any(it is binding for it in scope.names.get(text, ())):
            scope = scope.parent
        return scope

    def _routine(self, offset: int) -> Scope | None:
        scope: Scope | None = self._declared.scopes.at(offset)
        while scope is not None and scope.sort != ROUTINE:
            scope = scope.parent
        return scope

    def _at_use(self, use: Node, writes: list[Write]) -> Reach:
        routine = self._routine(use.start_byte)
        is_outer = routine is not None and writes[0].routine is not routine
        if routine is None or not is_outer or routine.symbol == NO_SYMBOL:
            # A function without a name is a callback, and is taken to run where it is written.
            return self._with_others(self._before(use, writes), writes, writes[0].routine, use)
        own = self._before(use, [it for it in writes if it.routine is routine])
        if own.is_certain:
            return own
        name = re.escape(self._declared.drafts[routine.symbol].name.encode())
        calls = re.finditer(rb"(?<![\w.])%b(?=\()" % name, self._declared.source)
        sites = [
            site
            for it in calls
            if self._routine(it.start()) is writes[0].routine
            and (site := node_at(self._roots, *it.span()))
            and site.parent
            and "call" in site.parent.type
        ]
        reached = [self._before(it, writes) for it in sites[:_WINDOW]] or [self._at_end(writes)]
        found = [write for it in (*reached, own) for write in it.writes]
        return self._with_others(Reach(found, bool(found)), writes, writes[0].routine, use)

    def _with_others(
        self, reach: Reach, writes: list[Write], routine: Scope | None, use: Node | None = None
    ) -> Reach:
        """Another function that assigns to the variable may have run at any time."""
        here = self._routine(use.start_byte) if use else routine
        is_own = reach.is_certain and any(it.routine is here for it in reach.writes)
        is_own &= here is not routine
        others = [
            it
            for it in ([] if is_own else writes[: _WINDOW**2])
            if it.routine is not routine and it.routine is not here
        ]
        found = {it.statement.start_byte: it for it in (*reach.writes, *others)}
        return Reach([found[it] for it in sorted(found)], reach.is_certain, reach.is_carried)

    def _at_end(self, writes: list[Write]) -> Reach:
        own = [it for it in writes if it.routine is writes[0].routine][-_WINDOW:]
        holder = own[0].statement
        while holder.parent and (holder.end_byte < own[-1].statement.end_byte or _is_part(holder)):
            holder = holder.parent
        return _through(holder, own)

    def _before(self, use: Node, writes: list[Write]) -> Reach:
        count = bisect_right(writes, use.start_byte, key=lambda it: it.statement.end_byte)
        earlier, later = writes[max(count - _WINDOW, 0) : count], writes[count : count + _WINDOW]
        found: list[Write] = []
        node, is_carried = use, False
        for _ in range(limits.SCOPE_DEPTH):
            parent = node.parent
            if parent is None or not earlier:
                break
            start = parent.start_byte
            inside = [it for it in earlier if it.statement.start_byte >= start]
            del earlier[len(earlier) - len(inside) :]
            if parent.type in _IF or _CASES.search(node.type):
                # The other branches did not run.
                branches = _branches(parent)[0]
                inside = [it for it in inside if not any(_holds(one, it) for one in branches)]
            reach = _in_order(parent, inside)
            found[:0] = reach.writes
            if reach.is_certain:
                return Reach(found, True, is_carried)
            if _LOOP.search(parent.type):
                is_carried |= any(_holds(parent, it) for it in later)
            node = parent
        return Reach(found, False, is_carried)


def _is_unpacked(pattern: Node) -> bool:
    return pattern.type != "expression_list" or pattern.named_child_count > 1


def _holds(node: Node, write: Write) -> bool:
    return node.start_byte <= write.statement.start_byte < node.end_byte


def _is_part(node: Node) -> bool:
    """Whether a node lies in a branch of the statement above it."""
    parent = node.parent
    return parent is not None and (parent.type in _IF or parent.type == "else_clause")


def _branches(node: Node) -> tuple[list[Node], bool]:
    """The parts of which at most one runs, and whether one must."""
    if node.type not in _IF:
        cases = [it for it in children_of(node) if _CASES.search(it.type)]
        return cases, any("default" in it.type for it in cases)
    first = node.child_by_field_name("consequence") or node.child_by_field_name("body")
    rest = node.children_by_field_name("alternative")
    is_whole = bool(rest) and rest[-1].type not in ("elif_clause", "else_if_clause")
    return [it for it in (first, *rest) if it is not None], is_whole


def _through(node: Node, writes: list[Write], depth: int = 0) -> Reach:
    """The assignments inside a node that may be the last when it has run."""
    if not writes or depth > limits.EXPRESSION_DEPTH:
        return Reach(writes)
    if own := [it for it in writes if it.statement == node]:
        return Reach(own, not own[0].is_fallback)
    branches, is_whole = _branches(node) if node.type in _IF or _has_cases(node) else ([], False)
    if branches:
        reached = [
            _through(one, [it for it in writes if _holds(one, it)], depth + 1) for one in branches
        ]
        found = [write for it in reached for write in it.writes]
        return Reach(found, is_whole and all(it.is_certain for it in reached))
    reach = _in_order(node, writes, depth)
    may_not_run = _LOOP.search(node.type) or _MAY_NOT_RUN.search(node.type)
    return Reach(reach.writes) if may_not_run else reach


def _has_cases(node: Node) -> bool:
    last = node.named_child(node.named_child_count - 1) if node.named_child_count else None
    return last is not None and _CASES.search(last.type) is not None


def _in_order(node: Node, writes: list[Write], depth: int = 0) -> Reach:
    found: list[Write] = []
    for child, group in groupby(writes[::-1], lambda it: node.child_with_descendant(it.statement)):
        inside = list(group)[::-1]
        reach = _through(child, inside, depth + 1) if child else Reach(inside)
        found[:0] = reach.writes
        if reach.is_certain:
            return Reach(found, True)
    return Reach(found)
