"""What Python's calls tell beside their callee: named arguments, and tests of a variable's type."""

import re
from typing import Final

from thrice.extractor.native.core import Node
from thrice.extractor.reading.expressions import Expressions
from thrice.extractor.reading.narrowing import narrow
from thrice.extractor.reading.nodes import Marks, children_of
from thrice.extractor.reading.records import AS_KEY, INSTANCE, LABEL
from thrice.extractor.reading.rules import branching
from thrice.extractor.reading.scopes import Origin

BRANCHING: Final = branching(
    choices="if_statement elif_clause conditional_expression",
    loops="for_statement while_statement",
    others="try_statement case_clause boolean_operator",
    functions="function_definition lambda",
    exits="return_statement raise_statement",
)
_TEST = re.compile(rb"isinstance\(|type\(\w+\) (?:is|==|in) ")
# These make a copy of their first argument, or of their receiver, with other fields.
_COPIERS = (b"replace", b"dataclasses.replace", b"evolve", b"attr.evolve", b"attrs.evolve")
_OWN_COPIER = b"._replace"


def find_uses(expressions: Expressions, marks: Marks) -> None:
    declared = expressions.declared
    source, labels = declared.source, marks["use.own.label"]
    if tests := {it.start() for it in _TEST.finditer(source)}:
        for callee in marks["role.call"]:
            if callee.start_byte in tests and callee.type == "identifier":
                _test(expressions, callee)
    # Finding a node's parent is slow, so each list of arguments is looked up once.
    owners: dict[int, int] = {}
    for label in sorted(labels, key=lambda it: it.start_byte):
        if (name := label.child_by_field_name("name")) is None:
            continue
        if label.id not in owners and (listed := label.parent) is not None:
            owner = _built(expressions, listed)
            owners.update(dict.fromkeys([it.id for it in listed.named_children], owner))
        term = declared.terms.add(LABEL, owners.get(label.id, 0), declared.claim(name))
        declared.extra_uses.append((name.start_byte, term, AS_KEY))


def _built(expressions: Expressions, arguments: Node) -> int:
    """The term whose fields the named arguments of a call may be."""
    callee = arguments.prev_named_sibling
    if callee is not None and callee.type == "subscript":
        callee = callee.child_by_field_name("value")
    text = b"" if callee is None else expressions.declared.text(callee)
    if text in _COPIERS:
        return expressions.term(arguments.named_child(0))
    if callee is not None and text.endswith(_OWN_COPIER):
        return expressions.term(callee.child_by_field_name("object"))
    return expressions.term(callee)


def _test(expressions: Expressions, callee: Node) -> None:
    call = callee.parent
    arguments = children_of(call and call.child_by_field_name("arguments"))
    if call is not None and len(arguments) == 2 and arguments[0].type == "identifier":
        narrow(expressions.declared, call, arguments[0], _classes(arguments[1]), BRANCHING)
    elif call is not None and len(arguments) == 1 and (test := call.parent) is not None:
        holds = not any("not" in it.type for it in test.children)
        kinds = _classes(test.named_children[-1])
        narrow(expressions.declared, test, arguments[0], kinds, BRANCHING, holds=holds)


def _classes(node: Node) -> tuple[Origin, ...]:
    """One class, or several as in `(A, B)` and `A | B`."""
    pending, found = [node], []
    for it in pending:
        if it.type in ("tuple", "binary_operator"):
            pending += children_of(it)
        else:
            found.append(Origin(None, it, (INSTANCE,)))
    return tuple(found)
