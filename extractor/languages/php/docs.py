"""The types in doc comments, which say what PHP's own cannot, such as `Item[]`."""

import re
from collections.abc import Iterator
from functools import reduce

from thrice.extractor.languages.php.context import Context, context_of
from thrice.extractor.native.core import Node
from thrice.extractor.reading.annotations import CLASS_OF, AccessPath, TypeNotation
from thrice.extractor.reading.captures import Declarer
from thrice.extractor.reading.nodes import Captures
from thrice.extractor.reading.records import AS_TYPE, LITERAL, MANY, SELF, UNKNOWN
from thrice.extractor.reading.scopes import Binding

_TAG = re.compile(
    rb"@(?:phpstan-|psalm-)?(param|return|var|throws|property|extends|implements|mixin)"
    rb"(?:-read|-write)?[ \t]+((?:[^\s<{(*]|<[^\n]*>|\{[^\n]*\}|\([^\n)]*\))+)"
    rb"(?:[ \t]+[&.]*(\$\w+))?"
)
_METHOD = re.compile(rb"@method[ \t]+(?:static[ \t]+(?=\S+[ \t]+\w+\())?(?:(\S+)[ \t]+)?(\w+)\(")
_TEMPLATE = re.compile(rb"@(?:phpstan-|psalm-)?(?:template[\w-]*|type|import-type)[ \t]+(\w+)")
_CLASS_NAME = re.compile(rb"""(?<![\w$\\:'"-])\\?[A-Z][\w\\\x80-\xff]*(?![\w\\]|\??:[^:])""")
_LONGEST_LINE = 400
_SEQUENCES = b"array list iterable Generator Iterator Traversable"
_PRIMITIVES = b"array bool boolean float int integer iterable list resource string true"

# Backslashes become dots on the way in. Keys are dropped, so that the value is the first argument.
NOTATION = TypeNotation(
    generics={**dict.fromkeys(_SEQUENCES.split(), (MANY, 0)), b"classstring": (CLASS_OF, 0)},
    empty=frozenset({b"null", b"false", b"void", b"never"}),
    opaque=frozenset({b"mixed", b"object", b"callable", b"classstring"}),
    primitive=frozenset(_PRIMITIVES.split()),
    receiver=b"static",
    noise=rb"\?|non-empty-|(?<=<)[\w|-]+,\s*|(?<=class)-(?=string)",
)
_ROOT = b"$"


def _tags(context: Context, doc: Node) -> Iterator[re.Match[bytes]]:
    source, (start, end) = context.declared.source, doc.byte_range
    while (at := source.find(b"@", start, end)) >= 0:
        start = at + 1
        if found := _TAG.match(source, at, min(end, at + _LONGEST_LINE)):
            yield found


def _typed(context: Context, text: bytes, offset: int) -> int:
    text = re.sub(rb"(?<![\w\x80-\xff])\\", _ROOT + b".", text.replace(b"$this", b"static"))
    terms = (_value(context, it, offset) for it in NOTATION.options(text.replace(b"\\", b".")))
    return reduce(context.terms.any_of, terms, UNKNOWN)


def _value(context: Context, steps: AccessPath, offset: int) -> int:
    if steps[0] in context.templates:
        return UNKNOWN
    path = b"\\".join(step for step in steps if isinstance(step, bytes)).removeprefix(_ROOT)
    operations = tuple(step for step in steps if isinstance(step, int))
    if path:
        start = context.class_named(path.decode("utf-8", "replace"), offset)
        return context.terms.follow(start, operations)
    start = context.expressions.receiver(offset) if steps[0] == SELF else LITERAL
    return context.terms.follow(start, operations[1:])


def types_in(context: Context, doc: Node | None, tag: bytes) -> dict[bytes, int]:
    """The term of each variable that a tag describes. One that names none is under no name."""
    if doc is None:
        return {}
    return {
        found[3] or b"": term
        for found in _tags(context, doc)
        if found[1] == tag and (term := _typed(context, found[2], doc.start_byte))
    }


def magic_members(context: Context, doc: Node) -> Iterator[tuple[bytes, int, int]]:
    """The name, offset and type of each `@property` and `@method` of a class's comment."""
    # Within the class, `self` and `static` have a meaning.
    inside = context.declared.scopes.current.body_start
    for found in _tags(context, doc):
        if found[1] == b"property" and found[3]:
            yield found[3], found.start(3), _typed(context, found[2], inside)
    for found in _METHOD.finditer(context.declared.source, *doc.byte_range):
        yield found[2], found.start(2), _typed(context, found[1] or b"", inside)


def comment(declarer: Declarer, node: Node, captures: Captures) -> None:
    start, end = node.byte_range
    if not declarer.source.startswith(b"/**", start) or declarer.source.find(b"@", start, end) < 0:
        return
    context = context_of(declarer)
    context.doc = node
    context.templates.update(_TEMPLATE.findall(declarer.source, start, end))
    for found in _tags(context, node):
        for name in _CLASS_NAME.finditer(declarer.source, *found.span(2)):
            if name[0] not in context.templates:
                term = context.class_named(name[0].decode("utf-8", "replace"), start)
                declarer.extra_uses.append((name.start(), term, AS_TYPE))
        if found[1] == b"var" and found[3] and (term := _typed(context, found[2], start)):
            declarer.bind(declarer.scopes.current, found[3], Binding(end, term))
