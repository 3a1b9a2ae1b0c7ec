"""Outbound HTTP calls, and the functions that wrap them."""

from __future__ import annotations

import re
from collections.abc import Iterable

from thrice.extractor.languages.javascript import HTTP_CLIENTS, PATH_ARGUMENT
from thrice.extractor.languages.javascript.frameworks.values import (
    FUNCTIONS,
    entries,
    exported_by,
    value_of,
)
from thrice.extractor.native.core import Node
from thrice.extractor.reading.frameworks.calls import Invocation
from thrice.extractor.reading.frameworks.http import HttpClient, verbs
from thrice.extractor.reading.frameworks.records import Relay, Router, Text
from thrice.extractor.reading.frameworks.scan import Scan
from thrice.extractor.reading.nodes import node_at
from thrice.extractor.reading.records import NO_SYMBOL, UNKNOWN, VARIABLE
from thrice.extractor.reading.scopes import Origin

# The library that each package or global counts as.
_LIBRARIES = {
    **HTTP_CLIENTS,
    **{f"{it}fetch": "fetch" for it in ("", "window.", "globalThis.", "self.")},
    **{
        home + name: "ofetch"
        for home in ("", "globalThis.", "#app.", "#imports.", "nuxt/app.", "@vueuse/core.")
        for name in ("$fetch", "useFetch", "useLazyFetch")
    },
    **dict.fromkeys(("http", "https", "node:http", "node:https"), "node:http"),
    "EventSource": "EventSource",
}
_VERBS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")
_HTTP = HttpClient(
    verbs(" ".join(_VERBS))
    | verbs(" ".join(_VERBS).lower())
    | {"del": "DELETE", "getJSON": "GET", "jsonp": "GET", "postForm": "POST", "putForm": "PUT"}
)
# These take the method from their options, as the client itself does when it is called.
_GENERAL = ("request", "ajax", "fetch", "$fetch", "ofetch", "raw")
_CALLABLE = ("axios", "ky", "got", "superagent", "$http", "useFetch", "useLazyFetch", "EventSource")
_OTHER_SENDERS = [re.escape(it.encode()) for it in (*_GENERAL, *_CALLABLE, "open")]
_MAKERS = ("create", "extend", "agent")
_BASES = ("baseURL", "baseUrl", "prefixUrl")
_TYPES = {
    "HttpClient": "@angular/common/http",
    "HttpService": "@nestjs/axios",
    "AxiosInstance": "axios",
    "KyInstance": "ky",
}
_NO_URLS = (*FUNCTIONS, "number", "array", "regex")
_RELAYED_ARGUMENTS = 3
_WRAPPER_DEPTH = 3
_WRAPPERS = 40


def read(scan: Scan) -> None:
    imported = scan.imports(*HTTP_CLIENTS)
    # supertest's requests go to the application under test, and there are thousands.
    if not imported and b"fetch" not in scan.source and scan.imports("supertest"):
        return
    if imported or b"$fetch.create" in scan.source:
        _clients(scan)
    with_paths = _with_paths(scan)
    names = b"|".join([_HTTP.names, *_OTHER_SENDERS, *(_local_names(scan) if imported else ())])
    named = scan.calls(names)
    for call in {it.word.start_byte: it for it in (*named, *with_paths)}.values():
        if call.arguments:
            _send(scan, call)
    _relay(scan, with_paths)


def _local_names(scan: Scan) -> list[bytes]:
    """What this file calls the clients that it imports or makes."""
    made = {base.router for base in scan.wiring.bases}
    names = [
        name
        for name, bindings in scan.declared.scopes.top.names.items()
        if scan.written(bindings[0].term or UNKNOWN).partition(".")[0] in HTTP_CLIENTS
    ]
    for draft in scan.declared.drafts if made else ():
        call = draft.origins and draft.nature == VARIABLE and draft.origins[0].value
        if isinstance(call, Node) and (it := scan.call(call)) and it.name in _MAKERS:
            names.append(draft.name.encode())
    return [re.escape(name) + rb"\b" for name in names[:_WRAPPERS]]


def _with_paths(scan: Scan) -> list[Invocation]:
    """The calls whose first argument, or the one after a method, is written like a path."""
    calls = []
    for found in re.finditer(PATH_ARGUMENT, scan.source):
        opening = node_at(scan.roots, found.start(), found.start() + 1)
        listed = opening.parent if opening is not None and opening.type == "(" else None
        if call := scan.call(listed.parent if listed and listed.type == "arguments" else None):
            calls.append(call)
    return calls


def _clients(scan: Scan) -> None:
    for call in scan.calls(rb"create\w*+|extend|agent|superagentPromise"):
        package, name = exported_by(scan, call.callee, _LIBRARIES)
        is_maker = package in ("openapi-fetch", "superagent-promise") and not name
        if package and (is_maker or name.rpartition(".")[2] in _MAKERS):
            base = _base(scan, entries(scan, call.argument(0)))
            scan.add_client(_LIBRARIES[package], scan.value(call.node), base)
    for word in scan.words(rb"defaults\.(baseURL) ?="):
        target = word.parent
        value = target and target.parent and target.parent.child_by_field_name("right")
        defaults = target and target.child_by_field_name("object")
        client = defaults and defaults.child_by_field_name("object")
        if value and client and exported_by(scan, client, ("axios",)) == ("axios", ""):
            scan.add_note("axios", "base", word, scan.text(value))
        elif value and client:
            scan.add_client("axios", scan.router(client), scan.text(value))
    if scan.imports(*_TYPES.values()):
        for draft in scan.declared.drafts:
            if draft.nature == VARIABLE and (library := _declared(scan, draft.origins)):
                scan.add_client(library, Router(draft.term))


def _base(scan: Scan, options: dict[str, Node]) -> Text:
    return next((scan.text(options[key]) for key in _BASES if key in options), ())


def _declared(scan: Scan, origins: Iterable[Origin]) -> str:
    """The library of something that has a client's type, or is given `inject(HttpClient)`."""
    for origin in origins:
        made = scan.call(origin.value) if isinstance(origin.value, Node) else None
        named = made.argument(0) if made and made.name == "inject" else origin.type
        package = _TYPES.get(scan.string(named).lstrip(": "))
        if package and scan.imports(package):
            return _LIBRARIES[package]
    return ""


def _library(scan: Scan, call: Invocation) -> str:
    """The library that is called, if this file alone shows it."""
    package, rest = exported_by(scan, call.callee, _LIBRARIES)
    if package:
        *makers, last = rest.split(".")
        is_made = all(it in (*_MAKERS, "$fetch", "ofetch", "axios", "$") for it in makers)
        sends = not last or last in _HTTP.methods or last in _GENERAL
        # Only an import is Node's `http`.
        is_global = package in ("http", "https") and not scan.imports(package)
        is_maker = package in ("openapi-fetch", "superagent-promise") and not last
        return _LIBRARIES[package] if is_made and sends and not is_global and not is_maker else ""
    holder = call.receiver or call.callee
    name = scan.string(holder) if holder.end_byte - holder.start_byte < 40 else ""
    # AngularJS injects by name, and SvelteKit passes its own `fetch`.
    if name.endswith("$http"):
        return "$http"
    if call.name == "fetch":
        return "fetch" if name == "event" or (name == "fetch" and scan.local(holder)) else ""
    if name in ("$", "jQuery", "window.$", "window.jQuery") and call.receiver is not None:
        is_ours = not scan.written(scan.term(holder)).startswith("svelte")
        return "jquery" if is_ours and call.name in ("ajax", "get", "post", "getJSON") else ""
    if call.name == "open":
        made = scan.call(value_of(scan, holder))
        return "XMLHttpRequest" if made and made.name == "XMLHttpRequest" else ""
    binding = scan.local(holder)
    return _declared(scan, [binding.origin]) if binding and binding.origin else ""


def _send(scan: Scan, call: Invocation) -> None:
    library = _library(scan, call)
    is_known = call.name in _HTTP.methods or call.name in _GENERAL
    if call.receiver is not None and not is_known and library not in ("ofetch", "XMLHttpRequest"):
        return
    # A router's `get` is given a handler.
    if not library and (call.arguments[-1].type in FUNCTIONS or not _may_be_client(scan, call)):
        return
    method, target, options = _request(scan, call, library)
    if target is None or (not library and target.type in _NO_URLS):
        return
    client = scan.router(call.receiver or call.callee)
    for url in _alternatives(scan, target):
        if base := _base(scan, options):
            url = (*base, "/", *url) if not _starts(url, "/") else (*base, *url)
        # The client's type is seldom in this file, but methods in capitals are openapi-fetch's.
        if not library and call.name in _VERBS and call.receiver and _starts(url, "/"):
            scan.add_request("openapi-fetch", method, url, call.word, client)
        else:
            scan.add_request(library, method, url, call.word, client)


def _may_be_client(scan: Scan, call: Invocation) -> bool:
    """A quick way to pass over `new Map()`, a router, and `const { get } = useStore()`."""
    binding = scan.local(call.receiver or call.callee)
    origin = binding.origin if binding else None
    if origin is None or call.name in _VERBS:
        return bool(call.name)
    is_built = isinstance(origin.value, Node) and origin.value.type == "new_expression"
    return not is_built and not origin.steps


def _starts(text: Text, start: str) -> bool:
    return bool(text) and isinstance(text[0], str) and text[0].startswith(start)


def _request(
    scan: Scan, call: Invocation, library: str
) -> tuple[Text, Node | None, dict[str, Node]]:
    """The method, the URL and the options."""
    first, second = call.arguments[0], call.argument(1)
    value = value_of(scan, first)
    if (made := scan.call(value)) and made.name == "Request" and made.arguments:
        first, second = made.arguments[0], second or made.argument(1)
    if value.type == "object":
        options = entries(scan, value)
        verb = (
            _HTTP.method(scan, call) if call.name in _HTTP.methods else _method(scan, value, True)
        )
        return verb, options.get("url") or (first if library else None), options
    if call.receiver is not None and call.name in _HTTP.methods:
        return _HTTP.method(scan, call), first, {}
    names_method = library == "XMLHttpRequest" or (scan.literal(first) or "").upper() in _VERBS
    if second is not None and names_method:
        return scan.text(first), second, {}
    # The callers of a wrapper bring their own options, and so their own method.
    is_wrapper = _is_open(scan.text(first))
    verb = ("GET",) if second is None else _method(scan, second, not is_wrapper)
    return verb, first, entries(scan, second)


def _method(scan: Scan, node: Node, is_final: bool) -> Text:
    options = entries(scan, node)
    if named := options.get("method") or options.get("type"):
        choices = _alternatives(scan, named)
        return choices[0] if len(choices) == 1 else (UNKNOWN,)
    is_whole = value_of(scan, node).type in ("object", *FUNCTIONS) and "..." not in options
    return (UNKNOWN,) if is_final and not is_whole else ("GET",)


def _alternatives(scan: Scan, node: Node) -> list[Text]:
    value = value_of(scan, node)
    if value.type != "ternary_expression":
        return [scan.text(node)]
    choices = map(value.child_by_field_name, ("consequence", "alternative"))
    return list(dict.fromkeys(map(scan.text, choices)))


def _is_open(url: Text) -> bool:
    """Whether a parameter is the URL's path, rather than one segment of it."""
    before = ""
    for piece in url:
        if isinstance(piece, str):
            before += piece
        elif piece < 0:
            return not before.strip("/") or not (before.endswith("/") or "?" in before)
    return False


def _relay(scan: Scan, with_paths: list[Invocation]) -> None:
    """Any function that is given a path may wrap a client. So may the callers of a wrapper."""
    drafts, seen = scan.declared.drafts, set[int]()
    wrappers = {it.owner for it in scan.wiring.calls if it.framework and _is_open(it.url)}
    calls = with_paths
    for _ in range(_WRAPPER_DEPTH):
        names = sorted({drafts[it].name.encode() for it in wrappers - {NO_SYMBOL}})[:_WRAPPERS]
        if names:
            calls = [*calls, *scan.calls(b"|".join(map(re.escape, names)))]
        wrappers = set()
        for call in calls:
            callee = scan.term(call.callee)
            if call.word.start_byte in seen or not callee or not call.arguments:
                continue
            seen.add(call.word.start_byte)
            given = call.arguments[:_RELAYED_ARGUMENTS]
            texts = tuple((UNKNOWN,) if it.type in FUNCTIONS else scan.text(it) for it in given)
            verb = (scan.literal(entries(scan, call.argument(1)).get("method")) or "").upper()
            method = (verb,) if verb in _VERBS else ()
            owner = scan.owner(call.node)
            scan.wiring.relays.append(Relay(callee, texts, scan.line(call.word), owner, method))
            if any(map(_is_open, texts[:2])):
                wrappers.add(owner)
        calls = []
