"""How the reader hands names to the resolver, which looks up all but the local ones.

A definition is exported under its *key*: its path, `struct NAME` for a C tag, or `#NAME` for a
macro. A use is the scope it stands in, its qualifier and its name, with a NUL between them.
The notes are:

- `declared KEY`: for a prototype, an `extern` variable or a forward declaration
- `static KEY`: for what the linker does not see
- `namespaces` and `inline`: the keys of namespaces, and of those that are inline
- `opened`: the namespaces that a macro opens
- `using`: pairs of a scope and a namespace that it uses
- `apart SCOPE PATH`: a scope, and the path as written there of a member that it defines
- `bases KEY`, `same KEY` and `brought KEY`: a scope, then a class's bases, what an alias stands
  for, or what a using-declaration names
"""

from thrice.extractor.model import limits
from thrice.extractor.native.core import Node
from thrice.extractor.reading.declarations import Declarations
from thrice.extractor.reading.expressions import Expressions
from thrice.extractor.reading.records import CLASS, FUNCTION, GLOBAL, NAMESPACE, NO_SYMBOL
from thrice.extractor.reading.scopes import MEMBERS, TOP, Scope

_TEMPLATES = ("template_type", "template_function", "template_method")
_QUALIFIED = ("qualified_identifier", "nested_namespace_specifier")


def key_of(path: str) -> str:
    return path if "#" not in path else ".".join(it.partition("#")[0] for it in path.split("."))


def scope_key(declared: Declarations, owner: int) -> str:
    """The class or namespace that names are looked up in from inside a definition."""
    if owner == NO_SYMBOL:
        return ""
    draft = declared.drafts[owner]
    key = key_of(draft.path)
    if draft.nature in (CLASS, NAMESPACE):
        return key
    return key[: -len(draft.name) - 1] if draft.nature == FUNCTION else key.rpartition(".")[0]


def context(declared: Declarations, offset: int) -> bytes:
    owner = declared.scopes.at(offset).owner
    if owner == NO_SYMBOL:
        return b""
    draft = declared.drafts[owner]
    if draft.path == draft.name and draft.nature == FUNCTION:
        return b""
    return scope_key(declared, owner).encode() + b"\0\0"


def home_scope(declared: Declarations) -> Scope:
    """The scope that takes a declaration: not the one that holds a template's parameters."""
    scope = declared.scopes.current
    while not scope.in_routine and scope.sort not in (TOP, MEMBERS) and scope.parent is not None:
        scope = scope.parent
    return scope


def steps_of(node: Node | None) -> list[Node]:
    """The names in `a::b<T>::c`."""
    found: list[Node] = []
    while node is not None and len(found) < limits.EXPRESSION_DEPTH:
        kind = node.type
        if kind in _QUALIFIED:
            if node.named_child_count > 1:
                first = node.named_children[0]
                is_template = first.type in _TEMPLATES
                found.append((is_template and first.child_by_field_name("name")) or first)
            node = node.named_children[-1] if node.named_child_count else None
        elif kind in _TEMPLATES:
            node = node.child_by_field_name("name")
        elif kind == "dependent_name":
            node = node.named_children[-1] if node.named_child_count else None
        else:
            return [*found, node]
    return found


def spelled(declared: Declarations, name: Node) -> bytes:
    text = declared.text(name)
    if text.startswith(b"operator"):
        text = text.partition(b"(")[0] if name.type == "operator_cast" else text
        return b" ".join(text.split()) if name.type == "operator_cast" else b"".join(text.split())
    return text


def dotted(declared: Declarations, names: list[Node]) -> str:
    return b".".join(spelled(declared, name) for name in names).decode("utf-8", "replace")


def qualified(expressions: Expressions, names: list[Node], is_absolute: bool) -> int:
    declared, offset = expressions.declared, names[0].start_byte
    first = expressions.binding(declared.text(names[0]), offset)
    if not is_absolute and not (first.term and expressions.terms.parts(first.term)[0] == GLOBAL):
        rest = tuple(spelled(declared, name) for name in names[1:])
        return expressions.terms.follow(expressions.bound(first), rest)
    scope = "" if is_absolute else scope_key(declared, declared.scopes.at(offset).owner)
    written = f"{scope}\0{dotted(declared, names[:-1])}\0{dotted(declared, names[-1:])}"
    return expressions.terms.add(GLOBAL, 0, written.encode())


def exactly(declared: Declarations, key: str) -> int:
    """The term for the definition that a declaration promises."""
    holder, _, name = key.rpartition(".")
    return declared.terms.add(GLOBAL, 0, f"=\0{holder}\0{name}".encode())
