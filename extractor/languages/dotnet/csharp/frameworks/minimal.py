"""ASP.NET's minimal APIs, and the patterns of its conventional routes."""

from __future__ import annotations

from thrice.extractor.languages.dotnet.csharp.frameworks.adapter import type_arguments
from thrice.extractor.languages.dotnet.csharp.frameworks.declarations import items, type_name
from thrice.extractor.model import limits
from thrice.extractor.native.core import Node
from thrice.extractor.reading.frameworks.calls import Invocation
from thrice.extractor.reading.frameworks.records import ANY, TRIMMED, Router, Text
from thrice.extractor.reading.frameworks.scan import Scan
from thrice.extractor.reading.records import UNKNOWN

_BUILDERS = ("IEndpointRouteBuilder", "RouteGroupBuilder", "WebApplication")
_VERBS = ("MapGet", "MapPost", "MapPut", "MapPatch", "MapDelete")
_ENDPOINTS = (*_VERBS, "MapMethods", "Map", "MapHub", "MapHealthChecks")
_CONVENTIONS = ("MapControllerRoute", "MapAreaControllerRoute", "MapRoute")
_DEFAULT_PATTERN = "{controller=Home}/{action=Index}/{id?}"
_ROOT = Router(UNKNOWN, "application")


def read(scan: Scan) -> None:
    for call in scan.calls(rb"[A-Z]\w*+"):
        if call.receiver is not None and call.name in _ENDPOINTS:
            _endpoint(scan, call, call.receiver)
        elif call.receiver is not None and call.name == "MapGroup":
            _group(scan, call, call.receiver)
        elif call.receiver is not None and call.name == "MapControllers":
            scan.add_note("aspnet", "controllers", call.word, router=_parent(scan, call.receiver))
        elif call.name == "UsePathBase":
            scan.add_note("aspnet", "base", call.word, scan.text(call.argument(0)))
        elif call.name in _CONVENTIONS or call.name == "MapDefaultControllerRoute":
            _convention(scan, call)
        else:
            _passed(scan, call)
    for word in scan.words(rb"\b(this) +(?:%b)\b" % "|".join(_BUILDERS).encode()):
        if method := scan.enclosing(word):
            scan.add_note("aspnet", "extension", word, term=method)


def _result(scan: Scan, call: Invocation) -> Router:
    return scan.own(call.node, call.node.end_byte)


def _builder(scan: Scan, node: Node) -> Router | None:
    """The application or the group that an expression gives, if it is known to give one."""
    outermost: Router | None = None
    for _ in range(limits.EXPRESSION_DEPTH):
        node = scan.bare(node)
        if call := scan.call(node):
            if call.name == "MapGroup":
                return outermost or _result(scan, call)
            if call.name in ("Build", "Create") and b"WebApplication" in scan.source:
                return outermost or _ROOT
            if call.name in _ENDPOINTS or call.receiver is None:
                return None
            outermost, node = outermost or _result(scan, call), call.receiver
        elif parameter := scan.parameter(node):
            if parameter[0].type == "lambda_expression":
                taker = scan.call_taking(parameter[0])
                return (outermost or _ROOT) if taker and taker.name == "UseEndpoints" else None
            is_builder = type_name(scan, node) in _BUILDERS
            return (outermost or scan.received(*parameter)) if is_builder else None
        elif (value := scan.assigned(node)) is not None:
            node = value
        else:
            return (outermost or scan.router(node)) if type_name(scan, node) in _BUILDERS else None
    return None


def _parent(scan: Scan, receiver: Node) -> Router:
    router = _builder(scan, receiver) or _unseen(scan, receiver)
    if router == _ROOT:
        scan.add_router("aspnet", _ROOT)
        if branch := _branch(scan, receiver):
            router = scan.own(receiver, receiver.start_byte)
            scan.add_mount(_ROOT, router, branch)
    elif "#" in router.slot and type_name(scan, receiver) == "WebApplication":
        scan.add_router("aspnet", router)
    # A group has a prefix. If no call is seen to pass it in, the method's paths are partial.
    if "#" in router.slot and type_name(scan, receiver) == "RouteGroupBuilder":
        scan.add_router("aspnet", router, needs_mount=True)
    return router


def _unseen(scan: Scan, receiver: Node) -> Router:
    """A builder that this file does not make. A method of the repository may have returned it."""
    steps = scan.chain(receiver)
    if not steps or steps[-1].name == "Build":
        return _ROOT if steps or scan.string(receiver) == "app" else scan.router(receiver)
    result = _result(scan, steps[0])
    scan.add_note("aspnet", "result", 0, term=scan.term(steps[0].callee), router=result)
    return result


def _branch(scan: Scan, inside: Node) -> Text:
    """The prefix of the pipeline's branches around a node: `app.Map("/x", branch => ...)`."""
    prefix: Text = ()
    node = inside.parent
    for _ in range(limits.SCOPE_DEPTH):
        if node is None:
            break
        call = scan.call_taking(node) if node.type == "lambda_expression" else None
        if call is not None and call.name == "Map" and len(call.arguments) == 2:
            prefix = (*scan.text(call.arguments[0]), *prefix)
        node = node.parent
    return prefix


def _endpoint(scan: Scan, call: Invocation, receiver: Node) -> None:
    pattern, methods = call.argument(0, "pattern"), [ANY]
    handler = call.argument(2 if call.name == "MapMethods" else 1, "handler")
    if call.name in ("MapHub", "MapHealthChecks"):
        handler = next(iter(type_arguments(call.word)), None)
    elif (
        handler is None
        or (call.name == "Map" and _builder(scan, receiver) is None)
        or (call.name == "Map" and ".UseEndpoints(" in scan.string(handler))
    ):
        return
    elif call.name == "MapMethods":
        listed = items(scan, call.argument(1, "httpMethods"))
        methods = [it.upper() for item in listed if (it := scan.literal(item))] or methods
    elif call.name in _VERBS:
        methods = [call.name.removeprefix("Map").upper()]
    router, path, term = _parent(scan, receiver), scan.text(pattern), scan.term(handler)
    for method in methods:
        scan.add_route("aspnet", router, method, path, call.word, term, TRIMMED)


def _group(scan: Scan, call: Invocation, receiver: Node) -> None:
    group = _result(scan, call)
    scan.add_mount(_parent(scan, receiver), group, scan.text(call.argument(0, "prefix")))
    last = call
    for after in scan.chained(call):
        if after.name.startswith("Map"):
            return
        last = after
    holder, term = last.node.parent, scan.enclosing(call.node)
    if holder is None:
        return
    name = holder.child_by_field_name("name") if holder.type == "variable_declarator" else None
    is_returned = holder.type in ("return_statement", "arrow_expression_clause")
    if term and (is_returned or (name and _returns(scan, name, holder))):
        scan.add_mount(group, Router(term, "group"))
        scan.add_note("aspnet", "maker", call.word, term=term)


def _returns(scan: Scan, name: Node, declarator: Node) -> bool:
    """Whether the block that declares a local ends by returning it."""
    statement = declarator.parent and declarator.parent.parent
    block = statement and statement.parent
    last = block and block.named_child(block.named_child_count - 1)
    return scan.string(last).split() == ["return", f"{scan.string(name)};"]


def _passed(scan: Scan, call: Invocation) -> None:
    """A builder goes to another method, as its receiver or as an argument."""
    given = [] if call.receiver is None else [(call.receiver, "0", _result(scan, call).slot)]
    # After a receiver, an extension method's arguments are one place further on.
    is_extended = call.receiver is not None and scan.local(call.receiver) is not None
    given += [(it, f"{'+' * is_extended}{at}", "") for at, it in enumerate(call.arguments)]
    for node, position, result in given:
        if _builder(scan, node) is not None:
            texts = (call.name, position, result)
            term, router = scan.term(call.callee), _parent(scan, node)
            scan.add_note("aspnet", "passed", call.word, *texts, term=term, router=router)


def _convention(scan: Scan, call: Invocation) -> None:
    at = 2 if call.name == "MapAreaControllerRoute" else 1
    pattern = call.argument(at, "pattern", "template", "url")
    texts: list[Text] = [(_DEFAULT_PATTERN,) if "Default" in call.name else scan.text(pattern)]
    if at == 2:
        texts += [("area",), scan.text(call.argument(1, "areaName"))]
    defaults = call.argument(at + 1, "defaults")
    for sign in defaults.children if defaults is not None else ():
        if sign.type == "=":
            texts += [(scan.string(sign.prev_sibling).lower(),), scan.text(sign.next_sibling)]
    scan.add_note("aspnet", "convention", call.word, *texts)
