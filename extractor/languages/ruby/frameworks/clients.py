"""Outbound calls through Net::HTTP, Faraday, HTTParty, RestClient and http.rb."""

from __future__ import annotations

from thrice.extractor.languages.ruby.context import context_of
from thrice.extractor.languages.ruby.frameworks.lowering import is_spec
from thrice.extractor.languages.ruby.values import CONSTANT_NODES, callee
from thrice.extractor.model import limits
from thrice.extractor.native.core import Node
from thrice.extractor.reading.frameworks.calls import Invocation
from thrice.extractor.reading.frameworks.http import HttpClient, verbs
from thrice.extractor.reading.frameworks.records import RESULT, Router, Text
from thrice.extractor.reading.frameworks.scan import Scan
from thrice.extractor.reading.nodes import children_of
from thrice.extractor.reading.records import UNKNOWN

_LIBRARIES = {
    "Net::HTTP": "net/http",
    "Faraday": "faraday",
    "Faraday::Connection": "faraday",
    "HTTParty": "httparty",
    "RestClient": "rest-client",
    "RestClient::Resource": "rest-client",
    "RestClient::Request": "rest-client",
    "HTTP": "http",
}
_VERBS = verbs("get post put patch delete head options")
_HTTP = HttpClient(
    _VERBS
    | {"get_response": "GET", "request_get": "GET", "post_form": "POST", "request_post": "POST"}
    | dict.fromkeys(("send_request", "run_request", "request", "send", "public_send"), 0)
)
_REQUESTS = rb"Net::HTTP::(Get|Post|Put|Patch|Delete|Head|Options)\b"
# http.rb's options, each of which gives a client.
_CHAINED = (
    "headers auth basic_auth accept timeout follow via cookies use encoding nodelay retriable"
    " persistent"
)
_WITH_PATH = rb"""[a-z_]\w*+(?=[( ](?::\w{3,7}, ?)?["']/)"""


def read(scan: Scan) -> None:
    hosts = _clients(scan)
    # A class that includes HTTParty sends without a receiver.
    for call in scan.calls(_HTTP.names, b"" if b"HTTParty" in scan.source else rb"\."):
        _send(scan, call)
    for call in scan.calls(b"execute", rb"\."):
        if _library(scan, call.receiver) == "rest-client":
            method, url = scan.text(call.named.get("method")), scan.text(call.named.get("url"))
            scan.add_request("rest-client", method, url, call.word)
    for word in scan.words(_REQUESTS):
        if (made := scan.call(word.parent and word.parent.parent)) and made.arguments:
            url = scan.text(made.arguments[0])
            if url and str(url[0]).startswith("/"):
                url = hosts.get(scan.owner(word), (UNKNOWN,)) + url
            scan.add_request("net/http", (scan.string(word),), url, word)
    for call in () if is_spec(scan) else scan.calls(_WITH_PATH, rb"(?<![\w:])"):
        if scan.declared.scopes.at(call.word.start_byte).parent is not None:
            scan.add_relay(call, _callee(scan, call.word, call.node))


def _callee(scan: Scan, word: Node, call: Node) -> int:
    receiver, name = call.child_by_field_name("receiver"), scan.declared.text(word)
    return callee(context_of(scan.declared), receiver, name, word.start_byte)


def _library(scan: Scan, node: Node | None) -> str:
    is_constant = node is not None and node.type in CONSTANT_NODES
    return _LIBRARIES.get(scan.string(node).removeprefix("::"), "") if is_constant else ""


def _with_scheme(host: Text) -> Text:
    has_none = bool(host) and isinstance(host[0], str) and "://" not in host[0]
    return ("http://", *host) if has_none else host


def _host(scan: Scan, arguments: list[Node]) -> Text:
    """Net::HTTP's host and port. Empty for `uri.host`, as `uri.path` reads as the whole URL."""
    if not arguments or scan.string(arguments[0]).endswith((".host", ".hostname")):
        return ()
    port = [":" + scan.string(it) for it in arguments[1:2] if it.type == "integer"]
    return (*_with_scheme(scan.text(arguments[0])), *port)


def _clients(scan: Scan) -> dict[int, Text]:
    """Note each client that the file makes. Gives the host of each method's Net::HTTP."""
    hosts: dict[int, Text] = {}
    for call in scan.calls(b"new|start|" + _CHAINED.replace(" ", "|").encode(), rb"\."):
        library = _library(scan, _chain_start(scan, call.node))
        if not library or (call.name in ("new", "start")) == (library == "http"):
            continue
        given = call.argument(0, "url") if call.name in ("new", "persistent") else None
        prefix = scan.text(given) if given and given.type != "nil" else ()
        if library == "net/http":
            prefix = _host(scan, call.arguments)
            hosts[scan.owner(call.word)] = prefix or (UNKNOWN,)
        for router in _holders(scan, call.node):
            scan.add_client(library, router, prefix)
    bases = {scan.owner(call.word): call.argument(0) for call in scan.calls(b"base_uri")}
    for word in scan.words(rb"include[ (]+(?:::)?(HTTParty)\b"):
        if opening := context_of(scan.declared).frame_at(word.start_byte).opening:
            prefix = _with_scheme(scan.optional(bases.get(scan.owner(word))))
            scan.add_client("httparty", Router(opening.whole), prefix)
    return hosts


def _chain_start(scan: Scan, call: Node) -> Node | None:
    node = call.child_by_field_name("receiver")
    for _ in range(limits.EXPRESSION_DEPTH):
        if node is None or scan.string(node.child_by_field_name("method")) not in _CHAINED.split():
            break
        node = node.child_by_field_name("receiver")
    return node


def _holders(scan: Scan, call: Node) -> list[Router]:
    """The client, its block's parameter, what it is assigned to and the method returning it."""
    routers, node = [Router(UNKNOWN, f"@{call.start_byte}-{call.end_byte}")], call
    if block := call.child_by_field_name("block"):
        routers.append(Router(UNKNOWN, f"@{block.start_byte}"))
    for _ in range(limits.EXPRESSION_DEPTH):
        parent = node.parent
        if parent is None:
            break
        if parent.type in ("assignment", "operator_assignment"):
            target = parent.child_by_field_name("left")
            if target is not None and target.type != "identifier" and (term := scan.term(target)):
                routers.append(Router(term))
        elif parent.type in ("method", "singleton_method"):
            routers += [Router(term, RESULT) for term in (scan.defined(parent),) if term]
            break
        elif parent.type not in ("body_statement", "begin") or children_of(parent)[-1] != node:
            break
        node = parent
    return routers


def _client(scan: Scan, word: Node, node: Node | None) -> tuple[Router | None, Text]:
    """The client that a receiver stands for, and the path that indexing adds to a RestClient's."""
    path: Text = ()
    for _ in range(limits.EXPRESSION_DEPTH):
        if node is None:
            frame = context_of(scan.declared).frame_at(word.start_byte)
            return (Router(frame.opening.whole) if frame.opening and frame.on_class else None), path
        method = node.child_by_field_name("method")
        if node.type == "element_reference" and len(parts := children_of(node)) == 2:
            node, path = parts[0], (*scan.text(parts[1]), *(("/", *path) if path else ()))
        elif parameter := scan.parameter(node):
            return Router(UNKNOWN, f"@{parameter[0].start_byte}"), path
        elif value := scan.assigned(node):
            node = value
        elif method is not None and _library(scan, _chain_start(scan, node)):
            return Router(UNKNOWN, f"@{node.start_byte}-{node.end_byte}"), path
        elif method is not None and scan.string(method) in _CHAINED.split():
            node = node.child_by_field_name("receiver")
        elif scan.string(method) != "class" and (method or node.type == "identifier"):
            term = UNKNOWN if scan.local(node) else _callee(scan, method or node, node)
            return (Router(term, RESULT) if term else None), path
        else:
            return (Router(term) if (term := scan.term(node)) else None), path
    return None, path


def _send(scan: Scan, call: Invocation) -> None:
    library, given = _library(scan, call.receiver), _HTTP.url(call)
    if _HTTP.methods[call.name] == 0:
        # With a request object, the call is counted where that is made.
        # Faraday's `request :authorization, ...` adds middleware.
        named = (scan.literal(call.argument(0)) or "get").lower()
        if given is None or named not in _VERBS or (call.name.endswith("send") and not library):
            return
    client, url = (None, ()) if library else _client(scan, call.word, call.receiver)
    method, given = _HTTP.method(scan, call), given or _url_in_block(scan, call)
    # `Net::HTTP.get(host, path)`
    path = scan.optional(call.argument(1)) if (library, method) == ("net/http", ("GET",)) else ()
    if path and str(path[0]).startswith("/"):
        url = _host(scan, call.arguments[:1]) + path
    url = url or scan.optional(given)
    if library or (client is not None and (url or call.name not in ("options", "request"))):
        scan.add_request(library, method, url or (() if client else (UNKNOWN,)), call.word, client)


def _url_in_block(scan: Scan, call: Invocation) -> Node | None:
    """Faraday's `request.url "/path"`."""
    block = call.node.child_by_field_name("block")
    inside = map(scan.call, children_of(block and block.child_by_field_name("body")))
    return next((it.argument(0) for it in inside if it and it.name == "url"), None)
