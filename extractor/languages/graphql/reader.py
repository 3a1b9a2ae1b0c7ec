"""Read a GraphQL schema, and the operations and fragments of a document.

A field's path is `TYPE.NAME`, also in an extension.
"""

from __future__ import annotations

import re

from msgspec.structs import replace

from thrice.extractor.model.language import Language
from thrice.extractor.reading.frameworks.records import Note, Wiring
from thrice.extractor.reading.outline import Entry, Outline
from thrice.extractor.reading.records import AS_BASE, AS_TYPE, AS_VALUE, Reading
from thrice.extractor.reading.tokens import Tokens, is_name

# Descriptions and commas are dropped. A string that is a default is one token with its `=`.
_STRING = rb'"""(?:[^"\\]++|\\"""|\\|"(?!""))*+(?:""")?|"(?:[^"\\\n]++|\\.)*+"?'
_TOKEN = re.compile(
    rb"[\s,]*+(?:#[^\n]*+|%b|(=(?:\s*+(?:%b))?|-?\d[\w.+-]*+|[@$]?\w++|\.\.\.|[^\x80-\xff])|.|\Z)"
    % (_STRING, _STRING),
    re.S,
)
_KINDS = {
    b"type": "type",
    b"interface": "interface",
    b"input": "input",
    b"enum": "enum",
    b"union": "union",
    b"scalar": "scalar",
}
_OPERATIONS = (b"query", b"mutation", b"subscription")
_BUILT_IN = frozenset(
    b"Int Float String Boolean ID @deprecated @skip @include @specifiedBy @oneOf".split()
)


def read(source: bytes, language: Language) -> Reading:
    return _Document(source).read()


class _Document:
    def __init__(self, source: bytes) -> None:
        self._outline = Outline(source)
        self._tokens = Tokens(_TOKEN, source, self._outline)
        self._defined: dict[str, Entry] = {}
        self._wiring = Wiring()

    def read(self) -> Reading:
        tokens = self._tokens
        while tokens.peek():
            extends = tokens.accept(b"extend")
            word = tokens.peek()
            if word == b"{":
                self._selections(None)
                continue
            tokens.take()
            if word in _KINDS and is_name(tokens.peek()):
                self._type(_KINDS[word], extends)
            elif word == b"schema":
                self._schema(extends)
            elif word == b"directive":
                self._directive()
            elif word in _OPERATIONS or word == b"fragment":
                self._operation(word)
            else:
                tokens.reject()
        self._outline.exports = {key: entry.term for key, entry in self._defined.items()}
        return replace(self._outline.finish(), wiring=self._wiring.encode())

    def _define(self, kind: str, prefix: str = "") -> Entry:
        name = self._tokens.take().decode().removeprefix("@")
        key = prefix + name
        entry = self._defined[key] = self._outline.define(name, kind, self._tokens.line(), key=key)
        return entry

    def _type(self, kind: str, extends: bool) -> None:
        tokens, name = self._tokens, self._tokens.peek().decode()
        if extends:
            self._use(tokens.take(), None)
        else:
            self._define(kind)
        owner = self._defined.get(name)
        if kind == "type" and name.lower().encode() in _OPERATIONS and name.istitle():
            self._note("usual root", name.upper(), name)
        if tokens.accept(b"implements"):
            self._list(b"&", owner, AS_BASE)
        self._directives(owner)
        if tokens.accept(b"="):
            self._list(b"|", owner, AS_TYPE)
        if not tokens.accept(b"{"):
            return
        while not tokens.accept(b"}"):
            is_field = tokens.peek(1) in (b":", b"(")
            if not is_name(tokens.peek()) or is_field == (kind == "enum"):
                is_over = not tokens.peek() or tokens.peek() in _KINDS
                tokens.at += not is_over
                tokens.reject()
                if is_over:
                    return
                continue
            member = tokens.take().decode()
            key = member if owner else f"{name}.{member}"
            sort = "field" if is_field else "variant"
            field = self._outline.define(member, sort, tokens.line(), owner, key=key)
            self._arguments(field)
            self._typed(field)

    def _list(self, separator: bytes, owner: Entry | None, role: int) -> None:
        self._tokens.accept(separator)
        while is_name(self._tokens.peek()):
            self._use(self._tokens.take(), owner, role)
            # Older schemas part interfaces with commas, which are no tokens.
            is_old = role == AS_BASE and self._tokens.peek()[:1].isupper()
            if not self._tokens.accept(separator) and not is_old:
                return

    def _arguments(self, owner: Entry | None) -> None:
        if self._tokens.accept(b"("):
            while self._tokens.peek(1) == b":" and self._tokens.peek() != b")":
                self._tokens.take()
                self._typed(owner)
            if not self._tokens.accept(b")"):
                self._tokens.reject()

    def _typed(self, owner: Entry | None) -> None:
        """Take `: Type = default @directive`, of which each part may be missing."""
        tokens = self._tokens
        if tokens.accept(b":"):
            while tokens.accept(b"["):
                pass
            if is_name(tokens.peek()):
                self._use(tokens.take(), owner)
            while tokens.peek() in (b"]", b"!"):
                tokens.take()
        if tokens.peek().startswith(b"=") and tokens.take() == b"=" and not tokens.group():
            tokens.take()
        self._directives(owner)

    def _directives(self, owner: Entry | None) -> None:
        while self._tokens.peek().startswith(b"@"):
            self._use(self._tokens.take(), owner, AS_VALUE)
            if self._tokens.peek() == b"(":
                self._tokens.group()

    def _directive(self) -> None:
        tokens = self._tokens
        self._arguments(self._define("directive", "@"))
        tokens.accept(b"repeatable")
        if tokens.accept(b"on"):
            tokens.accept(b"|")
            while tokens.take() and tokens.accept(b"|"):
                pass

    def _note(self, kind: str, operation: str, name: str) -> None:
        texts = ((operation,), (name,))
        self._wiring.notes.append(Note("graphql", kind, self._tokens.line(), texts=texts))

    def _schema(self, extends: bool) -> None:
        tokens = self._tokens
        self._directives(None)
        if tokens.accept(b"{"):
            while tokens.peek(1) == b":":
                operation, _, name = tokens.take(), tokens.take(), tokens.take()
                if operation in _OPERATIONS:
                    kind = "added root" if extends else "root"
                    self._note(kind, operation.decode().upper(), name.decode())
                self._use(name, None)
            tokens.accept(b"}")

    def _operation(self, word: bytes) -> None:
        tokens, owner = self._tokens, None
        if is_name(tokens.peek()):
            kind = "fragment" if word == b"fragment" else "operation"
            owner = self._define(kind, f"{word.decode()}.")
        self._arguments(owner)
        if tokens.accept(b"on"):
            self._use(tokens.take(), owner)
        self._directives(owner)
        self._selections(owner)

    def _selections(self, owner: Entry | None) -> None:
        tokens, depth = self._tokens, 0
        while token := tokens.take():
            depth += (token == b"{") - (token == b"}")
            if depth <= 0:
                return
            if token == b"..." and tokens.accept(b"on"):
                self._use(tokens.take(), owner)
            elif token == b"..." and is_name(tokens.peek()):
                self._use(b"fragment." + tokens.take(), owner, AS_VALUE)
            elif token.startswith(b"@"):
                self._use(token, owner, AS_VALUE)
        tokens.reject()

    def _use(self, name: bytes, owner: Entry | None, role: int = AS_TYPE) -> None:
        if name not in _BUILT_IN:
            self._outline.use(self._outline.unbound(name), self._tokens.line(), role, owner)
