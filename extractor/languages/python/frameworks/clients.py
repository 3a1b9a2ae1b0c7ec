"""Outbound calls through requests, httpx, aiohttp and Locust."""

from __future__ import annotations

from thrice.extractor.languages.python.frameworks.nodes import Invocation, invocations
from thrice.extractor.reading.frameworks.records import Base, Call, Relay, Text
from thrice.extractor.reading.frameworks.scan import Scan
from thrice.extractor.reading.records import SYMBOL

_CLIENTS = {
    "requests": ("Session", "session"),
    "httpx": ("Client", "AsyncClient"),
    "aiohttp": ("ClientSession",),
}
_SENDERS = b"get|post|put|patch|delete|head|options|request|stream|ws_connect"
_ENTERING = (".__enter__", ".__aenter__")
_RELAYED_ARGUMENTS = 3


def read(scan: Scan) -> None:
    for call in invocations(scan, b"ClientSession|AsyncClient|Client|Session|session"):
        if library := _library(scan, scan.term(call.callee), is_client=True):
            base = call.keywords.get("base_url")
            base = base or (call.argument(0) if library == "aiohttp" else None)
            prefix = () if base is None else scan.text(base)
            scan.wiring.bases.append(Base(library, scan.value(call.node), prefix, is_client=True))
    for call in invocations(scan, _SENDERS):
        if call.decorated() is None:
            _send(scan, call)
    # Any function that is given a path may wrap a client.
    for call in invocations(scan, rb"""\b\w++(?=\(\s{0,40}(?:["']\w{3,7}["'],\s{0,40})?f?["']/)"""):
        if callee := scan.term(call.callee):
            arguments = tuple(map(scan.text, call.positional[:_RELAYED_ARGUMENTS]))
            line, owner = scan.line(call.word), scan.owner(call.node)
            scan.wiring.relays.append(Relay(callee, arguments, line, owner))


def _library(scan: Scan, term: int, *, is_client: bool) -> str:
    """The library that a term is a client of, or else is the very module of."""
    written = scan.written(term)
    for ending in _ENTERING:
        written = written.removesuffix(ending)
    package, _, name = written.partition(".")
    if is_client:
        return package if name.rpartition(".")[2] in _CLIENTS.get(package, ()) else ""
    return package if package in _CLIENTS and name in _SENDERS.decode().split("|") else ""


def _send(scan: Scan, call: Invocation) -> None:
    names_method = call.name in ("request", "stream")
    url = call.argument(1 if names_method else 0, "url")
    if url is None:
        return
    library, client = _library(scan, scan.term(call.callee), is_client=False), None
    if not library:
        if call.receiver is None:
            return
        client = scan.router(call.receiver)
        library = _library(scan, scan.term(call.receiver), is_client=True)
        library = library or _declared_library(scan, call)
        # A Locust user is given its client, and tasks are given the user.
        if (
            not library
            and scan.imports("locust")
            and scan.string(call.receiver).endswith(".client")
        ):
            library = "locust"
    method: Text = ("GET" if call.name == "ws_connect" else call.name,)
    if names_method:
        method = scan.text(call.argument(0, "method"))
    text = scan.text(url)
    # Most calls of `get` are a mapping's. One that may be a client's has something like a URL.
    if library or any("/" in it if isinstance(it, str) else it < 0 for it in text):
        line, owner = scan.line(call.word), scan.owner(call.node)
        scan.wiring.calls.append(Call(library, method, text, line, owner, client))


def _declared_library(scan: Scan, call: Invocation) -> str:
    """The library of a variable or field, by the type or value that this file gives it."""
    declared = scan.declared
    name = scan.string(call.receiver)
    holder = declared.scopes.at(call.node.start_byte).receiver
    binding = None
    if name.startswith("self.") and holder:
        members = declared.drafts[declared.terms.parts(holder)[1]].members
        binding = members.get(name.removeprefix("self.").encode())
    term = binding.term if binding is not None and binding.term else scan.term(call.receiver)
    operation, number = declared.terms.parts(term)
    origins = declared.drafts[number].origins[:4] if operation == SYMBOL else []
    terms = (scan.expressions.origin(origin) for origin in origins)
    return next(filter(None, (_library(scan, it, is_client=True) for it in terms)), "")
