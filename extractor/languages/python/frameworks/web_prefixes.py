"""Where the routers of Flask, FastAPI and Starlette get their prefixes."""

from __future__ import annotations

from thrice.extractor.native.core import Node
from thrice.extractor.reading.frameworks.calls import Invocation
from thrice.extractor.reading.frameworks.locals import parameter_list, parameter_names
from thrice.extractor.reading.frameworks.records import NESTING, Router, Text
from thrice.extractor.reading.frameworks.scan import Scan
from thrice.extractor.reading.nodes import children_of
from thrice.extractor.reading.records import UNKNOWN

_PACKAGES = ("flask", "fastapi", "starlette")
_PREFIXES = ("prefix", "url_prefix")


def router_of(scan: Scan, node: Node) -> Router:
    """An application's `router` and `wsgi_app` stand for the application."""
    holder = node.child_by_field_name("object")
    name = scan.string(node.child_by_field_name("attribute"))
    made = holder and scan.call(scan.assigned(holder) or scan.constant(holder))
    is_inner = name == "wsgi_app" or (name == "router" and made and made.name == "FastAPI")
    return scan.router(holder if holder and is_inner else node)


def prefix_of(scan: Scan, call: Invocation) -> Text:
    """It may also be among the arguments that `**options` gives."""
    given = call.argument(None, *_PREFIXES)
    for it in call.arguments if given is None else ():
        if it.type == "dictionary_splat":
            options = scan.loops.entries(it.named_children[-1])
            if options is None or not all(entry.key for entry in options):
                return (UNKNOWN,)
            named = (one for one in options if scan.string(one.key).strip("\"'") in _PREFIXES)
            given = next((one.value for one in named), given)
    return () if given is None or scan.bare(given).type == "none" else scan.text(given)


def note_typed(scan: Scan, framework: str, word: Node) -> None:
    """A parameter that is declared to be an application."""
    parameter = word.parent and word.parent.parent
    parameter = parameter.parent if parameter and parameter.type == "type" else parameter
    listed = parameter and parameter.parent
    if parameter is None or listed is None or listed.type != "parameters" or not listed.parent:
        return
    names = [it for it in children_of(listed) if scan.string(it) not in ("self", "cls", "*", "/")]
    if parameter in names:
        scan.add_router(framework, scan.received(listed.parent, names.index(parameter)))


def read_dispatchers(scan: Scan) -> None:
    """Werkzeug's `DispatcherMiddleware(default, {prefix: application})`."""
    for call in scan.calls(b"DispatcherMiddleware"):
        first, mounts = call.argument(0, "app"), call.argument(1, "mounts")
        parent = scan.own(call.node, call.word.start_byte)
        scan.add_router("flask", parent)
        if first is not None:
            scan.add_mount(parent, router_of(scan, first))
        entries = scan.loops.entries(mounts) if mounts else []
        for it in entries or ():
            child = router_of(scan, it.value) if it.value else parent
            scan.add_mount(parent, child, scan.text(it.key), scan.nesting(it.value or call.node))
        if entries is None:
            scan.add_mount(parent, scan.value(call.word), (UNKNOWN,), NESTING)


def note_own_classes(scan: Scan) -> None:
    """A class of the repository may extend a router's, and give it a prefix."""
    for call in scan.calls(rb"(?:(?<=[=,] )|(?<=return )|(?<=\.))[A-Z]\w*+"):
        above = call.node.parent
        if above is not None and above.type in (
            "assignment",
            "expression_list",
            "return_statement",
        ):
            term = scan.term(call.callee)
            if term and not scan.written(term).startswith(_PACKAGES):
                made, prefix = scan.value(call.node), prefix_of(scan, call)
                scan.add_note("flask", "made", 0, prefix, term=term, router=made)
    for call in scan.calls(b"__init__") if scan.imports(*_PACKAGES) else ():
        if (given := call.argument(None, *_PREFIXES)) is not None:
            scan.add_note("flask", "prefix", 0, _inherited(scan, given), term=scan.enclosing(given))
    for word in scan.words(rb"\.(prefix|url_prefix) = "):
        target = word.parent
        holder = target and target.child_by_field_name("object")
        value = target and target.parent and target.parent.child_by_field_name("right")
        if holder is not None and value is not None and scan.string(holder) != "self":
            scan.add_note("flask", "set", 0, scan.text(value), router=scan.router(holder))


def _inherited(scan: Scan, given: Node) -> Text:
    """The prefix that a constructor hands to its base. A parameter is the caller's `prefix`."""
    function = given
    while function.parent is not None and function.type != "function_definition":
        function = function.parent
    names = [scan.string(it) for it in parameter_names(parameter_list(function))][1:]
    own = {-1 - at for at, name in enumerate(names) if name in _PREFIXES}
    return tuple(
        it if isinstance(it, str) or it >= 0 or it in own else 0 for it in scan.text(given)
    )
