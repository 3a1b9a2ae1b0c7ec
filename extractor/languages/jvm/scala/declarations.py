"""What Scala's declarations define."""

from thrice.extractor.languages.jvm import members
from thrice.extractor.languages.jvm.members import TYPE, VALUE, bind_local, spelling
from thrice.extractor.languages.jvm.scala import imports as scala_imports
from thrice.extractor.languages.jvm.scala.locals import variables
from thrice.extractor.languages.jvm.scala.names import SELF_TYPES, ScalaFile
from thrice.extractor.languages.jvm.scala.types import heads
from thrice.extractor.native.core import Node
from thrice.extractor.reading.captures import Declarer, home_of
from thrice.extractor.reading.nodes import Captures, first_named
from thrice.extractor.reading.overloads import MOST_ARGUMENTS
from thrice.extractor.reading.records import (
    ALIAS,
    AS_BASE,
    AS_CONSTRUCTOR,
    CLASS,
    FUNCTION,
    INSTANCE,
    LABELLED,
    LITERAL,
    NO_SYMBOL,
    VARIABLE,
)
from thrice.extractor.reading.scopes import BLOCK, MEMBERS, TOP, Binding, Origin, Scope
from thrice.extractor.reading.syntax import Hook

_KINDS = {
    "class_definition": "class",
    "trait_definition": "trait",
    "object_definition": "singleton",
    "enum_definition": "enum",
    "simple_enum_case": "variant",
    "full_enum_case": "variant",
}
_MOST_SELF_TYPES = 64
# Keys of a scope that no name can have.
_IS_CASE = b" case"
_EXTENSION = b" extension"


def _home(declarer: Declarer) -> Scope:
    """The scope that definitions go to. An extension's own holds only its parameters."""
    scope = declarer.scopes.current
    return scope.parent if scope.parent is not None and _EXTENSION in scope.names else scope


def _define(declarer: Declarer, name: bytes, at: Node, nature: int, kind: str) -> int:
    """A class shares its symbol with its companion, and so do their members of one name."""
    scope = _home(declarer)
    declarer.claimed.add(at.start_byte)
    place = {"parent": scope.owner, "home": home_of(scope)}
    number = declarer.define(name, nature, kind, at.start_byte, **place)
    binding, is_type = declarer.binding_of(number), nature in (CLASS, ALIAS)
    if nature != ALIAS:
        scope.names[name] = [binding]
    if is_type:
        scope.names[name + TYPE] = [binding]
        # Java's import names a nested type in full.
        path = (*declarer.notes.get("package", ()), declarer.drafts[number].path)
        declarer.exports[".".join(path)] = binding
    if scope.sort == MEMBERS:
        offered, holder = declarer.drafts[scope.symbol].members, Binding(0, scope.receiver)
        offered[name], offered[name + VALUE] = binding, holder
        if is_type:
            offered[name + TYPE] = holder
    scala_imports.offer(declarer, scope, name, binding)
    return number


def _answer_calls(declarer: Declarer, name: bytes, probes: tuple[bytes, ...]) -> None:
    scope = _home(declarer)
    if scope.sort == MEMBERS:
        offered = declarer.drafts[scope.symbol].members
        offered.update({name + probe: offered[name + VALUE] for probe in probes})


def _call_probes(lists: list[Node]) -> tuple[bytes, ...]:
    """Scala counts the arguments of the first list, and Java those of all."""
    first = [it for it in lists[0].named_children if "parameter" in it.type] if lists else []
    most = fewest = len(first)
    for parameter in first:
        written = parameter.child_by_field_name("type")
        if written is not None and written.type == "repeated_parameter_type":
            fewest, most = fewest - 1, MOST_ARGUMENTS
        elif parameter.child_by_field_name("default_value") is not None:
            fewest -= 1
    total = sum(it.named_child_count for it in lists)
    return (*members.call_probes(fewest, most), members.call_probe(total))


def _enter(declarer: Declarer, node: Node, number: int, body: Node | None) -> Scope | None:
    scope = members.enter_class(declarer, node, number, body)
    if scope is not None:
        declarer.context(ScalaFile).add_borders(scope.body_start, scope.end)
    return scope


def _inherit(declarer: Declarer, number: int, written: list[Node]) -> None:
    for base in heads(written):
        declarer.drafts[number].bases.append(base)
        declarer.roles[base.end_byte] = AS_BASE


def _extend(declarer: Declarer, node: Node, number: int) -> None:
    clause = node.child_by_field_name("extend")
    if clause is not None:
        _inherit(declarer, number, clause.named_children)
        declarer.context(ScalaFile).bases.update(it.id for it in declarer.drafts[number].bases)


def _class(declarer: Declarer, node: Node, captures: Captures) -> None:
    name, outer = node.child_by_field_name("name"), declarer.scopes.current
    if name is None or name.is_missing:
        return
    kind, file = _KINDS[node.type], declarer.context(ScalaFile)
    number = _define(declarer, spelling(declarer, name), name, CLASS, kind)
    draft = declarer.drafts[number]
    _extend(declarer, node, number)
    if kind == "variant" and not draft.bases and outer.sort == MEMBERS:
        draft.bases.append(declarer.stand_in(declarer.drafts[outer.symbol].term))
    scope = _enter(declarer, node, number, node.child_by_field_name("body"))
    if scope is None:
        return
    scope.visible_from = name.end_byte
    words = declarer.source[node.start_byte : name.start_byte].split()
    lists = node.children_by_field_name("class_parameters")
    generated = [b"values", b"valueOf", b"fromOrdinal", b"ordinal"] if kind == "enum" else []
    if kind == "variant" or (kind == "class" and b"case" in words[-2:]):
        scope.names[_IS_CASE] = [Binding(lists[0].end_byte if lists else 0)]
        generated = [b"copy", b"apply", b"unapply", b"tupled"]
    if kind in ("class", "variant"):
        generated += [b"apply" + probe for probe in _call_probes(lists)]
    for member in generated:
        draft.members.setdefault(member, Binding(0, LITERAL))
    if b"implicit" in words and lists:
        _note_extended(file, scope, lists[0])


def _note_extended(file: ScalaFile, scope: Scope, parameters: Node) -> None:
    receiver = first_named(parameters)
    written = receiver.child_by_field_name("type") if receiver is not None else None
    for head in heads([written] if written else [])[:1]:
        file.extended[id(scope)] = head


def _package_object(declarer: Declarer, node: Node, captures: Captures) -> None:
    name, outer = node.child_by_field_name("name"), declarer.scopes.current
    if name is None or name.is_missing:
        return
    text = spelling(declarer, name)
    number = members.define(declarer, text, name, CLASS, "namespace")
    _extend(declarer, node, number)
    if (scope := _enter(declarer, node, number, node.child_by_field_name("body"))) is not None:
        declarer.context(ScalaFile).add_borders(node.start_byte, scope.end)
        scala_imports.open_package(declarer, outer, scope, text)


def _class_parameter(declarer: Declarer, node: Node, captures: Captures) -> None:
    name, scope = node.child_by_field_name("name"), declarer.scopes.current
    if name is None or name.is_missing or scope.sort != MEMBERS:
        return
    origin, case = Origin(node.child_by_field_name("type")), scope.names.get(_IS_CASE)
    is_field = case is not None and node.start_byte < case[0].at
    if is_field or any(it.type in ("val", "var") for it in node.children):
        text = spelling(declarer, name)
        field = declarer.binding_of(_define_value(declarer, text, name, origin))
        declarer.drafts[scope.symbol].members[text + LABELLED.encode()] = field
    else:
        bind_local(declarer, name, origin)


def _define_value(declarer: Declarer, name: bytes, at: Node, origin: Origin) -> int:
    kind = "field" if _home(declarer).sort == MEMBERS else "variable"
    number = _define(declarer, name, at, VARIABLE, kind)
    declarer.drafts[number].origins.append(origin)
    # Java reads it through a method of its name.
    _answer_calls(declarer, name, members.call_probes(0, 0))
    return number


def _declared_or(written: Node | None, value: Node | None) -> Origin:
    return Origin(None, value) if written is None else Origin(written)


def _variable(declarer: Declarer, node: Node, captures: Captures) -> None:
    pattern = node.child_by_field_name("pattern")
    whole = _declared_or(node.child_by_field_name("type"), node.child_by_field_name("value"))
    if pattern is None:
        found = [(it, whole) for it in node.children_by_field_name("name") if it.is_named]
    elif pattern.type in ("identifier", "operator_identifier", "identifiers"):
        found = [(it, whole) for it in pattern.named_children or [pattern]]
    else:
        found = variables(declarer, pattern, whole)
    number = NO_SYMBOL
    for name, origin in found:
        if declarer.scopes.current.sort not in (MEMBERS, TOP):
            bind_local(declarer, name, origin)
        elif (text := spelling(declarer, name)) not in (b"", b"_"):
            number = _define_value(declarer, text, name, origin)
    if number != NO_SYMBOL and len(found) == 1:
        declarer.enter_block(node, number)


def _function(declarer: Declarer, node: Node, captures: Captures) -> None:
    name = node.child_by_field_name("name")
    if name is None or name.is_missing:
        return
    text = spelling(declarer, name)
    if text == b"this":
        members.enter_function(declarer, node, members.define_constructor(declarer, name))
        return
    kind = "method" if _home(declarer).sort == MEMBERS else "function"
    number = _define(declarer, text, name, FUNCTION, kind)
    lists = [it for it in node.children_by_field_name("parameters") if it.type == "parameters"]
    _answer_calls(declarer, text, _call_probes(lists))
    written, body = node.child_by_field_name("return_type"), node.child_by_field_name("body")
    declarer.drafts[number].origins.append(_declared_or(written, body))
    extended = declarer.context(ScalaFile).extended.get(id(declarer.scopes.current))
    if extended is not None:
        declarer.extensions.append((extended, number))
    members.enter_function(declarer, node, number)


def _extension(declarer: Declarer, node: Node, captures: Captures) -> None:
    if (scope := declarer.enter(BLOCK, node)) is not None:
        scope.names[_EXTENSION] = []
        for listed in node.children_by_field_name("parameters")[:1]:
            _note_extended(declarer.context(ScalaFile), scope, listed)


def _alias(declarer: Declarer, node: Node, captures: Captures) -> None:
    name = node.child_by_field_name("name")
    if name is None or name.is_missing:
        return
    number = _define(declarer, spelling(declarer, name), name, ALIAS, "type")
    draft, bound = declarer.drafts[number], node.child_by_field_name("bound")
    if any(it.type == "opaque_modifier" for it in node.named_children):
        # It has only the members of its extensions.
        draft.is_type = True
    elif (written := node.child_by_field_name("type")) is not None:
        draft.alias = written
    elif bound is not None and bound.type == "upper_bound":
        draft.alias = first_named(bound)
    declarer.enter_block(node, number)


def _given(declarer: Declarer, node: Node, captures: Captures) -> None:
    written, body = node.children_by_field_name("return_type"), node.child_by_field_name("body")
    name, named = node.child_by_field_name("name"), heads(written)
    at = name or next(iter(named), None)
    if at is None or at.is_missing:
        return
    text = spelling(declarer, name) if name else b"given_" + declarer.text(at).rpartition(b".")[2]
    if name is None:
        # The keyword stands for the name, so that the type is still a use.
        at = next((it for it in node.children if it.type == "given"), node)
    if body is not None and body.type in ("with_template_body", "template_body"):
        number = _define(declarer, text, at, CLASS, "singleton")
        _inherit(declarer, number, written)
        if (scope := _enter(declarer, node, number, body)) is not None:
            # This body has no opening mark, and a scope cannot start where its parent's body does.
            scope.body_start -= 1
        return
    origin, number = Origin(written[0] if written else None), NO_SYMBOL
    if declarer.scopes.current.sort in (MEMBERS, TOP):
        number = _define_value(declarer, text, at, origin)
    elif name is not None:
        bind_local(declarer, name, origin)
    declarer.enter_block(node, number)


def _new(declarer: Declarer, node: Node, captures: Captures) -> None:
    parts = node.named_children
    named = heads(parts)
    if parts and (parts[-1].type == "template_body" or len(named) > 1):
        number = members.define_anonymous(declarer, node, declarer.scopes.current.owner)
        _inherit(declarer, number, parts)
        declarer.settled[node.id] = declarer.terms.add(INSTANCE, declarer.drafts[number].term)
        declarer.adopted[parts[-1].id] = (number, None)
    elif named:
        declarer.roles[named[0].end_byte] = AS_CONSTRUCTOR


def _anonymous_body(declarer: Declarer, node: Node, captures: Captures) -> None:
    if node.id in declarer.adopted:
        _enter(declarer, node, declarer.adopted[node.id][0], node)


def _self_type(declarer: Declarer, node: Node, captures: Captures) -> None:
    scope, parts = declarer.scopes.current, node.named_children
    if scope.sort != MEMBERS or not parts:
        return
    scope.names[declarer.claim(parts[0])] = [Binding(0, scope.receiver)]
    types = heads(parts[1:])[:_MOST_SELF_TYPES]
    scope.names[SELF_TYPES] = [Binding(node.end_byte, None, Origin(it)) for it in types]
    declarer.context(ScalaFile).add_borders(node.end_byte, scope.end)


HOOKS: dict[str, Hook] = {
    "alias": _alias,
    "anonymous_body": _anonymous_body,
    "class": _class,
    "class_parameter": _class_parameter,
    "extension": _extension,
    "function": _function,
    "given": _given,
    "new": _new,
    "package_object": _package_object,
    "self_type": _self_type,
    "variable": _variable,
}
