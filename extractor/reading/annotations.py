"""Read a declared type from its text, so that a quoted type reads like any other."""

import re
from collections.abc import Mapping
from typing import Final

from thrice.extractor.reading.records import INSTANCE, LITERAL, MANY, SELF

# A name to look up, followed by member names and operations. A lone number is SELF or LITERAL.
AccessPath = tuple[bytes | int, ...]

# What a generic type makes of its argument, beside MANY and KEYED.
SAME: Final = -1
CLASS_OF: Final = -2
UNION: Final = -3

_LONGEST_TYPE = 400
_REMEMBERED_TYPES = 20_000
_NAMED = re.compile(rb"([\w$.\x80-\xff]+)\s*(?:[\[<](.*)[\]>])?", re.DOTALL)
_INDEXED = re.compile(rb"""(.+)\[["'](\w+)["']\]""", re.DOTALL)
_PUNCTUATION = re.compile(rb"=>|[\[\]<>(){}|&,]")


class TypeNotation:
    """How a language spells types."""

    def __init__(
        self,
        *,
        generics: Mapping[bytes, tuple[int, int]],
        empty: frozenset[bytes],
        opaque: frozenset[bytes],
        primitive: frozenset[bytes],
        receiver: bytes,
        noise: bytes,
    ) -> None:
        """`generics` gives, by name, what the type makes of an argument and which one."""
        self._generics = generics
        self._empty = empty
        self._opaque = opaque
        self._primitive = primitive
        self._receiver = receiver
        self._noise = re.compile(noise)
        self._known: dict[bytes, list[AccessPath]] = {}

    def steps(self, text: bytes) -> AccessPath:
        """How to reach a value of a type that is no union; nothing if it says nothing of use."""
        return (self.options(text) or [()])[0]

    def options(self, text: bytes) -> list[AccessPath]:
        """The same for each of the types of a union."""
        if len(text) > _LONGEST_TYPE:
            return []
        options = self._known.get(text)
        if options is None:
            if len(self._known) > _REMEMBERED_TYPES:
                self._known.clear()
            options = self._known[text] = self._union(self._noise.sub(b"", text))
        return options

    def _union(self, *unions: bytes) -> list[AccessPath]:
        texts = [
            it for text in unions for it in _split(text, b"|&") if it and it not in self._empty
        ]
        options = [steps for text in texts for steps in self._single(text)]
        return [
            steps for steps in options if len(steps) > 1 or isinstance(steps[0], bytes)
        ] or options[:1]

    def _single(self, text: bytes) -> list[AccessPath]:
        if text == self._receiver:
            return [(SELF,)]
        if text in self._primitive:
            return [(LITERAL,)]
        if text.endswith(b"[]"):
            return _contained(self._single(text[:-2]), MANY)
        if text.startswith(b"(") and text.endswith(b")"):
            return self._union(text[1:-1])
        if text.startswith(b"typeof ") and (value := _NAMED.fullmatch(text[len(b"typeof ") :])):
            return [tuple(value[1].split(b"."))]
        if indexed := _INDEXED.fullmatch(text):
            return [(*it, indexed[2]) for it in self._single(indexed[1])]
        named = _NAMED.fullmatch(text)
        if not named:
            return []
        path = named[1].split(b".")
        if path[-1] in self._opaque or not all(path):
            return []
        if named[2] and path[-1] in self._generics:
            return self._generic(*self._generics[path[-1]], _split(named[2], b","))
        return [(*path, INSTANCE)]

    def _generic(self, effect: int, position: int, arguments: list[bytes]) -> list[AccessPath]:
        arguments = [text for text in arguments if text not in self._empty]
        if effect == UNION:
            return self._union(*arguments)
        if position >= len(arguments):
            return []
        inner = self._union(arguments[position])
        if effect == SAME:
            return inner
        if effect == CLASS_OF:
            return [it[:-1] for it in inner if it[-1] == INSTANCE]
        return _contained(inner, effect)


NO_NOTATION: Final = TypeNotation(
    generics={},
    empty=frozenset(),
    opaque=frozenset(),
    primitive=frozenset(),
    receiver=b"",
    noise=b"",
)


def _contained(inner: list[AccessPath], container: int) -> list[AccessPath]:
    return [(*it, container) for it in inner] or [(LITERAL,)]


def _split(text: bytes, separators: bytes) -> list[bytes]:
    """Split at the separators that stand outside all brackets."""
    parts, depth, start = [], 0, 0
    for found in _PUNCTUATION.finditer(text):
        mark = found[0]
        if mark in b"[<({":
            depth += 1
        elif mark in b"]>)}":
            depth -= 1
        elif depth == 0 and mark in separators:
            parts.append(text[start : found.start()].strip())
            start = found.end()
    parts.append(text[start:].strip())
    return parts
