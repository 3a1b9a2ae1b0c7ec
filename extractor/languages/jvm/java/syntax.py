"""Java's syntax."""

from thrice.extractor.languages.jvm import members, names, values
from thrice.extractor.languages.jvm.java import declarations, expressions
from thrice.extractor.reading import expressions as forms
from thrice.extractor.reading.expressions import Expressions
from thrice.extractor.reading.nodes import Marks
from thrice.extractor.reading.records import AS_TYPE, AS_VALUE
from thrice.extractor.reading.rules import MemberReach
from thrice.extractor.reading.syntax import Syntax


def _find_uses(reader: Expressions, marks: Marks) -> None:
    names.use_all(reader, marks["use.own.type"], AS_TYPE, members.TYPE)
    names.use_all(reader, marks["use.own.value"], AS_VALUE, members.VALUE)
    expressions.use_calls(reader, marks["use.own.java_call"])


SYNTAX = Syntax(
    forms={
        "type_arguments": values.container_form(declarations.typed),
        "type_identifier": names.type_form,
        "parenthesized_expression": forms.first_child,
        **expressions.FORMS,
    },
    hooks={"anonymous_body": members.enter_adopted, **declarations.HOOKS, **expressions.HOOKS},
    type_form=declarations.type_form,
    find_uses=_find_uses,
    member_reach=MemberReach.METHODS_TOO,
)
