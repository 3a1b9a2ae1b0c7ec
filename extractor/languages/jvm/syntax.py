"""One syntax for both grammars. Where their types of node share a name, they share a meaning."""

from thrice.extractor.languages.jvm import (
    java_declarations,
    java_expressions,
    kotlin_declarations,
    kotlin_expressions,
    kotlin_locals,
    kotlin_types,
    members,
    names,
)
from thrice.extractor.reading import expressions as forms
from thrice.extractor.reading.annotations import TypeNotation
from thrice.extractor.reading.syntax import MemberReach, Syntax

SYNTAX = Syntax(
    forms={
        "type_identifier": names.type_form,
        "parenthesized_expression": forms.first_child,
        **java_expressions.FORMS,
        **kotlin_expressions.FORMS,
        **kotlin_types.FORMS,
    },
    members={},
    hooks={
        "anonymous_body": members.enter_adopted,
        "no_use": names.no_use,
        "value": names.use_value,
        "type": names.use_type,
        **java_declarations.HOOKS,
        **java_expressions.HOOKS,
        **kotlin_declarations.HOOKS,
        **kotlin_expressions.HOOKS,
        **kotlin_locals.HOOKS,
        **kotlin_types.HOOKS,
    },
    # Types are read from their nodes, not their text, since a type's name can be inherited.
    types=TypeNotation(
        generics={},
        empty=frozenset(),
        opaque=frozenset(),
        primitive=frozenset(),
        receiver=b"",
        noise=rb"\s",
    ),
    statement_start=(
        rb"(?:import |(?:(?:public|private|internal|abstract|final|open|sealed|data) )*"
        rb"(?:class|interface|enum|record|object|fun) )"
    ),
    member_reach=MemberReach.METHODS_TOO,
    signature_in_scope=True,
    exports_everything=False,
)
