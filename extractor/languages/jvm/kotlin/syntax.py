"""Kotlin's syntax."""

from thrice.extractor.languages.jvm import members, names, values
from thrice.extractor.languages.jvm.kotlin import casts, declarations, expressions, labels, types
from thrice.extractor.languages.jvm.kotlin import locals as kotlin_locals
from thrice.extractor.reading import expressions as forms
from thrice.extractor.reading.expressions import Expressions
from thrice.extractor.reading.nodes import Marks
from thrice.extractor.reading.records import AS_VALUE
from thrice.extractor.reading.rules import MemberReach
from thrice.extractor.reading.syntax import Syntax


def _find_uses(reader: Expressions, marks: Marks) -> None:
    accesses = expressions.claim_members(reader.declared, marks["use.own.kotlin_member"])
    types.use_types(reader, marks["use.own.kotlin_type"])
    expressions.prefer_accessors(reader, marks["use.own.value"])
    names.use_all(reader, marks["use.own.value"], AS_VALUE, members.VALUE)
    expressions.use_members(reader, accesses)
    labels.use_labels(reader.declared, marks["use.own.kotlin_label"])


SYNTAX = Syntax(
    forms={
        "type_arguments": values.container_form(types.typed),
        "type_identifier": names.type_form,
        "parenthesized_expression": forms.first_child,
        **expressions.FORMS,
        **types.FORMS,
    },
    hooks={
        "anonymous_body": members.enter_adopted,
        **declarations.HOOKS,
        **expressions.HOOKS,
        **kotlin_locals.HOOKS,
        **types.HOOKS,
        **casts.HOOKS,
        "kotlin_label": labels.argument,
    },
    find_uses=_find_uses,
    member_reach=MemberReach.METHODS_TOO,
)
