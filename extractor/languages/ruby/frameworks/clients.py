"""Outbound calls through Net::HTTP, Faraday, HTTParty, RestClient and http.rb."""

from __future__ import annotations

from collections.abc import Iterator

from tree_sitter import Node

from thrice.extractor.languages.ruby.context import context_of
from thrice.extractor.languages.ruby.frameworks.lowering import is_spec
from thrice.extractor.languages.ruby.macros import arguments_of
from thrice.extractor.languages.ruby.values import CONSTANT_NODES, callee
from thrice.extractor.model import limits
from thrice.extractor.reading.frameworks.records import RESULT, Base, Call, Relay, Router, Text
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
_VERBS = b"get|post|put|patch|delete|head|options"
_SENDERS = (
    rb"(%b|get_response|post_form|request_get|request_post|send_request|run_request|request|execute|(?:public_)?send)\b"
    % _VERBS
)
_NAMING_METHOD = ("send_request", "run_request", "request", "send", "public_send")
_REQUESTS = rb"Net::HTTP::(Get|Post|Put|Patch|Delete|Head|Options)\b"
# http.rb's options, each of which gives a client.
_CHAINED = (
    "headers auth basic_auth accept timeout follow via cookies use encoding nodelay retriable"
    " persistent"
)
_WRAPPING = rb"""(?<![\w:])([a-z_]\w*+)[( ](?::\w{3,7}, ?)?["']/"""


def read(scan: Scan) -> None:
    hosts = _clients(scan)
    for word, call in _calls(scan, _SENDERS if b"HTTParty" in scan.source else rb"\." + _SENDERS):
        _send(scan, word, call)
    for word in scan.words(_REQUESTS):
        made = word.parent and word.parent.parent
        if made is not None and made.type == "call" and (arguments := arguments_of(made)):
            url, owner = scan.text(arguments[0]), scan.owner(word)
            if url and str(url[0]).startswith("/"):
                url = hosts.get(owner, (UNKNOWN,)) + url
            scan.wiring.calls.append(
                Call("net/http", (scan.string(word),), url, scan.line(word), owner)
            )
    for word, call in () if is_spec(scan) else _calls(scan, _WRAPPING):
        if scan.declared.scopes.at(word.start_byte).parent is not None:
            arguments_text = tuple(map(scan.text, arguments_of(call)[:3]))
            scan.wiring.relays.append(
                Relay(_callee(scan, word, call), arguments_text, scan.line(word), scan.owner(word))
            )


def _calls(scan: Scan, pattern: bytes) -> Iterator[tuple[Node, Node]]:
    for word in scan.words(pattern):
        if word.parent is not None and word.parent.child_by_field_name("method") == word:
            yield word, word.parent


def _callee(scan: Scan, word: Node, call: Node) -> int:
    receiver, name = call.child_by_field_name("receiver"), scan.declared.text(word)
    return callee(context_of(scan.declared), receiver, name, word.start_byte)


def _library(scan: Scan, node: Node | None) -> str:
    is_constant = node is not None and node.type in CONSTANT_NODES
    return _LIBRARIES.get(scan.string(node).removeprefix("::"), "") if is_constant else ""


def _keyword(scan: Scan, call: Node, name: str) -> Node | None:
    for argument in arguments_of(call):
        for pair in children_of(argument) if argument.type == "hash" else [argument]:
            key = pair.child_by_field_name("key")
            if key is not None and scan.string(key).lstrip(":") == name:
                return pair.child_by_field_name("value") or key
    return None


def _positional(call: Node) -> list[Node]:
    return [
        it
        for it in arguments_of(call)
        if it.type not in ("pair", "hash", "block_argument", "hash_splat_argument")
    ]


def _with_scheme(host: Text) -> Text:
    has_none = bool(host) and isinstance(host[0], str) and "://" not in host[0]
    return ("http://", *host) if has_none else host


def _host(scan: Scan, arguments: list[Node]) -> Text:
    """Net::HTTP is given a host and a port, or those of a URI, whose path then names them again."""
    if not arguments or scan.string(arguments[0]).endswith((".host", ".hostname")):
        return ()
    port = [":" + scan.string(it) for it in arguments[1:2] if it.type == "integer"]
    return (*_with_scheme(scan.text(arguments[0])), *port)


def _clients(scan: Scan) -> dict[int, Text]:
    """Note each client that the file makes. Gives the host of each method's Net::HTTP."""
    hosts: dict[int, Text] = {}
    for word, call in _calls(scan, rb"\.(new|start|%b)\b" % _CHAINED.replace(" ", "|").encode()):
        library, name = _library(scan, _chain_start(scan, call)), scan.string(word)
        if not library or (name in ("new", "start")) == (library == "http"):
            continue
        given = _keyword(scan, call, "url") or next(iter(_positional(call)), None)
        prefix = (
            scan.text(given)
            if given and given.type != "nil" and name in ("new", "persistent")
            else ()
        )
        if library == "net/http":
            prefix = _host(scan, _positional(call))
            hosts[scan.owner(word)] = prefix or (UNKNOWN,)
        for router in _holders(scan, call):
            scan.wiring.bases.append(Base(library, router, prefix, is_client=True))
    bases = {scan.owner(word): call for word, call in _calls(scan, rb"base_uri")}
    for word in scan.words(rb"include[ (]+(?:::)?(HTTParty)\b"):
        if opening := context_of(scan.declared).frame_at(word.start_byte).opening:
            named = _positional(bases[scan.owner(word)]) if scan.owner(word) in bases else []
            prefix = _with_scheme(scan.text(named[0])) if named else ()
            scan.wiring.bases.append(
                Base("httparty", Router(opening.whole), prefix, is_client=True)
            )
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


def _send(scan: Scan, word: Node, call: Node) -> None:
    name, arguments, receiver = (
        scan.string(word),
        _positional(call),
        call.child_by_field_name("receiver"),
    )
    library = _library(scan, receiver)
    method: Text = (name.removeprefix("request_").partition("_")[0],)
    if name == "execute":
        if library != "rest-client":
            return
        method, arguments = (
            scan.text(_keyword(scan, call, "method")),
            [it for it in (_keyword(scan, call, "url"),) if it],
        )
    elif name in _NAMING_METHOD:
        # With a request object, the call is counted where that is made.
        # Faraday's `request :authorization, ...` adds middleware.
        named = scan.literal(arguments[0]) if arguments else None
        if len(arguments) < 2 or (named and named.lower().encode() not in _VERBS.split(b"|")):
            return
        if name.endswith("send") and not library:
            return
        method, arguments = scan.text(arguments[0]), arguments[1:]
    client, url = (None, ()) if library else _client(scan, word, receiver)
    given = next(iter(arguments), None) or _url_in_block(scan, call)
    second = scan.text(arguments[1]) if library == "net/http" and arguments[1:] else ()
    if method == ("get",) and second and str(second[0]).startswith("/"):
        url = _host(scan, arguments[:1]) + second
    elif not url and given is not None:
        url = scan.text(given)
    if library or (client is not None and (url or name not in ("options", "request"))):
        scan.wiring.calls.append(
            Call(
                library,
                method,
                url or (() if client else (UNKNOWN,)),
                scan.line(word),
                scan.owner(word),
                client,
            )
        )


def _url_in_block(scan: Scan, call: Node) -> Node | None:
    """Faraday's `request.url "/path"`."""
    block = call.child_by_field_name("block")
    for statement in children_of(block and block.child_by_field_name("body")):
        if scan.string(statement.child_by_field_name("method")) == "url":
            return next(iter(_positional(statement)), None)
    return None
