"""Find where a test of a variable's type, such as `x instanceof C`, is known to hold or to fail."""

from __future__ import annotations

from thrice.extractor.model import limits
from thrice.extractor.native.core import Node
from thrice.extractor.reading.declarations import Declarations
from thrice.extractor.reading.reaching import ends_early
from thrice.extractor.reading.rules import Branching
from thrice.extractor.reading.scopes import Narrowing, Origin

_NOT = frozenset(("!", "not"))
_AND = frozenset(("&&", "and"))
_OR = frozenset(("||", "or"))
_PARENTHESES = ("parenthesized_expression", "parenthesized_statements")
_MODIFIERS = ("if_modifier", "unless_modifier")


def narrow(
    declared: Declarations,
    test: Node,
    name: Node,
    types: tuple[Origin, ...],
    rules: Branching,
    *,
    holds: bool = True,
    tags: tuple[bytes, ...] = (),
) -> None:
    """`holds` is False for a test that is true where the variable is not of the types."""

    def note(start: int, end: int, outcome: bool | None) -> None:
        if outcome is not None and start < end:
            declared.narrow(declared.text(name), Narrowing(start, end, types, outcome, tags))

    # What is known of the variable where the expression so far is true, and where it is false.
    if_true: bool | None = holds
    if_false: bool | None = not holds
    for _ in range(limits.EXPRESSION_DEPTH):
        if (parent := test.parent) is None:
            return
        words = {it.type for it in parent.children if not it.is_named}
        if words & _NOT and parent.named_child_count == 1:
            if_true, if_false = if_false, if_true
        elif words & _AND:
            note(test.end_byte, parent.end_byte, if_true)
            if_false = None
        elif words & _OR:
            note(test.end_byte, parent.end_byte, if_false)
            if_true = None
        elif parent.type not in _PARENTHESES:
            break
        test = parent
    else:
        return
    after = (parent.end_byte, (parent.parent or parent).end_byte)
    if "unless" in words:
        if_true, if_false = if_false, if_true
    if "assert" in words:
        note(*after, if_true)
    elif test == parent.child_by_field_name("condition"):
        body = parent.child_by_field_name("consequence") or parent.child_by_field_name("body")
        if body is not None:
            note(*body.byte_range, if_true)
            if parent.type not in rules.loops and parent.type not in _MODIFIERS:
                note(body.end_byte, parent.end_byte, if_false)
            if parent.type == "elif_clause" or ends_early(body, rules):
                note(*after, if_false)
    elif (
        words >= {"if", "else"} and parent.named_child_count == 3 and test == parent.named_child(1)
    ):
        note(parent.start_byte, test.start_byte, if_true)
        note(test.end_byte, parent.end_byte, if_false)
