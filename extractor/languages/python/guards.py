"""Which statements never run when their module is imported, such as those for a type checker."""

import re

from thrice.extractor.native.core import Node
from thrice.extractor.reading.captures import Declarer

_FLAGS = (b"TYPE_CHECKING", b"MYPY")
_AS_A_SCRIPT = {b"__name__", b"__main__"}
_CONSTANTS = {b"False": False, b"0": False, b"True": True, b"1": True}
_DEEPEST = 20


def is_never_run(declarer: Declarer, statement: Node) -> bool:
    if declarer.source[statement.start_byte - 1 : statement.start_byte] in (b"", b"\n"):
        return False
    inner = statement
    for _ in range(_DEEPEST):
        outer = inner.parent
        if outer is None:
            break
        if outer.type == "if_statement" and _is_skipped(declarer, outer, inner):
            return True
        inner = outer
    return False


def _is_skipped(declarer: Declarer, statement: Node, branch: Node) -> bool:
    for clause in (statement, *statement.children_by_field_name("alternative")):
        truth = _truth(declarer, clause.child_by_field_name("condition"), _DEEPEST)
        if branch in (clause, clause.child_by_field_name("consequence")):
            return truth is False
        if truth:
            return True
    return False


def _truth(declarer: Declarer, node: Node | None, depth: int) -> bool | None:
    """What a condition is on every import; None if that depends on the run."""
    if node is None or not depth:
        return None
    if node.type in ("identifier", "attribute"):
        return False if _is_flag(declarer, declarer.text(node)) else None
    if node.type in ("true", "false", "integer"):
        return _CONSTANTS.get(declarer.text(node))
    if node.type in ("parenthesized_expression", "not_operator"):
        truth = _truth(declarer, next(iter(node.named_children), None), depth - 1)
        return truth if truth is None or node.type != "not_operator" else not truth
    if node.type not in ("boolean_operator", "comparison_operator") or node.child_count != 3:
        return None
    left, operator, right = node.children
    sides = [_truth(declarer, it, depth - 1) for it in (left, right)]
    if operator.type in ("and", "or"):
        deciding = operator.type == "or"
        return deciding if deciding in sides else None if None in sides else not deciding
    # A script is a module of its own, so what only it imports does not lead back to it.
    if {declarer.text(it).strip(b"'\"") for it in (left, right)} == _AS_A_SCRIPT:
        sides = [True, False]
    if None in sides or operator.type not in ("==", "is", "!=", "is not"):
        return None
    return (sides[0] == sides[1]) == (operator.type in ("==", "is"))


def _is_flag(declarer: Declarer, name: bytes) -> bool:
    if name.rpartition(b".")[2] in _FLAGS:
        return True
    return name in re.findall(rb"TYPE_CHECKING +as +(\w+)", declarer.source)
