"""Turn a syntax tree into `Code`."""

from __future__ import annotations

import re

from thrice.extractor.languages.ruby.frameworks.code import VERBS, Code, Kind
from thrice.extractor.model import limits
from thrice.extractor.native.core import Node
from thrice.extractor.reading.frameworks.scan import Scan
from thrice.extractor.reading.nodes import children_of

_UNKNOWN, _NIL = Code("unknown"), Code("nil")
_WORDS: dict[str, Kind] = {"nil": "nil", "true": "true", "false": "false", "self": "self"}
_TEXTS = ("string", "bare_string", "chained_string", "delimited_symbol", "bare_symbol")
_LISTS = ("array", "string_array", "symbol_array", "argument_list")
_SEQUENCES = (
    "program body_statement block_body then else begin parenthesized_statements interpolation"
    " case when"
)
_SEQUENCE_KINDS = frozenset(_SEQUENCES.split())
_CONDITIONS = ("if", "elsif", "unless", "conditional", "if_modifier", "unless_modifier")
_PARAMETER_MARKS = {
    "splat_parameter": "*",
    "hash_splat_parameter": "**",
    "block_parameter": "&",
    "keyword_parameter": ":",
}
# The blocks of these methods run for each request, so they declare no routes.
_AT_REQUEST = frozenset(
    (*VERBS, "route", "helpers", "params", "desc", "before", "after", "rescue_from", "error")
) | {"not_found", "redirect", "direct", "resolve"}


def is_spec(scan: Scan) -> bool:
    """RSpec files are full of `get "/path"`, which is worth passing over quickly."""
    return re.search(rb"describe[ (].{0,200}do\n", scan.source) is not None


def lower(scan: Scan, node: Node | None, depth: int = 0) -> Code:
    if node is None:
        return _NIL
    if depth > limits.EXPRESSION_DEPTH:
        return _UNKNOWN
    kind, field, depth = node.type, node.child_by_field_name, depth + 1
    if kind in ("simple_symbol", "hash_key_symbol"):
        return Code("symbol", scan.string(node).removeprefix(":"))
    if kind in ("call", "yield", "binary", "unary", "element_reference"):
        return _call(scan, node, depth)
    if kind in ("string_content", "integer"):
        return Code("string", scan.string(node))
    if kind in _TEXTS:
        parts, is_symbol = _each(scan, children_of(node), depth), kind.endswith("symbol")
        if len(parts) == 1 and parts[0].kind == "string":
            return Code("symbol", parts[0].text) if is_symbol else parts[0]
        return Code("joined", ":" * is_symbol, parts)
    if kind in _LISTS:
        return _list(scan, children_of(node), depth)
    if kind == "hash":
        return _hash(scan, children_of(node), depth)
    if kind in _SEQUENCE_KINDS:
        statements = (it for it in children_of(node) if it.type not in ("class", "module"))
        return Code("do", "?" * (kind == "case"), _each(scan, list(statements), depth))
    if kind == "identifier":
        return Code("name", scan.string(node), line=scan.line(node))
    if kind in ("constant", "scope_resolution"):
        return Code("constant", scan.string(node).removeprefix("::"), term=scan.term(node))
    if kind in ("block", "do_block", "method", "singleton_method", "lambda"):
        body = field("body")
        body = body.child_by_field_name("body") if body and kind == "lambda" else body
        parts = (_parameters(scan, field("parameters"), depth), lower(scan, body, depth))
        return Code("def" if "method" in kind else "block", scan.string(field("name")), parts)
    if kind in _CONDITIONS:
        branches = [field("consequence") or field("body"), field("alternative")]
        branches = branches[::-1] if kind.startswith("unless") else branches
        return Code(
            "if", "", tuple(lower(scan, it, depth) for it in (field("condition"), *branches))
        )
    if kind in ("assignment", "operator_assignment"):
        value = lower(scan, field("right"), depth) if kind[0] == "a" else _call(scan, node, depth)
        return Code("assign", scan.string(field("left")), (value,))
    if kind == "for":
        names = _parameters(scan, None, depth, [it for it in (field("pattern"),) if it])
        listed = lower(scan, next(iter(children_of(field("value"))), None), depth)
        body_code = Code("do", "", _each(scan, children_of(field("body")), depth))
        return Code("call", "each", (listed, Code("list"), Code("block", "", (names, body_code))))
    if kind == "splat_argument":
        return Code("splat", "", _each(scan, children_of(node), depth))
    if kind == "regex":
        pattern = "".join(map(scan.string, children_of(node)))
        is_spaced = "x" in scan.string(node.children[-1])
        return Code("regex", re.sub(r"(?<!\\)#.*|\s", "", pattern) if is_spaced else pattern)
    if kind in ("next", "return"):
        return Code("leave")
    return Code(_WORDS[kind]) if kind in _WORDS else _UNKNOWN


def _each(scan: Scan, nodes: list[Node], depth: int) -> tuple[Code, ...]:
    return tuple([lower(scan, it, depth) for it in nodes])


def _list(scan: Scan, nodes: list[Node], depth: int) -> Code:
    named = [it for it in nodes if it.type in ("pair", "hash_splat_argument")]
    others = ("pair", "hash_splat_argument", "block_argument")
    items = _each(scan, [it for it in nodes if it.type not in others], depth)
    return Code("list", "", (*items, _hash(scan, named, depth)) if named else items)


def _hash(scan: Scan, pairs: list[Node], depth: int) -> Code:
    parts: list[Code] = []
    for pair in pairs:
        if pair.type == "pair":
            key = lower(scan, pair.child_by_field_name("key"), depth)
            value = pair.child_by_field_name("value")
            parts += (key, lower(scan, value, depth) if value else Code("name", key.text))
        else:
            parts += (Code("splat"), lower(scan, next(iter(children_of(pair)), None), depth))
    return Code("hash", "", tuple(parts))


def _parameters(
    scan: Scan, listed: Node | None, depth: int, nodes: list[Node] | None = None
) -> Code:
    parts = []
    for it in nodes or children_of(listed):
        name = _PARAMETER_MARKS.get(it.type, "") + scan.string(it.child_by_field_name("name") or it)
        parts.append(
            Code("parameter", name, (lower(scan, it.child_by_field_name("value"), depth),))
        )
    return Code("list", "", tuple(parts))


def _call(scan: Scan, node: Node, depth: int) -> Code:
    """Operators, indexing and `yield` are calls too."""
    field, block, receiver = node.child_by_field_name, _NIL, None
    if node.type == "call":
        name, receiver = scan.string(field("method")) or "call", field("receiver")
        arguments = children_of(field("arguments"))
        passed = (
            it
            for last in arguments[-1:]
            if last.type == "block_argument"
            for it in children_of(last)
        )
        if given := field("block") or next(passed, None):
            block = _UNKNOWN if name in _AT_REQUEST else lower(scan, given, depth)
    elif node.type == "yield":
        name, arguments = "yield", children_of(next(iter(children_of(node)), None))
    else:
        name = scan.string(field("operator")) or "[]"
        name = name.removesuffix("=") if node.type == "operator_assignment" else name
        receiver, *arguments = children_of(node) or [node]
    parts = (
        lower(scan, receiver, depth) if receiver else Code("self"),
        _list(scan, arguments, depth),
        block,
    )
    return Code("call", name, parts, scan.line(field("method") or node))
