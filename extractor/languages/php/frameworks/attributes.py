"""Attributes, and the annotations in doc comments that came before them, in one form."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

from msgspec import Struct

from thrice.extractor.languages.php.context import context_of
from thrice.extractor.languages.php.frameworks.adapter import construction
from thrice.extractor.languages.php.frameworks.values import entries, full_name
from thrice.extractor.native.core import Node
from thrice.extractor.reading.frameworks.records import Text
from thrice.extractor.reading.frameworks.scan import Scan
from thrice.extractor.reading.records import UNKNOWN

# The keys and values of an array. A lone value has the empty key.
Values = list[tuple[str, Text]]

_NAME = re.compile(r"(?<=[\s*])@([\\\w]++)")
_TOKEN = re.compile(r'"((?:[^"]|"")*+)"|[(){}=,]|[\w\\]++(?:::\w++)?|:')
_LONGEST_ANNOTATION = 4000


class Attribute(Struct, frozen=True):
    # The last part of its class's name.
    name: str
    line: int
    # By name. The first that has none is under the empty name.
    arguments: dict[str, Values]

    def values(self, *names: str) -> Values:
        return next((self.arguments[it] for it in names if it in self.arguments), [])


def attributed(scan: Scan, *namespaces: str) -> Iterator[tuple[Node, list[Attribute]]]:
    """Each class and method that has attributes from these namespaces, with those."""
    for word in scan.words(rb"\b(?:class|function)\b"):
        node = word.parent
        if node is not None and node.type in ("class_declaration", "method_declaration"):
            found = [*_attributes(scan, node, namespaces), *_annotations(scan, node, namespaces)]
            if found:
                yield node, found


def _known(scan: Scan, written: str, offset: int, namespaces: tuple[str, ...]) -> str:
    name = full_name(scan, context_of(scan.declared).class_named(written, offset))
    return name.rpartition("\\")[2] if name.startswith(namespaces) else ""


def _attributes(scan: Scan, node: Node, namespaces: tuple[str, ...]) -> Iterator[Attribute]:
    listed = node.child_by_field_name("attributes")
    for group in listed.named_children if listed is not None else ():
        for it in group.named_children:
            if it.type != "attribute":
                continue
            if name := _known(scan, scan.string(it.child(0)), it.start_byte, namespaces):
                given = construction(scan, it)
                arguments = {
                    label: [_entry(scan, *entry) for entry in entries(scan, value)]
                    for label, value in {"": given.argument(0), **given.named}.items()
                    if value is not None
                }
                yield Attribute(name, scan.line(it), arguments)


def _entry(scan: Scan, key: Node | None, value: Node) -> tuple[str, Text]:
    # The constants of Symfony's `Request` are outside the repository, but say what they hold.
    method = scan.string(value).partition("Request::METHOD_")[2]
    return scan.literal(key) or "", (method,) if method else scan.text(value)


def _annotations(scan: Scan, node: Node, namespaces: tuple[str, ...]) -> Iterator[Attribute]:
    comment = node.prev_sibling
    if comment is None or not scan.source.startswith(b"/**", comment.start_byte):
        return
    text, line, seen = scan.string(comment), scan.line(comment), 0
    for found in _NAME.finditer(text):
        if not found[1].islower() and (name := _known(scan, found[1], node.start_byte, namespaces)):
            line, seen = line + text.count("\n", seen, found.start()), found.start()
            rest = text[found.end() : found.end() + _LONGEST_ANNOTATION]
            yield Attribute(name, line, _parsed(rest) if rest.startswith("(") else {})


def _parsed(text: str) -> dict[str, Values]:
    """The arguments in the brackets that a text starts with."""
    arguments: dict[str, Values] = {}
    tokens, depth, label, key = list(_TOKEN.finditer(text)), 0, "", ""
    for token, after in pairwise(tokens):
        word = token[0] if token[1] is None else token[1]
        if token[0] in "({)}":
            depth += 1 if token[0] in "({" else -1
            if not depth:
                break
        elif token[0] == ",":
            label, key = label if depth > 1 else "", ""
        elif after[0] in ("=", ":"):
            label, key = (word, "") if depth == 1 else (label, word)
        elif token[0] not in ("=", ":") and depth < 3:
            arguments.setdefault(label, []).append((key, (UNKNOWN if token[1] is None else word,)))
    return arguments
