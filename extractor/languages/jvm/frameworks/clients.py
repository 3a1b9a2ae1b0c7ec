"""Calls through RestTemplate, WebClient, RestClient, Retrofit, Feign, OkHttp and java.net.http."""

from __future__ import annotations

import re

from thrice.extractor.languages.jvm.frameworks.adapter import VERBS, element, last_name, verb
from thrice.extractor.languages.jvm.frameworks.types import draft_of, field_of, type_name
from thrice.extractor.native.core import Node
from thrice.extractor.reading.frameworks.calls import Invocation
from thrice.extractor.reading.frameworks.records import EVERYWHERE, Call, Router, Text
from thrice.extractor.reading.frameworks.scan import Scan
from thrice.extractor.reading.nodes import children_of
from thrice.extractor.reading.records import NO_SYMBOL, UNKNOWN

_TEMPLATE_CALLS = rb"(?:get|post|patch|head|options)For[A-Z]\w++|put|delete|exchange|execute"
_TEMPLATE = re.compile(r"Rest(?:Template|Operations)$|RestTemplateBuilder\b.*\.build$")
_FLUENT = ("WebClient", "RestClient")
_WITH_PATH = rb'[a-z]\w*+(?=\((?:HttpMethod\.\w++, )?"/)'


def read(scan: Scan) -> None:
    bases = _bases(scan)
    for call in scan.calls(_TEMPLATE_CALLS):
        _template(scan, call, bases)
    for call in scan.calls(b"uri|url|newBuilder"):
        _built(scan, call, bases)
    if scan.imports("retrofit2.http", "feign"):
        _interfaces(scan)
    for call in scan.calls(_WITH_PATH) if scan.wiring.calls else ():
        scan.add_relay(call, scan.declared.settled.get(call.word.id) or scan.term(call.word))
    if scan.wiring.calls:
        scan.add_note("spring", "calls", 0)


def _base_in(scan: Scan, steps: list[Invocation]) -> Text | None:
    for step in reversed(steps):
        is_made = step.name == "create" and last_name(scan, step.receiver) in _FLUENT
        if step.arguments and (is_made or step.name in ("baseUrl", "rootUri")):
            # A parameter of this function means nothing where the client is used, so drop it.
            text = scan.text(step.arguments[0])
            return tuple(max(it, UNKNOWN) if isinstance(it, int) else it for it in text)
    return None


def _bases(scan: Scan) -> dict[int, Text]:
    """The base URL of each field that this file gives a client, by its term."""
    bases = {}
    for call in scan.calls(b"baseUrl|rootUri|create"):
        top, line = scan.outermost(call).node, scan.line(call.word)
        steps = scan.chain(top)
        base = _base_in(scan, steps)
        if base is None or top.parent is None:
            continue
        if steps[-1].name == "create" and scan.imports("retrofit2"):
            for named in (it for argument in steps[-1].arguments for it in _class_in(argument)):
                scan.add_note("spring", "base", line, (), base, term=scan.term(named))
        elif field := _field_given(scan, top.parent):
            bases[field] = base
        elif top.parent.type in ("return_statement", "jump_expression", "function_body"):
            kind = (
                "RestTemplate" if call.name == "rootUri" else _fluent_kind(scan, steps[0].receiver)
            )
            scan.add_note("spring", "base", line, kind, base)
    return bases


def _class_in(node: Node) -> list[Node]:
    """`Api`, in `Api.class` or `Api::class.java`."""
    inner = node.children[0] if node.type == "navigation_expression" else node
    is_class = inner.type in ("class_literal", "callable_reference", "navigation_expression")
    return children_of(inner)[:1] if is_class else []


def _field_given(scan: Scan, holder: Node) -> int:
    if holder.type == "property_declaration":
        names = [
            children_of(it)[0] for it in children_of(holder) if it.type == "variable_declaration"
        ]
    else:
        is_given = holder.type in ("variable_declarator", "assignment_expression", "assignment")
        names = children_of(holder)[:1] if is_given else []
    field = field_of(scan, names[0]) if names else None
    return UNKNOWN if field is None else field.term


def _fluent_kind(scan: Scan, node: Node | None) -> str:
    written = type_name(scan, node) if node is not None else ""
    named = [it for it in _FLUENT if it in written]
    return next(iter(named or [it for it in _FLUENT if it.encode() in scan.source]), "")


def _send(
    scan: Scan, kind: str, call: Invocation, method: Text, url: Text, bases: dict[int, Text]
) -> None:
    steps = scan.chain(call.receiver)
    start = steps[0].receiver if steps else call.receiver
    field = start and field_of(scan, start)
    base = _base_in(scan, steps) or bases.get(field.term if field else UNKNOWN)
    client = None if base else Router(EVERYWHERE, kind)
    if base and not (isinstance(url[0], str) and "://" in url[0]):
        is_glued = not isinstance(url[0], str) or url[0].startswith("/")
        last = base[-1].rstrip("/") if isinstance(base[-1], str) else base[-1]
        url = (*base[:-1], last, *(() if is_glued else ("/",)), *url)
    scan.add_request(kind.lower(), method, url, call.word, client)


def _template(scan: Scan, call: Invocation, bases: dict[int, Text]) -> None:
    if call.receiver is None or not call.arguments:
        return
    written = type_name(scan, call.receiver)
    is_named = "For" in call.name and scan.imports("org.springframework.web.client")
    if "TestRestTemplate" in written or not (is_named or _TEMPLATE.search(written)):
        return
    method: Text = (call.name.partition("For")[0],)
    url = call.arguments[0]
    if call.name in ("exchange", "execute"):
        method = scan.method(call.arguments[1]) if len(call.arguments) > 2 else (UNKNOWN,)
        for step in scan.chain(url)[:1]:
            if last_name(scan, step.receiver) == "RequestEntity" and step.arguments:
                is_verb = step.name.upper() in VERBS
                method = (step.name,) if is_verb else scan.method(step.arguments[0])
                url = step.arguments[0 if is_verb else -1]
    _send(scan, "RestTemplate", call, method, scan.text(url), bases)


def _built(scan: Scan, call: Invocation, bases: dict[int, Text]) -> None:
    """A request that a chain of calls builds."""
    steps = scan.chain(scan.outermost(call).node)
    if not call.arguments or not steps or call not in steps:
        return
    url, start = scan.text(call.arguments[0]), steps[0].receiver
    method: Text = ()
    for step in steps:
        if step.name == "method" and step.arguments:
            method = scan.method(step.arguments[0])
        elif step.name.upper() in VERBS:
            method = (step.name,)
    maker = f"{last_name(scan, start)}.{steps[0].name}"
    library = {"HttpRequest.newBuilder": "java.net.http", "Request.Builder": "okhttp3"}.get(maker)
    if library and library.encode() in scan.source:
        scan.add_request(library.rstrip("3"), method or ("GET",), url, call.word)
        return
    before = steps[steps.index(call) - 1]
    kind = _fluent_kind(scan, start)
    if call.name == "uri" and kind and (before.name.upper() in VERBS or before.name == "method"):
        is_verb = before.name != "method" or not before.arguments
        method = (before.name,) if is_verb else scan.method(before.arguments[0])
        if start is None or "WebTestClient" not in type_name(scan, start):
            _send(scan, kind, call, method, url, bases)


def _interfaces(scan: Scan) -> None:
    """Retrofit's annotations, and Feign's own."""
    for it, item in scan.annotations("|".join([*VERBS, "HTTP", "RequestLine"]).encode()):
        function, path = draft_of(scan, item), element(scan, it, "value", "path")
        if function is None or function.parent == NO_SYMBOL:
            continue
        method, url = verb(scan, element(scan, it, "method")) or it.name, scan.text(path)
        library = "feign" if it.name == "RequestLine" else "retrofit"
        if library == "feign":
            method, _, rest = (scan.literal(path) or "").partition(" ")
            url = (rest or UNKNOWN,)
        client = Router(scan.declared.drafts[function.parent].term, "interface")
        owner = scan.declared.terms.parts(function.term)[1]
        scan.wiring.calls.append(Call(library, (method,), url, scan.line(it.word), owner, client))
