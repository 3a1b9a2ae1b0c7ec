"""Routes of net/http, gin, chi, gorilla/mux, echo, fiber, httprouter and go-restful.

A file often cannot tell which library a receiver is from, so this records calls by their shape.
An endpoint's hint is the name that was called and the call's offset, and `behind` notes hold what
its handlers may be. `routes_link` then applies the rules of the router's own library.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import islice, takewhile

from thrice.extractor.languages.go.frameworks.flow import Flow
from thrice.extractor.languages.go.frameworks.handlers import note_delegates, note_handlers, site_of
from thrice.extractor.languages.go.frameworks.packages import Packages, is_from_protoc
from thrice.extractor.languages.go.frameworks.values import CHAIN, holders
from thrice.extractor.native.core import Node
from thrice.extractor.reading.frameworks.calls import Invocation
from thrice.extractor.reading.frameworks.records import ANY, EVERYWHERE, Router, Text
from thrice.extractor.reading.frameworks.scan import Scan
from thrice.extractor.reading.nodes import children_of

_CONSTRUCTORS = {
    "net/http": ("NewServeMux",),
    "gin": ("New", "Default"),
    "chi": ("NewRouter", "NewMux"),
    "gorilla": ("NewRouter",),
    "echo": ("New",),
    "fiber": ("New",),
    "httprouter": ("New",),
}
# Each library's router types, and whether a value of one may be a part of another router.
_TYPES = {
    "net/http": {"ServeMux": False},
    "gin": {"Engine": False, "RouterGroup": True, "IRouter": True, "IRoutes": True},
    "chi": {"Mux": False, "Router": True},
    "gorilla": {"Router": True},
    "echo": {"Echo": False, "Group": True},
    "fiber": {"App": False, "Router": True},
    "httprouter": {"Router": False},
    "go-restful": {"WebService": False},
}
_TYPE_NAMES = "|".join(sorted({name for names in _TYPES.values() for name in names})).encode()
_VERBS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "CONNECT", "TRACE")
_FILES = ("Static", "StaticFS", "StaticFile", "StaticFileFS", "File")
_BY_PATH = (*_VERBS, *map(str.title, _VERBS), *_FILES, "Any", "All", "Mount", "Use")
_BY_METHOD = ("Handle", "Handler", "HandlerFunc", "Method", "MethodFunc", "Add", "Match")
_GROUPS = ("Group", "Route", "Subrouter")
_RETURNING_RECEIVER = ("With", "Use", "StrictSlash", "SkipClean", "UseEncodedPath")
# The steps with which gorilla builds one route.
_HANDLERS = ("Handle", "HandleFunc", "Handler", "HandlerFunc")
_MATCHERS = ("Methods", "Host", "Schemes", "Headers", "HeadersRegexp", "Queries", "MatcherFunc")
_STEPS = (*_HANDLERS, *_MATCHERS, "NewRoute", "Name", "Path", "PathPrefix")
_NAMES = "|".join((*_BY_PATH, *_BY_METHOD, *_GROUPS, *_RETURNING_RECEIVER, "HandleFunc", "Path"))
_DEFAULT_MUX = Router(EVERYWHERE, "http.DefaultServeMux")


def read(scan: Scan) -> None:
    if not is_from_protoc(scan):
        _Routes(scan).read()


class _Routes:
    def __init__(self, scan: Scan) -> None:
        self._scan = scan
        self._packages, self._flow = Packages(scan), Flow(scan)

    def read(self) -> None:
        self._find_routers()
        for call in self._scan.calls(_NAMES.encode()):
            if call.receiver is None:
                continue
            is_default = call.name in ("Handle", "HandleFunc") and self._is_default(call.receiver)
            if is_default or not self._packages.path(call.receiver):
                self._call(call, call.receiver)
        note_delegates(self._scan)
        self._flow.follow()

    def _find_routers(self) -> None:
        scan, flow = self._scan, self._flow
        for call in scan.calls(b"New|Default|NewRouter|NewMux|NewServeMux"):
            library = self._packages.library(call.receiver)
            if call.name in _CONSTRUCTORS.get(library, ()):
                scan.add_router(library, flow.made(call.node, is_new=True))
        for written, library, name in self._packages.types(_TYPE_NAMES):
            if name not in _TYPES.get(library, ()):
                continue
            flow.typed(written)
            parent = written.parent
            new = scan.call(parent and parent.parent)
            if new is not None and new.name == "new":
                scan.add_router(library, flow.made(new.node, is_new=True))
            for holder, router in holders(scan, written):
                flow.named(holder)
                is_part = _TYPES[library][name] and ("#" in router.slot or "Group" in name)
                scan.add_router(library, router, needs_mount=is_part)
            if parent is not None and parent.type == "composite_literal":
                is_pointer = parent.parent is not None and parent.parent.type == "unary_expression"
                flow.made(parent.parent or parent if is_pointer else parent, is_new=True)

    def _is_default(self, node: Node) -> bool:
        if node.type == "selector_expression" and self._scan.string(node).endswith("ServeMux"):
            node = node.named_children[0]
        return self._packages.library(node) == "net/http"

    def _router(self, node: Node) -> Router:
        if self._is_default(node):
            self._scan.add_router("net/http", _DEFAULT_MUX)
            return _DEFAULT_MUX
        return self._flow.router(node)

    def _call(self, call: Invocation, receiver: Node) -> None:
        scan, name, arguments = self._scan, call.name, call.arguments
        if name in _RETURNING_RECEIVER and not _is_statement(call.node):
            self._scan.add_alias(self._flow.made(call.node), self._router(receiver))
        if name in _GROUPS:
            self._group(call, receiver)
        elif name in _BY_METHOD and len(arguments) > 2 and (methods := self._verbs(arguments[0])):
            self._add(call, receiver, methods, scan.text(arguments[1]), arguments[2:], "Method")
        elif name in _HANDLERS and len(arguments) == (2 if name in _HANDLERS[:2] else 1):
            self._built(call)
        elif name in _BY_PATH and len(arguments) > 1:
            method = name.upper() if name.upper() in _VERBS else "GET" if name in _FILES else ANY
            if name != "Use" or arguments[0].type.endswith("string_literal"):
                self._add(call, receiver, [method], scan.text(arguments[0]), arguments[1:], name)
        elif len(arguments) == 1 and (name == "Path" or name in _VERBS):
            self._web_service(call, receiver)

    def _group(self, call: Invocation, receiver: Node) -> None:
        scan, arguments, methods = self._scan, call.arguments, list[str]()
        inner = arguments[1] if call.name == "Route" and len(arguments) > 1 else None
        prefix: Text = ()
        if call.name == "Subrouter":
            receiver, steps = self._steps(call)
            prefix, methods = self._path_of(steps), self._methods_of(steps)
        elif not arguments or (call.name == "Route" and inner is None):
            return
        elif call.name == "Group" and self._may_be_function(arguments):
            inner = arguments[0]
            # Only the linker can tell a function's name from a constant's.
            if scan.bare(inner).type != "func_literal":
                prefix = scan.text(inner)
        else:
            prefix = scan.text(arguments[0])
        parent, group = self._router(receiver), self._flow.made(call.node)
        self._flow.named(receiver)
        self._scan.add_mount(parent, group, prefix)
        if inner is not None:
            taker = parent if call.name == "Group" else group
            self._scan.add_mount(taker, scan.received(inner, 0))
        if methods:
            scan.add_note("go", "methods", 0, *methods, router=group)

    def _may_be_function(self, arguments: list[Node]) -> bool:
        kinds = ("func_literal", "identifier", "selector_expression")
        return len(arguments) == 1 and arguments[0].type in kinds

    def _steps(self, call: Invocation) -> tuple[Node, list[Invocation]]:
        """The router that a chain starts at, and the chain's calls."""
        steps = [call]
        while len(steps) < CHAIN:
            before = self._scan.call(steps[0].receiver)
            if before is None or before.name not in _STEPS or before.receiver is None:
                break
            steps.insert(0, before)
        after = () if call.name == "Subrouter" else self._scan.chained(call)
        steps += islice(takewhile(lambda it: it.name in _STEPS, after), CHAIN - len(steps))
        return steps[0].receiver or call.node, steps

    def _path_of(self, steps: Sequence[Invocation]) -> Text:
        named = (it for it in steps if it.name in ("Path", "PathPrefix", "Handle", "HandleFunc"))
        return tuple(p for it in named for node in it.arguments[:1] for p in self._scan.text(node))

    def _methods_of(self, steps: Sequence[Invocation]) -> list[str]:
        listed = (node for it in steps if it.name == "Methods" for node in it.arguments)
        return [method for node in listed for method in self._verbs(node)]

    def _verbs(self, node: Node) -> list[str]:
        body = (self._scan.assigned(node) or node).child_by_field_name("body")
        nodes = [it.named_child(0) for it in children_of(body)] if body else [node]
        texts = ((self._scan.literal(it) or "").upper() for it in nodes)
        return [text for text in texts if re.fullmatch("[A-Z]{3,12}", text)]

    def _built(self, call: Invocation) -> None:
        receiver, steps = self._steps(call)
        names = {it.name for it in steps}
        is_prefix = "PathPrefix" in names and not names & {"Path", "Handle", "HandleFunc"}
        if len(steps) > 1 or len(call.arguments) == 2:
            methods, shape = self._methods_of(steps) or [ANY], "Prefix" if is_prefix else "Handle"
            self._add(call, receiver, methods, self._path_of(steps), call.arguments[-1:], shape)

    def _web_service(self, call: Invocation, receiver: Node) -> None:
        """go-restful: `ws.Path("/users")` and `ws.GET("/{id}").To(handler)`."""
        if call.name == "Path":
            for _ in range(CHAIN):
                before = self._scan.call(receiver)
                receiver = before.receiver or receiver if before else receiver
            if self._scan.imports("github.com/emicklei/go-restful"):
                prefix = self._scan.text(call.arguments[0])
                self._scan.add_router("go-restful", self._router(receiver), prefix)
            return
        if step := next((it for it in self._scan.chained(call) if it.name == "To"), None):
            path = self._scan.text(call.arguments[0])
            self._add(call, receiver, [call.name], path, step.arguments, call.name)

    def _add(
        self,
        call: Invocation,
        receiver: Node,
        methods: Sequence[str],
        path: Text,
        handlers: Sequence[Node],
        shape: str,
    ) -> None:
        scan, site = self._scan, site_of(self._scan, call)
        is_computed = bool(path) and all(isinstance(piece, int) and piece <= 0 for piece in path)
        if is_computed and shape not in ("Mount", "Handle", "Prefix"):
            return
        router = self._router(receiver)
        style = scan.nesting(_unstripped(scan, handlers[-1])) if handlers else 0
        self._flow.named(receiver)
        for method in methods:
            scan.add_route(
                "", router, method, path, call.word, style=style, hint=f"go {shape} {site}"
            )
        if (
            call.name.isupper()
            and (after := next(scan.chained(call), None))
            and after.name.isupper()
        ):
            self._scan.add_alias(scan.value(call.node), router)
        if shape not in _FILES:
            note_handlers(scan, self._flow, call, handlers, may_nest=shape.upper() not in _VERBS)


def _unstripped(scan: Scan, handler: Node) -> Node:
    call = scan.call(handler)
    return call.arguments[-1] if call and call.name == "StripPrefix" and call.arguments else handler


def _is_statement(node: Node) -> bool:
    return node.parent is not None and node.parent.type == "expression_statement"
