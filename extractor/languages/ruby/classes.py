"""Constants, classes, modules, their singletons and their mixins."""

from thrice.extractor.languages.ruby.context import (
    CLASS_METHODS,
    SINGLETON,
    SUPERCLASS,
    Context,
    Frame,
    Opening,
    context_of,
    fixed,
    full_name,
)
from thrice.extractor.languages.ruby.values import constant_path
from thrice.extractor.native.core import Node
from thrice.extractor.reading.captures import Declarer
from thrice.extractor.reading.nodes import Captures, first_named
from thrice.extractor.reading.records import (
    AS_BASE,
    CLASS,
    LITERAL,
    MEMBER,
    NO_SYMBOL,
    UNKNOWN,
    VARIABLE,
)
from thrice.extractor.reading.scopes import MEMBERS, Origin

_CONSTANTS_HOME = -3
_MAKERS = {
    b"Class.new": "class",
    b"Struct.new": "class",
    b"Data.define": "class",
    b"Module.new": "module",
}


def _define(context: Context, written: str, nature: int, kind: str, offset: int) -> int:
    """Define a constant. Whichever way a file spells its full name, it is one symbol."""
    declared, outer = context.declared, context.frame.nesting
    nesting, last = f"{outer} {written}".strip(), written.rpartition(":")[2]
    full, around = full_name(nesting), context.openings.get(full_name(outer))
    number = context.constants.get(full)
    if number is not None:
        if nature == CLASS:
            declared.drafts[number].nature = CLASS
            declared.drafts[number].sites.append((kind, declared.line(offset)))
        return number
    parent = NO_SYMBOL if around is None or written.startswith("::") else around.number
    path = written.removeprefix("::").replace("::", ".").encode()
    home = _CONSTANTS_HOME - len(context.constants)
    number = declared.define(path, nature, kind, offset, parent=parent, home=home)
    declared.drafts[number].name = last
    context.constants[full] = number
    binding = fixed(declared.drafts[number].term)
    declared.exports[f"::{full}"] = binding
    namesakes = context.namesakes.setdefault(last, [])
    namesakes.append(nesting)
    if len(namesakes) > 1:
        # Other files ask by the last name alone, and most often mean the outermost.
        if full.count("::") < full_name(namesakes[0]).count("::"):
            namesakes[0], namesakes[-1] = nesting, namesakes[0]
        context.declared.notes.add("hidden", namesakes[-1])
    if namesakes[0] == nesting:
        declared.exports[last] = binding
    if parent != NO_SYMBOL and written == last:
        declared.drafts[parent].members[last.encode()] = binding
    context.declared.notes.add("constants", nesting)
    return number


def open_class(context: Context, written: str, kind: str, offset: int) -> Opening:
    outer = context.frame
    number = _define(context, written, CLASS, kind, offset)
    nesting = f"{outer.nesting} {written}".strip()
    full = full_name(nesting)
    opening = context.openings.get(full)
    if opening is None:
        own = context.declared.drafts[number].term
        opening = context.openings[full] = Opening(
            number=number,
            nesting=nesting,
            is_class=kind == "class",
            whole=context.terms.either(context.ask(f"\0={nesting}", f"::{full}"), own),
            following=UNKNOWN,
        )
        context.declared.drafts[number].members[SINGLETON] = fixed(LITERAL)
        if written == "ClassMethods" and outer.opening and not outer.opening.is_class:
            fill(context, outer.opening)
            context.declared.drafts[outer.opening.number].members[CLASS_METHODS] = fixed(own)
    return opening


def fill(context: Context, opening: Opening) -> None:
    """Chain an opening to the class's others. Most only hold constants, and need no chain."""
    if not opening.following:
        opening.following = context.ask(f"\0+{opening.nesting}", f"::{full_name(opening.nesting)}")
        context.declared.notes.add("filled", opening.nesting)
        _set_bases(context, opening)


def _set_bases(context: Context, opening: Opening) -> None:
    drafts, terms = context.declared.drafts, context.terms
    draft, mixins = drafts[opening.number], [*opening.included, *opening.prepended][::-1]
    bases = (opening.following, *mixins, opening.superclass)
    draft.bases = [context.declared.stand_in(term) for term in bases if term]
    following = terms.add(MEMBER, opening.following, SINGLETON)
    inherited = UNKNOWN
    if opening.is_class:
        superclass = opening.superclass or terms.add(MEMBER, opening.whole, SUPERCLASS)
        inherited = terms.add(MEMBER, superclass, SINGLETON)
    if opening.singleton == NO_SYMBOL:
        others = terms.either(following, inherited)
        draft.members[SINGLETON] = fixed(terms.either(others, LITERAL))
        return
    given = [terms.add(MEMBER, it, CLASS_METHODS) for it in mixins if opening.is_class]
    bases = (following, *opening.extended[::-1], *given, inherited)
    drafts[opening.singleton].bases = [context.declared.stand_in(term) for term in bases if term]
    draft.members[SINGLETON] = fixed(drafts[opening.singleton].term)


def side(context: Context, opening: Opening, on_class: bool, offset: int) -> int:
    """The definition that holds an opening's instance members, or those of the class itself."""
    fill(context, opening)
    if not on_class:
        return opening.number
    if opening.singleton == NO_SYMBOL:
        opening.singleton = context.declared.define(
            b"self", CLASS, "singleton", offset, parent=opening.number, home=opening.number
        )
        _set_bases(context, opening)
    return opening.singleton


def _inherit(context: Context, opening: Opening, base: Node | None) -> None:
    written = constant_path(context, base)
    if base is None:
        opening.superclass = LITERAL
    elif written:
        context.declared.roles[base.end_byte] = AS_BASE
        if written == opening.nesting.rpartition(" ")[2]:
            # In `class Error < Error`, the class does not exist yet.
            question = f"\0<{opening.nesting}"
            context.declared.settled[base.id] = context.ask(question, written.rpartition(":")[2])
        opening.superclass = context.expressions.term(base)
    elif base.type == "element_reference":
        opening.superclass = context.expressions.term(base.child_by_field_name("object"))
    else:
        opening.superclass = context.expressions.term(base)
    context.declared.drafts[opening.number].members[SUPERCLASS] = fixed(opening.superclass)
    if opening.nesting:
        context.declared.notes.add("superclasses", f"{opening.nesting}\t{written}")
    fill(context, opening)
    _set_bases(context, opening)


def mix_in(context: Context, opening: Opening, module: Node, how: bytes) -> None:
    written = constant_path(context, module)
    on_class = how == b"extend" or context.frame.defines_on_class
    if written:
        context.declared.roles[module.end_byte] = AS_BASE
    term = context.expressions.term(module)
    if on_class:
        opening.extended.append(term)
    elif how == b"include":
        opening.included.append(term)
    else:
        opening.prepended.append(term)
        for name, known in list(context.declared.drafts[opening.number].members.items()):
            if known.is_definition and known.term:
                context.expose(opening, name, known.term)
    if written and opening.nesting and not on_class:
        context.declared.notes.add("mixins", f"{opening.nesting}\t{written}")
    # An included module may bring class methods too.
    side(context, opening, on_class or opening.is_class, module.start_byte)
    _set_bases(context, opening)


def body_frame(context: Context, opening: Opening, nesting: str, body: Node | None) -> Frame:
    for statement in body.named_children if body is not None else ():
        if statement.type == "method" and (name := statement.child_by_field_name("name")):
            opening.expected.add(context.declared.text(name))
    loose = context.frames[id(context.declared.scopes.top)].loose
    return Frame(
        nesting=nesting,
        opening=opening,
        on_class=True,
        loose=loose,
        defines_loose=False,
        described=context.frame.described,
    )


def _claim(context: Context, name: Node) -> None:
    """The `A` of `class A::B` is a use, and the `B` is not."""
    context.declared.claimed.add((name.child_by_field_name("name") or name).start_byte)
    if scope := name.child_by_field_name("scope"):
        context.expressions.term(scope)


def opening(declarer: Declarer, node: Node, captures: Captures) -> None:
    context, name = context_of(declarer), node.child_by_field_name("name")
    written, outer = constant_path(context, name), context.frame
    if name is None or not written:
        context.enter(MEMBERS, node, Frame(nesting=outer.nesting))
        return
    _claim(context, name)
    opened = open_class(context, written, node.type, name.start_byte)
    if (clause := node.child_by_field_name("superclass")) and (base := first_named(clause)):
        _inherit(context, opened, base)
    nesting = f"{outer.nesting} {written}".strip()
    frame = body_frame(context, opened, nesting, node.child_by_field_name("body"))
    context.enter(MEMBERS, node, frame, opened.number)


def singleton_class(declarer: Declarer, node: Node, captures: Captures) -> None:
    context = context_of(declarer)
    outer, opened = context.frame, opening_named(context, node.child_by_field_name("value"))
    frame = Frame(
        nesting=outer.nesting,
        opening=opened,
        on_class=True,
        defines_on_class=True,
        defines_loose=opened is None,
    )
    context.enter(MEMBERS, node, frame)


def opening_named(context: Context, node: Node | None) -> Opening | None:
    """The class of this file that `def X.f` or `class << X` adds to."""
    frame, written = context.frame, constant_path(context, node)
    if node is not None and node.type == "self":
        return frame.opening if frame.on_class and not frame.defines_loose else None
    scopes = frame.nesting.split()
    for depth in range(len(scopes), -1, -1) if written else ():
        if found := context.openings.get(full_name(" ".join([*scopes[:depth], written]))):
            return found
    return None


def assign_constant(context: Context, name: Node, value: Node | None) -> None:
    written, declared = constant_path(context, name), context.declared
    if not written:
        return
    _claim(context, name)
    if value is not None and (maker := _maker(context, value)):
        opened = open_class(context, written, _MAKERS[maker], name.start_byte)
        _make_class(context, opened, maker, value)
        return
    number = _define(context, written, VARIABLE, "variable", name.start_byte)
    if declared.drafts[number].nature == VARIABLE:
        declared.drafts[number].origins.append(Origin(None, value))
    if original := constant_path(context, value):
        context.declared.notes.add(
            "aliases", f"{context.frame.nesting} {written}".strip() + f"\t{original}"
        )


def anonymous_class(context: Context, call: Node) -> None:
    """`Class.new do ... end` and its like, where no constant gives the class a name."""
    declared, maker = context.declared, _maker(context, call)
    block = call.child_by_field_name("block")
    if not maker or block is None or block.id in context.block_frames:
        return
    kind, parent = _MAKERS[maker], declared.scopes.current.owner
    number = declared.define(
        b"anonymous", CLASS, kind, call.start_byte, parent=parent, home=-call.id
    )
    own = declared.settled[call.id] = declared.drafts[number].term
    # No other file can reopen it.
    nothing = context.terms.add(MEMBER, UNKNOWN, SINGLETON)
    opened = Opening(
        number=number, nesting="", is_class=kind == "class", whole=own, following=nothing
    )
    _set_bases(context, opened)
    _make_class(context, opened, maker, call)


def _maker(context: Context, call: Node) -> bytes:
    method = call.child_by_field_name("method")
    if method is None or method.end_byte - call.start_byte > len(b"::Data.define"):
        return b""
    written = context.declared.source[call.start_byte : method.end_byte].removeprefix(b"::")
    return written if written in _MAKERS else b""


def _make_class(context: Context, opened: Opening, maker: bytes, call: Node) -> None:
    listed, declared = call.child_by_field_name("arguments"), context.declared
    arguments = listed.named_children if listed is not None else []
    if maker == b"Class.new" and arguments:
        _inherit(context, opened, arguments[0])
    elif maker in (b"Struct.new", b"Data.define"):
        _inherit(context, opened, None)
        for field in arguments:
            if field.type == "simple_symbol":
                name, home = declared.text(field)[1:], opened.number
                number = declared.define(
                    name, VARIABLE, "field", field.start_byte, parent=home, home=home
                )
                declared.drafts[home].members[name] = declared.binding_of(number)
    if block := call.child_by_field_name("block"):
        body = block.child_by_field_name("body")
        frame = body_frame(context, opened, context.frame.nesting, body)
        context.block_frames[block.id] = (frame, opened.number)
