"""Scala's syntax."""

from thrice.extractor.languages.jvm import (
    scala_declarations,
    scala_expressions,
    scala_imports,
    scala_locals,
    scala_types,
)
from thrice.extractor.reading.syntax import MemberReach, Syntax

SYNTAX = Syntax(
    forms=scala_expressions.FORMS,
    members={},
    hooks={
        **scala_declarations.HOOKS,
        **scala_expressions.HOOKS,
        **scala_imports.HOOKS,
        **scala_locals.HOOKS,
    },
    find_uses=scala_expressions.find_uses,
    type_form=scala_types.typed,
    statement_start=(
        rb"(?:import |(?:(?:private(?:\[\w+\])?|abstract|final|sealed|case|implicit) )*"
        rb"(?:class|trait|enum|object|def) )"
    ),
    member_reach=MemberReach.METHODS_TOO,
    signature_in_scope=True,
    exports_everything=False,
)
