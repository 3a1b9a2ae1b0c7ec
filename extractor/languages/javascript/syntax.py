"""How the expressions and types of JavaScript and TypeScript read."""

from thrice.extractor.languages.javascript import bindings, calls, keys, modules, types
from thrice.extractor.native.core import Node
from thrice.extractor.reading import expressions as forms
from thrice.extractor.reading.annotations import SAME, TypeNotation
from thrice.extractor.reading.captures import Declarer
from thrice.extractor.reading.expressions import Expressions
from thrice.extractor.reading.nodes import Captures
from thrice.extractor.reading.records import (
    AS_CALLEE,
    AS_ECHO,
    INSTANCE,
    ITEM,
    KEYED,
    MANY,
    UNION,
    UNKNOWN,
)
from thrice.extractor.reading.scopes import Origin
from thrice.extractor.reading.syntax import Syntax

_TRANSPARENT = (b"Promise", b"PromiseLike", b"Awaited", *types.TRANSPARENT)
_SEQUENCES = b"Array ReadonlyArray Set ReadonlySet Iterable AsyncIterable IterableIterator"
_LITERALS = ("string", "template_string", "number", "regex", "true", "false")
_either_operand = forms.either("left", "right")


def _cast(expressions: Expressions, node: Node) -> int:
    children = node.named_children
    declared = expressions.typed(children[-1]) if len(children) > 1 else UNKNOWN
    return declared or forms.first_child(expressions, node)


def _binary(expressions: Expressions, node: Node) -> int:
    operator = node.child_by_field_name("operator")
    chooses = operator is not None and operator.type in ("||", "??")
    return _either_operand(expressions, node) if chooses else UNKNOWN


def _load(declarer: Declarer, node: Node, captures: Captures) -> None:
    # Most calls with one string load nothing, and finding a node's parent is slow.
    if node.type == "import" or declarer.source.endswith(b"require", 0, node.start_byte):
        modules.required(declarer, node.parent or node)


def _tag(declarer: Declarer, node: Node, captures: Captures) -> None:
    """An element calls its component once. A lower-case tag is the host's, not a name."""
    name = node.child_by_field_name("name")
    if name is None:
        return
    text = declarer.text(name)
    is_hosts = text[:1].islower() and b"." not in text
    if is_hosts or node.type == "jsx_closing_element":
        declarer.claimed.update(range(name.start_byte, name.end_byte))
        last = name.child_by_field_name("property") or name
        for part in () if is_hosts else (last, *name.children_by_field_name("object")):
            whole = name if part == last else part
            declarer.extra_uses.append((part.start_byte, Origin(None, whole), AS_ECHO))
    else:
        declarer.roles[name.end_byte] = AS_CALLEE
        keys.use_props(declarer, node, name)


SYNTAX = Syntax(
    forms={
        "identifier": forms.name,
        "type_identifier": forms.name,
        "shorthand_property_identifier": forms.name,
        "this": forms.receiver,
        "super": forms.super_receiver,
        "member_expression": forms.member,
        "nested_identifier": forms.member,
        "nested_type_identifier": forms.member,
        "call_expression": calls.result,
        "new_expression": forms.applied(INSTANCE, "constructor"),
        "subscript_expression": forms.applied(ITEM, "object"),
        "assignment_expression": forms.field("right"),
        "await_expression": forms.first_child,
        "parenthesized_expression": forms.first_child,
        "non_null_expression": forms.first_child,
        "satisfies_expression": forms.first_child,
        "instantiation_expression": forms.first_child,
        "as_expression": _cast,
        "type_annotation": Expressions.typed,
        "binary_expression": _binary,
        "ternary_expression": forms.either("consequence", "alternative"),
        "formal_parameters": keys.implemented,
        "array": forms.sequence,
        **dict.fromkeys(_LITERALS, forms.literal),
    },
    members={
        "member_expression": ("object", "property"),
        "nested_identifier": ("object", "property"),
        "nested_type_identifier": ("module", "name"),
    },
    hooks={
        "alias": types.alias,
        "assignment": bindings.assignment,
        "augmentation": modules.augmentation,
        "bases": bindings.bases,
        "catch": bindings.catch,
        "declaring_assignment": bindings.declaring_assignment,
        "entries": bindings.entries,
        "enumerators": bindings.enumerators,
        "export": modules.export_statement,
        "field": bindings.field,
        "guard": types.guard,
        "import": modules.import_statement,
        "import_alias": bindings.import_alias,
        "labels": bindings.labels,
        "load": _load,
        "loop": bindings.loop,
        "method": bindings.method,
        "parameters": bindings.parameters,
        "picking": types.picking,
        "program": modules.program,
        "tag": _tag,
        "type_parameter": bindings.type_parameter,
        "typed_entries": bindings.typed_entries,
        "typed_field": types.typed_field,
        "variables": bindings.variables,
    },
    types=TypeNotation(
        generics={
            **dict.fromkeys(_TRANSPARENT, (SAME, 0)),
            **dict.fromkeys(_SEQUENCES.split(), (MANY, 0)),
            **dict.fromkeys((b"Record", b"Map", b"ReadonlyMap", b"WeakMap"), (KEYED, 1)),
        },
        empty=frozenset({b"null", b"undefined", b"void", b"never"}),
        opaque=frozenset({b"any", b"unknown", b"object", b"const"}),
        primitive=frozenset(b"string number boolean bigint symbol true false".split()),
        receiver=b"this",
        noise=rb"^:|\breadonly\s|//[^\n]*",
    ),
    union=UNION,
    branching=calls.BRANCHING,
    instance_member=b"prototype",
    wrappers=frozenset({"parenthesized_expression", "as_expression", "satisfies_expression"}),
)
