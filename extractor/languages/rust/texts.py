"""Names that the grammar leaves as text: in format strings, attributes and macros' bodies."""

import re
from functools import partial

from thrice.extractor.languages.rust.values import written_path
from thrice.extractor.native.core import Node
from thrice.extractor.reading.captures import Declarer
from thrice.extractor.reading.expressions import Expressions
from thrice.extractor.reading.records import AS_CALLEE, AS_KEY, AS_VALUE
from thrice.extractor.reading.scopes import look_up

_PATH = rb"[A-Za-z_]\w*(?:::[A-Za-z_]\w*){0,8}"
_STRING = rb'"(?:[^"\\]|\\.)*+"'
_FORMATTING = re.compile(
    rb"(?:format|format_args|e?print(?:ln)?|write(?:ln)?|panic|todo|unreachable|unimplemented|bail"
    rb"|(?:debug_)?assert(?:_eq|_ne)?|anyhow|ensure|trace|debug|info|warn|error)$"
)
_CAPTURE = re.compile(rb"\{\{|\{([A-Za-z_]\w*)(?=[:}])|(?<=[:.<>^\d])([A-Za-z_]\w*)\$")
_CALLBACK = re.compile(
    rb"\b(?:default|skip_serializing_if|(?:de)?serialize_with|getter|from|try_from|into|remote)"
    rb'\s*=\s*"(%b)"' % _PATH
)
# What is passed over, and then a path that is neither a member nor being declared.
_IN_MACRO = re.compile(
    rb"//[^\n]*|'\\?.'|%b|(?:\b(?:fn|struct|enum|trait|type|const|static|mod|let|mut)\s+|[.']|\$(?!crate\b)|(?<=[\w>])::)%b"
    rb"|(\$?%b)" % (_STRING, _PATH, _PATH),
    re.DOTALL,
)
_LITERAL = re.compile(rb" \{\s*\w+: [^{}]*\}")
_KEY = re.compile(rb"[{,]\s*(\w+): ")
_CALLED = re.compile(rb"\(|::<")
_NO_FUNCTIONS = frozenset(b"if in match while return for as pub fn cfg derive allow doc".split())


def _use_path(declarer: Declarer, start: int, path: bytes, role: int) -> None:
    segments = path.split(b"::")
    at, root = start, [b"crate"] if declarer.source.endswith(b"::", 0, start) else []
    for count, segment in enumerate(segments, 1):
        is_last = count == len(segments)
        if (is_last or segment[:1].isupper()) and segment != b"Self":
            term = partial(_term, root + segments[:count], start)
            declarer.late_uses.append((at, term, role if is_last else AS_VALUE))
        at += len(segment) + len(b"::")


def _term(segments: list[bytes], offset: int, expressions: Expressions) -> int:
    return written_path(expressions, segments, offset)


def format_string(declarer: Declarer, macro: Node, arguments: Node) -> None:
    """`format!("{LIMIT}")` uses `LIMIT`, unless an argument has that name."""
    source = declarer.source
    if source.find(b"{", *arguments.byte_range) < 0 or not _FORMATTING.match(
        declarer.text(macro).rpartition(b":")[2]
    ):
        return
    for text in arguments.named_children:
        if text.type.endswith("string_literal"):
            for found in _CAPTURE.finditer(source, *text.byte_range):
                if (group := found.lastindex) is None:
                    continue
                name, start = found[group], found.start(group)
                binding = look_up(declarer.scopes.current, name, start)
                is_named = re.search(
                    rb",\s*%b\s*=[^=]" % name, source[text.end_byte : arguments.end_byte]
                )
                if is_named or (binding is not None and not binding.is_linked):
                    declarer.locals.append(start)
                elif name.isupper():
                    _use_path(declarer, start, name, AS_VALUE)


def attribute(declarer: Declarer, node: Node) -> None:
    """serde names functions and types in strings."""
    if declarer.source.find(b"serde", *node.byte_range) >= 0:
        for found in _CALLBACK.finditer(declarer.source, *node.byte_range):
            _use_path(declarer, found.start(1), found[1], AS_VALUE)


def tokens(declarer: Declarer, arguments: Node) -> None:
    """In a macro's own syntax, a path that starts at a type is still that path."""
    for found in _IN_MACRO.finditer(declarer.source, *arguments.byte_range):
        if (path := found[1]) and path[:1].isupper() and b"::" in path:
            is_called = _CALLED.match(declarer.source, found.end())
            _use_path(declarer, found.start(), path, AS_CALLEE if is_called else AS_VALUE)


def macro_body(declarer: Declarer, definition: Node) -> None:
    """The paths, types and functions that its rules name are taken as those of its own place."""
    source = declarer.source
    for rule in definition.named_children:
        body = rule.child_by_field_name("right")
        for found in _IN_MACRO.finditer(source, *body.byte_range) if body is not None else ():
            path, is_called = found[1], _CALLED.match(source, found.end())
            is_open = source.startswith((b"!", b"::$", b"::{", b"::*"), found.end())
            if not path or path in _NO_FUNCTIONS or (is_open and not path[:1].isupper()):
                continue
            if is_called or b"::" in path or path[:1].isupper():
                _use_path(declarer, found.start(), path, AS_CALLEE if is_called else AS_VALUE)
            if path != b"Self" and (literal := _LITERAL.match(source, found.end())):
                for key in _KEY.finditer(source, *literal.span()):
                    term = partial(_term, [*path.split(b"::"), b"." + key[1]], found.start())
                    declarer.late_uses.append((key.start(1), term, AS_KEY))
