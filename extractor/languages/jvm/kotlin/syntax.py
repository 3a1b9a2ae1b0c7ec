"""Kotlin's syntax."""

from tree_sitter import Node

from thrice.extractor.languages.jvm import members, names, values
from thrice.extractor.languages.jvm.kotlin import declarations, expressions, types
from thrice.extractor.languages.jvm.kotlin import locals as kotlin_locals
from thrice.extractor.reading import expressions as forms
from thrice.extractor.reading.expressions import Expressions
from thrice.extractor.reading.nodes import Marks
from thrice.extractor.reading.records import AS_VALUE
from thrice.extractor.reading.rules import MemberReach
from thrice.extractor.reading.syntax import Syntax


def _container(reader: Expressions, arguments: Node) -> int:
    """The arguments of a container's type stand for a value of that type."""
    last = arguments.named_children[-1] if arguments.named_child_count else None
    item = reader.origin(types.typed(reader.declared, last))
    return values.container(reader, arguments.prev_named_sibling, item)


def _find_uses(reader: Expressions, marks: Marks) -> None:
    reader.declared.claimed.update([node.start_byte for node in marks["use.none"]])
    accesses = expressions.claim_members(reader.declared, marks["use.own.kotlin_member"])
    types.use_types(reader, marks["use.own.kotlin_type"])
    names.use_all(reader, marks["use.own.value"], AS_VALUE, members.VALUE)
    expressions.use_members(reader, accesses)


SYNTAX = Syntax(
    forms={
        "type_arguments": _container,
        "type_identifier": names.type_form,
        "parenthesized_expression": forms.first_child,
        **expressions.FORMS,
        **types.FORMS,
    },
    members={},
    hooks={
        "anonymous_body": members.enter_adopted,
        **declarations.HOOKS,
        **expressions.HOOKS,
        **kotlin_locals.HOOKS,
        **types.HOOKS,
    },
    find_uses=_find_uses,
    member_reach=MemberReach.METHODS_TOO,
    signature_in_scope=True,
    exports_everything=False,
)
