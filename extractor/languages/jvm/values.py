"""The values that a library's containers hold."""

from collections.abc import Callable

from thrice.extractor.languages.jvm.library import GIVES_MANY, GIVES_ONE, MAPPINGS, SEQUENCES
from thrice.extractor.languages.jvm.members import ITSELF
from thrice.extractor.native.core import Node
from thrice.extractor.reading.declarations import Declarations
from thrice.extractor.reading.expressions import Expressions, Form
from thrice.extractor.reading.overloads import shape_of
from thrice.extractor.reading.records import ELEMENT, ITEM, KEYED, MANY, MEMBER, UNKNOWN
from thrice.extractor.reading.scopes import Origin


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


def container_form(typed: Callable[[Declarations, Node | None], Origin]) -> Form:
    """The arguments of a container's type stand for a value of that type."""

    def form(expressions: Expressions, arguments: Node) -> int:
        last = arguments.named_children[-1] if arguments.named_child_count else None
        item = expressions.origin(typed(expressions.declared, last))
        return container(expressions, arguments.prev_named_sibling, item)

    return form


def shape(expressions: Expressions, callee: Node, probe: bytes) -> int:
    """That of a call, from the probe that has its number of arguments."""
    count = probe[1:]
    return (
        shape_of(expressions.declared.source, callee.end_byte, int(count)) if count.isdigit() else 0
    )


def result(
    expressions: Expressions, callee: int, receiver: Node | None, name: bytes, shape: int = 0
) -> int:
    """What a call returns. `list.get(0)` is no use of the repository, but may give its value."""
    terms = expressions.terms
    called = terms.call(callee, shape)
    if receiver is not None and name == b"entrySet":
        entry = terms.apply(KEYED, terms.apply(ITEM, expressions.term(receiver)))
        return terms.either(called, terms.apply(MANY, entry))
    if receiver is None or (name not in GIVES_ONE and name not in GIVES_MANY):
        return called
    holder = expressions.term(receiver)
    # An item of a class is that class to the linker, which `Registry.get()` is not.
    is_class = expressions.declared.source[receiver.start_byte : receiver.start_byte + 1].isupper()
    item = terms.apply(ELEMENT if is_class else ITEM, holder)
    return terms.either(called, item if name in GIVES_ONE else terms.apply(MANY, item))
