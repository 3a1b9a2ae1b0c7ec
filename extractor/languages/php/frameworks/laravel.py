"""Laravel's and Lumen's routes.

A route belongs to whichever group is open when its line runs. So a router here is a stretch of
code: a group's closure, a function or a file. Calling or loading one mounts it.
"""

from __future__ import annotations

import re

from thrice.extractor.languages.php.frameworks import resources
from thrice.extractor.languages.php.frameworks.values import (
    action,
    callee,
    class_name,
    earlier,
    entries,
    later,
    named_class,
    options,
    strings,
    value_of,
)
from thrice.extractor.model import limits
from thrice.extractor.native.core import Node
from thrice.extractor.reading.frameworks.calls import Invocation
from thrice.extractor.reading.frameworks.records import ANY, TRIMMED, Router, Text
from thrice.extractor.reading.frameworks.scan import Scan
from thrice.extractor.reading.records import UNKNOWN

_ROUTERS = (
    "Route",
    "Illuminate\\Support\\Facades\\Route",
    "Illuminate\\Routing\\Router",
    "Illuminate\\Contracts\\Routing\\Registrar",
    "Laravel\\Lumen\\Routing\\Router",
)
_VERBS = b"get|post|put|patch|delete|options|any|match|view|redirect|permanentRedirect|fallback"
_METHODS = {
    "any": ANY,
    "redirect": ANY,
    "permanentRedirect": ANY,
    "view": "GET",
    "fallback": "GET",
}
_CLOSURES = ("anonymous_function", "arrow_function")
_BODY = "routes"
_CALLED_BY_LARAVEL = ("boot", "register", "map")


def read(scan: Scan) -> None:
    _Reader(scan).read()


class _Reader:
    def __init__(self, scan: Scan) -> None:
        self._scan = scan
        self._closures: set[Node] = set()

    def read(self) -> None:
        scan, groups = self._scan, []
        for call in scan.calls(b"group"):
            if self._is_routing(call):
                groups.append(call)
                bodies = (value_of(scan, it) for it in _bodies(scan, call))
                self._closures.update(it for it in bodies if it.type in _CLOSURES)
        for call in groups:
            self._group(call)
        for call in scan.calls(_VERBS):
            if self._is_routing(call):
                self._route(call)
        for call in scan.calls(resources.NAMES):
            for method, path, hint in resources.routes(scan, call) * self._is_routing(call):
                self._add(call, method, path, hint)
        for call in scan.calls(b"withRouting"):
            self._application(call)
        for call in scan.calls(b"loadRoutesFrom"):
            self._load(self._around(call.node), call.argument(0, "path"))
        if groups or scan.wiring.endpoints or b"Route::" in scan.source:
            for word in scan.words(rb"\b(?:require|include)(?:_once)?\b"):
                if word.type != "name":
                    self._load(self._around(word), word.next_named_sibling)
        for call in scan.calls(rb"\w++") if groups else ():
            parent = call.node.parent
            is_statement = parent and parent.type in ("expression_statement", "arrow_function")
            if is_statement and not self._is_routing(call) and (term := callee(scan, call)):
                scan.add_mount(self._around(call.node), Router(term, _BODY))

    def _is_routing(self, call: Invocation) -> bool:
        scan = self._scan
        start, before = earlier(scan, call)
        # These give a route or a collection of them, which has a `get` of its own.
        if start is None or any(it.startswith(("current", "get")) for it in before):
            return False
        if class_name(scan, start) in _ROUTERS:
            return True
        if parameter := scan.parameter(start):
            return parameter[0] in self._closures
        # A route file is given `$router` by what loads it.
        name = scan.string(start)
        return name == "$app->router" or (name == "$router" and not scan.term(start))

    def _around(self, inside: Node) -> Router:
        scan, node = self._scan, inside.parent
        for _ in range(limits.SCOPE_DEPTH):
            if node is None:
                break
            if node in self._closures:
                return scan.own(node, node.start_byte)
            if node.type in ("method_declaration", "function_definition"):
                term = scan.defined(node)
                if scan.string(node.child_by_field_name("name")) in _CALLED_BY_LARAVEL:
                    scan.add_router("laravel", Router(term, _BODY))
                return Router(term, _BODY) if term else scan.own(node, node.start_byte)
            node = node.parent
        return Router()

    def _within(self, call: Invocation, given: dict[str, Node]) -> Router:
        """The group that a call's own attributes, and those chained before it, make."""
        scan, outer = self._scan, self._around(call.node)
        chained = {name: it.argument(0, name) for name, it in earlier(scan, call)[1].items()}
        found = {name: node for name, node in (chained | given).items() if node is not None}
        if found.keys().isdisjoint(("prefix", "namespace", "controller")):
            return outer
        group = scan.own(call.word, call.word.start_byte)
        prefix = scan.text(found["prefix"]) if "prefix" in found else ()
        scan.add_mount(outer, group, prefix)
        for kind in ("namespace", "controller"):
            if name := named_class(scan, found.get(kind)):
                scan.add_note("laravel", kind, call.word, name, router=group)
        return group

    def _group(self, call: Invocation) -> None:
        scan = self._scan
        has_options = len(call.arguments) + len(call.named) > 1
        given = options(scan, call.argument(0, "attributes")) if has_options else {}
        group = self._within(call, given)
        if (
            has_options
            and "prefix" not in given
            and _is_computed(scan, call.argument(0, "attributes"))
        ):
            outer, group = group, scan.own(call.node, call.node.end_byte)
            scan.add_mount(outer, group, (UNKNOWN,))
        for body in _bodies(scan, call):
            if (closure := value_of(scan, body)) in self._closures:
                scan.add_mount(group, scan.own(closure, closure.start_byte))
            else:
                self._load(group, body)

    def _load(self, parent: Router, file: Node | None, prefix: Text = ()) -> None:
        if file is not None:
            texts = (self._scan.text(file), prefix)
            self._scan.add_note("laravel", "load", file, *texts, router=parent)

    def _application(self, call: Invocation) -> None:
        scan, given = self._scan, call.named
        prefix = scan.text(given["apiPrefix"]) if "apiPrefix" in given else ("api",)
        for name in ("web", "api"):
            for _, file in entries(scan, given.get(name)):
                self._load(Router(), file, prefix if name == "api" else ())
        if "health" in given:
            self._add(call, "GET", scan.text(given["health"]), "")

    def _route(self, call: Invocation) -> None:
        scan, after = self._scan, later(self._scan, call)
        at = {"match": 1, "fallback": -1}.get(call.name, 0)
        methods = [_METHODS.get(call.name, call.name)]
        if call.name == "match":
            methods = strings(scan, call.argument(0, "methods")) or [ANY]
        path = ("{*fallbackPlaceholder}",) if at < 0 else scan.text(call.argument(at, "uri"))
        handler = None
        if call.name not in ("view", "redirect", "permanentRedirect"):
            handler = after["uses"].argument(0) if "uses" in after else None
            handler = handler or call.argument(at + 1, "action")
        hint = action(scan, options(scan, handler).get("uses", handler))
        if "where" in after:
            path = _with_rest(scan, path, after["where"])
        if "prefix" in after:
            # This one goes before the prefixes of the groups around.
            first = scan.text(after["prefix"].argument(0))
            is_grouped = self._around(call.node) != Router()
            path = (UNKNOWN, "/", *path) if is_grouped else (*first, "/", *path)
        for method in methods:
            self._add(call, method, path, hint)

    def _add(self, call: Invocation, method: str, path: Text, hint: str) -> None:
        router = self._within(call, {})
        self._scan.add_route("laravel", router, method, path, call.word, style=TRIMMED, hint=hint)


def _is_computed(scan: Scan, attributes: Node | None) -> bool:
    """Whether a group's attributes may hold more than the literal array shows."""
    found = entries(scan, attributes)
    return any(key is None or scan.literal(key) is None for key, _ in found)


def _bodies(scan: Scan, group: Invocation) -> list[Node]:
    """The closures and files that hold a group's routes."""
    named = group.named
    last = named.get("routes") or named.get("callback")
    last = last or next(reversed(group.arguments), None)
    return [value for _, value in entries(scan, last)]


def _with_rest(scan: Scan, path: Text, where: Invocation) -> Text:
    """Mark the parameters that `where` lets take slashes."""
    rules: dict[str, Node | None] = {**options(scan, where.argument(0))}
    rules[scan.literal(where.argument(0)) or ""] = where.argument(1)
    for name, rule in rules.items():
        if name and re.search(r"\.[*+]\??\)?\$?\Z", scan.literal(rule) or ""):
            old, new = rf"\{{(?={re.escape(name)}\b)", "{*"
            path = tuple(re.sub(old, new, it) if isinstance(it, str) else it for it in path)
    return path
