"""The values that a library's containers hold."""

from tree_sitter import Node

from thrice.extractor.languages.jvm.library import GIVES_MANY, GIVES_ONE, MAPPINGS, SEQUENCES
from thrice.extractor.languages.jvm.members import ITSELF
from thrice.extractor.reading.declarations import Declarations
from thrice.extractor.reading.expressions import Expressions
from thrice.extractor.reading.records import CALL, ELEMENT, ITEM, KEYED, MANY, MEMBER, UNKNOWN


def is_container(declared: Declarations, name: Node) -> bool:
    text = declared.text(name).rpartition(b".")[2]
    return text in SEQUENCES or text in MAPPINGS


def container(expressions: Expressions, name: Node | None, item: int) -> int:
    """A value of `List<T>` or `Map<K, T>`, unless the name means a class of the repository."""
    if name is None:
        return UNKNOWN
    terms, text = expressions.terms, expressions.declared.text(name).rpartition(b".")[2]
    own = terms.add(MEMBER, expressions.term(name), ITSELF)
    return terms.either(own, terms.apply(KEYED if text in MAPPINGS else MANY, item))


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
