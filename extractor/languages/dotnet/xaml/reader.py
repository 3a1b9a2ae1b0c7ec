"""Read XAML as one part of its `x:Class`: its named elements, and the code that it names."""

from __future__ import annotations

import re
from itertools import islice

from msgspec import Struct

from thrice.extractor.languages.dotnet.parts import Parts
from thrice.extractor.languages.dotnet.xaml.values import NAME, Place, Values
from thrice.extractor.model.language import Language
from thrice.extractor.reading.records import (
    AS_BASE,
    AS_CONSTRUCTOR,
    AS_TYPE,
    CLASS,
    INSTANCE,
    LITERAL,
    OR_ELSE,
    SELF,
    UNKNOWN,
    VARIABLE,
    Reading,
)

_TAG = re.compile(
    rb"<!--.*?(?:-->|\Z)|<!\[CDATA\[.*?(?:]]>|\Z)"
    rb"""|<(/?)([\w:.\x80-\xff-]++)((?:[^<>"']|"[^"<]*+"?|'[^'<]*+'?)*+)(>?)""",
    re.DOTALL,
)
_ATTRIBUTE = re.compile(rb"""([\w:.\x80-\xff-]++)(?:\s*+=\s*+(?:"([^"]*+)|'([^']*+)))?""")
_CODE_NAMESPACE = re.compile(rb"(?:clr-namespace|using):\s*+((?:%b\.?)*+)" % NAME)
_LANGUAGE = re.compile(rb"http://schemas\.microsoft\.com/winfx/200[69]/xaml")
_IS_NAME = re.compile(NAME).fullmatch
_IS_DOTTED = re.compile(rb"%b(?:\.%b)*+" % (NAME, NAME)).fullmatch
# An element that declares a prefix copies those around it, so they need a bound.
_MOST_PREFIXES = 200
_CONTEXTS = (b"DataContext", b"BindingContext")
_TYPED = (b"TargetType", b"DataType", b"x:DataType", b"x:TypeArguments")

# By name: the offset of the value, and the value.
_Attributes = dict[bytes, tuple[int, bytes]]


class _Open(Struct, gc=False):
    tag: bytes
    place: Place
    prefixes_before: dict[bytes, str | None]


def read(source: bytes, language: Language) -> Reading:
    return _Reader(source).read()


class _Reader:
    def __init__(self, source: bytes) -> None:
        self._source = source
        self._parts = Parts(source)
        self._values = Values(self._parts)
        self._leading = UNKNOWN
        self._extensions: list[tuple[bytes, int, Place, dict[bytes, str | None]]] = []

    def read(self) -> Reading:
        opened: list[_Open] = []
        for found in _TAG.finditer(self._source):
            closes, tag, _, end = found.groups()
            if tag is None:
                continue
            if not end or (closes and (not opened or opened[-1].tag != tag)):
                self._parts.syntax_error(found.start())
            if not closes:
                opened.append(self._element(found, opened[-1].place if opened else None))
            if opened and (closes or found[0].endswith(b"/>")):
                self._values.prefixes = opened.pop().prefixes_before
        if opened:
            self._parts.syntax_error(len(self._source))
        for value, offset, place, prefixes in self._extensions:
            self._values.prefixes = prefixes
            self._values.extension(value, offset, place)
        return self._parts.finish()

    def _attributes(self, tag: re.Match[bytes]) -> _Attributes:
        attributes, values = {}, self._values
        shared = values.prefixes
        for found in _ATTRIBUTE.finditer(self._source, tag.start(3), tag.end(3)):
            name, group = found[1], found.lastindex or 1
            if name.partition(b":")[0] == b"xmlns":
                if values.prefixes is shared:
                    values.prefixes = dict(islice(shared.items(), _MOST_PREFIXES))
                self._declare(name[6:], found[group], found.start())
            elif group > 1:
                attributes[name] = (found.start(group), found[group])
        return {values.usual(name): it for name, it in attributes.items()}

    def _declare(self, prefix: bytes, value: bytes, at: int) -> None:
        code = _CODE_NAMESPACE.match(value)
        namespace = self._values.prefixes[prefix] = code and code[1].decode()
        if namespace:
            self._parts.add_import(namespace, "", self._parts.line(at))
        elif _LANGUAGE.fullmatch(value):
            self._values.own_prefix = prefix + b":"

    def _element(self, found: re.Match[bytes], outer: Place | None) -> _Open:
        values, tag, at = self._values, found[2], found.start()
        prefixes, attributes = values.prefixes, self._attributes(found)
        is_root = outer is None and values.owner is None and b"x:Class" in attributes
        if is_root:
            self._define_class(*attributes[b"x:Class"], values.type_of(tag))
        if b"." in tag:
            values.property(tag, at, UNKNOWN)
            element = UNKNOWN
        else:
            element = values.type_of(tag)
            values.use(element, at, AS_BASE if is_root else AS_CONSTRUCTOR)
        before = outer or Place(source=values.receiver)
        place = self._place(tag, attributes, before)
        for name, (offset, value) in attributes.items():
            if name.startswith((b"d:", b"mc:")):
                continue
            # The repository's own types may have a `Name` that is only a property.
            if (name == b"x:Name" or (name == b"Name" and not element)) and _IS_NAME(value):
                self._define_field(offset, value, values.receiver if is_root else element, place)
                continue
            if name in _TYPED:
                values.types(value, offset, AS_TYPE)
                continue
            values.property(name, offset, element)
            if value.startswith(b"{"):
                inside = before if name in _CONTEXTS else place
                self._extensions.append((value, offset, inside, values.prefixes))
            elif name == b"Property":
                values.property(value, offset, place.target)
            elif _IS_NAME(value) and not name.startswith(b"x:"):
                values.handler(name, value, offset)
        return _Open(tag, place, prefixes)

    def _place(self, tag: bytes, attributes: _Attributes, outer: Place) -> Place:
        values, apply = self._values, self._parts.terms.apply
        source, context, target = outer.source, outer.context, outer.target
        is_template = tag.endswith(b"Template") and b"." not in tag
        if is_template:
            source = context = UNKNOWN
        elif any(name in attributes for name in _CONTEXTS):
            context = UNKNOWN
        if b"TargetType" in attributes:
            target = values.type_in(attributes[b"TargetType"][1]) or LITERAL
            source = apply(INSTANCE, target) if is_template else source
        if stated := attributes.get(b"x:DataType") or attributes.get(b"DataType"):
            context = apply(INSTANCE, values.type_in(stated[1]) or LITERAL)
            source = context if is_template else source
        return Place(source, context, target, outer.in_template or is_template)

    def _define_class(self, at: int, written: bytes, base: int) -> None:
        if not _IS_DOTTED(written):
            return
        parts, (namespace, _, name) = self._parts, written.decode().rpartition(".")
        owner = self._values.owner = parts.define(name, "class", parts.line(at), None, CLASS)
        owner.bases += [base] * bool(base)
        self._leading = parts.share(owner, namespace, name)
        self._values.receiver = parts.terms.add(SELF, owner.number)
        parts.notes.add("module", namespace)
        parts.notes.add("namespaces", namespace)
        parts.notes.add("types", namespace, name, "partial markup" + " derived" * bool(base))
        self._values.use(parts.terms.add(OR_ELSE, self._leading, LITERAL), at, AS_TYPE)

    def _define_field(self, at: int, name: bytes, element: int, place: Place) -> None:
        parts, owner = self._parts, self._values.owner
        # A template is made many times, so its names are no fields.
        if owner is not None and not place.in_template and name not in self._values.named:
            self._values.named.add(name)
            field = parts.define(name.decode(), "field", parts.line(at), owner, VARIABLE)
            field.value = parts.terms.apply(INSTANCE, element) or LITERAL
            parts.extensions.append((self._leading, field.number))
