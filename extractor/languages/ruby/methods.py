"""Methods, blocks, and the variables in them."""

import re

from msgspec.structs import replace

from thrice.extractor.languages.ruby import classes
from thrice.extractor.languages.ruby.context import (
    Context,
    Frame,
    Opening,
    context_of,
    fixed,
    scope_of_local,
)
from thrice.extractor.languages.ruby.values import CONSTANT_NODES, callee
from thrice.extractor.native.core import Node
from thrice.extractor.reading.captures import Declarer
from thrice.extractor.reading.declarations import Declarations
from thrice.extractor.reading.nodes import Captures, first_named
from thrice.extractor.reading.records import (
    AS_CALLEE,
    AS_TYPE,
    AS_VALUE,
    FUNCTION,
    INSTANCE,
    NO_SYMBOL,
    VARIABLE,
)
from thrice.extractor.reading.scopes import BLOCK, ROUTINE, Binding, Origin

_GROUPS = frozenset(
    {"left_assignment_list", "destructured_left_assignment", "rest_assignment"}
    | {"destructured_parameter", "splat_parameter", "hash_splat_parameter", "as_pattern"}
    | {"array_pattern", "find_pattern", "hash_pattern", "alternative_pattern"}
    | {"parenthesized_pattern", "keyword_pattern"}
)
_NOTHING = Origin()
_DEFINING = re.compile(rb"def |let!?\(:|subject(?:\(:| \{| do)")
_LET = re.compile(rb"(?:let|subject)!?\(:(\w+[?!]?)\)|(subject) (?:\{|do\b)")


def define_member(
    context: Context, opening: Opening, on_class: bool, name: bytes, kind: str, offset: int
) -> int:
    declared, home = context.declared, classes.side(context, opening, on_class, offset)
    nature = VARIABLE if kind == "field" else FUNCTION
    number = declared.define(name, nature, kind, offset, parent=opening.number, home=home)
    declared.drafts[home].members[name] = declared.binding_of(number)
    if opening.prepended and nature == FUNCTION and not on_class:
        context.expose(opening, name, declared.drafts[number].term)
    return number


def _define_loose(context: Context, frame: Frame, text: bytes, offset: int) -> int:
    declared, scope = context.declared, context.declared.scopes.current
    number = declared.define(
        text, FUNCTION, "function", offset, parent=scope.owner, home=-id(scope)
    )
    frame.loose[text] = declared.drafts[number].term
    if scope.parent is None:
        declared.exports.setdefault(declared.drafts[number].name, declared.binding_of(number))
        declared.notes["has functions"] = ()
    return number


def _foresee(context: Context, body: Node) -> None:
    """A method can be called from above its definition."""
    declared, frame = context.declared, context.frame
    for statement in body.named_children:
        if statement.type == "method" and (name := statement.child_by_field_name("name")):
            _define_loose(context, frame, declared.text(name), name.start_byte)
        elif found := _LET.match(declared.source, statement.start_byte):
            _let(context, found, statement.child_by_field_name("block"))


def _let(context: Context, found: re.Match[bytes], block: Node | None) -> None:
    """RSpec's `let` and `subject` define a method that returns the block's value."""
    if block is not None:
        number = _define_loose(context, context.frame, found[1] or found[2], found.start())
        draft = context.declared.drafts[number]
        draft.origins.append(Origin(None, block.child_by_field_name("body")))
        context.declared.claimed.add(found.start())
        if found[0].startswith(b"subject"):
            context.frame.loose[b"subject"] = draft.term


def program(declarer: Declarer, node: Node, captures: Captures) -> None:
    _foresee(context_of(declarer), node)


def method(declarer: Declarer, node: Node, captures: Captures) -> None:
    context, name = context_of(declarer), node.child_by_field_name("name")
    if name is None or name.is_missing:
        return
    outer, text, offset = context.frame, declarer.claim(name), name.start_byte
    target = node.child_by_field_name("object")
    opening, on_class = outer.opening, outer.defines_on_class
    if target is not None:
        opening, on_class = classes.opening_named(context, target), True
    if opening is not None and (target is not None or not outer.defines_loose):
        number = define_member(context, opening, on_class, text, "method", offset)
        if outer.defines_on_both and not on_class:
            home, on_class = classes.side(context, opening, True, offset), True
            declarer.drafts[home].members[text] = declarer.binding_of(number)
    elif target is None:
        opening, number = None, _define_loose(context, outer, text, offset)
    else:
        parent = declarer.scopes.current.owner
        number = declarer.define(text, FUNCTION, "method", offset, parent=parent, home=-node.id)
    frame = Frame(
        nesting=outer.nesting,
        opening=opening,
        on_class=on_class,
        loose=outer.loose,
        defines_loose=opening is None,
        method=text,
        described=outer.described,
    )
    context.enter(ROUTINE, node, frame, number)
    declarer.drafts[number].origins.append(Origin(None, node.child_by_field_name("body")))


def define_alias(context: Context, name: bytes, offset: int, original: bytes, at: int) -> None:
    """An alias is a symbol, but calls of it lead to the original."""
    frame, declared = context.frame, context.declared
    if frame.opening is None or frame.defines_loose:
        return
    on_class = frame.defines_on_class
    home = classes.side(context, frame.opening, on_class, offset)
    known = declared.drafts[home].members.get(original)
    term = context.own_member(Frame(opening=frame.opening, on_class=on_class), original)
    declared.extra_uses.append((at, term, AS_VALUE))
    number = define_member(context, frame.opening, on_class, name, "method", offset)
    own = declared.drafts[number].term
    declared.drafts[home].members[name] = known or fixed(context.terms.either(term, own))


def alias(declarer: Declarer, node: Node, captures: Captures) -> None:
    name, original = node.child_by_field_name("name"), node.child_by_field_name("alias")
    if name is not None and original is not None and name.type != "global_variable":
        new, old = (declarer.claim(it).removeprefix(b":") for it in (name, original))
        define_alias(context_of(declarer), new, name.start_byte, old, original.start_byte)


def block(declarer: Declarer, node: Node, captures: Captures) -> None:
    context = context_of(declarer)
    frame, owner = context.block_frames.pop(node.id, (context.frame, NO_SYMBOL))
    body = node.child_by_field_name("body")
    if (
        owner != NO_SYMBOL
        or body is None
        or not _DEFINING.search(declarer.source, *body.byte_range)
    ):
        context.enter(BLOCK, node, frame, owner)
        return
    # Only running the block would tell which class gets its methods.
    context.enter(BLOCK, node, replace(frame, loose=dict(frame.loose), defines_loose=True))
    _foresee(context, body)


def _bind(declarer: Declarations, name: Node, origin: Origin, at: int, *, is_new: bool) -> None:
    text, scope = declarer.claim_local(name), declarer.scopes.current
    if not is_new:
        scope = scope_of_local(scope, text) or scope
    declarer.bind(scope, text, Binding(at, None, origin))


def _bind_all(context: Context, target: Node, at: int, *, is_new: bool = False) -> None:
    pending = [target]
    while pending:
        node = pending.pop()
        if node.type == "keyword_pattern" and (value := node.child_by_field_name("value")):
            pending.append(value)
        elif node.type in _GROUPS:
            pending += reversed(node.named_children)
        elif node.type in ("identifier", "hash_key_symbol"):
            _bind(context.declared, node, _NOTHING, at, is_new=is_new)
        elif target.type == "left_assignment_list":
            _assign(context, node, None, at)


def parameters(declarer: Declarer, node: Node, captures: Captures) -> None:
    for parameter in node.named_children:
        name = parameter if parameter.type == "identifier" else None
        if name := name or parameter.child_by_field_name("name"):
            default = parameter.child_by_field_name("value")
            _bind(declarer, name, Origin(None, default), 0, is_new=True)
        else:
            _bind_all(context_of(declarer), parameter, 0, is_new=True)


def _assign(context: Context, target: Node, value: Node | None, at: int) -> None:
    declared, kind = context.declared, target.type
    if kind == "identifier":
        _bind(declared, target, Origin(None, value), at, is_new=False)
    elif kind in CONSTANT_NODES:
        classes.assign_constant(context, target, value)
    elif kind in ("instance_variable", "class_variable"):
        _assign_field(context, target, value)
    elif kind == "call" and (name := target.child_by_field_name("method")):
        receiver, offset = target.child_by_field_name("receiver"), name.start_byte
        term = callee(context, receiver, declared.claim(name) + b"=", target.start_byte)
        declared.extra_uses.append((offset, term, AS_CALLEE))
    elif kind == "left_assignment_list":
        _bind_all(context, target, at)


def _assign_field(context: Context, target: Node, value: Node | None) -> None:
    declared, frame, name = context.declared, context.frame, context.declared.text(target)
    if frame.opening is None:
        declared.claim(target)
        return
    on_class, count = frame.on_class and not name.startswith(b"@@"), len(declared.drafts)
    number = define_member(context, frame.opening, on_class, name, "field", target.start_byte)
    if number >= count:
        declared.claim(target)
    if value is not None and value.type != "nil":
        declared.drafts[number].origins.append(Origin(None, value))


def assignment(declarer: Declarer, node: Node, captures: Captures) -> None:
    context = context_of(declarer)
    target, value = node.child_by_field_name("left"), node.child_by_field_name("right")
    if target is None:
        return
    if node.type == "operator_assignment":
        operator = node.child_by_field_name("operator")
        if target.type == "call" and (name := target.child_by_field_name("method")):
            receiver = target.child_by_field_name("receiver")
            getter = callee(context, receiver, declarer.text(name), target.start_byte)
            declarer.extra_uses.append((name.start_byte, getter, AS_CALLEE))
        elif operator is None or operator.type != "||=":
            value = None
    _assign(context, target, value, node.end_byte)


def pattern(declarer: Declarer, node: Node, captures: Captures) -> None:
    if target := node.child_by_field_name("pattern"):
        _bind_all(context_of(declarer), target, target.end_byte)


def rescue(declarer: Declarer, node: Node, captures: Captures) -> None:
    listed, variable = node.child_by_field_name("exceptions"), node.child_by_field_name("variable")
    caught = listed.named_children if listed is not None else []
    declarer.roles.update({it.end_byte: AS_TYPE for it in caught if it.type in CONSTANT_NODES})
    if variable is not None and (name := first_named(variable)) and name.type == "identifier":
        origin = Origin(None, caught[0], (INSTANCE,)) if len(caught) == 1 else _NOTHING
        _bind(declarer, name, origin, name.end_byte, is_new=False)


def returned(declarer: Declarer, node: Node, captures: Captures) -> None:
    values = first_named(node)
    if values is not None and values.named_child_count == 1:
        declarer.add_result(values.named_children[0])
