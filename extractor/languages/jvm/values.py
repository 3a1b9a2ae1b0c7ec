"""The values of calls and lambdas' parameters, where a library's container is involved."""

from tree_sitter import Node

from thrice.extractor.languages.jvm.library import GIVES_MANY, GIVES_ONE
from thrice.extractor.reading.expressions import Expressions
from thrice.extractor.reading.records import CALL, ELEMENT, ITEM, MANY


def result(expressions: Expressions, callee: int, receiver: Node | None, name: bytes) -> int:
    """What a call returns. `list.get(0)` is no use of the repository, but may give its value."""
    terms = expressions.terms
    called = terms.apply(CALL, callee)
    if receiver is None or (name not in GIVES_ONE and name not in GIVES_MANY):
        return called
    holder = expressions.term(receiver)
    # An item of a class is that class to the linker, which `Registry.get()` is not.
    is_class = expressions.declared.source[receiver.start_byte : receiver.start_byte + 1].isupper()
    item = terms.apply(ELEMENT if is_class else ITEM, holder)
    return terms.either(called, item if name in GIVES_ONE else terms.apply(MANY, item))
