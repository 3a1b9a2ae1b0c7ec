"""Kotlin's calls: what each one calls, with how many arguments, and what its lambda gets."""

from thrice.extractor.languages.jvm import imports, library, names
from thrice.extractor.languages.jvm.kotlin.locals import INVOKED, PASSED, lend
from thrice.extractor.languages.jvm.members import call_probe, spelling
from thrice.extractor.native.core import Node
from thrice.extractor.reading.captures import Declarer
from thrice.extractor.reading.nodes import Captures, first_named
from thrice.extractor.reading.records import (
    AS_CALLEE,
    YIELDED,
)
from thrice.extractor.reading.scopes import Origin, Scope

# The grammar can take `a + f(x)` for a call of `a + f`.
_OPERATORS = (
    "additive multiplicative comparison equality conjunction disjunction elvis range infix check"
    " prefix spread"
)
_OPERATIONS = frozenset(f"{name}_expression" for name in _OPERATORS.split())


def last_named(node: Node) -> Node | None:
    count = node.named_child_count
    return node.named_child(count - 1) if count else None


def selection(node: Node) -> tuple[Node | None, Node | None]:
    """The receiver and the name of `a.b`."""
    parts = node.named_children
    if not parts:
        return None, None
    suffix = parts[-1]
    count = suffix.named_child_count
    name = suffix.named_child(count - 1) if count and suffix.type == "navigation_suffix" else None
    return parts[0], name if name is not None and name.type == "simple_identifier" else None


def read_call(declarer: Declarer, node: Node, captures: Captures) -> None:
    parts = node.named_children
    if not parts or declarer.traits.get(node.id) == "inner":
        return
    callee: Node | None = parts[0]
    kind, pieces = parts[0].type, parts[-1].named_children
    if kind == "call_expression" and pieces and pieces[0].type == "annotated_lambda":
        # The grammar can take `f(x) { ... }` for two calls.
        declarer.traits[parts[0].id] = "inner"
        pieces = (last_named(parts[0]) or parts[0]).named_children + pieces
        callee = first_named(parts[0])
    while callee is not None and (kind := callee.type) in _OPERATIONS:
        callee = last_named(callee)
    if callee is None:
        return
    count, listed, function = 0, None, None
    for piece in pieces:
        if piece.type == "value_arguments":
            listed, size = piece, piece.named_child_count
            # Comments are named children too. The count of all children shows if there is one.
            is_plain = not size or piece.child_count == 2 * size + 1
            count += size if is_plain and not piece.has_error else len(_arguments(piece))
        elif piece.type == "annotated_lambda":
            count, function = count + 1, last_named(piece)
    if function is not None:
        lend(declarer, function, b"it", Origin(None, callee, (PASSED,)))
    if kind == "simple_identifier":
        _use_callee(declarer, callee, count)
        if function is not None and listed is not None and declarer.text(callee) == b"with":
            for first in _arguments(listed)[:1]:
                lend(declarer, function, names.THIS, Origin(None, last_named(first)))
    elif kind == "navigation_expression":
        declarer.traits[callee.id] = call_probe(count).decode()
        if function is not None:
            _lend_receiver(declarer, callee, function)


def _arguments(listed: Node) -> list[Node]:
    return [it for it in listed.named_children if it.type == "value_argument"]


def _use_callee(declarer: Declarer, name: Node, count: int) -> None:
    text, start, probe = spelling(declarer, name), name.start_byte, call_probe(count)
    if start in declarer.claimed:
        return
    declarer.claimed.add(start)
    declarer.traits[name.id] = probe.decode()
    scope = declarer.scopes.current
    if not names.is_local(declarer, text, start) or not calls_value(scope, text, probe, start):
        declarer.extra_uses.append((start, Origin(None, name), AS_CALLEE))
    else:
        declarer.locals.append(start)


def calls_value(scope: Scope | None, name: bytes, probe: bytes, offset: int) -> bool:
    """Whether `name(...)` invokes a variable, in a scope where a variable has that name."""
    has_receiver = False
    while scope is not None:
        if name + probe in scope.names or name + imports.HOLDERS in scope.names:
            return False
        if (held := scope.names.get(name + INVOKED)) and held[0].at <= offset:
            return True
        has_receiver = has_receiver or names.THIS in scope.names
        scope = scope.parent
    return not has_receiver


def _lend_receiver(declarer: Declarer, callee: Node, function: Node) -> None:
    receiver, name = selection(callee)
    text = b"" if name is None else declarer.text(name)
    if text in (b"apply", b"run"):
        lend(declarer, function, names.THIS, Origin(None, receiver))
    elif text in library.PASSES_RECEIVER:
        lend(declarer, function, b"it", Origin(None, receiver))
    elif text in library.PASSES_EACH:
        lend(declarer, function, b"it", Origin(None, receiver, (YIELDED,)))
    elif text in library.PASSES_SECOND:
        lend(declarer, function, b"second", Origin(None, receiver, (YIELDED,)))
