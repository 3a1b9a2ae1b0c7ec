"""Where a name is from, and what is declared with a type."""

from __future__ import annotations

from collections.abc import Iterator

from thrice.extractor.model import limits
from thrice.extractor.native.core import Node
from thrice.extractor.reading.frameworks.scan import Scan

_TYPE_PARTS = ("type", "type_identifier", "type_arguments")


def origin(scan: Scan, node: Node | None) -> list[str]:
    """The segments of the path that a name was imported by, or that its type was."""
    return scan.written(scan.term(node)).replace("::", "").split(".")


def declarations(scan: Scan, names: bytes) -> Iterator[tuple[Node, Node]]:
    """Each mention of a type, and the parameter, field or function that is declared with it."""
    for word in scan.words(rb"\b(?:" + names + rb")\b"):
        if word.type != "type_identifier":
            continue
        written = word.parent if word.parent and "scoped" in word.parent.type else word
        holder = written.parent
        for _ in range(limits.EXPRESSION_DEPTH):
            if holder is None or not holder.type.endswith(_TYPE_PARTS):
                break
            holder = holder.parent
        if holder is not None:
            yield written, holder
