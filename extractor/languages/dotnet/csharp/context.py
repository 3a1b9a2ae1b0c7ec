"""What the hooks remember about the file being read, and the questions they leave the resolver."""

from msgspec import Struct

from thrice.extractor.native.core import Node
from thrice.extractor.reading.declarations import Declarations
from thrice.extractor.reading.scopes import Scope

# With the name of a static member after it, this is a member that leads back to the type.
STATIC = b"static "


class TypeBody(Struct, gc=False):
    number: int
    # Its name and arity, after those of the types around it.
    key: str
    # The name in its declaration. For a partial type, this stands for the leading part.
    name: Node
    is_partial: bool
    first_base: Node | None
    # Where its members begin.
    start: int


class Context(Struct):
    # By the id of their scope.
    namespaces: dict[int, str] = {}
    types: dict[int, TypeBody] = {}
    results: dict[int, Node | None] = {}
    # The offsets of the names that can only be types, and of those before a dot.
    type_names: set[int] = set()
    qualifiers: set[int] = set()
    attributes: set[int] = set()
    # The declared type of each field and property, by its term.
    member_types: dict[int, Node] = {}
    implied: dict[tuple[str, str], int] = {}

    def place(self, scope: Scope | None) -> tuple[TypeBody | None, str]:
        """The innermost type and namespace around a scope."""
        body = None
        while scope is not None:
            key = id(scope)
            if key in self.namespaces:
                return body, self.namespaces[key]
            body = body or self.types.get(key)
            scope = scope.parent
        return body, ""


def context_of(declared: Declarations) -> Context:
    return declared.context(_new_context)


def _new_context(_: Declarations) -> Context:
    return Context()


def ask(declared: Declarations, question: str, name: str = "") -> int:
    """The term for the resolver's answer, or for `name` in the file that it answers with."""
    known = context_of(declared).implied
    term = known.get((question, name))
    if term is None:
        term = known[question, name] = declared.add_import(question, name, 0, implied=True)
    return term


def with_arity(name: bytes, listed: Node | None) -> bytes:
    """`List` and `List<T>` are different types."""
    return name if listed is None else b"%b`%d" % (name, _commas(listed) + 1)


def _commas(listed: Node) -> int:
    return sum(child.type == "," for child in listed.children)


def key_of(declared: Declarations, name: Node) -> bytes:
    if name.type != "generic_name":
        return declared.text(name).removeprefix(b"@")
    return with_arity(declared.text(name.children[0]), name.children[-1])
