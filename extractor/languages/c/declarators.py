"""Take a declarator apart: the name inside it, and what it makes of the type before it."""

from msgspec import Struct

from thrice.extractor.native.core import Node
from thrice.extractor.reading.annotations import AccessPath
from thrice.extractor.reading.records import MANY

_POINTERS = frozenset(
    f"{prefix}{kind}_declarator" for prefix in ("", "abstract_") for kind in ("pointer", "array")
)


class Declarator(Struct, gc=False):
    name: Node | None = None
    # A pointer or an array is a sequence of what it points to.
    steps: AccessPath = ()
    value: Node | None = None
    # The parameters, if the name is a function's and not a pointer's to one.
    parameters: Node | None = None
    is_callable: bool = False


def unwrap(node: Node | None) -> Declarator:
    found = Declarator()
    while node is not None:
        kind = node.type
        if not kind.endswith("declarator") or kind == "structured_binding_declarator":
            found.name = None if node.is_missing else node
            break
        if kind in _POINTERS:
            found.steps, found.parameters = (*found.steps, MANY), None
        elif kind == "function_declarator":
            found.parameters, found.is_callable = node.child_by_field_name("parameters"), True
        elif kind == "init_declarator":
            found.value = node.child_by_field_name("value")
        inner = node.child_by_field_name("declarator")
        if inner is None and not kind.startswith("abstract"):
            children = node.named_children
            inner = children[0 if kind[0] == "a" else -1] if children else None
        node = inner
    return found
