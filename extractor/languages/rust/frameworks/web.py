"""The routers of axum, actix and Rocket, and the functions that pass them around."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

from thrice.extractor.languages.rust.frameworks.adapter import VERBS, method_named
from thrice.extractor.languages.rust.frameworks.attributes import actix_path
from thrice.extractor.languages.rust.frameworks.builders import Builders, Built
from thrice.extractor.languages.rust.frameworks.tokens import macro_name
from thrice.extractor.languages.rust.frameworks.types import declarations
from thrice.extractor.native.core import Node
from thrice.extractor.reading.frameworks.calls import Invocation
from thrice.extractor.reading.frameworks.records import ANY, RESULT, Router, Text
from thrice.extractor.reading.frameworks.scan import Scan
from thrice.extractor.reading.records import UNKNOWN

_TYPES = rb"\w{0,20}Router|ServiceConfig|Scope|Resource|App|Rocket|Route|HttpServiceFactory"
_ROUTES = b"route|route_with_tsr|route_service|api_route"
_MOUNTS = (
    b"nest|nest_service|nest_api_service|mount|merge|routes|service|fallback_service|extend|append"
)
_RESOURCE_VERBS = b"to|get|post|put|patch|delete|head|trace"
_FILTERS = 10


def read(scan: Scan) -> None:
    builders = Builders(scan)
    typed = list(declarations(scan, _TYPES))
    lent = _parameters(builders, typed)
    for call in scan.calls(_ROUTES, rb"\."):
        _route(builders, call)
    for call in scan.calls(_MOUNTS + b"|configure", rb"\."):
        lent |= _mount(builders, call)
    if scan.imports("actix_web") or b"actix_web::" in scan.source:
        _resources(builders)
    _results(builders, typed)
    _hand_over(builders, lent)


def _parameters(builders: Builders, typed: list[tuple[Node, Node]]) -> set[Router]:
    """Note which parameters are routers, and return those that are only borrowed."""
    scan, lent = builders.scan, set()
    for written, holder in typed:
        name = holder.child_by_field_name("pattern") if holder.type == "parameter" else None
        if name is not None and (framework := builders.framework_of(written)):
            router = scan.router(name)
            builders.typed[router] = framework
            scan.add_router(framework, router, needs_mount=framework == "actix")
            if scan.string(written).endswith("ServiceConfig"):
                lent.add(router)
    return lent


def _route(builders: Builders, call: Invocation) -> None:
    scan = builders.scan
    if call.receiver is None or len(call.arguments) not in (1, 2):
        return
    built, target = builders.of(call.receiver), call.arguments[-1]
    paths = (scan.text(call.arguments[0]),) if len(call.arguments) == 2 else built.paths
    steps = scan.chain(target)
    made_by = builders.framework_of(steps[0].callee) if steps else ""
    framework = built.framework or made_by
    if framework == "actix" or any(it.name == "to" for it in steps):
        _add(scan, framework, built.router, paths, call, list(_actix(scan, built, steps)))
        return
    if len(call.arguments) == 1:
        return
    paths = (_nested(paths[0]),)
    found = [(ANY, UNKNOWN)] if call.name == "route_service" else list(_axum(scan, steps))
    _add(scan, framework, built.router, paths, call, found)
    if steps and not made_by:
        # A function of the repository may have made it.
        scan.add_mount(built.router, builders.of(target).router, paths[0])


def _nested(path: Text) -> Text:
    """Under a prefix, `/` is the prefix itself."""
    return ("",) if path == ("/",) else path


def _add(
    scan: Scan,
    framework: str,
    router: Router,
    paths: tuple[Text, ...],
    call: Invocation,
    found: list[tuple[str, int]],
) -> None:
    for path, (method, handler) in product(paths, found):
        scan.add_route(framework, router, method, actix_path(path), call.word, handler)


def _handler(scan: Scan, node: Node) -> int:
    # A handler has methods too, such as `layer`.
    steps = scan.chain(node)
    named = steps[0].receiver if steps else node
    return scan.term(named) if named is not None and named.type != "closure_expression" else UNKNOWN


def _axum(scan: Scan, steps: list[Invocation]) -> Iterator[tuple[str, int]]:
    for step in steps:
        name = step.name.removesuffix("_service").removesuffix("_with")
        if name in (*VERBS, "any") and step.arguments:
            yield name.upper(), _handler(scan, step.arguments[0])
        elif name == "on" and len(step.arguments) == 2:
            either = scan.chain(step.arguments[0])[:_FILTERS]
            first = either[0].receiver if either else step.arguments[0]
            filters = [first, *(it for joined in either for it in joined.arguments)]
            for method in [method_named(scan, it) or ANY for it in filters]:
                yield method, _handler(scan, step.arguments[1])


def _actix(scan: Scan, built: Built, steps: list[Invocation]) -> Iterator[tuple[str, int]]:
    method, handlers = built.method, []
    for step in steps:
        first = step.arguments[0] if step.arguments else None
        if step.name in VERBS:
            method = step.name.upper()
        elif step.name in ("method", "guard"):
            method = method_named(scan, first) or method
        elif step.name in ("to", "service") and first is not None:
            handlers.append(_handler(scan, first))
    yield from ((method, handler) for handler in handlers)


def _resources(builders: Builders) -> None:
    scan = builders.scan
    for call in scan.calls(_RESOURCE_VERBS, rb"\."):
        steps = scan.chain(call.receiver)
        if call.receiver is None or not steps or steps[0].name not in ("resource", "new"):
            continue
        built = builders.of(call.receiver)
        if built.is_resource and len(call.arguments) == 1:
            method = built.method if call.name == "to" else call.name.upper()
            found = [(method, _handler(scan, call.arguments[0]))]
            _add(scan, "actix", built.router, built.paths, call, found)
    for call in scan.calls(b"redirect"):
        if len(call.arguments) == 2 and builders.framework_of(call.callee) == "actix":
            path = scan.text(call.arguments[0])
            _add(scan, "actix", scan.value(call.node), (path,), call, [(ANY, UNKNOWN)])


def _mount(builders: Builders, call: Invocation) -> set[Router]:
    """Returns the parameter that borrows the router, if the call passes it to a function."""
    scan = builders.scan
    has_prefix = call.name.startswith(("nest", "mount"))
    if call.receiver is None or len(call.arguments) != 1 + has_prefix:
        return set()
    if call.name in ("extend", "append") and "routes" not in scan.string(call.arguments[0]):
        return set()
    parent, given = builders.of(call.receiver).router, call.arguments[-1]
    if call.name == "configure":
        # In `configure(routes(state))` the function returns the closure.
        is_made = scan.call(given) is not None
        child = scan.value(given) if is_made else scan.received(given, 0)
        scan.add_mount(parent, child)
        return {child}
    prefix = _nested(scan.text(call.arguments[0])) if has_prefix else ()
    child = builders.of(given).router
    scan.add_mount(parent, child, prefix, scan.nesting(given) if call.name == "nest" else 0)
    is_listed = macro_name(scan.expressions, given) == "routes"
    if call.name == "mount" and (is_listed or scan.imports("rocket")):
        # A fairing's closure is given its Rocket with no type to tell it by.
        scan.add_router("rocket", parent)
    return set()


def _results(builders: Builders, typed: list[tuple[Node, Node]]) -> None:
    scan = builders.scan
    functions = {holder: None for _, holder in typed if holder.type == "function_item"}
    results = [(it, it.child_by_field_name("body")) for it in functions]
    by_number = {scan.number_of(it): it for it in functions}
    for word in scan.words(rb"return\b"):
        if function := by_number.get(scan.owner(word)):
            results.append((function, word.next_named_sibling))
    for function, result in results:
        term = scan.defined(function)
        if result is None or not term:
            continue
        router = builders.of(result).router
        scan.add_alias(Router(term, RESULT), router)
        if router.term == term and router.slot.startswith("#"):
            scan.add_note("axum", "returns", 0, router=router)
        elif "MethodRouter" in scan.string(function.child_by_field_name("return_type")):
            steps = scan.chain(result.named_children[-1] if result.named_child_count else result)
            if steps:
                _add(scan, "", router, (("",),), steps[0], list(_axum(scan, steps)))
    for written, holder in typed:
        # A function that returns `impl FnOnce(&mut ServiceConfig)`.
        if holder.type == "parameters" and scan.string(written).endswith("ServiceConfig"):
            _returned_closure(scan, holder)


def _returned_closure(scan: Scan, parameters: Node) -> None:
    function = parameters.parent and parameters.parent.parent
    function = function and function.parent
    body = function and function.child_by_field_name("body")
    last = body.named_children[-1] if body and body.named_child_count else None
    if function is not None and last is not None and last.type == "closure_expression":
        result = Router(scan.defined(function), RESULT)
        scan.add_alias(result, scan.received(last, 0))


def _hand_over(builders: Builders, lent: set[Router]) -> None:
    """Routers that are given to functions."""
    scan = builders.scan
    for call in scan.calls(rb"[a-z_]\w*+(?!\(\))", rb"(?<![\w.])"):
        for position, argument in enumerate(call.arguments):
            if argument.type not in ("identifier", "call_expression", "reference_expression"):
                continue
            steps = scan.chain(argument)
            if not steps and scan.local(scan.bare(argument)) is None:
                continue
            built, callee = builders.of(argument), scan.term(call.callee)
            if not callee:
                continue
            received = Router(callee, f"#{position}")
            if built.router in lent:
                scan.add_mount(built.router, received)
            elif built.framework or (steps and steps[0].receiver is None):
                slots = (received.slot, scan.value(call.node).slot)
                scan.add_note("axum", "given", 0, *slots, term=callee, router=built.router)
