"""Outbound calls through requests, httpx, aiohttp and Locust."""

from __future__ import annotations

from thrice.extractor.languages.python.frameworks.adapter import decorated_by
from thrice.extractor.reading.frameworks.calls import Invocation
from thrice.extractor.reading.frameworks.http import HttpClient, Sender, verbs
from thrice.extractor.reading.frameworks.scan import Scan

_CLIENTS = {
    "requests": ("Session", "session"),
    "httpx": ("Client", "AsyncClient"),
    "aiohttp": ("ClientSession",),
}
_HTTP = HttpClient(
    verbs("get post put patch delete head options")
    | {"request": 0, "stream": 0, "ws_connect": "GET"},
    url_names=("url",),
)
_ENTERING = (".__enter__", ".__aenter__")


def read(scan: Scan) -> None:
    for call in scan.calls(b"ClientSession|AsyncClient|Client|Session|session"):
        if library := _library(scan, scan.term(call.callee), is_client=True):
            base = call.argument(0 if library == "aiohttp" else None, "base_url")
            scan.add_client(library, scan.value(call.node), scan.optional(base))
    _HTTP.read(scan, _sender)
    # Any function that is given a path may wrap a client.
    for call in scan.calls_before(rb"""\(\s{0,40}(?:["']\w{3,7}["'],\s{0,40})?f?["']/"""):
        scan.add_relay(call, scan.term(call.callee))


def _library(scan: Scan, term: int, *, is_client: bool) -> str:
    """The library of a client, or else of one of its functions such as `requests.get`."""
    written = scan.written(term)
    for ending in _ENTERING:
        written = written.removesuffix(ending)
    package, _, name = written.partition(".")
    if is_client:
        return package if name.rpartition(".")[2] in _CLIENTS.get(package, ()) else ""
    return package if package in _CLIENTS and name in _HTTP.methods else ""


def _sender(scan: Scan, call: Invocation) -> Sender | None:
    if decorated_by(call.node):
        return None
    if library := _library(scan, scan.term(call.callee), is_client=False):
        return library, None
    if call.receiver is None:
        return None
    client = scan.router(call.receiver)
    library = _library(scan, scan.term(call.receiver), is_client=True)
    library = library or _declared_library(scan, call)
    # A Locust user is given its client, and tasks are given the user.
    if not library and scan.imports("locust") and scan.string(call.receiver).endswith(".client"):
        library = "locust"
    # Most calls of `get` are a mapping's. One that may be a client's has something like a URL.
    url = () if library else scan.text(_HTTP.url(call))
    is_likely = any("/" in it if isinstance(it, str) else it < 0 for it in url)
    return (library, client) if library or is_likely else None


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
    origins = draft.origins[:4] if (draft := scan.draft(term)) else []
    terms = (scan.expressions.origin(origin) for origin in origins)
    return next(filter(None, (_library(scan, it, is_client=True) for it in terms)), "")
