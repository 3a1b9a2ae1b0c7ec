"""Find the code that declares routes: Rails' route sets, class bodies, scripts and helpers."""

from __future__ import annotations

import re

from msgspec import json

from thrice.extractor.languages.ruby.context import context_of
from thrice.extractor.languages.ruby.frameworks.code import RACK, Code
from thrice.extractor.languages.ruby.frameworks.lowering import is_spec, lower
from thrice.extractor.model import limits
from thrice.extractor.native.core import Node
from thrice.extractor.reading.frameworks.scan import Scan
from thrice.extractor.reading.nodes import children_of
from thrice.extractor.reading.records import NO_SYMBOL

_SETS = rb"(routes)(?:\.(?:draw|append|prepend))? ?(?:do\b|\{)"
_DECLARING = (
    rb"(?:\A|[\n;.{]) *+(get|post|put|patch|delete|head|options|match|root|resources?|route|mount"
    rb"|draw|concerns?|devise_for|prefix|version|register|run|use)(?=[ (])"
)
_ONLY_DECLARING = re.compile("resources?|draw|concerns?|prefix|version|devise_for")
_HOMES = ("class", "module", "method", "singleton_method")
_SETTING_UP = ("assignment", "method")
_EXAMPLES = ("describe", "context", "it", "test", "task", "feature", "shared_examples")


def read(scan: Scan) -> None:
    homes: dict[Node, None] = {}
    sets = _route_sets(scan)
    in_spec = is_spec(scan)
    for word in scan.words(_DECLARING) if not in_spec or b"class " in scan.source else ():
        if in_spec and scan.owner(word) == NO_SYMBOL:
            continue
        call = word.parent
        if call is None or call.child_by_field_name("method") != word:
            continue
        home = _home(scan, call, sets)
        if home and home not in homes and _may_declare(scan, call, scan.string(word), home):
            homes[home] = None
    for home in homes:
        if home.type in _HOMES[2:]:
            _note(scan, "helper", home, scan.defined(home), lower(scan, home))
        elif home.type in _HOMES:
            body = home.child_by_field_name("body")
            opening = body and context_of(scan.declared).frame_at(body.start_byte).opening
            if opening:
                statements = (it for it in children_of(body) if it.type not in _HOMES[:3])
                code = Code("do", "", tuple(lower(scan, it) for it in statements))
                _note(scan, "body", home, opening.whole, code)
        else:
            _note(scan, "script", home, 0, lower(scan, home))


def _note(scan: Scan, kind: str, node: Node, term: int, code: Code) -> None:
    scan.add_note(RACK, kind, node, json.encode(code).decode(), term=term)


def _route_sets(scan: Scan) -> set[Node]:
    """Note each `OWNER.routes.draw do`, with the variables and methods that stand before it."""
    sets: set[Node] = set()
    for word in scan.words(_SETS):
        routes = (
            word.parent
            if word.parent and word.parent.child_by_field_name("method") == word
            else word
        )
        call = routes if routes.child_by_field_name("block") else routes.parent
        block = call and call.child_by_field_name("block")
        if call is None or block is None:
            continue
        owner, term = routes.child_by_field_name("receiver"), 0
        written = scan.string(owner).removeprefix("::")
        if owner is not None and owner.type in ("constant", "scope_resolution"):
            term = scan.term(owner)
        elif not written.endswith(("app", "application")):
            opening = context_of(scan.declared).frame_at(word.start_byte).opening
            if owner is not None or (opening is None and call == routes):
                continue
            term = opening.whole if opening else 0
        sets.add(call)
        before = [lower(scan, it) for it in _set_up(call)]
        code = Code("do", written, (*before, lower(scan, block.child_by_field_name("body"))))
        _note(scan, "set", call, term, code)
    return sets


def _set_up(call: Node) -> list[Node]:
    """The assignments and methods above a call, unless it is inside a method or a block."""
    found: list[Node] = []
    holder = call.parent
    while holder is not None and holder.type in ("program", "then", "if", "unless", "else"):
        earlier = (it for it in children_of(holder) if it.end_byte <= call.start_byte)
        found[:0] = [it for it in earlier if it.type in _SETTING_UP]
        holder = holder.parent
    return found[-limits.EXPRESSION_DEPTH :]


def _may_declare(scan: Scan, call: Node, name: str, home: Node) -> bool:
    """Tests send requests with the same words, but give them neither a block nor an action."""
    receiver = call.child_by_field_name("receiver")
    has_block = call.child_by_field_name("block") is not None
    if receiver is not None:
        return has_block and scan.parameter(receiver) is not None
    arguments = scan.string(call.child_by_field_name("arguments"))
    if name in ("register", "run", "use", "mount"):
        return re.match(r"[(:]*+[A-Z]", arguments) is not None
    if _ONLY_DECLARING.fullmatch(name):
        return True
    is_outermost = home.type not in _HOMES
    return has_block or is_outermost or re.search(r"\w#\w|\bto:|\baction:", arguments) is not None


def _home(scan: Scan, call: Node, sets: set[Node]) -> Node | None:
    """The class, method or file that a call is in. None if a route set or a test holds it."""
    node = call
    for _ in range(limits.EXPRESSION_DEPTH):
        parent = node.parent
        if parent is None or node.type in _HOMES:
            return node
        if node.type == "call" and (
            node in sets or scan.string(node.child_by_field_name("method")) in _EXAMPLES
        ):
            return None
        node = parent
    return None
