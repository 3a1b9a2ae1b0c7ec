"""The code that XAML names in tags, attributes and markup extensions."""

from __future__ import annotations

import re
from typing import Final

from msgspec import Struct

from thrice.extractor.languages.dotnet.parts import Parts
from thrice.extractor.model import limits
from thrice.extractor.reading.outline import Entry
from thrice.extractor.reading.records import (
    AS_CALLEE,
    AS_CONSTRUCTOR,
    AS_TYPE,
    AS_VALUE,
    CALL,
    INSTANCE,
    ITEM,
    MEMBER,
    UNKNOWN,
)

NAME: Final = rb"[A-Za-z_\x80-\xff][\w\x80-\xff]*+"

_TYPE = re.compile(rb"(?:%b:)?%b" % (NAME, NAME))
_OPENING = re.compile(rb"\{\s*+([\w:.\x80-\xff]++)")
_PUNCTUATION = re.compile(rb"'[^']*+'?|[{}(),=]")
_IN_PATH = re.compile(rb"'[^']*+'?|\[[^\]]*+\]?|[(),]|[.#$]?(?:%b:)?%b" % (NAME, NAME))
_BINDINGS = (b"Binding", b"CompiledBinding")
_OTHER_SOURCES = (b"Source", b"RelativeSource", b"ElementName")
# No file says which attributes of a library's element are events, but their names do.
_EVENT = re.compile(
    rb".*Changed$|(?!Is|Can|Are|Has).*(?:ed|Click|Down|Up|Enter|Leave|Over|Move|Drop|Focus|Tick|Wheel|Input"
    rb"|(?:Chang|Open|Clos|Load|Unload|Start|Appear|Disappear|Navigat|Edit|Sort|Expand|Refresh)ing"
    rb"|Chosen|Lost|Error|Filter|Startup|Exit|Execute|Delta|Handler|Exception)$|CanExecute$"
)

# A name or None, the offset of the value, and the value.
_Argument = tuple[bytes | None, int, bytes]


class Place(Struct, frozen=True, gc=False):
    """What an element inherits from those around it."""

    # The values that paths start from in `x:Bind` and in `Binding`.
    source: int = UNKNOWN
    context: int = UNKNOWN
    # The type that a style or a control's template is for.
    target: int = UNKNOWN
    in_template: bool = False


class Values:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self._terms = parts.terms
        # The namespace of code behind each prefix in scope; None if it is a library's schema.
        self.prefixes: dict[bytes, str | None] = {}
        self.own_prefix = b"x:"
        self.owner: Entry | None = None
        self.receiver = UNKNOWN
        # The elements that are fields. A binding may come before the element that it names.
        self.named: set[bytes] = set()

    def usual(self, name: bytes) -> bytes:
        """Spell a name of XAML's own with `x:`, whatever prefix the file chose."""
        rest = name.removeprefix(self.own_prefix)
        return name if rest == name else b"x:" + rest

    def use(self, term: int, at: int, role: int = AS_VALUE) -> None:
        if term:
            self._parts.use(term, self._parts.line(at), role, self.owner)

    def type_of(self, written: bytes, sort: str = "exact") -> int:
        prefix, _, name = written.rpartition(b":")
        namespace = self.prefixes.get(prefix)
        return UNKNOWN if namespace is None else self._parts.ask(sort, namespace, name.decode())

    def type_in(self, value: bytes) -> int:
        """The type in `a:B` or `{x:Type a:B}`."""
        names = _TYPE.findall(value)
        return self.type_of(names[-1]) if names else UNKNOWN

    def types(self, value: bytes, at: int, role: int) -> None:
        for found in _TYPE.finditer(value):
            if not found[0].startswith(self.own_prefix):
                self.use(self.type_of(found[0]), at + found.start(), role)

    def property(self, name: bytes, at: int, element: int) -> None:
        """Use `Size`, `a:Panel.Size`, or the `SizeProperty` behind an attached property."""
        holder, _, member = name.rpartition(b".")
        if holder:
            element = self.type_of(holder)
            self.use(element, at)
        if element and b":" not in member:
            self.use(self._terms.add(MEMBER, element, member), at)
            if holder:
                self.use(self._terms.add(MEMBER, element, member + b"Property"), at)

    def handler(self, event: bytes, name: bytes, at: int) -> None:
        is_event = name.endswith(b"_" + event) or _EVENT.match(event)
        if self.receiver and is_event and name not in (b"True", b"False"):
            self.use(self._terms.add(MEMBER, self.receiver, name), at)

    def extension(self, value: bytes, at: int, place: Place, depth: int = 0) -> None:
        opening = _OPENING.match(value)
        if opening is None or depth > limits.EXPRESSION_DEPTH:
            return
        name, arguments = self.usual(opening[1]), _arguments(value, opening.end(), at)
        made = self.type_of(name, "markup")
        self.use(made, at, AS_CONSTRUCTOR)
        context = place.context
        for key, offset, text in arguments:
            if key == b"ElementName" and text in self.named:
                context = self._terms.add(MEMBER, self.receiver, text)
                self.use(context, offset)
            elif key in _OTHER_SOURCES:
                context = UNKNOWN
        for key, offset, text in arguments:
            if key is not None and made:
                self.property(key, offset, made)
            if text.startswith(b"{"):
                self.extension(text, offset, place, depth + 1)
            elif name == b"x:Type" or key in (b"AncestorType", b"Type", b"x:DataType"):
                self.types(text, offset, AS_TYPE)
            elif name == b"x:Bind" and key in (None, b"Path", b"BindBack"):
                self._path(text, offset, place.source)
            elif name == b"x:Static":
                holder, dot, rest = text.partition(b".")
                self.use(self.type_of(holder), offset)
                self._path(rest, offset + len(holder + dot), self.type_of(holder))
            elif name in _BINDINGS and key in (None, b"Path"):
                self._path(text, offset, context)
            elif name == b"TemplateBinding" and key is None:
                self.property(text, offset, place.target)

    def _path(self, path: bytes, at: int, root: int) -> None:
        """Use each step of `A.B[0].C`, `a:Type.F(A, B)` or `((a:Type)A).B`."""
        terms, term = self._terms, UNKNOWN
        # For each open bracket: the value that it gives, if that is known yet.
        brackets: list[int] = []
        for found in _IN_PATH.finditer(path):
            step, following = found[0], path[found.end() : found.end() + 1]
            if step == b"(":
                brackets.append(terms.apply(CALL, term))
                term = UNKNOWN
            elif step == b")":
                term = (brackets.pop() if brackets else UNKNOWN) or term
            elif step.startswith(b"["):
                term = terms.apply(ITEM, term)
            elif step[:1] in b",'#$":
                term = UNKNOWN
            elif b":" in step:
                term = self.type_of(step.lstrip(b"."))
                self.use(term, at + found.start(), AS_TYPE if following == b")" else AS_VALUE)
                if following == b")" and len(brackets) > 1:
                    brackets[-2] = brackets[-2] or terms.apply(INSTANCE, term)
            else:
                holder = term if step.startswith(b".") else root
                term = terms.add(MEMBER, holder, step.lstrip(b"."))
                self.use(term, at + found.start(), AS_CALLEE if following == b"(" else AS_VALUE)


def _arguments(value: bytes, start: int, at: int) -> list[_Argument]:
    arguments: list[_Argument] = []
    depth, key = 0, None
    for found in _PUNCTUATION.finditer(value, start):
        mark = found[0]
        depth += (mark in (b"{", b"(")) - (mark in (b"}", b")"))
        if depth < 0 or (depth == 0 and mark in (b",", b"=")):
            text = value[start : found.start()].lstrip()
            if mark == b"=":
                key = text.rstrip()
            elif text:
                arguments.append((key, at + found.start() - len(text), text.rstrip()))
                key = None
            start = found.end()
        if depth < 0:
            break
    return arguments
