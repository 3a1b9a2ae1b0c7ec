"""Outbound calls through Guzzle, Laravel's `Http`, Symfony's HttpClient and curl."""

from __future__ import annotations

from tree_sitter import Node

from thrice.extractor.languages.php.frameworks.nodes import (
    Invocation,
    arguments_of,
    callee,
    class_name,
    earlier,
    full_name,
    invocations,
    options,
)
from thrice.extractor.languages.php.frameworks.texts import own_member
from thrice.extractor.reading.frameworks.records import Base, Call, Relay, Router, Text
from thrice.extractor.reading.frameworks.scan import Scan
from thrice.extractor.reading.records import NO_SYMBOL

_LIBRARIES = {
    "GuzzleHttp\\Client": "guzzle",
    "GuzzleHttp\\ClientInterface": "guzzle",
    "Illuminate\\Support\\Facades\\Http": "laravel-http",
    "Illuminate\\Http\\Client\\Factory": "laravel-http",
    "Illuminate\\Http\\Client\\PendingRequest": "laravel-http",
    "Illuminate\\Http\\Client\\Pool": "laravel-http",
    "Symfony\\Component\\HttpClient\\HttpClient": "symfony-http",
    "Symfony\\Contracts\\HttpClient\\HttpClientInterface": "symfony-http",
}
_VERBS = ("get", "post", "put", "patch", "delete", "head", "request", "send")
_MAKERS = b"baseUrl|create|createForBaseUri|withOptions"
_RELAYED_ARGUMENTS = 3


def read(scan: Scan) -> None:
    for word in scan.words(rb"\bnew\b"):
        if word.parent is not None and word.parent.type == "object_creation_expression":
            _constructed(scan, word.parent)
    for call in invocations(scan, _MAKERS):
        _configured(scan, call)
    for call in invocations(scan, rb"(?:%b)(?:Async)?" % "|".join(_VERBS).encode()):
        _send(scan, call)
    for call in invocations(scan, b"curl_init"):
        _add(scan, "curl", (), scan.text(call.argument(0, "url")), call.word)
    wrappers = {
        scan.declared.drafts[it.owner].name
        for it in scan.wiring.calls
        if it.owner != NO_SYMBOL and any(isinstance(piece, int) and piece < 0 for piece in it.url)
    }
    for call in invocations(scan, rb"\w++") if wrappers else ():
        if call.name in wrappers and (term := callee(scan, call)):
            texts = tuple(map(scan.text, call.arguments.positional[:_RELAYED_ARGUMENTS]))
            scan.wiring.relays.append(
                Relay(term, texts, scan.line(call.word), scan.owner(call.node))
            )


def _constructed(scan: Scan, node: Node) -> None:
    name = class_name(scan, node)
    if name == "GuzzleHttp\\Client":
        base = options(scan, arguments_of(scan, node).get(0, "config")).get("base_uri")
        prefix = () if base is None else scan.text(base)
        scan.wiring.bases.append(Base("guzzle", scan.value(node), prefix, is_client=True))
    elif name == "GuzzleHttp\\Psr7\\Request":
        given = arguments_of(scan, node)
        _add(
            scan, "guzzle", scan.text(given.get(0, "method")), scan.text(given.get(1, "uri")), node
        )


def _configured(scan: Scan, call: Invocation) -> None:
    library, base = _library(scan, earlier(scan, call)[0]), call.argument(0)
    if call.name in ("create", "withOptions"):
        base = options(scan, base).get("base_uri")
    if library and base is not None:
        # What is chained after it gives the same client.
        node, client = call.node, scan.value(call.node)
        scan.wiring.bases.append(Base(library, client, scan.text(base), is_client=True))
        while (outer := node.parent) is not None and outer.child_by_field_name("object") == node:
            if scan.string(outer.child_by_field_name("name")) in _VERBS:
                break
            scan.wiring.same.append((scan.value(outer), client))
            node = outer


def _library(scan: Scan, node: Node | None) -> str:
    if node is not None and (written := scan.string(node)).startswith("$this->"):
        return _member_library(scan, node, "$" + written.removeprefix("$this->"))
    return _LIBRARIES.get(class_name(scan, node), "")


def _member_library(scan: Scan, inside: Node, name: str) -> str:
    """The library of a property or method of the class around, by its type or value."""
    member = own_member(scan, inside, name)
    names = (
        full_name(scan, scan.expressions.origin(it))
        for it in (member.origins[:4] if member else ())
    )
    return next((_LIBRARIES[it] for it in names if it in _LIBRARIES), "")


def _send(scan: Scan, call: Invocation) -> None:
    start, before = earlier(scan, call)
    name = call.name.removesuffix("Async")
    names_method = name in ("request", "send")
    url = call.argument(int(names_method), "url") or call.arguments.named.get("uri")
    # After a verb, the chain is about the response.
    is_response = any(it.removesuffix("Async") in _VERBS for it in before)
    if url is None or call.receiver is None or is_response:
        return
    library = _library(scan, start)
    if name == "send" and library == "guzzle":
        return
    if not library and scan.string(start) == "$this" and before:
        library = _member_library(scan, call.node, list(before)[-1])
    method = scan.text(call.argument(0, "method")) if names_method else (name,)
    # The client with a base URL is the last one that has any, or else the first in the chain.
    made = [it.node for it in before.values() if it.name in ("baseUrl", "withOptions")]
    first = [it.node for it in before.values()][-1:]
    client = scan.router((made or first or [call.receiver])[0])
    if start is not None and not made and scan.string(start).startswith("$this->"):
        client = scan.router(start)
    _add(scan, library, method, scan.text(url), call.word, client)


def _add(
    scan: Scan, library: str, method: Text, url: Text, at: Node, client: Router | None = None
) -> None:
    scan.wiring.calls.append(Call(library, method, url, scan.line(at), scan.owner(at), client))
