"""The routers of Express and Hono, which are written alike."""

from __future__ import annotations

import re
from collections.abc import Iterator

from msgspec.structs import replace

from thrice.extractor.languages.javascript.frameworks.values import (
    FUNCTIONS,
    NAMES,
    entries,
    exported_by,
    handler,
    items,
    value_of,
)
from thrice.extractor.model import limits
from thrice.extractor.native.core import Node
from thrice.extractor.reading.frameworks.calls import Invocation
from thrice.extractor.reading.frameworks.records import ANY, REGEX, TRIMMED, Text
from thrice.extractor.reading.frameworks.scan import Scan
from thrice.extractor.reading.records import IMPORT, UNKNOWN

_VERBS = ("get", "post", "put", "patch", "delete", "options", "head", "all")
_METHODS = b"%b|use|route|on|basePath|openapi|onError|notFound" % "|".join(_VERBS).encode()
_HANDLERS = (
    *NAMES,
    *FUNCTIONS,
    "call_expression",
    "array",
    "spread_element",
    "subscript_expression",
)
_PATH_NAME = r"(?i:prefix|path|url|uri|base|root|endpoint)s?$"
_SETTING = r"^(?:process\.env|import\.meta\.env|path\.(?:posix\.)?join$|n?conf(?:ig)?\.get$)"
_TYPES = {"Express": "express", "Application": "express", "Router": "express", "Hono": "hono"}
_CHAIN = 40


def read(scan: Scan) -> None:
    holders = {b"app", b"router"}
    for call in scan.calls(rb"express|Express|Router|OpenAPIHono|Hono"):
        if framework := _maker(scan, call):
            is_part = call.name == "Router"
            scan.add_router(framework, scan.value(call.node), needs_mount=is_part)
            holders.add(_holder(scan, call.node))
    for call in scan.calls(rb"""require(?=\(["']express["']\)\(\))"""):
        scan.add_router("express", scan.value(call.node.parent or call.node))
    calls = (_on_holder(scan, it) for it in scan.calls(_METHODS, rb"\."))
    for call in (*calls, *_computed_verbs(scan)):
        if call.receiver is not None and _declare(scan, call, call.receiver):
            # Hono and Express both return the router, for chains.
            above = call.node.parent
            if above and above.type not in ("expression_statement", "await_expression"):
                scan.add_alias(scan.value(call.node), scan.router(call.receiver))
    _hand_over(scan, holders - {b""})
    scan.note_lists()


def _computed_verbs(scan: Scan) -> Iterator[Invocation]:
    """`app[method](path, handler)`, where the method is known."""
    for bracket in scan.words(rb"(\])\("):
        callee = bracket.parent
        call = scan.call(callee and callee.parent)
        if call is None or callee is None or call.callee != callee:
            continue
        index = callee.child_by_field_name("index")
        lowered = scan.call(index)
        index = lowered.receiver if lowered and lowered.name == "toLowerCase" else index
        if (verb := (scan.literal(index) or "").lower()) in _VERBS:
            yield replace(call, name=verb, receiver=callee.child_by_field_name("object"))


def _on_holder(scan: Scan, call: Invocation) -> Invocation:
    """In `app.helper = function () { ... }`, `this` is the application."""
    node = call.receiver if call.receiver and call.receiver.type == "this" else None
    while node is not None and node.type not in ("function_expression", "class_body"):
        node = node.parent
    target = node and node.parent and node.parent.child_by_field_name("left")
    holder = target and target.child_by_field_name("object")
    return replace(call, receiver=holder) if holder else call


def _maker(scan: Scan, call: Invocation) -> str:
    if call.name.endswith("Hono"):
        return "hono" if call.node.type == "new_expression" else ""
    if exported_by(scan, call.callee, ("express",)) in (("express", ""), ("express", "Router")):
        return "express"
    # A module of the repository may stand in for the package.
    root = call.receiver if call.name == "Router" else call.callee
    is_import = scan.declared.terms.parts(scan.term(root))[0] == IMPORT
    return "express" if is_import and scan.string(root) == "express" else ""


def _holder(scan: Scan, value: Node) -> bytes:
    above = value.parent
    name = above and (above.child_by_field_name("name") or above.child_by_field_name("left"))
    return scan.declared.text(name) if name and name.type == "identifier" else b""


def _hand_over(scan: Scan, names: set[bytes]) -> None:
    """In `addRoutes(app)`, the function's parameter is the router."""
    listed = b"|".join(map(re.escape, sorted(names)[:_CHAIN]))
    for word in scan.words(rb"(%b)(?=[,)])" % listed):
        given = word.parent if word.type == "property_identifier" else word
        above = given and given.parent
        call = scan.call(above.parent if above and above.child_count < _CHAIN else None)
        if given and call and given in call.arguments and call.name not in ("use", "route"):
            parameter = scan.received(call.callee, call.arguments.index(given))
            scan.add_mount(scan.router(given), parameter)


def _declare(scan: Scan, call: Invocation, receiver: Node) -> bool:
    """Record what a router's method declares. Returns whether the call gives its receiver back."""
    count = len(call.arguments)
    if not count:
        return False
    if call.name in _VERBS:
        return _verb(scan, call, receiver)
    if call.name == "use" or (call.name == "route" and count == 2):
        _mount(scan, call, receiver)
        return True
    if call.name == "basePath":
        _base_path(scan, call, receiver)
    if call.name == "on" and count > 2:
        methods = [scan.literal(it) or "" for it in items(scan, call.arguments[0])]
        for method in filter(str.isalpha, methods):
            _serve(scan, call, receiver, method, call.arguments[1])
        return True
    if call.name == "openapi" and count > 1:
        made = scan.call(value_of(scan, call.arguments[0]))
        route = entries(scan, made.argument(0) if made else call.arguments[0])
        if "path" in route and (method := scan.literal(route.get("method")) or ""):
            _serve(scan, call, receiver, method, route["path"])
    return call.name not in ("on", "route", "basePath")


def _base_path(scan: Scan, call: Invocation, receiver: Node) -> None:
    chain, made, prefix = (
        _chain(scan, receiver),
        scan.value(call.node),
        scan.text(call.arguments[0]),
    )
    if chain and _maker(scan, chain[-1]):
        # Nothing else holds the first router, so the prefix goes wherever this one is mounted.
        scan.add_router("hono", made, prefix)
    else:
        scan.add_mount(scan.router(receiver), made, prefix)


def _chain(scan: Scan, node: Node | None) -> list[Invocation]:
    """The calls that lead up to an expression, last first."""
    chain: list[Invocation] = []
    while len(chain) < _CHAIN and (call := scan.call(node)):
        chain.append(call)
        node = call.receiver
    return chain


def _verb(scan: Scan, call: Invocation, receiver: Node) -> bool:
    if scan.bare(call.arguments[-1]).type not in _HANDLERS:
        return False
    chain = _chain(scan, value_of(scan, receiver))
    earlier = next((it for it in chain if it.name not in _VERBS), None)
    path = call.arguments[0]
    if earlier and earlier.receiver and earlier.name == "route" and len(earlier.arguments) == 1:
        receiver, path = earlier.receiver, earlier.arguments[0]
    elif len(call.arguments) == 1 or (chain and not _may_be_path(scan, call.arguments[0])):
        # In Hono, a verb without a path takes that of the one before it.
        paths = (it.arguments[0] for it in _chain(scan, receiver) if len(it.arguments) > 1)
        shared = next((it for it in paths if _is_path(scan, it)), None)
        if shared is None:
            return False
        path = shared
    _serve(scan, call, receiver, call.name, path)
    return True


def _serve(scan: Scan, call: Invocation, receiver: Node, verb: str, path: Node) -> None:
    router, last = scan.router(receiver), call.arguments[-1]
    if framework := _of_parameter(scan, receiver, last):
        scan.add_router(framework, router, needs_mount=True)
    method = ANY if verb.lower() == "all" else verb
    serving = handler(scan, (items(scan, last) or [last])[-1])
    for text, style in _paths(scan, path):
        if _is_computed(text):
            continue
        style |= TRIMMED if text == ("/",) else 0
        scan.add_route("", router, method, text, call.word, serving, style)


def _is_computed(path: Text) -> bool:
    """Whether only its parameters are known, as in `base + "/:id"`."""
    fixed = "".join(it if isinstance(it, str) else "x" * (it > UNKNOWN) for it in path)
    is_computed = any(isinstance(it, int) and it <= UNKNOWN for it in path)
    return is_computed and not re.search(r"(?<![:\w])\w", fixed)


def _of_parameter(scan: Scan, receiver: Node, function: Node) -> str:
    """The framework of a router that is passed in, by its type or its handler's `req, res`."""
    binding = scan.local(receiver)
    if binding is None or not scan.parameter(receiver):
        return ""
    declared = scan.string(binding.origin.type if binding.origin else None)
    if framework := _TYPES.get(re.split(r"[:.\s]", declared.partition("<")[0])[-1]):
        return framework if scan.imports(framework) else ""
    listed = scan.string(function.child_by_field_name("parameters"))
    return "express" if re.match(r"\(\s*_?req\b[^,]*,\s*res\b", listed) else ""


def _paths(scan: Scan, node: Node) -> list[tuple[Text, int]]:
    paths: list[tuple[Text, int]] = []
    for item in items(scan, node):
        if (value := value_of(scan, item)).type == "regex":
            paths.append(((scan.string(value.child_by_field_name("pattern")),), REGEX))
        else:
            paths.append((tuple(map(_without_options, scan.text(item))), 0))
    return paths


def _without_options(piece: str | int) -> str | int:
    """Express 5 puts what is optional in braces. It is taken to be there."""
    return re.sub(r"\{([/.:][\w:/*.-]*+)\}", r"\1", piece) if isinstance(piece, str) else piece


def _is_path(scan: Scan, node: Node) -> bool:
    first = value_of(scan, (items(scan, node) or [node])[0])
    if first.type in FUNCTIONS:
        return False
    return first.type in ("regex", "template_string") or str in map(type, scan.text(first))


def _may_be_path(scan: Scan, node: Node) -> bool:
    name = scan.string(node) if node.type in NAMES else ""
    return _is_path(scan, node) or name[:1].isupper() or bool(re.search(_PATH_NAME, name))


def _is_prefix(scan: Scan, node: Node) -> bool:
    """Whether the first argument of `use` is text, rather than middleware."""
    value = value_of(scan, node)
    call = scan.call(value)
    if _is_path(scan, node) or (value.type == "binary_expression" and "+" in scan.string(value)):
        return True
    names = [scan.string(node)] * (node.type in NAMES)
    names += [scan.string(call.callee if call else value)[:200]] * (value.type not in FUNCTIONS)
    return any(re.search(_PATH_NAME, it) or re.search(_SETTING, it) for it in names)


def _mount(scan: Scan, call: Invocation, receiver: Node) -> None:
    first, *rest = call.arguments
    parent = scan.router(receiver)
    prefixes: list[tuple[Text, int]] = [((), 0)]
    if call.name == "route" or (rest and _is_prefix(scan, first)):
        prefixes = _paths(scan, first)
    elif rest and value_of(scan, first).type in NAMES:
        # Only the linker can tell another file's constant from its middleware.
        given, named = scan.own(first, first.start_byte), value_of(scan, first)
        texts = (scan.text(named), given.slot)
        scan.add_note("express", "use", first, *texts, term=scan.term(named), router=parent)
        parent, rest = given, call.arguments
    else:
        rest = call.arguments
    prefixes = prefixes[: limits.ROUTER_PREFIXES]
    for child in (it for argument in rest for it in items(scan, argument)):
        if child.type not in FUNCTIONS:
            router = scan.router(child)
            for prefix, style in prefixes:
                scan.add_mount(parent, router, prefix, style | scan.nesting(child))
