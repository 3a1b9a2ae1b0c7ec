"""Django's URL patterns, and Django REST framework's routers. A list of patterns is a router."""

from __future__ import annotations

from thrice.extractor.languages.python.frameworks import lowering
from thrice.extractor.languages.python.frameworks.adapter import decorated_by
from thrice.extractor.languages.python.frameworks.values import assignments, methods_in, view_of
from thrice.extractor.native.core import Node
from thrice.extractor.reading.frameworks.calls import Invocation
from thrice.extractor.reading.frameworks.records import ANY, GLUED, NESTING, REGEX, Router, Text
from thrice.extractor.reading.frameworks.scan import Scan
from thrice.extractor.reading.nodes import children_of
from thrice.extractor.reading.records import MEMBER, UNKNOWN

_ENTRIES = {"path": GLUED, "re_path": GLUED | REGEX, "url": GLUED | REGEX}
_LISTS = ("list", "tuple", "binary_operator", "parenthesized_expression", "list_splat")
_REQUIRED = {"require_GET": "GET", "require_POST": "POST", "require_safe": "GET HEAD"}
_CLIMB = 200
_NESTING = 8


def read(scan: Scan) -> None:
    patterns = _Patterns(scan)
    for name, value in assignments(scan, b"urlpatterns"):
        is_added = name.parent is not None and name.parent.type == "augmented_assignment"
        patterns.fill(scan.router(name) if is_added else scan.value(value), value)
        scan.add_note("django", "patterns", name, term=scan.term(name))
    for name, value in assignments(scan, b"ROOT_URLCONF"):
        if module := scan.literal(value):
            scan.add_note("django", "root", name, term=scan.imported(module, "urlpatterns", value))
    for call in scan.calls(b"append|extend|insert"):
        if call.receiver is not None and scan.string(call.receiver) == "urlpatterns":
            patterns.fill(scan.router(call.receiver), *call.arguments[-1:])
    for call in scan.calls(b"re_path|path|url"):
        if call.node.id not in patterns.seen and patterns.style(call) is not None:
            patterns.fill(*_holder(scan, call.node))
    _view_methods(scan)
    _rest_routers(scan)


class _Patterns:
    def __init__(self, scan: Scan) -> None:
        self._scan = scan
        self.seen: set[int] = set()

    def style(self, call: Invocation) -> int | None:
        """How a call of `path` or `re_path` is read. None for any other call."""
        written = self._scan.written(self._scan.term(call.callee))
        return _ENTRIES.get(written.rpartition(".")[2]) if written.startswith("django.") else None

    def fill(self, router: Router, *nodes: Node) -> None:
        """Put in a router all the patterns that these expressions stand for."""
        scan, pending = self._scan, [(router, node) for node in nodes]
        while pending:
            router, node = pending.pop()
            self.seen.add(node.id)
            node = scan.item(node) or node
            call = scan.call(node)
            if node.type in _LISTS:
                pending += [(router, it) for it in reversed(children_of(node))]
            elif node.type in ("list_comprehension", "generator_expression"):
                pending += [(router, it) for it in children_of(node)[:1]]
            elif node.type == "conditional_expression":
                pending += [(router, it) for it in children_of(node)[::2]]
            elif call is not None and (style := self.style(call)) is not None:
                pending += self._entry(router, call, style)
            elif call is not None and call.name == "i18n_patterns":
                inner = self._under(router, call.callee, ("{language}/",), GLUED)
                pending += [(inner, it) for it in call.arguments]
            elif call is not None and call.name == "format_suffix_patterns":
                pending += [(router, it) for it in call.arguments[:1]]
            else:
                if call is not None and not scan.written(scan.term(node)).startswith("django."):
                    lowering.note(scan, "built", node, router=router)
                for it in self._named(node):
                    scan.add_mount(router, it)

    def _under(self, router: Router, node: Node, prefix: Text, style: int) -> Router:
        inner = self._scan.value(node)
        self._scan.add_mount(router, inner, prefix, style)
        return inner

    def _entry(self, router: Router, call: Invocation, style: int) -> list[tuple[Router, Node]]:
        """Add a view, or return what is included and where it goes."""
        scan, view = self._scan, call.argument(1, "view")
        if view is None:
            return []
        path = scan.text(call.argument(0, "route"))
        inner = scan.call(view)
        included = inner.argument(0, "arg") if inner and inner.name == "include" else None
        if view.type == "tuple" or scan.string(view.child_by_field_name("attribute")) == "urls":
            included = view
        if included is not None:
            # A tuple holds the patterns and the application's name.
            first = children_of(included)[:1] if included.type == "tuple" else [included]
            for it in first:
                is_computed = "string" in it.type and scan.literal(it) is None
                if is_computed or scan.nesting(it):
                    scan.add_mount(router, scan.value(it), path, NESTING)
            return [(self._under(router, call.callee, path, style), it) for it in first]
        term, as_view = view_of(scan, view)
        actions = _pairs(scan, as_view.argument(0, "actions")) if as_view else {}
        for method, action in (actions or {ANY: ""}).items():
            scan.add_route("django", router, method, path, call.node, term, style, action)
        return []

    def _named(self, node: Node) -> list[Router]:
        scan = self._scan
        node = scan.bare(node)
        if (module := scan.literal(node)) or "string" in node.type:
            return [Router(scan.imported(module, "urlpatterns", node))] if module else []
        holder = node.child_by_field_name("object")
        if holder is not None and scan.string(node.child_by_field_name("attribute")) == "urls":
            # A router's `urls`, or a package's module of that name.
            found = [scan.router(holder)]
        else:
            found = [scan.router(node)]
        if term := scan.term(node):
            found.append(Router(scan.declared.terms.add(MEMBER, term, b"urlpatterns")))
        return found


def _holder(scan: Scan, node: Node) -> tuple[Router, Node]:
    """The whole expression that a pattern is part of, and the router that it goes to."""
    for _ in range(_CLIMB):
        parent = node.parent
        if parent is None:
            break
        if parent.type == "augmented_assignment":
            return scan.router(parent.children[0]), node
        if parent.type == "argument_list" and (call := scan.call(parent.parent)):
            if call.name in ("append", "extend", "insert") and call.receiver is not None:
                return scan.router(call.receiver), node
            if call.name != "i18n_patterns":
                break
            parent = call.node
        elif parent.type not in _LISTS:
            break
        node = parent
    return scan.value(node), node


def _pairs(scan: Scan, node: Node | None) -> dict[str, str]:
    entries = children_of(node) if node is not None and node.type == "dictionary" else []
    pairs = [
        [scan.literal(entry.child_by_field_name(part)) for part in ("key", "value")]
        for entry in entries
    ]
    return {key: value for key, value in pairs if key and value}


def _view_methods(scan: Scan) -> None:
    """What decorators say of the methods that a view or an action answers."""
    for word in scan.words(rb"@(require_(?:GET|POST|safe))\b"):
        if view := decorated_by(word):
            methods = _REQUIRED[scan.string(word)]
            scan.add_note("django", "methods", word, methods, term=scan.defined(view))
    for call, function in scan.annotations(b"api_view|require_http_methods|action"):
        listed = call.argument(0, "methods", "http_method_names", "request_method_list")
        methods = " ".join(methods_in(scan, listed) or [ANY if listed else "GET"])
        term = scan.defined(function)
        if call.name != "action":
            scan.add_note("django", "methods", call.node, methods, term=term)
        elif (detail := call.argument(1, "detail")) is not None:
            path = scan.literal(call.named.get("url_path")) or ""
            scan.add_note("django", "action", call.node, methods, detail.type, path, term=term)
    for word in scan.words(rb"\.(mapping)\."):
        _mapping(scan, word)


def _mapping(scan: Scan, word: Node) -> None:
    """`@act.mapping.delete` on an action, or `self.routes[0].mapping.update(...)` in a router."""
    mapping = word.parent
    whole = mapping.parent if mapping is not None else None
    if mapping is None or whole is None or whole.type != "attribute":
        return
    holder = mapping.child_by_field_name("object")
    name = scan.string(whole.child_by_field_name("attribute"))
    if function := decorated_by(whole):
        term = scan.defined(function)
        scan.add_note("django", "mapped", word, name.upper(), scan.string(holder), term=term)
    elif holder is not None and name == "update" and (call := scan.call(whole.parent)):
        place = {"self.routes[0]": "false", "self.routes[2]": "true"}.get(scan.string(holder))
        router = scan.expressions.receiver(word.start_byte)
        for method, action in _pairs(scan, call.argument(0)).items():
            if place is not None:
                scan.add_note("django", "route", word, method.upper(), place, action, term=router)


def _rest_routers(scan: Scan) -> None:
    for call in scan.calls(b"register"):
        prefix, viewset = call.argument(0, "prefix"), call.argument(1, "viewset")
        if call.receiver is not None and prefix is not None and viewset is not None:
            router, term = scan.router(call.receiver), scan.term(viewset)
            scan.add_note(
                "django", "viewset", call.node, scan.text(prefix), term=term, router=router
            )
    for call in scan.calls(rb"\b\w*Router"):
        slash = "" if scan.string(call.named.get("trailing_slash")) == "False" else "/"
        term, router = scan.term(call.callee), scan.value(call.node)
        scan.add_note("django", "router", call.node, slash, call.name, term=term, router=router)
        parent, prefix = call.argument(0, "parent_router"), call.argument(1, "parent_prefix")
        if "Nested" in call.name and parent is not None:
            _nested(scan, router, parent, prefix, call.named.get("lookup"))


def _nested(
    scan: Scan, router: Router, parent: Node, prefix: Node | None, lookup: Node | None
) -> None:
    """drf-nested-routers puts one object of the parent's viewset before every path."""
    path: Text = ()
    for _ in range(_NESTING):
        name = scan.literal(lookup) or "nested"
        path = (*scan.text(prefix), f"/{{{name}_pk}}/", *path)
        above = scan.call(scan.assigned(parent) or scan.constant(parent))
        if above is None or "Nested" not in above.name or not above.arguments:
            # A parent from another file may be nested too.
            scan.add_router("django", router, path if above else (UNKNOWN, *path), needs_mount=True)
            return
        parent, prefix = above.arguments[0], above.argument(1, "parent_prefix")
        lookup = above.named.get("lookup")
