"""What the hooks remember about the file being read."""

from typing import Final

from msgspec import Struct

from thrice.extractor.languages.dotnet.nodes import TYPE_MARK
from thrice.extractor.native.core import Node
from thrice.extractor.reading.captures import Declarer
from thrice.extractor.reading.declarations import Declarations
from thrice.extractor.reading.records import NO_SYMBOL
from thrice.extractor.reading.scopes import Binding, Origin, Scope, look_up

# A name that no code can have. Each scope binds it to the number of its latest `open`.
_OPENED: Final = b"\0"
_NAMES = ("identifier", "op_identifier", "op_name", "active_pattern", "active_pattern_op_name")


class Container(Struct, gc=False):
    """A namespace or a module."""

    name: str
    namespace: str
    number: int = NO_SYMBOL
    # Whether opening the namespace brings what is in it.
    is_open: bool = True
    is_recursive: bool = False


class TypeBody(Struct, gc=False):
    # NO_SYMBOL in `type T with` and in an object expression.
    number: int
    container: Container
    # What `this` is, and for `type T with`, the name of that type.
    receiver: Origin
    extended: Node | None = None


class Context(Struct):
    # By the id of their scope.
    containers: dict[int, Container] = {}
    types: dict[int, TypeBody] = {}
    # The definitions that were made ahead of their hook, by node id.
    numbers: dict[int, int] = {}
    # For the left side of each `let`, by node id: its definition, and its last node.
    bodies: dict[int, tuple[int | None, Node]] = {}
    # By the offset of a name: what stands before its dot, or else what sort of name it is.
    receivers: dict[int, Node] = {}
    sorts: dict[int, str] = {}


def context_of(declared: Declarations) -> Context:
    return declared.context(_new_context)


def _new_context(declared: Declarations) -> Context:
    return Context({id(declared.scopes.top): Container("", "")})


def container_of(declared: Declarations) -> tuple[Container, Scope]:
    containers, scope = context_of(declared).containers, declared.scopes.current
    while id(scope) not in containers and scope.parent is not None:
        scope = scope.parent
    return containers[id(scope)], scope


def bring(declared: Declarer, sort: str, name: str, at: int) -> None:
    """Note that from here on the scope sees into a namespace or a module."""
    declared.notes.add("opens", str(opened_at(declared.scopes.current, at)), sort, name)
    row = len(declared.notes["opens"]) // 3
    declared.bind(declared.scopes.current, _OPENED, Binding(at, row, is_hoisted=False))


def opened_at(scope: Scope, offset: int) -> int:
    binding = look_up(scope, _OPENED, offset)
    return (binding and binding.term) or 0


def segments(node: Node | None) -> list[Node]:
    """The names of a dotted path, however the grammar has grouped them."""
    if node is None or node.is_missing:
        return []
    if node.type in _NAMES:
        return [node]
    return [
        name
        for child in node.named_children
        for name in (child.named_children if child.type == "long_identifier" else (child,))
        if name.type in _NAMES and not name.is_missing
    ]


def name_of(declared: Declarations, node: Node) -> bytes:
    return declared.text(node).strip(b"`() \n")


def claim_path(declared: Declarations, node: Node | None) -> str:
    names = segments(node)
    declared.claimed.update(it.start_byte for it in names)
    return b".".join(name_of(declared, it) for it in names).decode("utf-8", "replace")


def has_attribute(declared: Declarations, node: Node, name: bytes) -> bool:
    first = node.child(0) if node.child_count else None
    return first is not None and first.type == "attributes" and name in declared.text(first)


def publish(declared: Declarer, number: int, sort: str, at: int, name: bytes = b"") -> None:
    """Put a `value` or a `type` of the current module in scope, and offer it to other files."""
    (container, scope), draft = container_of(declared), declared.drafts[number]
    name = name or draft.name.encode()
    for key in (name, name + TYPE_MARK) if sort == "type" else (name,):
        binding = Binding(0 if container.is_recursive else at, draft.term, None, True, True, False)
        declared.bind(scope, key, binding)
    text = name.decode("utf-8", "replace")
    declared.exports[draft.path] = binding
    if container.is_open:
        declared.exports.setdefault(text, binding)
    if container.number != NO_SYMBOL:
        members = declared.drafts[container.number].members
        # In `type Id = Id of int`, the type keeps the name: the case is its member.
        if draft.parent == container.number or name not in members:
            members[name] = binding
    declared.notes.add("members", container.name, text, sort, draft.path)
