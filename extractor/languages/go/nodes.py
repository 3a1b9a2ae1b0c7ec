"""Find the parts of Go's types and signatures."""

from thrice.extractor.native.core import Node
from thrice.extractor.reading.nodes import first_named

NAMED_TYPES = ("type_identifier", "qualified_type")
# The field that holds what a container contains.
CONTENTS = {
    "slice_type": "element",
    "array_type": "element",
    "implicit_length_array_type": "element",
    "map_type": "value",
}
# A member that no source can spell: what a named slice or map contains.
CONTENT = b"[]"


def core(node: Node | None) -> Node | None:
    """A type without its pointers, parentheses and type arguments."""
    while node is not None:
        kind = node.type
        if kind == "generic_type":
            node = node.child_by_field_name("type")
        elif kind in ("pointer_type", "parenthesized_type"):
            node = first_named(node)
        else:
            break
    return node


# A parameter or a result: its declaration, its name and its type.
Slot = tuple[Node, Node | None, Node | None]


def slots(node: Node | None) -> list[Slot]:
    """One for each value in a list of parameters or results."""
    if node is None:
        return []
    if node.type not in ("parameter_list", "type_parameter_list"):
        return [(node, None, node)]
    found: list[Slot] = []
    for declaration in node.named_children:
        declared = declaration.child_by_field_name("type")
        if declared is not None:
            names = declaration.children_by_field_name("name")
            found += [(declaration, name, declared) for name in names if name.is_named]
            if not names:
                found.append((declaration, None, declared))
    return found
