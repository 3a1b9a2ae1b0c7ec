"""Flask, FastAPI and Starlette: routers are values, and routes are calls on them."""

from __future__ import annotations

import re

from thrice.extractor.languages.python.frameworks.values import hand_over, methods_in, view_of
from thrice.extractor.languages.python.frameworks.web_prefixes import (
    note_own_classes,
    note_typed,
    prefix_of,
    read_dispatchers,
    router_of,
)
from thrice.extractor.native.core import Node
from thrice.extractor.reading.frameworks.calls import Invocation
from thrice.extractor.reading.frameworks.records import ANY, REPLACING, Router
from thrice.extractor.reading.frameworks.scan import Scan

_MAKERS = {
    "flask": ("Flask", "Blueprint"),
    "fastapi": ("FastAPI", "APIRouter"),
    "starlette": ("Starlette", "Router"),
}
_PARTS = ("Blueprint", "APIRouter")
_VERBS = b"get|post|put|patch|delete|head|options|trace"
_DECORATORS = _VERBS + b"|route|api_route|websocket|websocket_route"
_SOCKETS = ("websocket", "websocket_route", "add_websocket_route", "add_api_websocket_route")
_ADDERS = b"add_url_rule|add_api_route|add_route|add_websocket_route|add_api_websocket_route"


def read(scan: Scan) -> None:
    framework = next((name for name in _MAKERS if scan.imports(name)), "")
    made = _routers(scan, framework) if framework else []
    for call, view in scan.annotations(_DECORATORS):
        if call.receiver is not None:
            is_class = view.type == "class_definition"
            _add(
                scan, framework, call, router_of(scan, call.receiver), scan.defined(view), is_class
            )
    for call in scan.calls(_DECORATORS) if framework and b")(" in scan.source else ():
        # A decorator may be applied by hand: `router.get(path)(view)`.
        applied = scan.call(call.node.parent)
        if call.receiver and applied and applied.callee == call.node and applied.arguments:
            term = view_of(scan, applied.arguments[0])[0]
            _add(scan, framework, call, router_of(scan, call.receiver), term, False)
    for call in scan.calls(_ADDERS):
        at = 2 if call.name == "add_url_rule" else 1
        given = call.argument(at, "view_func" if at == 2 else "endpoint", "route")
        if given is not None and call.receiver is not None:
            _add(
                scan, framework, call, router_of(scan, call.receiver), view_of(scan, given)[0], True
            )
    _mounts(scan)
    read_dispatchers(scan)
    note_own_classes(scan)
    scan.note_lists()
    hand_over(scan, made)


def _routers(scan: Scan, framework: str) -> list[Node]:
    """Note each application and router that the file makes, and return those calls."""
    made = []
    for call in scan.calls(b"Flask|Blueprint|FastAPI|APIRouter|Starlette|Router"):
        package = scan.written(scan.term(call.callee)).partition(".")[0]
        if call.name in _MAKERS.get(package, ()):
            needs_mount = call.name in _PARTS
            text = prefix_of(scan, call) if needs_mount else ()
            router = scan.value(call.node)
            scan.add_router(package, router, text, needs_mount=needs_mount)
            made.append(call.node)
            if listed := call.argument(0 if call.name == "Router" else None, "routes"):
                scan.add_mount(router, scan.router(listed))
    for word in scan.words(rb": ?(?:\w++\.)?(Flask|FastAPI|Starlette)\b"):
        note_typed(scan, framework, word)
    for call in scan.calls(b"Route|APIRoute|WebSocketRoute|Mount"):
        if scan.written(scan.term(call.callee)).partition(".")[0] in ("starlette", "fastapi"):
            _listed(scan, framework, call)
    return made


def _listed(scan: Scan, framework: str, call: Invocation) -> None:
    """An entry of one of Starlette's lists of routes."""
    holder = call.node.parent
    router = scan.value(holder if holder is not None and holder.type == "list" else call.node)
    scan.add_note("flask", "list", 0, router=router)
    if call.name != "Mount":
        _add(scan, framework, call, router, view_of(scan, call.argument(1, "endpoint"))[0], True)
    elif child := call.argument(1, "app", "routes"):
        prefix = scan.text(call.argument(0, "path"))
        scan.add_mount(router, scan.router(child), prefix, scan.nesting(child))


def _add(
    scan: Scan, framework: str, call: Invocation, router: Router, view: int, may_be_class: bool
) -> None:
    path = scan.text(call.argument(0, "path", "rule"))
    # `@mock.patch("a.b")` looks the same, but a path is empty or starts with a slash.
    if isinstance(path[0], str) and path[0][:1] not in ("", "/"):
        return
    if not isinstance(path[0], str) and call.name == "patch":
        framework = ""
    listed = call.named.get("methods")
    methods = methods_in(scan, listed) or [ANY if listed else "GET"]
    if call.name in _SOCKETS or call.name == "WebSocketRoute":
        methods, may_be_class = ["WEBSOCKET"], False
    elif re.fullmatch(_VERBS, call.name.encode()):
        methods = [call.name.upper()]
    hint = "view" if may_be_class and listed is None else "listed view" if may_be_class else ""
    for method in methods:
        scan.add_route(framework, router, method, path, call.word, view, hint=hint)
    if hint:
        scan.add_note("flask", "view", call.word)


def _mounts(scan: Scan) -> None:
    for call in scan.calls(b"include_router|register_blueprint|mount"):
        if call.name == "mount":
            text, child = scan.text(call.argument(0, "path")), call.argument(1, "app")
        else:
            text, child = prefix_of(scan, call), call.argument(0, "router", "blueprint")
        if call.receiver is None or child is None:
            continue
        style = REPLACING if text and call.name == "register_blueprint" else 0
        style |= scan.nesting(child) if call.name == "mount" else 0
        scan.add_mount(router_of(scan, call.receiver), scan.router(child), text, style)
