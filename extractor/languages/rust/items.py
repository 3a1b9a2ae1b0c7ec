"""Functions, types, constants, `impl` blocks and macros."""

from thrice.extractor.languages.rust import texts
from thrice.extractor.languages.rust.context import (
    Implementation,
    attributes_of,
    context_of,
    enter,
    is_public,
    publish,
)
from thrice.extractor.languages.rust.crates import FROM_TRAIT
from thrice.extractor.languages.rust.patterns import bind_parameters
from thrice.extractor.languages.rust.values import head_of, value_of_type
from thrice.extractor.native.core import Node
from thrice.extractor.reading.captures import Declarer
from thrice.extractor.reading.nodes import Captures, children_of
from thrice.extractor.reading.records import (
    ALIAS,
    AS_BASE,
    AS_OVERRIDE,
    CLASS,
    FUNCTION,
    INSTANCE,
    LITERAL,
    NO_SYMBOL,
    SYMBOL,
    VARIABLE,
)
from thrice.extractor.reading.scopes import MEMBERS, Binding, Origin, Scope, look_up

_KINDS = {
    "struct_item": "struct",
    "union_item": "struct",
    "enum_item": "enum",
    "trait_item": "interface",
    "enum_variant": "variant",
}
# The `home` of members whose type is in another file. It is negative, as no definition's number is.
_FOREIGN_MEMBERS = -2


def _define(declarer: Declarer, node: Node, nature: int, kind: str, member_kind: str) -> int:
    name = node.child_by_field_name("name")
    if name is None or name.is_missing or name.type == "metavariable":
        return NO_SYMBOL
    scope, text, offset = declarer.scopes.current, declarer.claim(name), name.start_byte
    if scope.sort != MEMBERS:
        number = declarer.define(text, nature, kind, offset, parent=scope.owner, home=-id(scope))
        binding = declarer.binding_of(number)
        publish(declarer, scope, text, binding, at=offset)
        if nature in (CLASS, ALIAS) and not text[:1].isupper():
            publish(declarer, scope, text + b"::", binding)
        if scope.parent is None and not is_public(node):
            declarer.notes.add("private", declarer.drafts[number].name)
        return number
    block = context_of(declarer).implementations.get(id(scope))
    trait = block.trait if block else None
    if trait is not None:
        declarer.extra_uses.append((offset, Origin(None, trait, (text,)), AS_OVERRIDE))
    if block is not None and block.number == NO_SYMBOL:
        return _define_apart(declarer, block, name, nature, member_kind)
    holder = scope.owner
    if holder == NO_SYMBOL:
        return NO_SYMBOL
    is_field = node.type == "field_declaration"
    # A field and a method may share a name, so they cannot share a home.
    home = -id(scope) if is_field else holder
    if trait is not None:
        home = _home_for(declarer, holder, trait)
    number = declarer.define(text, nature, member_kind, offset, parent=holder, home=home)
    _add_member(declarer, holder, b"." + text if is_field else text, number, trait is not None)
    return number


def _home_for(declarer: Declarer, holder: int, trait: Node) -> int:
    """Two traits may each give a type a method of one name."""
    homes, key = context_of(declarer).homes, (holder, declarer.text(trait).rpartition(b":")[2])
    return homes.setdefault(key, -trait.id)


def _add_member(declarer: Declarer, holder: int, key: bytes, number: int, from_trait: bool) -> None:
    """A type's own method outranks a trait's. Between two traits, only what is in scope decides."""
    members, sorts = declarer.drafts[holder].members, context_of(declarer).from_traits
    known, binding = members.get(key), declarer.binding_of(number)
    if known is not None and from_trait:
        if not sorts.get((holder, key)):
            return
        binding = Binding(0, declarer.terms.any_of(known.term or 0, binding.term or 0))
    members[key], sorts[holder, key] = binding, from_trait


def _define_apart(
    declarer: Declarer, block: Implementation, name: Node, nature: int, kind: str
) -> int:
    """Define a member of a type that the linker has to find."""
    parent, holder = declarer.scopes.current.owner, block.holder
    written = b"".join(declarer.text(holder.child_by_field_name("name") or holder).split())
    path, home = written + b"." + declarer.text(name), _FOREIGN_MEMBERS + NO_SYMBOL - parent
    if block.trait is not None:
        home = _home_for(declarer, home, block.trait)
    number = declarer.define(path, nature, kind, name.start_byte, parent=parent, home=home)
    if block.trait is not None and nature == FUNCTION:
        declarer.drafts[number].members[FROM_TRAIT.encode()] = Binding(0, LITERAL)
    declarer.drafts[number].name = declarer.string(name)
    declarer.extensions.append((holder, number))
    return number


def function(declarer: Declarer, node: Node, captures: Captures) -> None:
    number = _define(declarer, node, FUNCTION, "function", "method")
    returned = node.child_by_field_name("return_type")
    if number != NO_SYMBOL and returned is not None:
        declarer.drafts[number].origins.append(value_of_type(returned))
        if returned.type == "tuple_type":
            # No term is a tuple, so the function itself keeps the types, for `let (a, b) = f()`.
            _keep_positions(declarer, number, children_of(returned))
    if enter(declarer, node, number) is not None:
        bind_parameters(declarer, node.child_by_field_name("parameters"), Origin())


def _bind_self(scope: Scope, kind: Binding, value: Binding) -> None:
    scope.names[b"Self"] = [kind]
    scope.names[b"self"] = [value]


def type_(declarer: Declarer, node: Node, captures: Captures) -> None:
    kind, outer = _KINDS[node.type], declarer.scopes.current
    number = _define(declarer, node, CLASS, kind, kind)
    scope = None if number == NO_SYMBOL else enter(declarer, node, number)
    if scope is None:
        return
    scope.sort = MEMBERS
    draft = declarer.drafts[number]
    if kind == "variant":
        if outer.owner != NO_SYMBOL:
            # A variant has the methods of its enum.
            declarer.settled[node.id] = declarer.drafts[outer.owner].term
            draft.bases.append(node)
        return
    instance = declarer.terms.add(INSTANCE, draft.term)
    _bind_self(scope, Binding(0, draft.term), Binding(0, instance))
    bounds = node.child_by_field_name("bounds")
    for bound in bounds.named_children if bounds is not None else ():
        base = head_of(bound)
        declarer.roles[base.end_byte] = AS_BASE
        draft.bases.append(base)


def alias(declarer: Declarer, node: Node, captures: Captures) -> None:
    scope, meant = declarer.scopes.current, node.child_by_field_name("type")
    number = _define(declarer, node, ALIAS, "type", "type")
    if number == NO_SYMBOL:
        return
    draft = declarer.drafts[number]
    if meant is not None:
        draft.bases.append(meant)
        if scope.sort == MEMBERS and scope.owner != NO_SYMBOL and draft.name == "Target":
            _follow_deref(declarer, node, meant)
    enter(declarer, node, number)


def _follow_deref(declarer: Declarer, node: Node, target: Node) -> None:
    block = context_of(declarer).implementations.get(id(declarer.scopes.current))
    item = node.parent and node.parent.parent
    trait = item and item.child_by_field_name("trait")
    if block and block.number != NO_SYMBOL and trait and declarer.text(trait).endswith(b"Deref"):
        declarer.drafts[block.number].bases.append(target)


def value(declarer: Declarer, node: Node, captures: Captures) -> None:
    number = _define(declarer, node, VARIABLE, "variable", "field")
    declared = node.child_by_field_name("type")
    if number != NO_SYMBOL and declared is not None:
        declarer.drafts[number].origins.append(value_of_type(declared))
        if node.type != "field_declaration":
            enter(declarer, node, number)


def positions(declarer: Declarer, node: Node, captures: Captures) -> None:
    """The fields of a tuple struct have types, but are no symbols."""
    scope = declarer.scopes.current
    if scope.sort == MEMBERS and scope.owner != NO_SYMBOL:
        _keep_positions(declarer, scope.owner, node.children_by_field_name("type"))


def _keep_positions(declarer: Declarer, number: int, types: list[Node]) -> None:
    members = declarer.drafts[number].members
    for position, declared in enumerate(types):
        members[b".%d" % position] = Binding(0, None, value_of_type(declared))


def _local_type(declarer: Declarer, holder: Node) -> int:
    binding = look_up(declarer.scopes.current, declarer.text(holder), holder.start_byte)
    if binding is not None and binding.is_definition and binding.term:
        operation, number = declarer.terms.parts(binding.term)
        if operation == SYMBOL and declarer.drafts[number].nature == CLASS:
            return number
    return NO_SYMBOL


def implementation(declarer: Declarer, node: Node, captures: Captures) -> None:
    written, trait = node.child_by_field_name("type"), node.child_by_field_name("trait")
    if written is None:
        return
    holder = head_of(written)
    number = _local_type(declarer, holder)
    scope = enter(declarer, node, number)
    if scope is None:
        return
    scope.sort = MEMBERS
    context_of(declarer).implementations[id(scope)] = Implementation(
        holder, number, trait and head_of(trait)
    )
    _bind_self(
        scope, Binding(0, None, Origin(None, holder)), Binding(0, None, value_of_type(written))
    )
    if trait is not None and declarer.source[trait.start_byte - 1] != ord("!"):
        base = head_of(trait)
        declarer.roles[base.end_byte] = AS_BASE
        if number != NO_SYMBOL:
            declarer.drafts[number].bases.append(base)


def macro(declarer: Declarer, node: Node, captures: Captures) -> None:
    context_of(declarer).done_until = node.end_byte
    scope, name = declarer.scopes.current, node.child_by_field_name("name")
    if name is None or name.is_missing:
        return
    texts.macro_body(declarer, node)
    text, home = declarer.text(name), -id(scope) - 1
    number = declarer.define(
        text, FUNCTION, "macro", name.start_byte, parent=scope.owner, home=home
    )
    binding = declarer.binding_of(number)
    publish(declarer, scope, text + b"!", binding)
    if scope.parent is None or scope.symbol != NO_SYMBOL:
        declarer.exports.setdefault(f"{declarer.string(name)}!", binding)
        is_exported = b"macro_export" in attributes_of(declarer, node)
        declarer.notes.add("exported_macros" if is_exported else "macros", declarer.string(name))
