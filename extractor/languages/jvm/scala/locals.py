"""Scala's parameters, patterns and local variables, and the scopes that hold them."""

from thrice.extractor.languages.jvm import members
from thrice.extractor.languages.jvm.members import NO_ORIGIN, VALUE, bind_local
from thrice.extractor.languages.jvm.scala.names import ScalaFile
from thrice.extractor.native.core import Node
from thrice.extractor.reading.captures import Declarer
from thrice.extractor.reading.nodes import Captures, children_of, first_named
from thrice.extractor.reading.records import ELEMENT, INSTANCE
from thrice.extractor.reading.scopes import Origin
from thrice.extractor.reading.syntax import Hook

_VARIANCES = ("covariant_type_parameter", "contravariant_type_parameter")


def variables(declarer: Declarer, pattern: Node, whole: Origin) -> list[tuple[Node, Origin]]:
    """The names that a pattern binds. A capital or a backquote makes a name a use instead."""
    found, pending = [], [(pattern, whole)]
    while pending:
        node, origin = pending.pop()
        kind = node.type
        if kind == "identifier":
            initial = declarer.source[node.start_byte : node.start_byte + 1]
            if not initial.isupper() and initial != b"`":
                found.append((node, origin))
        elif kind == "typed_pattern":
            written = Origin(node.child_by_field_name("type"))
            pending += [(it, written) for it in node.named_children[:1]]
        elif kind == "capture_pattern" and len(parts := node.named_children) > 1:
            found.append((parts[0], _matched(parts[-1]) or origin))
            pending.append((parts[-1], origin))
        elif kind == "case_class_pattern" and (head := first_named(node)) is not None:
            declarer.context(ScalaFile).probes[head.id] = VALUE
            is_some = declarer.text(head) == b"Some" and (origin.value or origin.type)
            inner = Origin(origin.type, origin.value, (*origin.steps[:4], ELEMENT))
            pending += [(it, inner if is_some else NO_ORIGIN) for it in node.named_children[:0:-1]]
        elif kind == "infix_pattern":
            pending += [(it, NO_ORIGIN) for it in node.named_children[::-2]]
        elif kind == "named_pattern":
            declarer.claimed.add(node.start_byte)
            pending += [(it, NO_ORIGIN) for it in node.named_children[1:]]
        elif kind.endswith("_pattern") or kind == "identifiers":
            pending += [(it, NO_ORIGIN) for it in reversed(node.named_children)]
        elif kind == "interpolated_string_expression" and node.named_child_count:
            pending += [(it, NO_ORIGIN) for it in node.named_children[-1].named_children]
        elif kind in ("interpolation", "block"):
            pending += [(it, NO_ORIGIN) for it in node.named_children]
    return found


def _matched(pattern: Node) -> Origin | None:
    if pattern.type == "case_class_pattern":
        return Origin(None, first_named(pattern), (INSTANCE,))
    return Origin(pattern.child_by_field_name("type")) if pattern.type == "typed_pattern" else None


def _case(declarer: Declarer, node: Node, captures: Captures) -> None:
    pattern = node.child_by_field_name("pattern")
    subject = declarer.context(ScalaFile).lent.pop(node.id, NO_ORIGIN)
    if declarer.enter_block(node) is not None and pattern is not None:
        for name, origin in variables(declarer, pattern, subject):
            bind_local(declarer, name, origin)


def _match(declarer: Declarer, node: Node, captures: Captures) -> None:
    body, subject = node.child_by_field_name("body"), node.child_by_field_name("value")
    if body is not None:
        lend(declarer, body, Origin(None, subject))


def lend(declarer: Declarer, function: Node, origin: Origin) -> None:
    """Say what the parameter will be in a function that is yet to be read."""
    lent = declarer.context(ScalaFile).lent
    if function.type in ("arguments", "block") and function.named_child_count:
        function = function.named_children[0]
    if function.type in ("case_block", "indented_cases"):
        lent.update({clause.id: origin for clause in function.named_children})
        return
    while function.type in ("field_expression", "call_expression", "infix_expression"):
        if (inner := first_named(function)) is None:
            return
        function = inner
    lent[function.id] = origin


def _enumerator(declarer: Declarer, node: Node, captures: Captures) -> None:
    parts = children_of(node)
    if len(parts) > 1:
        is_generator = all(it.type != "=" for it in node.children)
        whole = Origin(None, parts[1], (ELEMENT,) if is_generator else ())
        for name, origin in variables(declarer, parts[0], whole):
            bind_local(declarer, name, origin, parts[1].end_byte)


def _lambda(declarer: Declarer, node: Node, captures: Captures) -> None:
    lent = declarer.context(ScalaFile).lent
    origin = lent.pop(node.id, NO_ORIGIN)
    field = "parameters" if node.type == "lambda_expression" else "lambda_start"
    listed = node.children_by_field_name(field)
    if not listed or declarer.enter_block(node) is None:
        return
    for parameter in listed:
        if parameter.type == "identifier":
            bind_local(declarer, parameter, origin)
        elif parameter.type == "bindings" and parameter.named_child_count == 1:
            lent[parameter.named_children[0].id] = origin


def _parameter(declarer: Declarer, node: Node, captures: Captures) -> None:
    name, written = node.child_by_field_name("name"), node.child_by_field_name("type")
    if name is not None:
        lent = declarer.context(ScalaFile).lent
        bind_local(declarer, name, Origin(written) if written else lent.get(node.id, NO_ORIGIN))


def _type_parameters(declarer: Declarer, node: Node, captures: Captures) -> None:
    name = None
    for child in node.named_children:
        for part in child.named_children if child.type in _VARIANCES else (child,):
            if part.type == "identifier":
                members.bind_type_parameter(declarer, name := part, NO_ORIGIN)
            elif part.type == "upper_bound" and name is not None:
                members.bind_type_parameter(declarer, name, Origin(first_named(part)))


def _label(declarer: Declarer, node: Node, captures: Captures) -> None:
    """The `x` of `private[x]` and of `(x: Int)` in a type is no use."""
    if (name := first_named(node)) is not None:
        declarer.claimed.add(name.start_byte)


HOOKS: dict[str, Hook] = {
    "case": _case,
    "enumerator": _enumerator,
    "label": _label,
    "lambda": _lambda,
    "match": _match,
    "parameter": _parameter,
    "type_parameters": _type_parameters,
}
