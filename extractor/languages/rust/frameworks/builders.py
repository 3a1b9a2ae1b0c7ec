"""Which router an expression stands for. In Rust each step of a builder returns its receiver."""

from __future__ import annotations

from msgspec import Struct
from msgspec.structs import replace

from thrice.extractor.languages.rust.frameworks import DOCUMENTED, HANDLER
from thrice.extractor.languages.rust.frameworks.adapter import method_named, operands
from thrice.extractor.languages.rust.frameworks.tokens import macro_name, path_term, split
from thrice.extractor.languages.rust.frameworks.types import origin
from thrice.extractor.model import limits
from thrice.extractor.native.core import Node
from thrice.extractor.reading.frameworks.calls import Invocation
from thrice.extractor.reading.frameworks.records import ANY, Router, Text
from thrice.extractor.reading.frameworks.scan import Scan
from thrice.extractor.reading.records import LITERAL

_STEPS_NAMES = (
    "route route_service api_route routes nest nest_service merge layer route_layer with_state"
    " fallback fallback_service service configure wrap wrap_fn app_data guard name default_service"
    " mount attach manage register split_for_parts into into_app unwrap expect"
)
_STEPS = frozenset(_STEPS_NAMES.split())
_CRATES = {
    "axum": "axum",
    "utoipa_axum": "axum",
    "aide": "axum",
    "actix_web": "actix",
    "utoipa_actix_web": "actix",
    "rocket": "rocket",
}
_ROOTS = ("Router", "OpenApiRouter", "ApiRouter", "App", "Rocket")
_COLLECTIONS = ("tuple_expression", "array_expression")
_DEPTH = 40


class Built(Struct, frozen=True):
    router: Router
    # Empty unless this file shows it to be a router.
    framework: str = ""
    # What an actix resource gives each of its routes.
    paths: tuple[Text, ...] = (("",),)
    method: str = ANY
    is_resource: bool = False


class Builders:
    def __init__(self, scan: Scan) -> None:
        self.scan = scan
        # The framework of each parameter whose type is a router.
        self.typed: dict[Router, str] = {}
        self._built: dict[Node, Built] = {}
        self._depth = 0

    def framework_of(self, node: Node) -> str:
        """The framework that a name is from, also if a glob imports it."""
        first = origin(self.scan, node)[0]
        if first == self.scan.string(node).partition("::")[0]:
            globs = (it.specifier for it in self.scan.declared.imports if it.name == "*")
            crates = (first, *(it.partition("::")[0] for it in globs))
            return next((_CRATES[it] for it in crates if it in _CRATES), "")
        return _CRATES.get(first, "")

    def of(self, node: Node) -> Built:
        # A chain may have a thousand steps, so it is walked without recursion.
        steps: list[tuple[Node, Invocation | None]] = []
        while node not in self._built:
            call = self.scan.call(node)
            inner = call.receiver if call and call.receiver else self._inside(node, call)
            if inner is None or inner.start_byte > node.end_byte:
                self._built[node] = Built(self.scan.value(node))
                self._built[node] = self._root(node, call)
                break
            # Only broken code leads back to a node, and it then ends here.
            self._built[node] = Built(Router())
            steps.append((node, call if call and call.receiver else None))
            node = inner
        built = self._built[node]
        for node, call in reversed(steps):
            built = self._built[node] = built if call is None else self._step(built, call)
        return built

    def _inside(self, node: Node, call: Invocation | None) -> Node | None:
        """An expression with the same value."""
        if call is not None:
            return call.arguments[0] if call.name in ("Ok", "Some") and call.arguments else None
        if node.type in ("block", "else_clause", "match_arm", "expression_statement"):
            last = operands(node)[-1:]
            return last[0] if last and node.children[-1].type != ";" else None
        if node.type == "field_expression":
            is_split = self.scan.string(node.child_by_field_name("field")) == "split_for_parts"
            return node.child_by_field_name("value") if is_split else None
        if (bare := self.scan.bare(node)) != node:
            return bare
        if self.scan.local(node) is None:
            return None
        return None if self.scan.parameter(node) else self.scan.assigned(node)

    def _step(self, built: Built, call: Invocation) -> Built:
        if call.name == "guard" and call.arguments:
            return replace(built, method=method_named(self.scan, call.arguments[0]) or built.method)
        if call.name != "clone" and (built.framework or call.name in _STEPS):
            return built
        # The result has the receiver's routes, but routes added to it do not reach the receiver.
        made = self.scan.value(call.node)
        self.scan.add_mount(made, built.router)
        return replace(built, router=made)

    def _root(self, node: Node, call: Invocation | None) -> Built:
        scan = self.scan
        if call is not None:
            return self._made(call)
        if node.type == "macro_invocation":
            return self._listed(node)
        if node.type.endswith("identifier") and scan.local(node) is None:
            return Built(Router(scan.term(node) or LITERAL, HANDLER))
        if parts := self._parts(node):
            self._depth += 1
            inner = [self.of(part) for part in parts] if self._depth < _DEPTH else []
            self._depth -= 1
            made = scan.value(node)
            for it in inner:
                scan.add_mount(made, it.router)
            return Built(made, next((it.framework for it in inner if it.framework), ""))
        router = scan.router(node)
        return Built(router, self.typed.get(router, ""))

    def _parts(self, node: Node) -> list[Node]:
        if node.type == "if_expression":
            return operands(node)[1:]
        holder = node.child_by_field_name("body") if node.type == "match_expression" else None
        return operands(holder or node) if holder or node.type in _COLLECTIONS else []

    def _made(self, call: Invocation) -> Built:
        scan, router = self.scan, self.scan.value(call.node)
        holder = call.callee.child_by_field_name("path")
        if holder is not None and holder.type.startswith("generic"):
            holder = holder.children[0]
        kind = scan.string(holder).rpartition(":")[2]
        if kind not in (*_ROOTS, "Scope", "Resource"):
            kind, holder = call.name, None
        framework = self.framework_of(holder or call.callee)
        first = call.arguments[0] if call.arguments else None
        if framework == "actix" and kind.lower() == "resource" and first is not None:
            scan.add_router(framework, router, needs_mount=True)
            return Built(router, framework, self._patterns(first), is_resource=True)
        if framework == "actix" and kind.lower() == "scope":
            scan.add_router(framework, router, scan.text(first), needs_mount=True)
        elif framework and kind in (*_ROOTS, "build", "custom", "ignite"):
            scan.add_router(framework, router)
        else:
            return Built(router)
        return Built(router, framework)

    def _patterns(self, node: Node) -> tuple[Text, ...]:
        scan = self.scan
        if macro_name(scan.expressions, node) == "vec":
            return tuple(scan.text(it[0]) for it in split(node.children[-1]))
        listed = operands(node) if node.type == "array_expression" else [node]
        return tuple(map(scan.text, listed[: limits.ROUTER_PREFIXES]))

    def _listed(self, node: Node) -> Built:
        """Rocket's and utoipa's `routes!`, and actix's `services!`."""
        scan, made = self.scan, self.scan.value(node)
        if macro_name(scan.expressions, node) in ("routes", "services", "openapi_get_routes"):
            is_utoipa = scan.imports("utoipa_axum") or scan.source.startswith(
                b"utoipa", node.start_byte
            )
            slot = DOCUMENTED if is_utoipa else HANDLER
            for path in split(node.children[-1]):
                if term := path_term(scan.expressions, path):
                    scan.add_mount(made, Router(term, slot))
        return Built(made)
