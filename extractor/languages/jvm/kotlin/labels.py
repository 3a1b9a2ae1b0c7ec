"""Kotlin's labels: the names of arguments, and those after `this@` and `return@`."""

from functools import partial

from thrice.extractor.languages.jvm import names
from thrice.extractor.languages.jvm.kotlin.calls import (
    selection,
)
from thrice.extractor.languages.jvm.kotlin.expressions import receiver_value, this
from thrice.extractor.native.core import Node
from thrice.extractor.reading.captures import Declarer
from thrice.extractor.reading.declarations import Declarations
from thrice.extractor.reading.expressions import Expressions
from thrice.extractor.reading.nodes import Captures, first_named
from thrice.extractor.reading.records import (
    AS_ECHO,
    AS_KEY,
    LABEL,
    NO_SYMBOL,
)
from thrice.extractor.reading.scopes import Origin


def argument(declarer: Declarer, node: Node, captures: Captures) -> None:
    """The `x` of `Point(x = 1)` and of `point.copy(x = 1)` is a property of the class."""
    listed = node.parent and node.parent.parent
    call = listed and listed.parent
    call = call.parent if call is not None and call.type == "call_suffix" else call
    callee = call and first_named(call)
    if callee is not None and callee.type == "navigation_expression":
        receiver, name = selection(callee)
        callee = receiver if name is not None and declarer.text(name) == b"copy" else callee
    term = partial(_labelled, callee, declarer.claim(node).strip(b"`"))
    declarer.late_uses.append((node.start_byte, term, AS_KEY))


def _labelled(callee: Node | None, name: bytes, expressions: Expressions) -> int:
    owner = receiver_value(expressions, callee)
    text = b"" if callee is None else expressions.declared.text(callee)
    if callee is not None and text in (b"copy", names.THIS):
        owner = this(expressions, callee)
    return expressions.terms.add(LABEL, owner, name)


def use_labels(declarer: Declarations, labels: list[Node]) -> None:
    """`this@Cart` and `return@total` repeat the name of a class or a function."""
    for label in labels:
        start, end = label.byte_range
        if declarer.source.endswith(b"@", 0, start):
            name, scope = declarer.source[start:end], declarer.scopes.at(start)
            owner = scope.owner
            while owner != NO_SYMBOL and declarer.drafts[owner].name.encode() != name:
                owner = declarer.drafts[owner].parent
            if owner != NO_SYMBOL:
                declarer.extra_uses.append((start, declarer.drafts[owner].term, AS_ECHO))
            elif called := _called_with(declarer, label, name):
                declarer.extra_uses.append((start, Origin(None, called), AS_ECHO))


def _called_with(declarer: Declarations, node: Node | None, name: bytes) -> Node | None:
    """The callee of that name whose lambda holds a node."""
    while node is not None:
        callee = first_named(node) if node.type == "call_expression" else None
        if callee is not None and callee.type == "call_expression":
            callee = first_named(callee)
        if callee is not None and declarer.text(callee).rpartition(b".")[2] == name:
            return callee
        node = node.parent
    return None
