"""What a loop's variable holds in one turn, and a function's parameter in one of its calls."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import cached_property

from msgspec import Struct

from thrice.extractor.model import limits
from thrice.extractor.native.core import Node
from thrice.extractor.reading.frameworks.assignments import NAMES
from thrice.extractor.reading.frameworks.calls import Calls, Invocation
from thrice.extractor.reading.frameworks.choices import BRANCHES
from thrice.extractor.reading.frameworks.locals import parameter_list, parameter_names
from thrice.extractor.reading.nodes import children_of
from thrice.extractor.reading.records import NO_SYMBOL

_PATTERNS = ("pattern_list", "tuple_pattern", "array_pattern", "list_pattern", "list_literal")
_CASE_VALUES = ("expression_case", "switch_case", "case_statement")
_SWITCHES = ("switch_statement", "expression_switch_statement", "match_statement")
_TESTED = ("condition", "value", "subject")
_SELVES = ("self", "this", "$this")
_HOPS = 8


class Entry(Struct, frozen=True):
    """A part of a literal list, mapping or record. It has no value if that is spread into it."""

    value: Node | None
    key: Node | None = None


class Loop(Struct, frozen=True):
    node: Node
    over: Node
    # The names or patterns that take each entry's value and key.
    value: Node | None
    key: Node | None = None
    # Whether `value` takes the key of an entry that has one, as in Python.
    takes_keys: bool = False
    # Those that turn in step with it, as with `zip`.
    beside: tuple[Loop, ...] = ()


class LoopSyntax(Struct, frozen=True, kw_only=True):
    """How a language writes loops, literal collections and the choice of one of their parts."""

    # A regular expression for the word that starts a loop, and what reads the loop from it.
    words: bytes = b""
    loop: Callable[[Calls, Node], Loop | None] = lambda view, word: None
    # None for anything but a literal collection.
    entries: Callable[[Calls, Node], list[Entry] | None] = lambda view, node: None
    # The types of node such as `a.b` and `a[b]`, with the fields that hold `a` and `b`.
    members: dict[str, tuple[str, str]] = {}
    subscripts: dict[str, tuple[str, str]] = {}


# A loop, whether the name takes the key, and the steps into the value or key that it takes.
_Target = tuple[Loop, bool, tuple[int | str, ...]]


class Loops:
    def __init__(
        self, view: Calls, syntax: LoopSyntax, literal: Callable[[Node | None], str | None]
    ) -> None:
        self._view = view
        self._literal = literal
        self._syntax = syntax
        # The loops and functions whose variables were asked for. A function has its calls.
        self.turning: dict[Node, list[Invocation]] = {}
        self.is_enabled = True
        self._sites: dict[Node, list[Invocation]] = {}
        self._parameters: set[bytes] = set()
        self._turn: dict[Node, int] = {}
        self._depth = 0

    def item(self, node: Node) -> Node | None:
        """What a variable, or a part of one, stands for in this run."""
        if not self.is_enabled or self._depth > _HOPS:
            return None
        if is_name := node.type in NAMES:
            name = self._view.declared.text(node)
            if name not in self._targets and name not in self._parameters:
                return None
        elif node.type not in self._syntax.members and node.type not in self._syntax.subscripts:
            return None
        self._depth += 1
        try:
            return self._named(node) if is_name else self._part(node)
        finally:
            self._depth -= 1

    def member(self, node: Node) -> tuple[Node, Node] | None:
        """For `a.b` where a loop gives `a`: that value, and `b`."""
        holder, name = self._halves(node, self._syntax.members)
        item = holder and self.item(holder)
        return (self._view.bare(item), name) if item and name else None

    def loop_of(self, node: Node) -> Loop | None:
        """The loop whose variable a name is."""
        targets = (
            self._targets.get(self._view.declared.text(node), ()) if node.type in NAMES else ()
        )
        return next((loop for loop, _, _ in reversed(targets) if _holds(loop.node, node)), None)

    def follow_calls(self, function: Node) -> bool:
        """From now on, a function's parameters are the arguments of its calls in this file."""
        if function not in self._sites:
            self._sites[function] = list(self._calls_of(function))[: limits.LOOP_TURNS]
        if self.is_enabled and self._sites[function]:
            self.turning[function] = self._sites[function]
            listed = parameter_list(function)
            self._parameters.update(map(self._view.declared.text, parameter_names(listed)))
        return function in self.turning

    def call(self, function: Node) -> Invocation:
        """The call of a followed function that this run is about."""
        calls = self.turning[function]
        return calls[self._view.choices.number(len(calls), self._place(function))]

    def turn_of(self, node: Node) -> str:
        """Tells the values that one expression makes in different turns apart."""
        places = {self._place(it) for it in self.turning if _holds(it, node)}
        digits = [
            self._view.choices.digit(it) for it in range(BRANCHES, max(places, default=0) + 1)
        ]
        return f"~{'.'.join(map(str, digits))}" if any(digits) else ""

    def _place(self, node: Node, depth: int = 0) -> int:
        """One more than that of any loop that leads to this one."""
        starts = [node, *(it.node for it in self.turning.get(node, ()))]
        outer = [it for it in self.turning if it != node and any(_holds(it, at) for at in starts)]
        above = [self._place(it, depth + 1) for it in outer[:_HOPS]] if depth < 3 else []
        return 1 + max(above, default=BRANCHES - 1)

    @cached_property
    def _targets(self) -> dict[bytes, list[_Target]]:
        view, found = self._view, dict[bytes, list[_Target]]()
        for word in view.words(self._syntax.words) if self._syntax.words else ():
            first = self._syntax.loop(view, word)
            for loop in (first, *first.beside) if first else ():
                for is_key, pattern in ((False, loop.value), (True, loop.key)):
                    for name, steps in _names_in(view, pattern):
                        found.setdefault(name, []).append((loop, is_key, steps))
        return found

    def _named(self, node: Node) -> Node | None:
        name = self._view.declared.text(node)
        targets = self._targets.get(name, ())[-limits.LOOP_TURNS :]
        for loop, is_key, steps in reversed(targets):
            if _holds(loop.node, node) and not _holds(loop.over, node):
                entry = None if self._is_changed(node, loop) else self._entry(loop, node)
                if entry is None:
                    return None
                found = entry.key if is_key or (loop.takes_keys and entry.key) else entry.value
                for step in steps:
                    found = found and self._inside(found, step)
                return found
        return self._argument(node) if name in self._parameters else None

    def _is_changed(self, node: Node, loop: Loop) -> bool:
        reach = self._view.reach(node, 1)
        return any(_holds(loop.node, it.statement) for it in (reach.writes if reach else ()))

    def _argument(self, node: Node) -> Node | None:
        function, position = self._view.parameter(node) or (None, 0)
        if function is None or function not in self.turning:
            return None
        given = self.call(function).argument(position, self._view.string(node).lstrip("$"))
        return given or _default_of(self._view, function, node)

    def _entry(self, loop: Loop, use: Node) -> Entry | None:
        entries = self.entries(loop.over)
        if not entries or len(entries) > limits.LOOP_TURNS:
            return None
        if loop.node in self._turn:
            return entries[min(self._turn[loop.node], len(entries) - 1)]
        self.turning.setdefault(loop.node, [])
        number = self._view.choices.number(len(entries), self._place(loop.node))
        guards = list(self._guards(loop, use))
        # In a turn that skips this place, it repeats a turn that does not.
        for turn in (number, *range(len(entries))) if guards else ():
            self._turn[loop.node] = turn
            verdicts = [self._passes(*it) for it in guards]
            del self._turn[loop.node]
            if False not in verdicts:
                return None if None in verdicts else entries[turn]
        return None if guards else entries[number]

    def _guards(self, loop: Loop, use: Node) -> Iterator[tuple[Node, Node]]:
        """The tests of the loop's variables that choose among branches, each with the branch."""
        view, node = self._view, use
        names = [it for pattern in (loop.value, loop.key) for it, _ in _names_in(view, pattern)]
        mentioned = re.compile(rb"(?<![\w.])(?:%b)\b" % b"|".join(map(re.escape, names)))
        branch = node
        while node != loop.node and node.parent is not None:
            branch = branch if node.type in ("switch_body", "switch_block") else node
            node = node.parent
            if node.type not in ("if_statement", "if_expression", *_SWITCHES):
                continue
            tested = next(filter(None, map(node.child_by_field_name, _TESTED)), None)
            if tested and not _holds(tested, use) and mentioned.search(view.declared.text(tested)):
                yield tested, branch

    def _passes(self, tested: Node, branch: Node) -> bool | None:
        """Whether a branch runs in this turn. None if that cannot be told, and matters."""
        view, statement = self._view, tested.parent
        if statement is None or statement.type in _SWITCHES:
            listed = branch.child_by_field_name("value") if branch.type in _CASE_VALUES else None
            values = children_of(listed) if listed and "list" in listed.type else [listed]
            texts = [self._literal(it) for it in (tested, *values)]
            return None if None in texts else texts[0] in texts[1:]
        others = statement.children_by_field_name("alternative")
        if branch in others and branch.type in ("elif_clause", "else_if_clause"):
            tested = branch.child_by_field_name("condition") or tested
            others = []
        outcome = self._outcome(view.bare(tested))
        if outcome is None:
            return None if statement.child_by_field_name("alternative") else True
        return outcome != (branch in others)

    def _outcome(self, test: Node) -> bool | None:
        operator = test.children[1].type if test.child_count == 3 else ""
        if operator not in ("==", "===", "!=", "!=="):
            return None
        one, other = map(self._literal, test.children[::2])
        return None if one is None or other is None else (one == other) == (operator[0] == "=")

    def _part(self, node: Node) -> Node | None:
        holder, name = self._halves(node, self._syntax.members)
        if holder is not None and name is not None:
            item = self.item(holder)
            return item and self._inside(item, self._view.string(name))
        holder, index = self._halves(node, self._syntax.subscripts)
        if holder is None or index is None:
            return None
        for loop, is_key, _ in self._targets.get(self._view.declared.text(index), ()):
            if is_key and _holds(loop.node, node) and self._key(holder) == self._key(loop.over):
                entry = self._entry(loop, node)
                return entry.value if entry else None
        item, key = self.item(holder), self.item(index)
        if item is None and key is None:
            return None
        step = self._key(key or index)
        return self._inside(item or holder, int(step) if step.isdecimal() else step)

    def _halves(
        self, node: Node, table: dict[str, tuple[str, str]]
    ) -> tuple[Node | None, Node | None]:
        fields = table.get(node.type)
        if fields is None or node.named_child_count < 2:
            return None, None
        first, second = (node.child_by_field_name(it) if it else None for it in fields)
        return first or node.named_children[0], second or node.named_children[-1]

    def _inside(self, node: Node, step: int | str) -> Node | None:
        entries = self.entries(node) or []
        if isinstance(step, int):
            return entries[step].value if step < len(entries) else None
        named = (it.value for it in reversed(entries) if it.key and self._key(it.key) == step)
        return next(named, None)

    def _key(self, node: Node) -> str:
        return self._view.string(node).strip("\"'`")

    def entries(self, node: Node, depth: int = 0) -> list[Entry] | None:
        """The parts of a literal collection, also through variables, sums and additions."""
        view = self._view
        node = view.bare(node)
        if (found := self._syntax.entries(view, node)) is not None or depth > _HOPS:
            return found
        if node.child_count == 3 and node.children[1].type == "+":
            one, other = (self.entries(it, depth + 2) for it in node.children[::2])
            return None if one is None or other is None else one + other
        value = None if view.parameter(node) else view.assigned(node) or view.constant(node)
        found = None if value is None else self.entries(value, depth + 1)
        return None if found is None else found + self._added(node)

    def _added(self, name: Node) -> list[Entry]:
        """What earlier lines add to the list in a variable, unless a loop does."""
        view = self._view
        added = view.calls(b"append|push", rb"\b%b\." % re.escape(view.declared.text(name)))
        return [
            Entry(it)
            for call in (added if name.type in NAMES else ())
            if call.receiver and view.local(call.receiver) is view.local(name)
            if call.node.end_byte < name.start_byte
            for it in call.arguments
            if not self.loop_of(it)
        ]

    def _calls_of(self, function: Node) -> Iterator[Invocation]:
        """By its name, or by that of the member that it is assigned to."""
        view, above = self._view, function.parent
        number = view.number_of(function)
        target = above.child_by_field_name("left") if above and "assign" in above.type else None
        draft = None if number == NO_SYMBOL else view.declared.drafts[number]
        name = draft.name if draft else view.string(target).rpartition(".")[2]
        for call in view.calls(re.escape(name.encode()), rb"\b") if name.isidentifier() else ():
            is_named = draft is not None and view.expressions.term(call.callee) == draft.term
            is_own = call.receiver is None or view.string(call.receiver) in _SELVES
            is_same = target is not None and view.string(call.callee) == view.string(target)
            if (is_named or is_same or (draft and is_own)) and not _holds(function, call.node):
                yield call


def _holds(outer: Node, inner: Node) -> bool:
    return outer.start_byte <= inner.start_byte and inner.end_byte <= outer.end_byte


def _default_of(view: Calls, function: Node, name: Node) -> Node | None:
    for parameter in children_of(parameter_list(function)):
        own = parameter.named_child(0) if parameter.named_child_count else None
        own = parameter.child_by_field_name("name") or own
        if view.string(own) == view.string(name):
            fields = map(parameter.child_by_field_name, ("value", "right", "default_value"))
            return next(filter(None, fields), None)
    return None


def _names_in(
    view: Calls, pattern: Node | None, steps: tuple[int | str, ...] = ()
) -> Iterator[tuple[bytes, tuple[int | str, ...]]]:
    """Each name that a pattern binds, with the positions and keys that lead to its value."""
    if pattern is None or len(steps) > _HOPS:
        return
    if pattern.type in NAMES:
        yield view.declared.text(pattern), steps
    elif pattern.type in _PATTERNS:
        for number, part in enumerate(children_of(pattern)):
            yield from _names_in(view, part, (*steps, number))
    elif pattern.type == "object_pattern":
        for part in children_of(pattern):
            key = part.child_by_field_name("key")
            if key is not None:
                value = part.child_by_field_name("value")
                yield from _names_in(view, value, (*steps, view.string(key)))
            elif not part.child_count:
                yield view.declared.text(part), (*steps, view.string(part))
