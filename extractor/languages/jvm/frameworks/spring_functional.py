"""Spring's functional routes, in builders and in the Kotlin DSL. Each function is a router."""

from __future__ import annotations

from thrice.extractor.languages.jvm.frameworks.adapter import VERBS
from thrice.extractor.model import limits
from thrice.extractor.native.core import Node
from thrice.extractor.reading.frameworks.calls import Invocation
from thrice.extractor.reading.frameworks.records import Router, Text
from thrice.extractor.reading.frameworks.scan import Scan
from thrice.extractor.reading.records import CALL, MEMBER, UNKNOWN

_NESTING = ("nest", "andNest", "path")


def read(scan: Scan) -> None:
    for call in scan.calls("|".join(VERBS).encode()):
        _route(scan, call)
    for call in scan.calls(b"nest|andNest|path|add|and|andOther"):
        if len(call.arguments) > (call.name in _NESTING):
            _mount(scan, call.arguments[-1])
    for _, item in scan.annotations(b"Bean"):
        if term := scan.defined(item):
            scan.add_mount(Router(), Router(term, "routes"))


def _around(scan: Scan, node: Node) -> Router:
    router = Router(scan.enclosing(node), "routes")
    scan.add_router("spring", router)
    return router


def _mount(scan: Scan, given: Node) -> None:
    """The routes that another function returns, or adds to a builder."""
    value = scan.bare(scan.assigned(given) or given)
    value = scan.bare(value.child_by_field_name("body") or value)
    operation, callee = scan.declared.terms.parts(scan.term(value))
    term = callee if operation == CALL else _referred(scan, value)
    prefix = tuple(it for text in _prefixes(scan, given)[::-1] for it in ("/", *text))
    if value.type not in ("block", "lambda_literal"):
        child = Router(term, "routes") if term else scan.value(value)
        is_named = scan.call(value) is None and not value.named_child_count
        style = scan.nesting(value) if is_named else 0
        scan.add_mount(_around(scan, given), child, prefix, style)


def _route(scan: Scan, call: Invocation) -> None:
    """`GET(path, handler)` on a builder or in the DSL, or `route(GET(path), handler)`."""
    if not call.arguments:
        return
    first, handler = call.arguments[0], call.arguments[-1]
    has_path = not (first.type.startswith("lambda") or first.type.endswith("_reference"))
    if has_path and len(call.arguments) == 1:
        around = scan.call_taking(scan.outermost(call).node)
        if around is None or around.name not in ("route", "andRoute"):
            return
        handler = around.arguments[-1]
    inner = scan.call(first)
    has_path &= inner is None or inner.name not in ("accept", "contentType", "queryParam")
    path: Text = scan.text(first) if has_path else ()
    for prefix in _prefixes(scan, call.node):
        path = (*prefix, "/", *path) if path else prefix
    term = _referred(scan, handler)
    scan.add_route("spring", _around(scan, call.node), call.name, path or ("",), call.word, term)


def _referred(scan: Scan, node: Node) -> int:
    if node.type != "method_reference":
        return scan.term(node) if node.type != "lambda_literal" else UNKNOWN
    holder, name = node.children[0], node.children[-1]
    return scan.declared.terms.add(MEMBER, scan.term(holder), scan.declared.text(name))


def _prefixes(scan: Scan, node: Node) -> list[Text]:
    """The prefixes that the calls around a node give it, innermost first."""
    found, start = [], node.start_byte
    for _ in range(limits.SCOPE_DEPTH):
        if node.parent is None:
            break
        node = node.parent
        call = scan.call(node)
        if call is None or call.name not in _NESTING or not call.arguments:
            continue
        if start < call.arguments[-1].start_byte:
            continue
        predicate = call.arguments[0] if len(call.arguments) > 1 else call.receiver
        steps = scan.chain(predicate)
        if predicate is not None and (call.name == "path" or not steps):
            predicate = scan.bare(predicate)
            if predicate.type == "infix_expression":
                predicate = predicate.children[0]
            if scan.call(predicate) is None:
                found.append(scan.text(predicate))
        else:
            steps += [it for step in steps for arg in step.arguments for it in scan.chain(arg)]
            found += [
                scan.text(it.arguments[0]) for it in steps if it.name == "path" and it.arguments
            ]
    return found
