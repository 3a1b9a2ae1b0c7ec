"""What Kotlin's expressions use, and the values they have."""

import re
from operator import attrgetter

from thrice.extractor.languages.jvm import imports, library, names, values
from thrice.extractor.languages.jvm.kotlin import misreadings
from thrice.extractor.languages.jvm.kotlin.calls import (
    calls_value,
    last_named,
    read_call,
    selection,
)
from thrice.extractor.languages.jvm.kotlin.locals import GIVES_TYPE
from thrice.extractor.languages.jvm.kotlin.types import type_in, typed
from thrice.extractor.languages.jvm.members import (
    CALLED,
    EXTENDS,
    GETTER,
    SETTER,
    VALUE,
    call_probe,
    spelling,
)
from thrice.extractor.native.core import Node
from thrice.extractor.reading import expressions as forms
from thrice.extractor.reading.annotations import AccessPath
from thrice.extractor.reading.captures import Declarer
from thrice.extractor.reading.declarations import Declarations
from thrice.extractor.reading.expressions import Expressions, Form
from thrice.extractor.reading.nodes import Captures, first_named
from thrice.extractor.reading.records import (
    APPLIED,
    AS_CALLEE,
    AS_TYPE,
    AS_VALUE,
    CALL,
    GIVEN,
    ITEM,
    KEYED,
    LITERAL,
    MANY,
    MEMBER,
    PREFERRED,
    SUPER,
    UNKNOWN,
)
from thrice.extractor.reading.scopes import MEMBERS, Origin, Scope
from thrice.extractor.reading.syntax import Hook

# The keyword `enum` stands for the library's class that every enum extends.
_LITERALS = (
    *("integer_literal", "long_literal", "real_literal", "boolean_literal", "hex_literal"),
    *("string_literal", "character_literal", "enum"),
)
_LONGEST_TARGET = 16
_STANDARD = re.compile(
    rb"kotlin\.(?:collections|comparisons|io|math|ranges|sequences|system|test|text)"
)
_ASSIGNED = re.compile(rb" *=(?!=)")

# The id of the node `a.b`, then `a`, and the text and the offset of `b`.
_Access = tuple[int, Node, bytes, int]


def _name(expressions: Expressions, node: Node) -> int:
    declared, start = expressions.declared, node.start_byte
    text, trait = spelling(declared, node), declared.traits.get(node.id)
    if trait is None:
        return this(expressions, node) if text == names.THIS else _bare(expressions, text, start)
    if trait == "infix":
        receiver = expressions.term(node.prev_named_sibling)
        return _member(expressions, receiver, text, call_probe(1), start)
    probe, scope = trait.encode(), declared.scopes.at(start)
    if text[:1].isupper():
        if names.find(scope, text + probe, start)[0] is None:
            return names.bare(expressions, text, VALUE, start, sort=CALLED)
        is_value = False
    else:
        is_value = names.find(scope, text, start)[0] is not None and (
            imports.is_renamed(declared, text) or calls_value(scope, text, probe, start)
        )
    return names.bare(expressions, text, VALUE if is_value else probe, start)


def _bare(expressions: Expressions, name: bytes, offset: int) -> int:
    return names.bare(expressions, name, VALUE, offset)


def prefer_accessors(expressions: Expressions, uses: list[Node]) -> None:
    """A class that extends one of Java's reads and sets its properties by their bare names."""
    declared, terms = expressions.declared, expressions.terms
    for node in uses if any(it.bases for it in declared.drafts) else ():
        start, end = node.byte_range
        scope, name = declared.scopes.at(start), declared.source[start:end]
        if not (scope.receiver and name[:1].islower()) or start in declared.claimed:
            continue
        is_heir = declared.drafts[terms.parts(scope.receiver)[1]].bases
        if is_heir and node.id not in declared.traits and names.find(scope, name, start)[0] is None:
            key = name + (SETTER if _ASSIGNED.match(declared.source, end) else GETTER)
            own = _name(expressions, node)
            declared.settled[node.id] = terms.add(
                PREFERRED, own, terms.add(MEMBER, scope.receiver, key)
            )


def receiver_value(expressions: Expressions, node: Node | None) -> int:
    """What stands before a dot, as its smart casts leave it."""
    declared, term = expressions.declared, expressions.term(node)
    if expressions.terms.parts(term)[0] == PREFERRED:
        # A Java getter that is read as a property stands for its result.
        term = expressions.terms.either(expressions.terms.add(CALL, term), term)
    if node is None or not declared.narrowings or node.named_child_count:
        return term
    return expressions.narrowed(declared.text(node), term, 0, node.start_byte)


def _member(expressions: Expressions, holder: int, name: bytes, probe: bytes, offset: int) -> int:
    """A member of the holder, else an extension that is in scope, else one of the holder's type."""
    declared, terms = expressions.declared, expressions.terms
    if name[:1].isupper():
        probe = VALUE
    own = terms.add(MEMBER, holder, name + probe) if holder > LITERAL else UNKNOWN
    if name in library.ON_EVERYTHING:
        return terms.add(MEMBER, terms.either(own, LITERAL), name)
    if name not in library.COMMON_MEMBERS:
        binding, home = names.find(declared.scopes.at(offset), name + EXTENDS, offset)
        if binding is not None and home is not None and home.parent is not None:
            if home.sort != MEMBERS:
                return expressions.bound(binding)
            own = terms.either(own, home.receiver)
        elif imports.is_renamed(declared, name):
            return _bare(expressions, name, offset)
        else:
            own = terms.either(
                own, imports.extension_holder(declared, name, is_value=probe == VALUE)
            )
    term = terms.add(MEMBER, terms.either(own, holder), name)
    if holder and name not in library.COMMON_MEMBERS:
        term = terms.add(APPLIED, term, holder)
    if probe == VALUE and holder > LITERAL and name[:1].islower():
        is_set = _ASSIGNED.match(declared.source, offset + len(name))
        accessor = terms.add(MEMBER, holder, name + (SETTER if is_set else GETTER))
        return terms.add(PREFERRED, term, accessor)
    return term


def claim_members(declared: Declarations, nodes: list[Node]) -> list[_Access]:
    """Take the names after dots, outer ones first, since one may end the name of a package."""
    source, claimed, found = declared.source, declared.claimed, []
    for node in sorted(nodes, key=attrgetter("end_byte"), reverse=True):
        receiver, name = selection(node)
        if receiver is None or name is None:
            continue
        start, end = name.byte_range
        if start in claimed or start == end:
            continue
        claimed.add(start)
        text = source[start:end]
        if text != b"class":
            text = text.strip(b"`")
            if text[:1].isupper():
                names.settle_qualified(declared, node, receiver.end_byte, name, False)
            elif node.id in declared.traits and _is_package(declared, receiver):
                names.settle_qualified(declared, node, receiver.end_byte, name, True)
            found.append((node.id, receiver, text, start))
    return found


def _is_package(declared: Declarations, receiver: Node) -> bool:
    """Only its start tells the package in `kotlin.io.println()` from a chain of properties."""
    own = declared.notes.get("package", ("",))[0].encode()
    start, end = receiver.byte_range
    is_own = b"." in own and end - start == len(own) and declared.source.startswith(own, start)
    return is_own or _STANDARD.fullmatch(declared.source, start, end) is not None


def use_members(expressions: Expressions, accesses: list[_Access]) -> None:
    declared = expressions.declared
    traits, settled, uses = declared.traits, declared.settled, declared.extra_uses
    # Inner ones first, so that a long chain never recurses.
    for number, receiver, text, start in reversed(accesses):
        trait, term = traits.get(number), settled.get(number)
        if term is None:
            probe = VALUE if trait is None else trait.encode()
            holder = receiver_value(expressions, receiver)
            term = _member(expressions, holder, text, probe, start)
            settled[number] = term if trait else _or_held(expressions, term, holder, text)
        uses.append((start, term, AS_VALUE if trait is None else AS_CALLEE))


def _or_held(expressions: Expressions, term: int, holder: int, name: bytes) -> int:
    """An entry's `value` and a mapping's `values` are a library's, but may hold values of ours."""
    terms = expressions.terms
    if name not in (b"value", b"values") or holder <= LITERAL:
        return term
    item = terms.add(ITEM, holder)
    # It may also be a Java getter, which stands for its result.
    own = terms.either(terms.add(CALL, term), term)
    return terms.either(own, item if name == b"value" else terms.add(MANY, item))


def _selected(expressions: Expressions, node: Node) -> int:
    receiver, name = selection(node)
    if name is None:
        return UNKNOWN
    declared = expressions.declared
    probe = declared.traits.get(node.id, ".").encode()
    holder = receiver_value(expressions, receiver)
    return _member(expressions, holder, spelling(declared, name), probe, name.start_byte)


def _target(declarer: Declarer, node: Node, captures: Captures) -> None:
    """The left of an assignment, which the grammar lists flat: `a`, `[0]`, `.b`."""
    children = node.named_children
    if len(children) == 2:
        for _, _, _, start in claim_members(declarer, [node]):
            declarer.extra_uses.append((start, Origin(None, node), AS_VALUE))
        return
    steps: AccessPath = ()
    for suffix in children[1:_LONGEST_TARGET]:
        name = last_named(suffix)
        if suffix.type == "navigation_suffix" and name is not None:
            text = declarer.claim(name)
            steps += (text + VALUE, text)
            origin = Origin(None, children[0], steps)
            declarer.extra_uses.append((name.start_byte, origin, AS_VALUE))
        else:
            steps += (ITEM,)


def _infix(declarer: Declarer, node: Node, captures: Captures) -> None:
    if misreadings.declare_infix(declarer, node):
        return
    name = node.named_child(1) if node.named_child_count == 3 else None
    if name is not None and name.type == "simple_identifier":
        declarer.traits[name.id] = "infix"
        declarer.claim(name)
        declarer.extra_uses.append((name.start_byte, Origin(None, name), AS_CALLEE))


def _reference(declarer: Declarer, node: Node, captures: Captures) -> None:
    """`Type::name`, `value::name`, `Type::class` or `::name`."""
    holder, name = node.children[0], node.children[-1]
    text = spelling(declarer, holder)
    if holder.is_named and text != names.THIS:
        names.use(declarer, holder, AS_TYPE if name.type == "class" else AS_VALUE)
    if holder.is_named:
        declarer.traits[holder.id] = "value"
    if name.type == "simple_identifier" and not name.is_missing:
        declarer.claim(name)
        declarer.extra_uses.append((name.start_byte, Origin(None, node), AS_VALUE))


def _referred(expressions: Expressions, node: Node) -> int:
    holder, name = node.children[0], node.children[-1]
    if name.type != "simple_identifier":
        return LITERAL
    declared, start = expressions.declared, name.start_byte
    text = spelling(declared, name)
    if holder.is_named:
        is_this = declared.text(holder) == names.THIS
        term = this(expressions, holder) if is_this else expressions.term(holder)
        return expressions.terms.add(MEMBER, term, text)
    is_function = names.find(declared.scopes.at(start), text + CALLED, start)[0] is not None
    return names.bare(expressions, text, CALLED if is_function else VALUE, start, sort=CALLED)


def _result(expressions: Expressions, node: Node) -> int:
    """The types that a call spells out can say more than what it calls declares."""
    callee, declared, terms = first_named(node), expressions.declared, expressions.terms
    plain, suffix = _plain_result(expressions, node), last_named(node)
    listed = suffix and first_named(suffix)
    if callee is None or listed is None:
        return plain
    if listed.type != "type_arguments":
        # The grammar takes a statement that starts with a bracket for the arguments of the last.
        is_apart = b"\n" in declared.source[callee.end_byte : listed.start_byte]
        inner = first_named(listed) if is_apart and listed.type == "value_arguments" else None
        return plain if inner is None else expressions.term(last_named(inner))
    given = expressions.origin(typed(declared, last_named(listed)))
    name = declared.text(callee) if callee.type == "simple_identifier" else b""
    if name in library.MAKES_KEYED or name in library.MAPPINGS:
        return terms.either(plain, terms.apply(KEYED, given))
    if name in library.SEQUENCES:
        return terms.either(plain, terms.apply(MANY, given))
    if not (given and (function := expressions.term(callee))):
        return plain
    return terms.either(terms.add(GIVEN, terms.add(MEMBER, function, GIVES_TYPE), given), plain)


def _plain_result(expressions: Expressions, node: Node) -> int:
    callee, declared, terms = first_named(node), expressions.declared, expressions.terms
    if callee is None:
        return UNKNOWN
    if declared.traits.get(callee.id) == "inner":
        return expressions.term(callee)
    shape = values.shape(expressions, callee, declared.traits.get(callee.id, "").encode())
    if callee.type == "navigation_expression":
        receiver, name = selection(callee)
        text = b"" if name is None else declared.text(name)
        if text in library.GIVES_RECEIVER:
            called = terms.apply(CALL, expressions.term(callee))
            return terms.either(called, expressions.term(receiver))
        return values.result(expressions, expressions.term(callee), receiver, text, shape)
    text = declared.text(callee) if callee.type == "simple_identifier" else b""
    if text == b"apply":
        return this(expressions, callee)
    if text in library.MAKES_MANY:
        return terms.apply(MANY, _element(expressions, node)) or LITERAL
    return terms.call(expressions.term(callee), shape)


def _element(expressions: Expressions, call: Node) -> int:
    """What `listOf<T>()` or `listOf(first, ...)` holds."""
    listed = first_named(last_named(call) or call)
    first = first_named(listed) if listed is not None else None
    if first is not None and first.type == "type_projection":
        return expressions.origin(typed(expressions.declared, first))
    return expressions.term(last_named(first)) if first is not None else UNKNOWN


def this(expressions: Expressions, node: Node) -> int:
    label, start = first_named(node), node.start_byte
    if label is not None:
        return names.labelled_receiver(expressions, spelling(expressions.declared, label), start)
    scope: Scope | None = expressions.declared.scopes.at(start)
    while scope is not None and scope.sort != MEMBERS:
        if names.THIS in scope.names:
            return expressions.bound(scope.names[names.THIS][0])
        scope = scope.parent
    return expressions.receiver(start)


def _super(expressions: Expressions, node: Node) -> int:
    own = expressions.terms.apply(SUPER, expressions.receiver(node.start_byte))
    return _cast(expressions, node) or own


def _cast(expressions: Expressions, node: Node) -> int:
    return expressions.origin(typed(expressions.declared, type_in(node)))


def _either(expressions: Expressions, node: Node) -> int:
    first, last = expressions.term(first_named(node)), expressions.term(last_named(node))
    return expressions.terms.any_of(first, last)


def _item(expressions: Expressions, node: Node) -> int:
    terms, holder = expressions.terms, expressions.term(first_named(node))
    own = terms.follow(holder, (b"get", CALL)) if holder else UNKNOWN
    return terms.either(own, terms.apply(ITEM, holder))


HOOKS: dict[str, Hook] = {
    "kotlin_call": read_call,
    "kotlin_infix": _infix,
    "kotlin_reference": _reference,
    "kotlin_target": _target,
}
FORMS: dict[str, Form] = {
    "simple_identifier": _name,
    "interpolated_identifier": _name,
    "this_expression": this,
    "super_expression": _super,
    "navigation_expression": _selected,
    "directly_assignable_expression": _selected,
    "callable_reference": _referred,
    "call_expression": _result,
    "indexing_expression": _item,
    "as_expression": _cast,
    "postfix_expression": forms.first_child,
    "elvis_expression": _either,
    "if_expression": forms.either("consequence", "alternative"),
    "control_structure_body": forms.first_child,
    **dict.fromkeys(_LITERALS, forms.literal),
}
