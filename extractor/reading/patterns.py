"""Turn a language's query into the steps that the native matcher takes.

A query is written in a subset of tree-sitter's query syntax: kinds of node, `(_)`, `"tokens"`,
`(supertype/kind)`, `[choices]`, `field:`, `!field`, the anchor `.`, and captures. A pattern has one
capture with a dot in its name, which is its key. The others are its parts.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import astuple, replace
from tree_sitter import Language as Tables

MARKING = ("use.", "role.")

_TOKEN = re.compile(r';.*|("[^"]+"|@[\w.]+|!?[\w/]+:?|\S)')
_ANY_NAMED = -1
_NO_STEP = -1


class _Step(Struct, frozen=True):
    """One node of a pattern, which comes after its parent and its elder siblings."""

    kind: int
    supertype: int = 0
    field: int = 0
    lacks_field: int = 0
    # The numbers of other steps.
    parent: int = _NO_STEP
    after: int = _NO_STEP
    # Whether no named node may stand between it and its elder sibling, or after it.
    is_next: bool = False
    is_last: bool = False
    capture: str | None = None


class _Written(Struct):
    """One of the nodes that may stand at a place in a pattern, with the choices for each child."""

    step: _Step
    children: list[list[_Written]] = []


# The key, its rank among the matches of one stretch of text, whether it only marks, the number of
# the step that has it, and the steps.
Pattern = tuple[str, int, bool, int, tuple[tuple[object, ...], ...]]


def patterns_in(query: str, tables: Tables) -> tuple[Pattern, ...]:
    """A pattern for each way to make the choices."""
    parser = _Parser(query, tables)
    return tuple(
        _pattern(steps, rank)
        for rank, choices in enumerate(parser.patterns())
        for steps in _ways([], [choices], _NO_STEP, _NO_STEP)
    )


def _pattern(steps: list[_Step], rank: int) -> Pattern:
    keys = [(at, it.capture) for at, it in enumerate(steps) if it.capture and "." in it.capture]
    if len(keys) != 1:
        raise ValueError(f"Pattern {rank + 1} of the query needs one capture with a dot in it.")
    ((captured, key),) = keys
    steps = [replace(it, capture=None) if it.capture == key else it for it in steps]
    return key, rank, key.startswith(MARKING), captured, tuple(map(astuple, steps))


def _ways(
    steps: list[_Step], siblings: list[list[_Written]], parent: int, after: int
) -> Iterator[list[_Step]]:
    if not siblings:
        yield steps
    for it in siblings[0] if siblings else ():
        number, own = len(steps), replace(it.step, parent=parent, after=after)
        for longer in _ways([*steps, own], it.children, number, _NO_STEP):
            yield from _ways(longer, siblings[1:], parent, number)


class _Parser:
    def __init__(self, query: str, tables: Tables) -> None:
        self._tables = tables
        self._tokens = ["", *filter(None, reversed(_TOKEN.findall(query)))]

    def patterns(self) -> Iterator[list[_Written]]:
        while self._tokens[-1]:
            yield self._choices()

    def _takes(self, token: str) -> bool:
        return self._tokens[-1] == token and self._tokens.pop() == token

    def _choices(self) -> list[_Written]:
        token = self._tokens.pop()
        if token.endswith(":"):
            return _changed(self._choices(), field=self._field(token[:-1]))
        if token == "[":
            found = []
            while not self._takes("]"):
                found += self._choices()
        elif token == "(":
            found = [self._node()]
        elif token.startswith('"'):
            found = [_Written(_Step(self._kind(token[1:-1], is_named=False)))]
        else:
            raise ValueError(f"A query cannot have {token or 'its end'} where a node should be.")
        if self._tokens[-1].startswith("@"):
            _changed(found, capture=self._tokens.pop()[1:])
        return found

    def _node(self) -> _Written:
        supertype, _, name = self._tokens.pop().rpartition("/")
        kind = _ANY_NAMED if name == "_" else self._kind(name)
        node = _Written(_Step(kind, self._kind(supertype) if supertype else 0))
        while not self._takes(")"):
            if self._tokens[-1].startswith("!"):
                _changed([node], lacks_field=self._field(self._tokens.pop()[1:]))
            elif not self._takes("."):
                node.children.append(self._choices())
            elif self._tokens[-1] == ")" and node.children:
                _changed(node.children[-1], is_last=True)
            else:
                node.children.append(_changed(self._choices(), is_next=True))
        return node

    def _kind(self, name: str, *, is_named: bool = True) -> int:
        if kind := self._tables.id_for_node_kind(name, is_named):
            return kind
        raise ValueError(f"The grammar has no kind of node called {name}.")

    def _field(self, name: str) -> int:
        if field := self._tables.field_id_for_name(name):
            return field
        raise ValueError(f"The grammar has no field called {name}.")


def _changed(choices: list[_Written], **changes: object) -> list[_Written]:
    for it in choices:
        it.step = replace(it.step, **changes)
    return choices
