"""One syntax for both grammars. Where their types of node share a name, they share a meaning."""

from tree_sitter import Node

from thrice.extractor.languages.jvm import (
    java_declarations,
    java_expressions,
    kotlin_declarations,
    kotlin_expressions,
    kotlin_locals,
    kotlin_types,
    members,
    names,
    values,
)
from thrice.extractor.reading import expressions as forms
from thrice.extractor.reading.expressions import Expressions
from thrice.extractor.reading.records import AS_TYPE, AS_VALUE
from thrice.extractor.reading.syntax import Marks, MemberReach, Syntax


def _container(expressions: Expressions, arguments: Node) -> int:
    """The arguments of a container's type stand for a value of that type."""
    last = arguments.named_children[-1] if arguments.named_child_count else None
    is_kotlin = last is not None and last.type == "type_projection"
    typed = kotlin_types.typed if is_kotlin else java_declarations.typed
    item = expressions.origin(typed(expressions.declared, last))
    return values.container(expressions, arguments.prev_named_sibling, item)


def _find_uses(expressions: Expressions, marks: Marks) -> None:
    declared = expressions.declared
    declared.claimed.update([node.start_byte for node in marks["use.none"]])
    accesses = kotlin_expressions.claim_members(declared, marks["use.own.kotlin_member"])
    kotlin_types.use_types(expressions, marks["use.own.kotlin_type"])
    names.use_all(expressions, marks["use.own.type"], AS_TYPE, members.TYPE)
    names.use_all(expressions, marks["use.own.value"], AS_VALUE, members.VALUE)
    java_expressions.use_calls(expressions, marks["use.own.java_call"])
    kotlin_expressions.use_members(expressions, accesses)


SYNTAX = Syntax(
    forms={
        "type_arguments": _container,
        "type_identifier": names.type_form,
        "parenthesized_expression": forms.first_child,
        **java_expressions.FORMS,
        **kotlin_expressions.FORMS,
        **kotlin_types.FORMS,
    },
    members={},
    hooks={
        "anonymous_body": members.enter_adopted,
        **java_declarations.HOOKS,
        **java_expressions.HOOKS,
        **kotlin_declarations.HOOKS,
        **kotlin_expressions.HOOKS,
        **kotlin_locals.HOOKS,
        **kotlin_types.HOOKS,
    },
    type_form=java_declarations.type_form,
    find_uses=_find_uses,
    statement_start=(
        rb"(?:import |(?:(?:public|private|internal|abstract|final|open|sealed|data) )*"
        rb"(?:class|interface|enum|record|object|fun) )"
    ),
    member_reach=MemberReach.METHODS_TOO,
    signature_in_scope=True,
    exports_everything=False,
)
