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

_LONGEST_TYPE = 400
_REMEMBERED_TYPES = 20_000
_NAMED = re.compile(rb"([\w$.\x80-\xff]+)\s*(?:[\[<](.*)[\]>])?", re.DOTALL)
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
        self._known: dict[bytes, AccessPath] = {}

    def steps(self, text: bytes) -> AccessPath:
        """How to reach a value of this type; nothing if the type says nothing of use."""
        if len(text) > _LONGEST_TYPE:
            return ()
        steps = self._known.get(text)
        if steps is None:
            if len(self._known) > _REMEMBERED_TYPES:
                self._known.clear()
            steps = self._known[text] = self._union(_split(self._noise.sub(b"", text), b"|&"))
        return steps

    def _union(self, texts: list[bytes]) -> AccessPath:
        options = [self._single(text) for text in texts if text and text not in self._empty]
        named = [steps for steps in options if len(steps) > 1]
        return (named or options or [()])[0]

    def _single(self, text: bytes) -> AccessPath:
        if text == self._receiver:
            return (SELF,)
        if text in self._primitive:
            return (LITERAL,)
        if text.endswith(b"[]"):
            return _contained(self._single(text[:-2]), MANY)
        if text.startswith(b"(") and text.endswith(b")"):
            return self._union(_split(text[1:-1], b"|&"))
        named = _NAMED.fullmatch(text)
        if not named:
            return ()
        path = named[1].split(b".")
        if path[-1] in self._opaque or not all(path):
            return ()
        if named[2] and path[-1] in self._generics:
            return self._generic(*self._generics[path[-1]], _split(named[2], b","))
        return (*path, INSTANCE)

    def _generic(self, effect: int, position: int, arguments: list[bytes]) -> AccessPath:
        arguments = [text for text in arguments if text not in self._empty]
        if position >= len(arguments):
            return ()
        inner = self._union(_split(arguments[position], b"|&"))
        if effect == SAME:
            return inner
        if effect == CLASS_OF:
            return inner[:-1] if inner[-1:] == (INSTANCE,) else ()
        return _contained(inner, effect)


NO_NOTATION: Final = TypeNotation(
    generics={},
    empty=frozenset(),
    opaque=frozenset(),
    primitive=frozenset(),
    receiver=b"",
    noise=b"",
)


def _contained(inner: AccessPath, container: int) -> AccessPath:
    return (*inner, container) if inner else (LITERAL,)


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
