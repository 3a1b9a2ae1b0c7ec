"""The keys of object literals and JSX props, as members of the type that their place expects."""

import re
from functools import partial

from thrice.extractor.languages.javascript.calls import MOST_MERGED
from thrice.extractor.model import limits
from thrice.extractor.native.core import Node
from thrice.extractor.reading.captures import Declarer
from thrice.extractor.reading.declarations import Declarations
from thrice.extractor.reading.expressions import Expressions
from thrice.extractor.reading.nodes import children_of, first_named
from thrice.extractor.reading.records import (
    AS_KEY,
    AS_SHORTHAND,
    ELEMENT,
    ITEM,
    MEMBER,
    OR_ELSE,
    OR_INSIDE,
    PARAMETER,
    UNKNOWN,
)
from thrice.extractor.reading.scopes import Origin

SHORTHAND = "shorthand_property_identifier"

_COMPONENT_TYPE = re.compile(rb"[:\s]*(?:React\.)?(?:V?FC|FunctionComponent|(?:Pure)?Component)\b")
_FUNCTIONS = frozenset(
    ("arrow_function", "function_declaration", "function_expression", "method_definition")
)
_PASSING = frozenset(
    (
        "parenthesized_expression",
        "ternary_expression",
        "binary_expression",
        "jsx_expression",
        "await_expression",
        "spread_element",
    )
)
_DECLARING = frozenset(
    ("variable_declarator", "public_field_definition", "required_parameter", "optional_parameter")
)
_ADDING = (b"push", b"unshift", b"add", b"set")
_PASSED = re.compile(rb"(?:= |\(|, |return )([\w$]++)(?=[;,)\r\n]| \})")
_SOON = 2000


class _Merged(dict[int, list[Node]]):
    """By the id of a literal."""

    def __init__(self, _: Declarations) -> None:
        super().__init__()


def use_keys(declarer: Declarer, literal: Node, *, is_typed: bool, are_exports: bool) -> None:
    """With `are_exports`, a key that repeats its value's name changes with that value."""
    for entry in literal.named_children:
        kind = entry.type
        if kind == SHORTHAND:
            if are_exports:
                declarer.late_uses.append((entry.start_byte, partial(_term_of, entry), AS_KEY))
            else:
                _use(declarer, literal, entry, AS_SHORTHAND, is_typed=is_typed)
        elif kind == "pair":
            key, value = entry.child_by_field_name("key"), entry.child_by_field_name("value")
            if are_exports and key and value and declarer.text(key) == declarer.text(value):
                declarer.late_uses.append((key.start_byte, partial(_term_of, value), AS_KEY))
            elif is_typed and key is not None and key.type in ("property_identifier", "string"):
                _use(declarer, literal, key, AS_KEY, is_typed=True)
        elif (
            is_typed and kind == "method_definition" and (key := entry.child_by_field_name("name"))
        ):
            _use(declarer, literal, key, AS_KEY, is_typed=True)


def _term_of(node: Node, expressions: Expressions) -> int:
    return expressions.term(node)


def _use(declarer: Declarer, literal: Node, key: Node, role: int, *, is_typed: bool) -> None:
    name = declarer.text(key).strip(b"\"'")
    declarer.late_uses.append(
        (key.start_byte, partial(_key, literal if is_typed else None, name), role)
    )


def _key(literal: Node | None, name: bytes, expressions: Expressions) -> int:
    terms = expressions.terms
    if literal is None:
        return terms.add(MEMBER, UNKNOWN, name)
    wanted = expected(expressions, literal)
    key = terms.add(MEMBER, wanted, name)
    # A type that is expected decides, even one that was not worked out.
    for other in () if wanted else _merged_with(expressions, literal):
        if holder := expressions.term(other):
            key = terms.add(OR_ELSE, key, terms.add(MEMBER, holder, name))
    return key


def _merged_with(expressions: Expressions, literal: Node) -> list[Node]:
    """The values whose entries replace a literal's or are replaced by them."""
    known = expressions.declared.context(_Merged)
    if literal.id not in known:
        spread = (first_named(it) for it in literal.named_children if it.type == "spread_element")
        others = list(filter(None, spread))
        listed = literal.parent
        if listed is not None and _is_assign(expressions, listed):
            others += [it for it in children_of(listed) if it.type != "object"]
        known[literal.id] = others[:MOST_MERGED]
    return known[literal.id]


def _is_assign(expressions: Expressions, listed: Node) -> bool:
    source = expressions.declared.source
    return listed.type == "arguments" and source.endswith(b"Object.assign", 0, listed.start_byte)


def implemented(expressions: Expressions, parameters: Node) -> int:
    """What a function's place declares it to be. Its parameters have the types given there."""
    function = parameters.parent
    if function is None or function.type != "method_definition":
        return UNKNOWN if function is None else expected(expressions, function)
    literal, key = function.parent, function.child_by_field_name("name")
    is_literal = literal is not None and literal.type == "object"
    holder = expected(expressions, literal) if literal and is_literal else UNKNOWN
    if key is None or not holder:
        return UNKNOWN
    return expressions.terms.add(MEMBER, holder, expressions.declared.text(key))


def use_satisfied(declarer: Declarer, written: Node, value: Node) -> None:
    """In `x: { a: T } = {...} satisfies U`, the member `a` is also that of `U`."""
    inline = first_named(written)
    if value.type == "satisfies_expression" and inline is not None and inline.type == "object_type":
        for member in inline.named_children:
            if (name := member.child_by_field_name("name")) is not None:
                origin = Origin(value.named_children[-1], None, (declarer.text(name),))
                declarer.extra_uses.append((name.start_byte, origin, AS_KEY))


def use_props(declarer: Declarer, tag: Node, component: Node) -> None:
    for attribute in tag.children_by_field_name("attribute"):
        name = first_named(attribute)
        if name is not None and name.type == "property_identifier":
            origin = Origin(None, component, (PARAMETER % 0, declarer.text(name)))
            declarer.extra_uses.append((name.start_byte, origin, AS_KEY))


def props_of(declarer: Declarer, written: Node | None) -> Node | None:
    """The `Props` of `FC<Props>`, and of the base `Component<Props>`."""
    if written is None or not _COMPONENT_TYPE.match(declarer.source, written.start_byte):
        return None
    inner = first_named(written) if written.type == "type_annotation" else written
    listed = inner and (inner.child_by_field_name("type_arguments") or inner.next_named_sibling)
    return first_named(listed) if listed is not None and listed.type == "type_arguments" else None


def expected(expressions: Expressions, node: Node, depth: int = 0) -> int:
    """A value of the type that an expression's place declares for it."""
    known = expressions.declared.settled
    if -node.id not in known:
        parent = node.parent if depth < limits.EXPRESSION_DEPTH else None
        known[-node.id] = (
            UNKNOWN if parent is None else _within(expressions, node, parent, depth + 1)
        )
    return known[-node.id]


def _within(expressions: Expressions, node: Node, parent: Node, depth: int) -> int:
    kind, terms, declared = parent.type, expressions.terms, expressions.declared
    if kind in _PASSING:
        return expected(expressions, parent, depth)
    if kind in _DECLARING:
        written = parent.child_by_field_name("type")
        if written is None and kind == "variable_declarator" and node.type == "object":
            return _passed_on(expressions, parent, depth)
        return _typed(expressions, written)
    if kind in ("as_expression", "satisfies_expression"):
        return _typed(expressions, parent.named_children[-1]) or expected(
            expressions, parent, depth
        )
    if kind == "array":
        return terms.apply(ELEMENT, expected(expressions, parent, depth))
    if kind == "pair":
        key, literal = parent.child_by_field_name("key"), parent.parent
        holder = expected(expressions, literal, depth) if literal is not None else UNKNOWN
        if not holder or key is None:
            return UNKNOWN
        member = terms.add(MEMBER, holder, declared.text(key).strip(b"\"'"))
        return terms.add(OR_INSIDE, member, terms.add(ITEM, holder))
    if kind in ("assignment_expression", "augmented_assignment_expression"):
        return expressions.term(parent.child_by_field_name("left"))
    if _is_assign(expressions, parent) and parent.parent is not None:
        return expected(expressions, parent.parent, depth)
    # A stretch with a syntax error is no argument.
    if kind == "arguments" and not node.is_extra:
        return _parameter(expressions, parent, children_of(parent).index(node))
    if kind == "jsx_attribute" and (tag := parent.parent) is not None:
        component = expressions.term(tag.child_by_field_name("name"))
        return terms.follow(component, (PARAMETER % 0, declared.text(parent.children[0])))
    is_result = kind in ("return_statement", "arrow_function")
    return _result(expressions, parent, depth) if is_result else UNKNOWN


def _passed_on(expressions: Expressions, declarator: Node, depth: int) -> int:
    """A literal must fit the places that its variable is soon assigned, passed or returned to."""
    declared, name = expressions.declared, declarator.child_by_field_name("name")
    block = declarator.parent and declarator.parent.parent
    if name is None or block is None or name.type != "identifier":
        return UNKNOWN
    text, start = declared.text(name), declarator.end_byte
    term, own = UNKNOWN, expressions.binding(text, start)
    for found in _PASSED.finditer(declared.source, start, min(block.end_byte, start + _SOON)):
        if found[1] == text and expressions.binding(text, found.start(1)) is own:
            use = block.descendant_for_byte_range(*found.span(1))
            if use is not None and use.type == "identifier":
                term = expressions.terms.either(term, expected(expressions, use, depth))
    return term


def _typed(expressions: Expressions, written: Node | None) -> int:
    return UNKNOWN if written is None else expressions.typed(written)


def _result(expressions: Expressions, node: Node | None, depth: int) -> int:
    for _ in range(limits.EXPRESSION_DEPTH):
        if node is None or node.type in _FUNCTIONS:
            break
        node = node.parent
    written, listed = node and node.child_by_field_name("return_type"), node and node.parent
    if written is None and listed is not None and listed.type == "arguments" and listed.parent:
        is_mapped = expressions.declared.source.endswith(b".map", 0, listed.start_byte)
        whole = expected(expressions, listed.parent, depth) if is_mapped else UNKNOWN
        return expressions.terms.apply(ELEMENT, whole)
    return _typed(expressions, written)


def _parameter(expressions: Expressions, arguments: Node, position: int) -> int:
    call, terms = arguments.parent or arguments, expressions.terms
    callee = call.child_by_field_name("function") or call.child_by_field_name("constructor")
    if callee is None or not (function := expressions.term(callee)):
        return UNKNOWN
    if call.type == "new_expression" or callee.type == "super":
        function = terms.add(MEMBER, function, b"constructor")
    own = terms.add(MEMBER, function, PARAMETER % position)
    method = callee.child_by_field_name("property")
    if method is not None and expressions.declared.text(method) in _ADDING:
        item = terms.apply(ITEM, expressions.term(callee.child_by_field_name("object")))
        return terms.either(own, item)
    return own
