"""Calls that declare: `require`, `include`, `attr_reader` and their like."""

import re
from collections.abc import Callable

from msgspec.structs import replace

from thrice.extractor.languages.ruby import classes
from thrice.extractor.languages.ruby.context import Context, Frame, Opening
from thrice.extractor.languages.ruby.methods import define_alias, define_member
from thrice.extractor.languages.ruby.paths import path_of, relative
from thrice.extractor.languages.ruby.values import CONSTANT_NODES
from thrice.extractor.native.core import Node
from thrice.extractor.reading.records import AS_VALUE, NO_SYMBOL
from thrice.extractor.reading.scopes import Origin

Macro = Callable[[Context, Opening, bytes, Node], None]

LOADERS = frozenset({b"require", b"require_relative", b"load", b"autoload"})
_NAME = re.compile(rb"""(?::|:?["'])([\w\x80-\xff]+[?!=]?|[-+*/<=>\[\]~%&|^!]+)["']?""")
_EVENTS = b"action validation save create update destroy commit initialize perform"
_CALLBACKS = [
    b"%b_%b" % (time, event)
    for time in (b"before", b"after", b"around")
    for event in _EVENTS.split()
]


def arguments_of(call: Node) -> list[Node]:
    listed = call.child_by_field_name("arguments")
    return [it for it in listed.named_children if it.type != "comment"] if listed else []


def _names(context: Context, call: Node) -> list[tuple[bytes, int]]:
    """The symbols and plain strings among the arguments, with their offsets."""
    return [
        (found[1], argument.start_byte)
        for argument in arguments_of(call)
        if (found := _NAME.fullmatch(context.declared.source, *argument.byte_range))
    ]


def load(context: Context, name: bytes, call: Node) -> None:
    arguments = arguments_of(call)[name == b"autoload" :]
    if arguments and (path := path_of(context.declared, arguments[0])) and "\0" not in path:
        if name == b"require_relative":
            path = relative(path)
        context.declared.add_import(path, "", call.start_byte, deferred=name == b"autoload")


def describe(context: Context, call: Node) -> None:
    arguments, block = arguments_of(call), call.child_by_field_name("block")
    if block is not None and arguments and arguments[0].type in CONSTANT_NODES:
        frame = replace(context.frame, described=context.expressions.term(arguments[0]))
        context.block_frames[block.id] = (frame, NO_SYMBOL)


def _mixin(context: Context, opening: Opening, name: bytes, call: Node) -> None:
    # In `include A, B`, A is searched first.
    for module in reversed(arguments_of(call)):
        classes.mix_in(context, opening, module, name)


def _attributes(context: Context, opening: Opening, name: bytes, call: Node) -> None:
    on_class = context.frame.defines_on_class
    for text, offset in _names(context, call):
        if name != b"attr_writer":
            number = define_member(context, opening, on_class, text, "method", offset)
            field = context.own_member(Frame(opening=opening, on_class=on_class), b"@" + text)
            context.declared.drafts[number].origins.append(
                Origin(None, context.declared.stand_in(field))
            )
        if name in (b"attr_writer", b"attr_accessor"):
            define_member(context, opening, on_class, text + b"=", "method", offset)


def _generated(context: Context, opening: Opening, name: bytes, call: Node) -> None:
    names = _names(context, call)
    if name == b"def_delegators":
        names = [it for it in names if it[1] != arguments_of(call)[0].start_byte]
    elif name != b"delegate":
        names = [it for it in names if it[1] == arguments_of(call)[0].start_byte]
    elif b"prefix:" in context.declared.text(call):
        return
    on_class = name in (b"scope", b"define_singleton_method") or context.frame.defines_on_class
    for text, offset in names:
        define_member(context, opening, on_class, text, "method", offset)
    if name == b"define_method":
        _on_instances(context, opening, name, call)


def _alias(context: Context, opening: Opening, name: bytes, call: Node) -> None:
    names = _names(context, call)
    if len(names) == 2:
        define_alias(context, *names[0], *names[1])


def _module_function(context: Context, opening: Opening, name: bytes, call: Node) -> None:
    drafts = context.declared.drafts
    for text, offset in _names(context, call):
        if text in drafts[opening.number].members:
            home = classes.side(context, opening, True, offset)
            drafts[home].members[text] = drafts[opening.number].members[text]


def _class_methods(context: Context, opening: Opening, name: bytes, call: Node) -> None:
    """ActiveSupport evaluates this block in a module named ClassMethods."""
    if block := call.child_by_field_name("block"):
        opened = classes.open_class(context, "ClassMethods", "module", call.start_byte)
        body = block.child_by_field_name("body")
        frame = classes.body_frame(context, opened, context.frame.nesting, body)
        context.block_frames[block.id] = (frame, opened.number)


def _included(context: Context, opening: Opening, name: bytes, call: Node) -> None:
    """What this block declares for the including class is reached through the module."""
    if block := call.child_by_field_name("block"):
        context.block_frames[block.id] = (context.frame, opening.number)


def _on_instances(context: Context, opening: Opening, name: bytes, call: Node) -> None:
    if block := call.child_by_field_name("block"):
        frame = replace(context.frame, on_class=context.frame.defines_on_class)
        context.block_frames[block.id] = (frame, NO_SYMBOL)


def _callback(context: Context, opening: Opening, name: bytes, call: Node) -> None:
    for text, offset in _names(context, call):
        term = context.own_member(Frame(opening=opening), text)
        context.declared.extra_uses.append((offset, term, AS_VALUE))
    _on_instances(context, opening, name, call)


_GENERATORS = (
    b"define_method define_singleton_method def_delegators delegate scope belongs_to has_one"
    b" has_many has_and_belongs_to_many"
)
MACROS: dict[bytes, Macro] = {
    **dict.fromkeys((b"include", b"extend", b"prepend"), _mixin),
    **dict.fromkeys((b"attr", b"attr_reader", b"attr_writer", b"attr_accessor"), _attributes),
    **dict.fromkeys(_GENERATORS.split(), _generated),
    **dict.fromkeys((*_CALLBACKS, b"validate", b"helper_method"), _callback),
    **dict.fromkeys((b"test", b"it", b"setup", b"teardown"), _on_instances),
    b"alias_method": _alias,
    b"module_function": _module_function,
    b"class_methods": _class_methods,
    b"included": _included,
}
