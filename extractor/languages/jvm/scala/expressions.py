"""What Scala's expressions use, and the values they have.

A method needs no brackets to be called. So a name has two terms: its *reference*, which is the
symbol it uses, and its value, which for a method is what that returns.
"""

from functools import partial
from operator import attrgetter

from thrice.extractor.languages.jvm import library, names
from thrice.extractor.languages.jvm.members import TYPE, VALUE, call_probe, spelling
from thrice.extractor.languages.jvm.scala import names as scala_names
from thrice.extractor.languages.jvm.scala.locals import lend
from thrice.extractor.languages.jvm.scala.names import SELF_TYPES, ScalaFile
from thrice.extractor.languages.jvm.scala.types import typed
from thrice.extractor.native.core import Node
from thrice.extractor.reading import expressions as forms
from thrice.extractor.reading.captures import Declarer
from thrice.extractor.reading.declarations import Declarations
from thrice.extractor.reading.expressions import Expressions, Form
from thrice.extractor.reading.nodes import Captures, Marks, first_named
from thrice.extractor.reading.records import (
    AS_CALLEE,
    AS_EVALUATED,
    AS_KEY,
    AS_TYPE,
    AS_VALUE,
    CALL,
    ELEMENT,
    ITEM,
    LABEL,
    MANY,
    MEMBER,
    SUPER,
    SYMBOL,
    UNKNOWN,
)
from thrice.extractor.reading.scopes import Origin
from thrice.extractor.reading.syntax import Hook

_NAMES = ("identifier", "operator_identifier", "type_identifier")
_OPERATIONS = ("infix_expression", "postfix_expression")
_KEYWORDS = (b"this", b"super", b"_", b"?")
_LITERALS = "integer_literal floating_point_literal boolean_literal character_literal string unit"
_LONGEST_PATH = 200


def _parts(declared: Declarations, node: Node) -> tuple[Node | None, Node | None]:
    """The receiver and the name of `a.b`, `a b` or `a b c`. In `a :: c`, the receiver is `c`."""
    if node.type == "infix_expression":
        name = node.child_by_field_name("operator")
        is_flipped = name is not None and declared.source.endswith(b":", 0, name.end_byte)
        return node.child_by_field_name("right" if is_flipped else "left"), name
    count = node.named_child_count
    return (node.named_child(0), node.named_child(count - 1)) if count > 1 else (None, None)


def _reference(node: Node, expressions: Expressions) -> int:
    file = expressions.declared.context(ScalaFile)
    term = file.references.get(node.id)
    if term is None:
        refer = _name if node.type in _NAMES else _selection
        term = file.references[node.id] = refer(expressions, file, node)
    return term


def _name(expressions: Expressions, file: ScalaFile, node: Node) -> int:
    declared, offset = expressions.declared, node.start_byte
    text = spelling(declared, node)
    if text in _KEYWORDS:
        own = expressions.receiver(offset) if text.isalpha() else UNKNOWN
        return expressions.terms.apply(SUPER, own) if text == b"super" else own
    if node.id in file.before:
        return scala_names.imported(expressions, node, file.before[node.id])
    probe = file.probes.get(node.id) or (TYPE if node.type == "type_identifier" else VALUE)
    if node.id in file.bases:
        # The rest of a class's header sees its members.
        offset = min(offset, max(declared.scopes.at(offset).visible_from - 1, 0))
    return scala_names.bare(expressions, text, probe, offset)


def _selection(expressions: Expressions, file: ScalaFile, node: Node) -> int:
    declared = expressions.declared
    receiver, name = _parts(declared, node)
    if receiver is None or name is None:
        return UNKNOWN
    text, probe = spelling(declared, name), file.probes.get(node.id, b"")
    if text == b"this":
        return names.labelled_receiver(expressions, spelling(declared, receiver), node.start_byte)
    holder = expressions.term(receiver)
    if not probe and _may_be_package(declared, receiver):
        probe = VALUE
    if holder and holder == expressions.receiver(node.start_byte):
        holder = _with_self_types(expressions, holder, text, node.start_byte)
    return scala_names.member(expressions, holder, text, probe)


def _may_be_package(declared: Declarations, node: Node) -> bool:
    start, end = node.byte_range
    text = declared.source[start:end] if end - start < _LONGEST_PATH else b""
    return b"(" not in text and not text.rpartition(b".")[2][:1].isupper()


def _with_self_types(expressions: Expressions, own: int, name: bytes, offset: int) -> int:
    _, scope = names.find(expressions.declared.scopes.at(offset), SELF_TYPES, offset)
    if scope is None or scope.receiver != own:
        return own
    terms, found = expressions.terms, own
    for holder in (*map(expressions.bound, scope.names[SELF_TYPES]), own):
        found = terms.either(terms.add(MEMBER, holder, name + VALUE), found)
    return found


def _named(expressions: Expressions, node: Node) -> int:
    """The value of a name, alone or after a dot."""
    declared, terms = expressions.declared, expressions.terms
    file = declared.context(ScalaFile)
    if node.id in file.before:
        return _reference(node, expressions)
    term, receiver, name = _reference(node, expressions), None, node
    if node.type not in _NAMES:
        receiver, last = _parts(declared, node)
        name = last or node
    text = declared.text(name)
    operation, number = terms.parts(term)
    is_plain = operation == SYMBOL and not declared.drafts[number].origins
    if operation not in (MEMBER, SYMBOL) or is_plain or text[:1].isupper():
        return term
    if receiver is None:
        binding, _ = names.find(declared.scopes.at(node.start_byte), text, node.start_byte)
        if binding is not None and not binding.is_linked:
            return term
    return terms.either(_result(expressions, term, receiver, text), term)


def _result(expressions: Expressions, callee: int, receiver: Node | None, name: bytes) -> int:
    """What a method returns. `xs.head` is no use of the repository, but may give its value."""
    terms = expressions.terms
    called = terms.apply(CALL, callee)
    if name == b"copy":
        return terms.either(called, expressions.term(receiver))
    if name in library.SCALA_GIVES_ONE:
        return terms.either(called, terms.apply(ELEMENT, expressions.term(receiver)))
    if name in library.SCALA_GIVES_MANY:
        item = terms.apply(ITEM if name == b"values" else ELEMENT, expressions.term(receiver))
        return terms.either(called, terms.apply(MANY, item))
    return called


def _callee(call: Node) -> Node | None:
    function = call.child_by_field_name("function")
    is_generic = function is not None and function.type == "generic_function"
    return first_named(function) if function is not None and is_generic else function


def _apply(callee: Node, probe: bytes, expressions: Expressions) -> int:
    """The `apply` that `Name(...)` stands for."""
    terms = expressions.terms
    holder = terms.add(MEMBER, expressions.term(callee), b"apply" + probe)
    return terms.add(MEMBER, holder, b"apply")


def _called(expressions: Expressions, node: Node) -> int:
    declared, terms, callee = expressions.declared, expressions.terms, _callee(node)
    if callee is None:
        return UNKNOWN
    probe = declared.context(ScalaFile).probes.get(callee.id)
    if probe is None:
        # A further list of arguments.
        return expressions.term(callee) if callee.type == "call_expression" else UNKNOWN
    receiver, name = (None, callee) if callee.type in _NAMES else _parts(declared, callee)
    text = b"" if name is None else declared.text(name)
    applied = terms.apply(CALL, _apply(callee, probe, expressions))
    term = _reference(callee, expressions)
    if text[:1].isupper():
        return terms.either(applied, terms.apply(CALL, term))
    if text == b"get" and receiver is not None:
        found = terms.apply(MANY, terms.apply(ITEM, expressions.term(receiver)))
        return terms.either(terms.apply(CALL, term), found)
    indexed = terms.either(applied, terms.apply(ITEM, term))
    return terms.either(_result(expressions, term, receiver, text), indexed)


def _generic(expressions: Expressions, node: Node) -> int:
    function, arguments = first_named(node), node.child_by_field_name("type_arguments")
    if function is None or arguments is None:
        return UNKNOWN
    source, end = expressions.declared.source, function.end_byte
    if source.endswith((b"asInstanceOf", b"implicitly", b"summon"), 0, end):
        return typed(expressions, first_named(arguments))
    return expressions.term(function)


def find_uses(expressions: Expressions, marks: Marks) -> None:
    declared = expressions.declared
    selections = _claim_members(declared, marks["use.own.member"])
    _use_names(expressions, marks["use.own.type"], AS_TYPE, TYPE)
    _use_names(expressions, marks["use.own.value"], AS_EVALUATED, b"")
    for node, start, role in selections:
        declared.extra_uses.append((start, _reference(node, expressions), role))


def _claim_members(declared: Declarations, nodes: list[Node]) -> list[tuple[Node, int, int]]:
    """Take the names after dots, inner ones first, so that a long chain never recurses."""
    file, claimed, found = declared.context(ScalaFile), declared.claimed, []
    for node in sorted(nodes, key=attrgetter("end_byte")):
        parts = node.named_children
        if len(parts) < 2:
            continue
        start, end = parts[-1].byte_range
        if start in claimed or start == end or declared.source[start:end] in _KEYWORDS:
            continue
        claimed.add(start)
        kind, role = node.type, AS_EVALUATED
        if kind != "field_expression":
            if kind != "stable_identifier" and node.id not in file.probes:
                role = AS_TYPE
            if parts[0].type == "identifier":
                # A type's path starts as an import's does.
                file.before[parts[0].id] = None
        found.append((node, start, declared.roles.get(end, role)))
    return found


def _use_names(expressions: Expressions, nodes: list[Node], role: int, suffix: bytes) -> None:
    declared, file = expressions.declared, expressions.declared.context(ScalaFile)
    source, claimed, scope_at = declared.source, declared.claimed, declared.scopes.at
    for node in nodes:
        start = node.start_byte
        if start in claimed:
            continue
        end = node.end_byte
        text, scope = source[start:end].strip(b"`"), scope_at(start)
        binding, home = names.find(scope, text + suffix, start)
        if (binding is not None and not binding.is_linked) or text in _KEYWORDS or start == end:
            continue
        number = node.id
        probe = file.probes.get(number)
        is_pattern = bool(suffix and probe)
        if is_pattern or number in file.before or number in file.bases:
            term = _reference(node, expressions)
        else:
            term = file.references[number] = scala_names.meaning(
                expressions, text, probe or suffix or VALUE, start, binding, home
            )
        declared.extra_uses.append(
            (start, term, AS_VALUE if is_pattern else declared.roles.get(end, role))
        )


def _use_operation(declarer: Declarer, node: Node, captures: Captures) -> None:
    receiver, name = _parts(declarer, node)
    if name is None or name.is_missing or name.type not in _NAMES:
        return
    text, right = declarer.text(name), node.child_by_field_name("right")
    if text in _KEYWORDS or (right is None and text == b"*"):
        return
    declarer.context(ScalaFile).probes[node.id] = call_probe(right is not None)
    declarer.claimed.add(name.start_byte)
    declarer.late_uses.append((name.start_byte, partial(_reference, node), AS_CALLEE))
    if right is not None and text in library.SCALA_PASSES_EACH:
        lend(declarer, right, Origin(None, receiver, (ELEMENT,)))


def _call(declarer: Declarer, node: Node, captures: Captures) -> None:
    callee, arguments = _callee(node), node.child_by_field_name("arguments")
    if callee is None or arguments is None:
        return
    if callee.type == "field_expression":
        receiver, name = _parts(declarer, callee)
    else:
        receiver, name = None, callee
    if name is None or name.type not in _NAMES:
        return
    count = 1
    if arguments.type == "arguments":
        count = sum(not it.is_extra for it in arguments.named_children)
    probe = declarer.context(ScalaFile).probes[callee.id] = call_probe(count)
    declarer.roles[name.end_byte] = AS_CALLEE
    text = declarer.text(name)
    if text[:1].isupper():
        declarer.late_uses.append((name.start_byte, partial(_apply, callee, probe), AS_CALLEE))
    elif receiver is not None and text in library.SCALA_PASSES_EACH:
        lend(declarer, arguments, Origin(None, receiver, (ELEMENT,)))


def _arguments(declarer: Declarer, node: Node, captures: Captures) -> None:
    """The name of a named argument is a use only of a field of the class that is made or copied."""
    for argument in node.named_children:
        if argument.type == "assignment_expression":
            label = first_named(argument)
            if label is not None and label.type == "identifier":
                term = partial(_labelled, node.parent or node, declarer.claim(label))
                declarer.late_uses.append((label.start_byte, term, AS_KEY))


def _labelled(call: Node, name: bytes, expressions: Expressions) -> int:
    callee = _callee(call) if call.type == "call_expression" else call
    if callee is not None and callee.type == "field_expression":
        receiver, method = _parts(expressions.declared, callee)
        if method is not None and expressions.declared.text(method) == b"copy":
            callee = receiver
    return expressions.terms.add(LABEL, expressions.term(callee), name)


def _placeholder(expressions: Expressions, node: Node) -> int:
    origin = expressions.declared.context(ScalaFile).lent.get(node.id)
    return UNKNOWN if origin is None else expressions.origin(origin)


def _last(node: Node) -> Node | None:
    return next((it for it in reversed(node.named_children) if not it.is_extra), None)


HOOKS: dict[str, Hook] = {
    "arguments": _arguments,
    "call": _call,
    "operation": _use_operation,
}
FORMS: dict[str, Form] = {
    **dict.fromkeys(("identifier", "operator_identifier", "field_expression"), _named),
    **dict.fromkeys(("stable_identifier", *_OPERATIONS), _named),
    **dict.fromkeys(
        ("type_identifier", "stable_type_identifier", "projected_type"),
        lambda expressions, node: _reference(node, expressions),
    ),
    **dict.fromkeys(
        ("block", "indented_block", "parenthesized_expression"),
        lambda expressions, node: expressions.term(_last(node)),
    ),
    "ascription_expression": lambda expressions, node: typed(expressions, _last(node)),
    "instance_expression": lambda expressions, node: typed(expressions, first_named(node)),
    "call_expression": _called,
    "generic_function": _generic,
    "wildcard": _placeholder,
    "if_expression": forms.either("consequence", "alternative"),
    **dict.fromkeys(_LITERALS.split(), forms.literal),
}
