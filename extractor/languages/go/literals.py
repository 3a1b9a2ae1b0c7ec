"""Composite literals: the type that each constructs, and the fields that its keys name."""

from functools import partial

from thrice.extractor.languages.go.nodes import CONTENT, CONTENTS, NAMED_TYPES, core
from thrice.extractor.native.core import Node
from thrice.extractor.reading.annotations import AccessPath
from thrice.extractor.reading.captures import Declarer
from thrice.extractor.reading.expressions import Expressions
from thrice.extractor.reading.nodes import Captures, first_named
from thrice.extractor.reading.records import AS_CONSTRUCTOR, AS_VALUE, MEMBER, OR_ELSE
from thrice.extractor.reading.scopes import Origin

_DEEPEST = 8
_PLAIN = frozenset((b"byte", b"string", b"int", b"any", b"uint8", b"uint16", b"uint32", b"uint64"))


def composite(declarer: Declarer, node: Node, captures: Captures) -> None:
    written, body = core(node.child_by_field_name("type")), node.child_by_field_name("body")
    if written is not None and body is not None:
        if written.type in NAMED_TYPES:
            declarer.roles[written.end_byte] = AS_CONSTRUCTOR
        _elements(declarer, body, written, (), 0)


def _elements(declarer: Declarer, body: Node, written: Node, steps: AccessPath, depth: int) -> None:
    """Read a literal whose type is `written`, or lies `steps` inside that named type."""
    is_container = written.type in CONTENTS
    inner: Node | None = written
    key_type = None
    if is_container:
        inner = core(written.child_by_field_name(CONTENTS[written.type]))
        key_type = core(written.child_by_field_name("key"))
        if key_type is None and inner is not None and declarer.text(inner) in _PLAIN:
            return
    inner_steps = steps if is_container else (*steps, CONTENT)
    for element in body.named_children:
        value: Node | None = element
        if element.type == "keyed_element":
            key, value = element.child_by_field_name("key"), element.child_by_field_name("value")
            name = key and first_named(key)
            if name is not None and name.type == "identifier" and not is_container:
                term = partial(_key, Origin(written, None, steps), declarer.claim(name), name)
                declarer.late_uses.append((name.start_byte, term, AS_VALUE))
            elif key_type is not None:
                _elided(declarer, key, key_type, (), depth)
        _elided(declarer, value, inner, inner_steps, depth)


def _elided(
    declarer: Declarer, element: Node | None, written: Node | None, steps: AccessPath, depth: int
) -> None:
    """An element that is only braces has the type that its container holds."""
    if element is None or written is None or depth >= _DEEPEST:
        return
    start = element.start_byte
    if declarer.source.startswith(b"{", start) and (body := first_named(element)) is not None:
        if not steps and written.type in NAMED_TYPES:
            declarer.extra_uses.append((start, Origin(None, written), AS_CONSTRUCTOR))
        _elements(declarer, body, written, steps, depth + 1)


def _key(literal: Origin, name: bytes, node: Node, expressions: Expressions) -> int:
    """Only the linker can tell a struct, whose keys are fields, from a named map."""
    field = expressions.terms.add(MEMBER, expressions.origin(literal), name)
    binding = expressions.binding(name, node.start_byte)
    if binding.is_linked and binding.term:
        return expressions.terms.add(OR_ELSE, field, binding.term)
    return field
