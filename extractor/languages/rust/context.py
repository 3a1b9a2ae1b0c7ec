"""What the hooks remember about the file being read, and how they bind names.

Rust keeps modules, macros and fields apart from other names. Here a key's mark does that:
`io::` is a module, `vec!` a macro and `.len` a field.
"""

from msgspec import Struct

from thrice.extractor.native.core import Node
from thrice.extractor.reading.captures import Declarer
from thrice.extractor.reading.declarations import Declarations
from thrice.extractor.reading.records import AS_TWIN, NO_SYMBOL
from thrice.extractor.reading.scopes import Binding, Scope


class InlineModule(Struct, gc=False):
    scope: Scope
    start: int
    path: tuple[str, ...]
    outer: "InlineModule | None"
    # Whether it has `use super::*`.
    sees_outer: bool = False
    # Whether the scope around it imports all its names.
    is_spilled: bool = False


class Implementation(Struct, frozen=True, gc=False):
    # The type's name, and its definition if that stands earlier in this file.
    holder: Node
    number: int
    # The path of the trait that it implements, without arguments.
    trait: Node | None


class Context(Struct):
    # Names before this offset have been dealt with.
    done_until: int = 0
    modules: list[InlineModule] = []
    # By the id of their scope.
    implementations: dict[int, Implementation] = {}
    # The scope and the enum of each `use Enum::*`.
    variant_globs: list[tuple[range, Binding]] = []
    # The paths of the `use path::*` seen so far, with the id of their scope.
    globs: set[tuple[int, bytes]] = set()
    # The first segment of the path that brought each name, and the last.
    imported: dict[bytes, tuple[bytes, bytes]] = {}
    # Bindings that give way to any other of the same name.
    weak: set[tuple[int, bytes]] = set()
    # Where the item that the latest `cfg` attribute is on ends.
    conditional_until: int = 0
    # For each name of a type's member so far, whether the one that has it implements a trait.
    from_traits: dict[tuple[int, bytes], bool] = {}
    homes: dict[tuple[int, bytes], int] = {}
    implied: dict[tuple[str, str], int] = {}
    # The hooks to call for each macro's arguments, by where those start.
    expansions: dict[int, list[tuple[str, Node]]] = {}
    parses: int = 0

    def module_at(self, offset: int) -> InlineModule | None:
        for module in reversed(self.modules):
            if module.start <= offset:
                found: InlineModule | None = module
                while found is not None and found.scope.end <= offset:
                    found = found.outer
                return found
        return None


def context_of(declared: Declarations) -> Context:
    return declared.context(_new_context)


def _new_context(_: Declarations) -> Context:
    return Context()


def enter(declarer: Declarer, node: Node, owner: int = NO_SYMBOL) -> Scope | None:
    """Open a scope; None if the file is nested too deep for one."""
    if scope := declarer.enter_block(node, owner):
        # Before its `let`, a name still means the outer one.
        scope.hidden_from_routines = True
    return scope


def implied_import(declared: Declarations, specifier: str, name: str = "") -> int:
    known = context_of(declared).implied
    if (specifier, name) not in known:
        known[specifier, name] = declared.add_import(specifier, name, 0, implied=True)
    return known[specifier, name]


def publish(
    declarer: Declarer,
    scope: Scope,
    key: bytes,
    binding: Binding,
    *,
    weak: bool = False,
    at: int = 0,
) -> None:
    """Bind an item for its whole scope. Two under different `cfg`s are twins.

    `at` is an offset in the item.
    """
    context, place = context_of(declarer), (id(scope), key)
    conditional = at if at < context.conditional_until else 0
    if key in scope.names:
        known = scope.names[key][0]
        is_other = binding.term is None or binding.term != known.term
        if conditional and is_other and known.is_linked and weak == (place in context.weak):
            binding = Binding(0, None, None, True, twins=(known, binding))
            declarer.late_uses.append((conditional - 1, lambda it: it.bound(binding), AS_TWIN))
        elif weak or place not in context.weak:
            return
        else:
            context.weak.remove(place)
    elif weak:
        context.weak.add(place)
    scope.names[key] = [binding]
    if scope.parent is None:
        declarer.exports[key.decode("utf-8", "replace")] = binding
    elif scope.symbol != NO_SYMBOL:
        declarer.drafts[scope.symbol].members[key] = binding
        module = context.module_at(scope.end - 1)
        if module is not None and module.is_spilled:
            publish(declarer, scope.parent, key, binding, weak=True)


def is_public(node: Node) -> bool:
    first = node.child(0) if node.child_count else None
    return first is not None and first.type == "visibility_modifier"


def attributes_of(declarer: Declarer, node: Node) -> bytes:
    found = []
    before = node.prev_named_sibling
    while before is not None and (before.type == "attribute_item" or before.is_extra):
        if not before.is_extra:
            found.append(declarer.text(before))
        before = before.prev_named_sibling
    return b"".join(reversed(found))
