"""How the expressions and types of JavaScript and TypeScript read."""

from tree_sitter import Node

from thrice.extractor.languages.javascript import bindings, modules
from thrice.extractor.reading import expressions as forms
from thrice.extractor.reading.annotations import SAME, TypeNotation
from thrice.extractor.reading.captures import Declarer
from thrice.extractor.reading.expressions import Expressions
from thrice.extractor.reading.nodes import Captures
from thrice.extractor.reading.records import (
    AS_CALLEE,
    CALL,
    INSTANCE,
    ITEM,
    KEYED,
    MANY,
    UNKNOWN,
)
from thrice.extractor.reading.syntax import Syntax

_TRANSPARENT = b"Promise PromiseLike Awaited Readonly Partial Required NonNullable Omit Pick"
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
    if node.type == "jsx_closing_element" or (text[:1].islower() and b"." not in text):
        declarer.claimed.update(range(name.start_byte, name.end_byte))
    else:
        declarer.roles[name.end_byte] = AS_CALLEE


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
        "call_expression": forms.applied(CALL, "function"),
        "new_expression": forms.applied(INSTANCE, "constructor"),
        "subscript_expression": forms.applied(ITEM, "object"),
        "assignment_expression": forms.field("right"),
        "await_expression": forms.first_child,
        "parenthesized_expression": forms.first_child,
        "non_null_expression": forms.first_child,
        "satisfies_expression": forms.first_child,
        "instantiation_expression": forms.first_child,
        "as_expression": _cast,
        "binary_expression": _binary,
        "ternary_expression": forms.either("consequence", "alternative"),
        "array": forms.sequence,
        **dict.fromkeys(_LITERALS, forms.literal),
    },
    members={
        "member_expression": ("object", "property"),
        "nested_identifier": ("object", "property"),
        "nested_type_identifier": ("module", "name"),
    },
    hooks={
        "assignment": bindings.assignment,
        "augmentation": modules.augmentation,
        "bases": bindings.bases,
        "catch": bindings.catch,
        "declaring_assignment": bindings.declaring_assignment,
        "entries": bindings.entries,
        "enumerators": bindings.enumerators,
        "export": modules.export_statement,
        "field": bindings.field,
        "import": modules.import_statement,
        "import_alias": bindings.import_alias,
        "labels": bindings.labels,
        "load": _load,
        "loop": bindings.loop,
        "method": bindings.method,
        "parameters": bindings.parameters,
        "program": modules.program,
        "tag": _tag,
        "type_parameter": bindings.type_parameter,
        "variables": bindings.variables,
    },
    types=TypeNotation(
        generics={
            **dict.fromkeys(_TRANSPARENT.split(), (SAME, 0)),
            **dict.fromkeys(_SEQUENCES.split(), (MANY, 0)),
            b"Record": (KEYED, 1),
        },
        empty=frozenset({b"null", b"undefined", b"void", b"never"}),
        opaque=frozenset({b"any", b"unknown", b"object", b"const"}),
        primitive=frozenset(b"string number boolean bigint symbol true false".split()),
        receiver=b"this",
        noise=rb"^:|\breadonly\s|//[^\n]*",
    ),
    instance_member=b"prototype",
    wrappers=frozenset({"parenthesized_expression", "as_expression", "satisfies_expression"}),
)
