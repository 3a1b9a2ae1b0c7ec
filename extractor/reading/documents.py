"""Parse YAML or JSON into nodes that know their lines, with libyaml."""

from __future__ import annotations

import re
from collections.abc import Iterator

import yaml
from msgspec import Struct
from msgspec.structs import replace

from thrice.extractor.model import limits
from thrice.extractor.reading.outline import Outline
from thrice.extractor.reading.records import Reading

# libyaml refuses control characters and escaped surrogates, and counts Unicode's breaks as lines.
_REFUSED = re.compile(
    rb"[\x01-\x08\x0b-\x1f\x7f]|\xc2[\x80-\x9f]|\xe2\x80[\xa8\xa9]|\xef\xbf[\xbe\xbf]"
)
_SURROGATE = re.compile(rb"\\u[dD][89a-fA-F]")
_PRINTABLE = bytes([9, 10, *range(32, 127)])


class Node(Struct, gc=False):
    """A scalar, a sequence or a mapping. What it is not is empty, so any node can be asked."""

    line: int
    text: str = ""
    items: list[Node] | tuple[()] = ()
    # Each key's own node, and its value.
    pairs: dict[str, tuple[Node, Node]] | None = None
    last_line: int = 0

    def get(self, key: str) -> Node:
        return self.pairs[key][1] if self.pairs and key in self.pairs else NOTHING

    def has(self, key: str) -> bool:
        return self.pairs is not None and key in self.pairs

    def entries(self) -> list[tuple[Node, Node]]:
        return list(self.pairs.values()) if self.pairs else []

    def listed(self) -> list[Node]:
        """The items, where one may be written without its list."""
        return [self] if self.text or self.pairs else list(self.items)


NOTHING = Node(0)


class Document:
    """A file's first document. After a syntax error, it holds what came before.

    An alias is left empty: what it stands for gives its facts once, where it is written.
    """

    def __init__(self, source: bytes) -> None:
        self.outline = Outline(source)
        self._problem: tuple[str, int] | None = None
        # Each open collection, and the nodes in it so far.
        self._open: list[tuple[Node, list[Node]]] = [(Node(0), [])]
        try:
            self._parse(_acceptable(source))
        except (yaml.YAMLError, UnicodeDecodeError) as error:
            mark = getattr(error, "problem_mark", None)
            self._problem = ("syntax_error", mark.line + 1 if mark else 1)
        while len(self._open) > 1:
            self._close()
        self.root = next(iter(self._open[0][1]), NOTHING)

    def finish(self) -> Reading:
        problem, line = self._problem or (None, None)
        return replace(self.outline.finish(), problem=problem, problem_line=line)

    def _parse(self, source: bytes) -> None:
        for event in iter(yaml.CBaseLoader(source).get_event, None):
            kind, line = type(event), event.start_mark.line + 1 if event.start_mark else 1
            if isinstance(event, yaml.ScalarEvent):
                end = event.end_mark.line + 1 if event.end_mark else line
                self._open[-1][1].append(Node(line, event.value, last_line=end))
            elif kind is yaml.MappingStartEvent or kind is yaml.SequenceStartEvent:
                if len(self._open) > limits.SCOPE_DEPTH:
                    self._problem = ("too_deep", line)
                    return
                node = Node(line, pairs={} if kind is yaml.MappingStartEvent else None)
                self._open[-1][1].append(node)
                self._open.append((node, []))
            elif kind is yaml.MappingEndEvent or kind is yaml.SequenceEndEvent:
                self._close()
            elif kind is yaml.AliasEvent:
                self._open[-1][1].append(Node(line))
            elif kind is yaml.DocumentEndEvent:
                return

    def _close(self) -> None:
        node, inside = self._open.pop()
        if node.pairs is None:
            node.items = inside
        else:
            pairs = zip(inside[::2], inside[1::2], strict=False)
            node.pairs = {pair[0].text: pair for pair in pairs}


def _acceptable(source: bytes) -> bytes:
    if source.translate(None, _PRINTABLE):
        source = _REFUSED.sub(b" ", source)
    if source.lstrip().startswith(b"{"):
        source = source.replace(b"\t", b" ")
    return _SURROGATE.sub(rb"\\uff", source)


def descendants(node: Node) -> Iterator[Node]:
    """A node and all the values below it, in the order they are written."""
    pending = [node]
    while pending:
        node = pending.pop()
        yield node
        if node.pairs:
            pending += [value for _, value in reversed(node.pairs.values())]
        else:
            pending += reversed(node.items)
