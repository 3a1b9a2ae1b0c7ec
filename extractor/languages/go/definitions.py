"""Define Go's functions, methods and types, and note what interfaces are matched by.

The notes of a top-level type T are `methods T`, `embeds T`, and `is T`: its kind, and the type
that it is defined from.
"""

from thrice.extractor.languages.go.nodes import CONTENT, CONTENTS, NAMED_TYPES, core, slots
from thrice.extractor.languages.go.signatures import signature, spelling
from thrice.extractor.languages.go.variables import bind_local, bind_parameters, publish
from thrice.extractor.native.core import Node
from thrice.extractor.reading.captures import Declarer, home_of
from thrice.extractor.reading.nodes import Captures, children_of
from thrice.extractor.reading.records import ALIAS, AS_BASE, CLASS, FUNCTION, NO_SYMBOL
from thrice.extractor.reading.scopes import BLOCK, MEMBERS, ROUTINE, Binding, Origin

_KINDS = {"struct_type": "struct", "interface_type": "interface"}


def _define(declarer: Declarer, node: Node, nature: int, kind: str) -> int:
    scope, name = declarer.scopes.current, node.child_by_field_name("name")
    if name is None or not (text := declarer.claim(name)):
        return NO_SYMBOL
    number = declarer.define(
        text, nature, kind, name.start_byte, parent=scope.owner, home=home_of(scope)
    )
    if scope.sort == MEMBERS:
        declarer.drafts[scope.symbol].members[text] = declarer.binding_of(number)
    else:
        publish(declarer, text, number, name.start_byte)
    return number


def _enter(declarer: Declarer, sort: int, node: Node, number: int) -> bool:
    scope = None if number == NO_SYMBOL and sort == MEMBERS else declarer.enter(sort, node, number)
    if scope is None:
        return False
    for _, name, bound in slots(node.child_by_field_name("type_parameters")):
        if name is not None:
            bind_local(declarer, name, Origin(bound), node.start_byte)
    return True


def _read_signature(declarer: Declarer, node: Node, method_of: str = "") -> None:
    """Bind the parameters of the function whose scope is open, and tell it of its results."""
    scope, body = declarer.scopes.current, node.child_by_field_name("body")
    taken = slots(node.child_by_field_name("parameters"))
    given = slots(node.child_by_field_name("result"))
    scope.body_start = node.end_byte if body is None else body.start_byte
    bind_parameters(declarer, taken + given, scope.body_start)
    if scope.symbol == NO_SYMBOL:
        return
    draft = declarer.drafts[scope.symbol]
    for position, (_, _, declared) in enumerate(given):
        if position:
            draft.members[b"%d" % position] = Binding(0, None, Origin(declared))
        else:
            draft.origins.append(Origin(declared))
    if method_of:
        declarer.notes.add(f"methods {method_of}", draft.name, signature(declarer, taken, given))


def function(declarer: Declarer, node: Node, captures: Captures) -> None:
    if _enter(declarer, ROUTINE, node, _define(declarer, node, FUNCTION, "function")):
        _read_signature(declarer, node)


def closure(declarer: Declarer, node: Node, captures: Captures) -> None:
    if declarer.scopes.current.sort == ROUTINE and declarer.scopes.current.end == node.end_byte:
        _read_signature(declarer, node)


def method(declarer: Declarer, node: Node, captures: Captures) -> None:
    receivers, name = slots(node.child_by_field_name("receiver")), node.child_by_field_name("name")
    holder = core(receivers[0][2]) if receivers else None
    if holder is None or name is None or name.is_missing:
        return
    if not _enter(declarer, ROUTINE, node, declarer.extend(holder, name, FUNCTION, "method")):
        return
    _read_signature(declarer, node, declarer.string(holder))
    bind_parameters(declarer, receivers, declarer.scopes.current.body_start)
    # The receiver `Box[T]` declares T.
    arguments = holder.next_named_sibling if holder.end_byte < receivers[0][0].end_byte else None
    for argument in children_of(arguments):
        bind_local(declarer, argument, Origin(), node.start_byte)


def required_method(declarer: Declarer, node: Node, captures: Captures) -> None:
    scope = declarer.scopes.current
    if scope.sort == MEMBERS:
        holder = declarer.drafts[scope.symbol].path
        if _enter(declarer, ROUTINE, node, _define(declarer, node, FUNCTION, "method")):
            _read_signature(declarer, node, holder)


def function_type(declarer: Declarer, node: Node, captures: Captures) -> None:
    for field in ("parameters", "result"):
        for _, name, _ in slots(node.child_by_field_name(field)):
            if name is not None:
                declarer.claim_local(name)


def named_type(declarer: Declarer, node: Node, captures: Captures) -> None:
    underlying = node.child_by_field_name("type")
    if underlying is None:
        return
    kind = _KINDS.get(underlying.type, "type")
    number = _define(declarer, node, CLASS, kind)
    if number == NO_SYMBOL:
        return
    draft, origin = declarer.drafts[number], core(underlying)
    defined_from = ""
    if kind != "type":
        declarer.settled[underlying.id] = draft.term
    elif underlying.type in CONTENTS:
        content = underlying.child_by_field_name(CONTENTS[underlying.type])
        draft.members[CONTENT] = Binding(0, None, Origin(content))
    elif origin is not None and origin.type in NAMED_TYPES:
        # It has the other type's fields.
        draft.bases.append(origin)
        defined_from = declarer.string(origin)
    if declarer.scopes.current.parent is None:
        declarer.notes[f"is {draft.name}"] = (kind, defined_from)
    if _enter(declarer, MEMBERS, node, number) and kind == "interface":
        _embed_interfaces(declarer, underlying)


def alias(declarer: Declarer, node: Node, captures: Captures) -> None:
    number, original = _define(declarer, node, ALIAS, "type"), node.child_by_field_name("type")
    if number != NO_SYMBOL:
        draft = declarer.drafts[number]
        draft.alias = original
        if declarer.scopes.current.parent is None:
            declarer.notes[f"is {draft.name}"] = ("alias", spelling(declarer, original))
        _enter(declarer, BLOCK, node, number)


def unnamed_type(declarer: Declarer, node: Node, captures: Captures) -> None:
    """A struct or an interface with members but no name is called by its keyword."""
    if node.id in declarer.settled or not declarer.text(node).partition(b"{")[2].strip(b"} \t\n"):
        return
    kind, owner = _KINDS[node.type], declarer.scopes.current.owner
    number = declarer.define(
        kind.encode(), CLASS, kind, node.start_byte, parent=owner, home=-node.id
    )
    declarer.settled[node.id] = declarer.drafts[number].term
    if _enter(declarer, MEMBERS, node, number) and kind == "interface":
        _embed_interfaces(declarer, node)


def _embed_interfaces(declarer: Declarer, interface: Node) -> None:
    for element in interface.named_children:
        if element.type == "type_elem":
            options = children_of(element)
            named = core(options[0]) if len(options) == 1 else None
            if named is not None and named.type in NAMED_TYPES:
                _embed(declarer, named)
            else:
                # A union of types is a constraint that no methods can meet.
                holder = declarer.drafts[declarer.scopes.current.symbol]
                declarer.notes.add(f"embeds {holder.path}", "~")


def _embed(declarer: Declarer, named: Node) -> None:
    holder = declarer.drafts[declarer.scopes.current.symbol]
    holder.bases.append(named)
    declarer.roles[named.end_byte] = AS_BASE
    declarer.notes.add(f"embeds {holder.path}", declarer.string(named))


def field(declarer: Declarer, node: Node, captures: Captures) -> None:
    scope, declared = declarer.scopes.current, node.child_by_field_name("type")
    if scope.sort != MEMBERS:
        return
    names = [name for name in node.children_by_field_name("name") if name.is_named]
    if not names and (named := core(declared)) is not None:
        _embed(declarer, named)
        names = [named.child_by_field_name("name") or named]
    for name in names:
        if (text := declarer.text(name)) not in (b"_", b""):
            holder = scope.symbol
            number = declarer.define_value(
                text, "field", name.start_byte, Origin(declared), parent=holder, home=holder
            )
            declarer.drafts[holder].members[text] = declarer.binding_of(number)
