"""What calls give and pass on: the methods of arrays, sets and maps, and tests of a type."""

import re
from functools import reduce
from typing import Final

from thrice.extractor.native.core import Node
from thrice.extractor.reading.captures import Declarer
from thrice.extractor.reading.expressions import Expressions
from thrice.extractor.reading.narrowing import narrow
from thrice.extractor.reading.nodes import children_of, first_named
from thrice.extractor.reading.overloads import shape_of
from thrice.extractor.reading.records import INSTANCE, ITEM, MANY, UNKNOWN
from thrice.extractor.reading.rules import branching
from thrice.extractor.reading.scopes import Narrowing, Origin

BRANCHING: Final = branching(
    choices="if_statement ternary_expression",
    loops="for_statement for_in_statement while_statement do_statement",
    others="try_statement switch_body binary_expression",
    functions="arrow_function function_expression function_declaration method_definition",
    exits="return_statement throw_statement",
)
VISITS: Final = re.compile(
    rb"\.(?:every|filter|find(?:Last)?(?:Index)?|flatMap|forEach|map|reduce|some|sort)(?=\(\s*[(\w])"
)
TESTS: Final = re.compile(rb" instanceof ")
TAGS: Final = re.compile(rb"""\.\w+(?= [!=]==? ['"A-Z]|\) \{\s*case )""")
GUARDS: Final = re.compile(rb"is(?<!\wis)[A-Z]\w*(?=\([\w$]+\))")
# A member of a function: the type that its argument has if it returns true.
GUARDED: Final = b"(is"
# How many of the values that are merged into one object are read.
MOST_MERGED: Final = 4

_GIVES_ONE = frozenset(b"at find findLast get pop shift".split())
_GIVES_MANY = frozenset(b"concat filter reverse slice sort splice toSorted values".split())


def result(expressions: Expressions, node: Node) -> int:
    terms, callee = expressions.terms, node.child_by_field_name("function")
    listed, source = node.child_by_field_name("arguments") or node, expressions.declared.source
    shape = shape_of(source, listed.start_byte, listed.named_child_count)
    called = terms.call(expressions.term(callee), shape)
    if source.endswith(b"Object.assign", 0, listed.start_byte):
        return reduce(
            terms.any_of, map(expressions.term, children_of(listed)[:MOST_MERGED]), UNKNOWN
        )
    method = callee and callee.child_by_field_name("property")
    name = b"" if method is None else expressions.declared.text(method)
    if callee is None or (name not in _GIVES_ONE and name not in _GIVES_MANY):
        return called
    receiver = callee.child_by_field_name("object")
    # An item of a class is that class to the linker, which `Registry.get()` is not.
    if (
        receiver is None
        or expressions.declared.source[receiver.start_byte : receiver.start_byte + 1].isupper()
    ):
        return called
    item = terms.apply(ITEM, expressions.term(receiver))
    return terms.either(called, item if name in _GIVES_ONE else terms.apply(MANY, item))


def lend_elements(declarer: Declarer, method: Node) -> None:
    """Tell the callback of `items.map(...)` what its parameters are."""
    callee = method.parent
    arguments = callee and callee.next_named_sibling
    function = arguments and first_named(arguments)
    if callee and function and function.type in ("arrow_function", "function_expression"):
        item = Origin(None, callee.child_by_field_name("object"), (ITEM,))
        given = {b"sort": [item, item], b"reduce": [Origin(), item]}
        declarer.lent[function.end_byte] = given.get(declarer.text(method), [item])


def instance_test(declarer: Declarer, name: Node) -> None:
    test = name.parent
    if test is not None and test.type == "binary_expression":
        kind = Origin(None, test.child_by_field_name("right"), (INSTANCE,))
        narrow(declarer, test, name, (kind,), BRANCHING)


def guard_test(declarer: Declarer, callee: Node) -> None:
    call, arguments = callee.parent, callee.next_named_sibling
    name = arguments and first_named(arguments)
    if call is not None and name is not None and call.type == "call_expression":
        narrow(declarer, call, name, (Origin(None, callee, (GUARDED,)),), BRANCHING)


def tag_of(declarer: Declarer, field: Node, value: Node) -> bytes:
    """The member that a type has if its field is declared to hold just this value."""
    return b"%b=%b" % (declarer.text(field), declarer.text(value).strip(b"\"'"))


def tag_test(declarer: Declarer, field: Node) -> None:
    """`shape.kind === "circle"`, or `switch (shape.kind)`."""
    access = field.parent
    name, test = access and access.child_by_field_name("object"), access and access.parent
    if name is None or test is None or name.type != "identifier":
        return
    if (value := test.child_by_field_name("right")) and value != access:
        holds = test.children[1].type.startswith("=")
        narrow(
            declarer, test, name, (), BRANCHING, holds=holds, tags=(tag_of(declarer, field, value),)
        )
    elif test.parent is not None and test.parent.type == "switch_statement":
        tags: tuple[bytes, ...] = ()
        for case in children_of(test.parent.child_by_field_name("body")):
            if (value := case.child_by_field_name("value")) is None:
                break
            tags += (tag_of(declarer, field, value),)
            if case.named_child_count > 1:
                narrowing = Narrowing(value.end_byte, case.end_byte, (), True, tags)
                declarer.narrow(declarer.text(name), narrowing)
                tags = ()
