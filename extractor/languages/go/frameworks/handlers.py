"""Note what may be behind a handler's expression: a function that it wraps, or another router."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from thrice.extractor.languages.go.frameworks.flow import Flow
from thrice.extractor.native.core import Node
from thrice.extractor.reading.frameworks.calls import Invocation
from thrice.extractor.reading.frameworks.records import Router, Text
from thrice.extractor.reading.frameworks.scan import Scan

# The slot of a type whose `ServeHTTP` hands requests to a router.
_SERVED = "served"
_WRAPPERS = 4
_CONSTRUCTOR = re.compile("[nN]ew(?!.*(?:Handler|Middleware))")


def note_handlers(
    scan: Scan, flow: Flow, route: Invocation, handlers: Sequence[Node], *, may_nest: bool
) -> None:
    """Libraries differ on whether the first or the last is the handler, so both are noted."""
    line = scan.line(route.word)
    for end, handler in zip(("first", "last"), [*handlers[:1], *handlers[1:][-1:]], strict=False):
        for node, stripped in _behind(scan, flow, handler, (), _WRAPPERS):
            call = scan.call(node)
            texts = ((f"{site_of(scan, route)} {end}",), stripped, ("called",) * bool(call))
            if may_nest and (value := scan.term(node)):
                scan.add_note("go", "behind", line, *texts, router=Router(value, _SERVED))
            term = scan.term(call.callee if call else node)
            router = flow.router(node) if may_nest else None
            scan.add_note("go", "behind", line, *texts, term=term, router=router)


def site_of(scan: Scan, route: Invocation) -> str:
    return scan.own(route.word, route.word.start_byte).slot


def note_delegates(scan: Scan) -> None:
    for call in scan.calls(b"ServeHTTP"):
        field = call.receiver
        if field is not None and field.type == "selector_expression":
            served = Router(scan.term(field.named_children[0]), _SERVED)
            if served.term and scan.term(field):
                scan.add_mount(Router(scan.term(field)), served)


def _behind(
    scan: Scan, flow: Flow, node: Node, stripped: Text, depth: int
) -> Iterator[tuple[Node, Text]]:
    """What a handler wraps, innermost first, with the prefix that is taken off on the way."""
    node = scan.bare(node)
    call = scan.call(flow.value(node))
    if call is not None and depth and not _CONSTRUCTOR.match(call.name):
        if call.name == "StripPrefix" and call.arguments:
            stripped += scan.text(call.arguments[0])
        for argument in call.arguments[:_WRAPPERS]:
            if not argument.type.endswith("_literal") or argument.type == "composite_literal":
                yield from _behind(scan, flow, argument, stripped, depth - 1)
    if node.type == "selector_expression" and scan.string(node).endswith(".ServeHTTP"):
        node = node.named_children[0]
    yield call.node if call else node, stripped
