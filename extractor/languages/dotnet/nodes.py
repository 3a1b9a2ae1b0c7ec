"""What the readers of C# and F# share."""

from typing import Final

from thrice.extractor.native.core import Node
from thrice.extractor.reading.declarations import Declarations

# Follows the key of a type in a scope, so that the property in `Color Color` does not hide it.
TYPE_MARK: Final = b":"


def child_of_type(node: Node, sort: str) -> Node | None:
    return next((child for child in node.named_children if child.type == sort), None)


def plain_name(declared: Declarations, written: Node) -> str:
    """A type's own name, without namespace, arguments or `?`."""
    text = declared.string(written)
    name = text.partition("<")[0].rpartition(".")[2].rstrip("?")
    return "".join(name.split()) + ("[]" if "<" in text and text.endswith("]") else "")
