"""How Ruby's calls, constants and variables become uses."""

import re

from thrice.extractor.languages.ruby import classes, macros, methods
from thrice.extractor.languages.ruby.context import Context, Frame, context_of, scope_of_local
from thrice.extractor.languages.ruby.paths import path_of
from thrice.extractor.languages.ruby.values import CONSTANT_NODES, FORMS, bare_method, callee
from thrice.extractor.native.core import Node
from thrice.extractor.reading.captures import Declarer
from thrice.extractor.reading.nodes import Captures
from thrice.extractor.reading.records import (
    AS_CALLEE,
    AS_CONSTRUCTOR,
    AS_SHORTHAND,
    AS_VALUE,
    LITERAL,
    MEMBER,
    NO_SYMBOL,
    SELF,
    SUPER,
    UNKNOWN,
)
from thrice.extractor.reading.rules import branching
from thrice.extractor.reading.syntax import Syntax

# The calls whose blocks run with another `self`.
_REBINDING = frozenset(
    {b"instance_eval", b"instance_exec", b"class_eval", b"class_exec", b"module_eval"}
)
_NUMBERED = (b"_1", b"_2", b"_3", b"it")
_LOAD_PATH = re.compile(rb"\$(?:LOAD_PATH|:)(?:\.(?:unshift|push|prepend|append)\(?| *<<) *")
_GEM_PATHS = re.compile(rb"\.require_paths? *=([^\n#]*)")


def _program(declarer: Declarer, node: Node, captures: Captures) -> None:
    methods.program(declarer, node, captures)
    context, source = context_of(declarer), declarer.source
    for found in _LOAD_PATH.finditer(source, *node.byte_range):
        folder = node.named_descendant_for_byte_range(found.end(), found.end() + 1)
        while folder and folder.parent and folder.parent.start_byte == found.end():
            if folder.parent.type == "argument_list":
                break
            folder = folder.parent
        if folder is not None and (path := path_of(declarer, folder)):
            context.declared.notes.add("load path", path)
    for found in _GEM_PATHS.finditer(source, *node.byte_range):
        for path in re.findall(r"(?<![%\w])[\w./-]+", found[1].decode().replace(".freeze", "")):
            context.declared.notes.add("load path", path)


def _call(declarer: Declarer, node: Node, captures: Captures) -> None:
    method = node.child_by_field_name("method")
    if method is None:
        return
    start, end = method.byte_range
    name = declarer.source[start:end]
    receiver = node.child_by_field_name("receiver")
    if start in declarer.claimed or not name or (name == b"super" and receiver is None):
        return
    declarer.claimed.add(start)
    context = context_of(declarer)
    if name == b"describe":
        macros.describe(context, node)
    if receiver is None:
        _call_on_self(context, name, start)
        frame = context.frame
        if name in macros.LOADERS:
            macros.load(context, name, node)
        elif name in macros.MACROS and frame.opening and frame.is_class_body:
            macros.MACROS[name](context, frame.opening, name, node)
        return
    if name == b"new":
        _construct(context, receiver, node, start)
    else:
        declarer.extra_uses.append((start, callee(context, receiver, name, start), AS_CALLEE))
        if name in _REBINDING and receiver.type != "self":
            _forget_self(context, node)


def _construct(context: Context, receiver: Node, call: Node, offset: int) -> None:
    declared = context.declared
    if receiver.type in CONSTANT_NODES:
        declared.roles[receiver.end_byte] = AS_CONSTRUCTOR
        classes.anonymous_class(context, call)
        return
    value, terms = context.expressions.term(receiver), context.terms
    if context.frame.opening is None or value != context.frame.opening.whole:
        value = terms.add(MEMBER, context.holder(value), b"new")
    declared.extra_uses.append((offset, value, AS_CALLEE))


def _forget_self(context: Context, call: Node) -> None:
    if block := call.child_by_field_name("block"):
        outer = context.frame
        frame = Frame(nesting=outer.nesting, loose=outer.loose, described=outer.described)
        context.block_frames.setdefault(block.id, (frame, NO_SYMBOL))


def _call_on_self(context: Context, name: bytes, offset: int) -> None:
    frame = context.frame
    if name == b"new" and frame.on_class and frame.opening:
        term = frame.opening.whole
    elif name == b"described_class" and frame.described:
        term = LITERAL
    else:
        term = bare_method(context, frame, name)
    context.declared.extra_uses.append((offset, term, AS_CALLEE))


def _word(declarer: Declarer, node: Node, captures: Captures) -> None:
    start = node.start_byte
    if start not in declarer.claimed:
        name = declarer.source[start : node.end_byte]
        if name and scope_of_local(declarer.scopes.current, name) is None:
            context = context_of(declarer)
            if name == b"module_function":
                context.frame.defines_on_both = True
            if name not in _NUMBERED:
                _call_on_self(context, name, start)
        else:
            declarer.locals.append(start)


def _shorthand(declarer: Declarer, node: Node, captures: Captures) -> None:
    if key := node.child_by_field_name("key"):
        _word(declarer, key, captures)
        if node.child_by_field_name("value") is None:
            term = declarer.terms.add(MEMBER, UNKNOWN, declarer.text(key))
            declarer.extra_uses.append((key.start_byte, term, AS_SHORTHAND))


def _super(declarer: Declarer, node: Node, captures: Captures) -> None:
    context = context_of(declarer)
    frame, terms = context.frame, declarer.terms
    if frame.opening is not None and frame.method:
        own = classes.side(context, frame.opening, frame.on_class, node.start_byte)
        term = terms.add(MEMBER, terms.add(SUPER, terms.add(SELF, own)), frame.method)
        declarer.extra_uses.append((node.start_byte, term, AS_CALLEE))


def _named(declarer: Declarer, node: Node, captures: Captures) -> None:
    start = (node.child_by_field_name("name") or node).start_byte
    if start not in declarer.claimed:
        declarer.claimed.add(start)
        if term := context_of(declarer).expressions.term(node):
            declarer.extra_uses.append((start, term, declarer.roles.get(node.end_byte, AS_VALUE)))


SYNTAX = Syntax(
    forms=FORMS,
    hooks={
        "alias": methods.alias,
        "assignment": methods.assignment,
        "block": methods.block,
        "call": _call,
        "constant": _named,
        "field": _named,
        "method": methods.method,
        "opening": classes.opening,
        "parameters": methods.parameters,
        "pattern": methods.pattern,
        "program": _program,
        "rescue": methods.rescue,
        "return": methods.returned,
        "shorthand": _shorthand,
        "singleton_class": classes.singleton_class,
        "super": _super,
        "word": _word,
    },
    branching=branching(
        choices="if unless elsif conditional case if_modifier unless_modifier",
        loops="while until for while_modifier until_modifier block do_block",
        others="rescue rescue_modifier binary",
        functions="method singleton_method",
        exits="return",
    ),
)
