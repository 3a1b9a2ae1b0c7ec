"""Outbound calls through Guzzle, Laravel's `Http`, Symfony's HttpClient and curl."""

from __future__ import annotations

from itertools import takewhile

from thrice.extractor.languages.php.frameworks.adapter import construction, own_member
from thrice.extractor.languages.php.frameworks.values import (
    callee,
    class_name,
    earlier,
    full_name,
    options,
)
from thrice.extractor.native.core import Node
from thrice.extractor.reading.frameworks.calls import Invocation
from thrice.extractor.reading.frameworks.http import HttpClient, Sender, verbs
from thrice.extractor.reading.frameworks.scan import Scan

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
_SENDERS = verbs("get post put patch delete head") | {"request": 0, "send": 0}
_HTTP = HttpClient(_SENDERS | {f"{name}Async": it for name, it in _SENDERS.items()}, ("url", "uri"))
_MAKERS = b"baseUrl|create|createForBaseUri|withOptions"


def read(scan: Scan) -> None:
    for word in scan.words(rb"\bnew\b"):
        if word.parent is not None and word.parent.type == "object_creation_expression":
            _constructed(scan, word.parent)
    for call in scan.calls(_MAKERS):
        _configured(scan, call)
    _HTTP.read(scan, _sender)
    for call in scan.calls(b"curl_init"):
        scan.add_request("curl", (), scan.text(call.argument(0, "url")), call.word)
    for call in scan.wrapper_calls(lambda url: any(isinstance(it, int) and it < 0 for it in url)):
        scan.add_relay(call, callee(scan, call))


def _constructed(scan: Scan, node: Node) -> None:
    name = class_name(scan, node)
    if name == "GuzzleHttp\\Client":
        base = options(scan, construction(scan, node).argument(0, "config")).get("base_uri")
        scan.add_client("guzzle", scan.value(node), scan.optional(base))
    elif name == "GuzzleHttp\\Psr7\\Request":
        given = construction(scan, node).argument
        scan.add_request("guzzle", scan.text(given(0, "method")), scan.text(given(1, "uri")), node)


def _configured(scan: Scan, call: Invocation) -> None:
    library, base = _library(scan, earlier(scan, call)[0]), call.argument(0)
    if call.name in ("create", "withOptions"):
        base = options(scan, base).get("base_uri")
    if library and base is not None:
        # What is chained after it gives the same client.
        client = scan.value(call.node)
        scan.add_client(library, client, scan.text(base))
        for after in takewhile(lambda it: it.name not in _SENDERS, scan.chained(call)):
            scan.add_alias(scan.value(after.node), client)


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


def _sender(scan: Scan, call: Invocation) -> Sender | None:
    start, before = earlier(scan, call)
    # What is called after a request is a method of its response.
    if call.receiver is None or any(it in _HTTP.methods for it in before):
        return None
    library = _library(scan, start)
    if call.name.startswith("send") and library == "guzzle":
        return None
    if not library and scan.string(start) == "$this" and before:
        library = _member_library(scan, call.node, list(before)[-1])
    # The client with a base URL is the last one that has any, or else the first in the chain.
    made = [it.node for it in before.values() if it.name in ("baseUrl", "withOptions")]
    first = [it.node for it in before.values()][-1:]
    client = scan.router((made or first or [call.receiver])[0])
    if start is not None and not made and scan.string(start).startswith("$this->"):
        client = scan.router(start)
    return library, client
