"""Types and their members."""

from thrice.extractor.languages.dotnet.csharp.context import (
    STATIC,
    TypeBody,
    ask,
    context_of,
    with_arity,
)
from thrice.extractor.languages.dotnet.csharp.variables import (
    bind_local,
    bind_parameters,
    bind_type_parameters,
    origin_of,
    parameters_in,
)
from thrice.extractor.languages.dotnet.nodes import TYPE_MARK, child_of_type, plain_name
from thrice.extractor.native.core import Node
from thrice.extractor.reading.captures import Declarer
from thrice.extractor.reading.nodes import Captures
from thrice.extractor.reading.overloads import MOST_ARGUMENTS
from thrice.extractor.reading.records import (
    AS_BASE,
    CLASS,
    FUNCTION,
    LABELLED,
    LITERAL,
    NO_SYMBOL,
    PARAMETER,
    SELF,
    VARIABLE,
)
from thrice.extractor.reading.scopes import Binding

_KINDS = {"record": "class", "delegate": "type"}
_NAMED_TYPES = ("identifier", "qualified_name")


def _modifiers(declarer: Declarer, node: Node) -> list[bytes]:
    return [declarer.text(child) for child in node.named_children if child.type == "modifier"]


def _add_member(declarer: Declarer, body: TypeBody, name: bytes, number: int) -> None:
    binding = declarer.binding_of(number)
    declarer.scopes.current.names[name] = [binding]
    declarer.drafts[body.number].members[name] = binding
    if body.is_partial:
        declarer.extensions.append((body.name, number))


def _define(declarer: Declarer, name: bytes, nature: int, kind: str, offset: int) -> int:
    scope = declarer.scopes.current
    body = context_of(declarer).types.get(id(scope))
    home = -id(scope) if body is None else body.number
    number = declarer.define(name, nature, kind, offset, parent=scope.owner, home=home)
    if body is None:
        scope.names[name] = [declarer.binding_of(number)]
    elif kind != "constructor":
        _add_member(declarer, body, name, number)
    return number


def _claimed(declarer: Declarer, name: Node) -> bytes:
    return declarer.claim(name).removeprefix(b"@")


def _bases(declarer: Declarer, node: Node) -> list[Node]:
    listed = child_of_type(node, "base_list")
    bases = [
        base.child_by_field_name("type") or base
        for base in (listed.named_children if listed is not None else ())
        if base.type != "argument_list" and not base.is_extra
    ]
    declarer.roles.update({base.end_byte: AS_BASE for base in bases})
    return bases


def type_(declarer: Declarer, node: Node, captures: Captures) -> None:
    name = node.child_by_field_name("name")
    context, outer = context_of(declarer), declarer.scopes.current
    if name is None or name.is_missing:
        return
    text, word = _claimed(declarer, name), node.type.partition("_")[0]
    key = with_arity(text, child_of_type(node, "type_parameter_list"))
    around, namespace = context.place(outer)
    # Each arity has a home of its own.
    home = -id(outer) - int(key[len(text) + 1 :] or 0)
    number = declarer.define(
        text, CLASS, _KINDS.get(word, word), name.start_byte, parent=outer.owner, home=home
    )
    path, binding = key.decode("utf-8", "replace"), declarer.binding_of(number)
    if around is not None:
        path = f"{around.key}.{path}"
        _add_member(declarer, around, key, number)
        outer.names[key + TYPE_MARK] = [binding]
        if key != text:
            declarer.drafts[number].members[key[len(text) :]] = binding
    modifiers, bases = _modifiers(declarer, node), _bases(declarer, node)
    start = (node.child_by_field_name("body") or node.children[-1]).start_byte
    body = TypeBody(number, path, name, b"partial" in modifiers, bases[0] if bases else None, start)
    if around is None or body.is_partial:
        declarer.exports[path] = binding
        traits = [it.decode() for it in (b"partial", b"file") if it in modifiers]
        declarer.notes.add("types", namespace, path, " ".join(traits + ["derived"] * bool(bases)))
    if body.is_partial:
        declarer.settled[name.id] = ask(declarer, f"part {namespace} {path}", path)
        bases.insert(0, name)
    # The declaration stands for `object`, the base of every type.
    declarer.settled[node.id] = LITERAL
    declarer.drafts[number].bases += [*bases, node]
    scope = declarer.enter_block(node, number)
    if scope is not None:
        context.types[id(scope)] = body
        scope.receiver = declarer.terms.add(SELF, number)
        bind_type_parameters(declarer, node)
        _primary_constructor(declarer, child_of_type(node, "parameter_list"), word == "record")


def _primary_constructor(declarer: Declarer, listed: Node | None, is_record: bool) -> None:
    if not is_record:
        bind_parameters(declarer, listed)
        return
    for name, declared in parameters_in(listed):
        text = _claimed(declarer, name)
        number = _define_value(declarer, text, "property", name.start_byte, declared)
        holder = declarer.drafts[declarer.scopes.current.owner]
        holder.members[text + LABELLED.encode()] = declarer.binding_of(number)


def _define_value(
    declarer: Declarer, name: bytes, kind: str, offset: int, declared: Node | None
) -> int:
    number = _define(declarer, name, VARIABLE, kind, offset)
    if declared is not None:
        declarer.drafts[number].origins.append(origin_of(declared))
        context_of(declarer).member_types[declarer.drafts[number].term] = declared
    return number


def _offer_static(declarer: Declarer, number: int) -> None:
    """Let `using static` reach a member, and tell that it needs no instance."""
    draft = declarer.drafts[number]
    declarer.exports.setdefault(draft.name, declarer.binding_of(number))
    if draft.parent != NO_SYMBOL:
        key = STATIC + draft.name.encode()
        declarer.drafts[draft.parent].members[key] = declarer.binding_of(draft.parent)


def function(declarer: Declarer, node: Node, captures: Captures) -> None:
    name, sort = node.child_by_field_name("name"), node.type
    returned = node.child_by_field_name("returns") or node.child_by_field_name("type")
    kind = {"local_function_statement": "function", "constructor_declaration": "constructor"}
    if name is not None:
        text = (b"~" if sort == "destructor_declaration" else b"") + _claimed(declarer, name)
    else:
        name = node.child_by_field_name("operator") or returned or node
        text = b"operator " + (b"" if name is node else b" ".join(declarer.text(name).split()))
    if not text:
        return
    number = _define(declarer, text, FUNCTION, kind.get(sort, "method"), name.start_byte)
    listed = node.child_by_field_name("parameters")
    if returned is not None:
        declarer.drafts[number].origins.append(origin_of(returned))
        if listed is not None and declarer.text(returned) != b"void":
            fewest, most = _arity(declarer, listed)
            is_extension = declarer.source.startswith(b"(this ", listed.start_byte)
            declarer.drafts[number].add_overload(
                fewest - is_extension, most, origin_of(returned), listed
            )
    scope = declarer.enter_block(node, number)
    if scope is None:
        return
    context_of(declarer).results[id(scope)] = returned
    bounds = bind_type_parameters(declarer, node)
    parameters = bind_parameters(declarer, listed)
    # A `new()` that is passed here has the parameter's type.
    for position, written in enumerate(parameters):
        if written is not None and written.type in _NAMED_TYPES:
            declarer.drafts[number].add_hidden(PARAMETER % position, origin_of(written))
    if declarer.source.find(b"static ", node.start_byte, name.start_byte) >= 0:
        _offer_static(declarer, number)
        if listed is not None:
            _note_extension(declarer, number, listed, bounds)


def _arity(declarer: Declarer, listed: Node) -> tuple[int, int]:
    """The fewest and the most arguments. It may allow for more than there can be."""
    text, count = declarer.text(listed), listed.child_count // 2 - (listed.child_count == 2)
    if b"params " in text:
        return 0, MOST_ARGUMENTS
    return count - text.count(b"="), count


def _note_extension(
    declarer: Declarer, number: int, listed: Node, bounds: dict[bytes, Node | None]
) -> None:
    first = child_of_type(listed, "parameter")
    if first is None or b"this" not in _modifiers(declarer, first):
        return
    extended = first.child_by_field_name("type")
    extended = extended and bounds.get(declarer.text(extended), extended)
    if extended is not None:
        declarer.extensions.append((extended, number))
    count = len(parameters_in(listed)) - 1
    least = count - sum(token.type == "=" for it in listed.named_children for token in it.children)
    is_open = b"params " in declarer.text(listed)
    declarer.notes.add(
        "extensions",
        context_of(declarer).place(declarer.scopes.current)[1],
        declarer.drafts[number].name,
        "*" if extended is None else plain_name(declarer, extended),
        str(least - is_open),
        "" if is_open else str(count),
    )


def property_(declarer: Declarer, node: Node, captures: Captures) -> None:
    name, declared = node.child_by_field_name("name"), node.child_by_field_name("type")
    listed = node.child_by_field_name("parameters")
    text = b"this[]" if name is None else _claimed(declarer, name)
    if not text:
        return
    kind = "field" if declared is None else "property"
    offset = (name or listed or node).start_byte
    number = _define_value(declarer, text, kind, offset, declared)
    if declared is None or declarer.source.find(b"static ", node.start_byte, offset) >= 0:
        _offer_static(declarer, number)
    scope = declarer.enter_block(node, number)
    if scope is not None and declared is not None:
        context_of(declarer).results[id(scope)] = declared
        scope.names[b"value"] = scope.names[b"field"] = [Binding(0, None, origin_of(declared))]
        bind_parameters(declarer, listed)


def variables(declarer: Declarer, node: Node, captures: Captures) -> None:
    declared = node.child_by_field_name("type")
    is_field = id(declarer.scopes.current) in context_of(declarer).types
    for declarator in node.named_children[1:]:
        name = declarator.child_by_field_name("name")
        if name is None or name.is_missing:
            continue
        if is_field:
            text = _claimed(declarer, name)
            number = _define_value(declarer, text, "field", name.start_byte, declared)
            if not {b"static", b"const"}.isdisjoint(_modifiers(declarer, node.parent or node)):
                _offer_static(declarer, number)
        else:
            value = declarator.children[-1] if declarator.child_count > 2 else None
            bind_local(declarer, name, origin_of(declared, value))
