"""One view of calls and annotations, for every language."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from msgspec import Struct

from thrice.extractor.model import limits
from thrice.extractor.native.core import Node
from thrice.extractor.reading.expressions import Expressions
from thrice.extractor.reading.frameworks.locals import Locals
from thrice.extractor.reading.nodes import node_at

# The most nodes between a name and its call, as in `receiver.name<T>()`.
_CALLEE_DEPTH = 3
_ARGUMENT_DEPTH = 4


class Invocation(Struct, frozen=True):
    """`receiver.name(arguments)`. An annotation, decorator or attribute has the same parts."""

    node: Node
    # All that is called. It is `word` in a grammar that has no node for `receiver.name`.
    callee: Node
    # The token that spells `name`. The name is empty if what is called has none.
    word: Node
    name: str
    receiver: Node | None
    arguments: list[Node]
    named: dict[str, Node]

    def argument(self, position: int | None, *names: str) -> Node | None:
        """The argument with one of these names, or else the one at that position."""
        for name in names:
            if name in self.named:
                return self.named[name]
        is_given = position is not None and position < len(self.arguments)
        return self.arguments[position or 0] if is_given else None


# An annotation, and the declaration that it is on.
Annotated = tuple[Invocation, Node]


class CallSyntax(Struct, frozen=True, kw_only=True):
    """How a language writes calls and annotations."""

    # The types of a call's node, and the function that takes such a node apart.
    nodes: tuple[str, ...] = ()
    call: Callable[[Calls, Node], Invocation | None] = lambda view, node: None
    # The types of node that may lie between a name and its call.
    callees: tuple[str, ...] = ()
    # The types of node that wrap an argument, each with the field that holds its name.
    labels: Mapping[str, str] = {}
    # Regular expressions for what stands before and after a name that is called.
    before: bytes = rb"\b"
    after: bytes = rb"\("
    # Whether the grammar reads `f(x) { ... }` as a second call around `f(x)`.
    trailing_lambdas: bool = False
    # A regular expression with `%b` for an annotation's name, and what reads it from that token.
    annotation_pattern: bytes = rb"@(%b)\b"
    annotation: Callable[[Calls, Node], Annotated | None] = lambda view, word: None


class Calls(Locals):
    def __init__(self, expressions: Expressions, roots: Sequence[Node], syntax: CallSyntax) -> None:
        super().__init__(expressions, roots)
        self._calls = syntax
        # A reader may be run many times.
        self._words: dict[bytes, list[Node]] = {}
        self._named: dict[Node, Invocation | None] = {}

    def string(self, node: Node | None) -> str:
        """A node's source."""
        return "" if node is None else self.declared.string(node)

    def words(self, pattern: bytes) -> Iterator[Node]:
        """Each token that is exactly the pattern's first group, or else its whole match.

        Comments and strings give none. Leave out a leading `\\b`: `re` finds a letter far faster.
        """
        if pattern not in self._words:
            self._words[pattern] = list(self._find_words(pattern))
        return iter(self._words[pattern])

    def _find_words(self, pattern: bytes) -> Iterator[Node]:
        for found in re.finditer(pattern, self.source):
            span = found.span(1 if found.re.groups else 0)
            node = node_at(self.roots, *span)
            is_token = node is not None and node.byte_range == span
            if node and is_token and "string" not in node.type and "comment" not in node.type:
                yield node

    def calls(self, names: bytes, before: bytes | None = None) -> Iterator[Invocation]:
        """Each call whose name fits a regular expression, and follows `before` if that is given."""
        before = self._calls.before if before is None else before
        words = self.words(b"%b(%b)%b" % (before, names, self._calls.after))
        return filter(None, map(self.call_of, words))

    def calls_before(self, pattern: bytes) -> Iterator[Invocation]:
        """Each call, of any name, whose name ends where a match of a regular expression starts."""
        starts = (found.start() for found in re.finditer(pattern, self.source))
        words = filter(None, (node_at(self.roots, at - 1, at) for at in starts))
        return (call for word in words if (call := self.call_of(word)) and call.name)

    def annotations(self, names: bytes) -> Iterator[Annotated]:
        """Each annotation whose name fits a regular expression, with the declaration it is on."""
        words = self.words(self._calls.annotation_pattern % names)
        return filter(None, (self._calls.annotation(self, word) for word in words))

    def call(self, node: Node | None) -> Invocation | None:
        """The call that a node is."""
        is_call = node is not None and node.type in self._calls.nodes
        return self._calls.call(self, node) if node and is_call else None

    def call_of(self, word: Node) -> Invocation | None:
        """The call that a token is the name of."""
        if word not in self._named:
            self._named[word] = self._find_call(word)
        return self._named[word]

    def _find_call(self, word: Node) -> Invocation | None:
        call = self._call_above(word)
        if call is None or call.word != word:
            return None
        outer = self.call(call.node.parent) if self._calls.trailing_lambdas else None
        return outer if outer is not None and outer.word == word else call

    def call_taking(self, argument: Node) -> Invocation | None:
        """The call that a node is a positional argument of."""
        node = argument.parent
        for _ in range(_ARGUMENT_DEPTH):
            if call := self.call(node):
                return call if argument in call.arguments else None
            node = node and node.parent
        return None

    def chain(self, node: Node | None) -> list[Invocation]:
        """The calls that make a value, from the first on, followed through locals."""
        calls = []
        for _ in range(limits.EXPRESSION_DEPTH):
            if node is None:
                break
            node = self.bare(node)
            if call := self.call(node):
                calls.append(call)
            node = call.receiver if call else self.assigned(node)
        return calls[::-1]

    def chained(self, call: Invocation) -> Iterator[Invocation]:
        """The calls that follow this one, each on the result of the one before it."""
        for _ in range(limits.EXPRESSION_DEPTH):
            after = self._call_above(call.node)
            if after is None or after.receiver != call.node:
                break
            yield (call := after)

    def outermost(self, call: Invocation) -> Invocation:
        """The last call of the chain that a call is in."""
        return [call, *self.chained(call)][-1]

    def invocation(
        self,
        node: Node,
        word: Node,
        arguments: Iterable[Node],
        receiver: Node | None = None,
        callee: Node | None = None,
    ) -> Invocation:
        """For adapters: put a call together from its parts."""
        positional, named, labels = [], {}, self._calls.labels
        for it in arguments:
            if it.type not in labels:
                positional.append(it)
            elif label := it.child_by_field_name(labels[it.type]):
                named[self.string(label).lstrip(":")] = it.named_children[-1]
            else:
                positional += it.named_children[-1:]
        name = self.string(word) if word.type.endswith(("identifier", "name", "constant")) else ""
        return Invocation(node, callee or word, word, name, receiver, positional, named)

    def _call_above(self, inside: Node) -> Invocation | None:
        node = inside.parent
        for _ in range(_CALLEE_DEPTH):
            if node is None or node.type not in self._calls.callees:
                break
            node = node.parent
        return self.call(node)
