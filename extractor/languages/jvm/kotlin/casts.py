"""Kotlin's smart casts: after `x is T`, the name has that type."""

from thrice.extractor.languages.jvm.kotlin.calls import last_named
from thrice.extractor.languages.jvm.kotlin.locals import variable_in
from thrice.extractor.languages.jvm.kotlin.types import by_type, type_in, typed
from thrice.extractor.native.core import Node
from thrice.extractor.reading.captures import Declarer
from thrice.extractor.reading.narrowing import narrow
from thrice.extractor.reading.nodes import Captures, first_named
from thrice.extractor.reading.rules import branching
from thrice.extractor.reading.scopes import Narrowing
from thrice.extractor.reading.syntax import Hook

_BRANCHING = branching(
    choices="if_expression when_expression",
    loops="while_statement for_statement",
    others="",
    functions="",
    exits="jump_expression",
)
_NAMES = ("simple_identifier", "this_expression")


def _test(declarer: Declarer, node: Node, captures: Captures) -> None:
    name, written, words = first_named(node), type_in(node), by_type(node)
    # The grammar can take `a && x is T` for a test of `a && x`.
    while name is not None and name.type == "conjunction_expression":
        name = last_named(name)
    if name is not None and name.type in _NAMES and written is not None:
        holds = "!is" not in words and "!" not in words
        narrow(declarer, node, name, (typed(declarer, written),), _BRANCHING, holds=holds)


def _case(declarer: Declarer, node: Node, captures: Captures) -> None:
    """An entry of a `when` that has only the condition `is T`."""
    entry = node.parent and node.parent.parent
    subject = entry and entry.parent and by_type(entry.parent).get("when_subject")
    if entry is None or subject is None or not declarer.source.startswith(b"is", node.start_byte):
        return
    name = first_named(variable_in(by_type(subject)) or subject)
    is_alone = sum(it.type == "when_condition" for it in entry.named_children) == 1
    if is_alone and name is not None and name.type in _NAMES:
        narrowing = Narrowing(node.end_byte, entry.end_byte, (typed(declarer, type_in(node)),))
        declarer.narrow(declarer.text(name), narrowing)


HOOKS: dict[str, Hook] = {"kotlin_case": _case, "kotlin_test": _test}
