"""Step through one statement, and read the types in it."""

from __future__ import annotations

from typing import Final

from thrice.extractor.languages.dotnet.parts import Parts
from thrice.extractor.languages.dotnet.visualbasic.scopes import Named, Scope
from thrice.extractor.languages.dotnet.visualbasic.statements import Token, words
from thrice.extractor.model import limits
from thrice.extractor.reading.records import (
    AS_BASE,
    AS_TYPE,
    INSTANCE,
    KEYED,
    LITERAL,
    MANY,
    MEMBER,
    UNKNOWN,
)

END: Final = Token("", "", 0)
PRIMITIVES: Final = words(
    "boolean byte char date decimal double integer long object sbyte short single string uinteger"
    " ulong ushort"
)
_IN_CSHARP = {"integer": "int", "boolean": "bool", "single": "float", "date": "DateTime"}
_SEQUENCES = (
    "list ilist ireadonlylist ienumerable icollection ireadonlycollection collection hashset"
    " observablecollection queue stack iqueryable"
)
_HOLDERS = "dictionary idictionary ireadonlydictionary concurrentdictionary task valuetask"
_GENERICS = dict.fromkeys(_SEQUENCES.split(), MANY) | dict.fromkeys(_HOLDERS.split(), KEYED)


def closing(tokens: list[Token], start: int) -> tuple[int, int]:
    """The index after the bracket that closes the one at `start`, and the number of its items."""
    depth, items = 0, 1
    for index in range(start, len(tokens)):
        word = tokens[index].word
        depth += (word in ("(", "{")) - (word in (")", "}"))
        items += word == "," and depth == 1
        if depth <= 0:
            return index + 1, items if index > start + 1 else 0
    return len(tokens), items


class Cursor:
    def __init__(self, parts: Parts, scope: Scope, tokens: list[Token]) -> None:
        self.parts = parts
        self.terms = parts.terms
        self.scope = scope
        self.tokens = tokens
        self.index = 0
        self.depth = 0

    def peek(self, ahead: int = 0) -> Token:
        index = self.index + ahead
        return self.tokens[index] if 0 <= index < len(self.tokens) else END

    def take(self) -> Token:
        token = self.peek()
        self.index += 1
        return token

    def accept(self, *words: str) -> bool:
        found = self.peek().word in words
        self.index += found
        return found

    def use(self, term: int, token: Token, role: int) -> None:
        self.parts.use(term, self.parts.line(token.at), role, self.scope.owner)

    def has_room(self) -> bool:
        """Whether to go into a bracket. If not, the file is marked as too deep."""
        if self.depth >= limits.EXPRESSION_DEPTH:
            self.parts.too_deep(self.peek().at)
        return self.depth < limits.EXPRESSION_DEPTH

    def type_arguments(self) -> list[int]:
        """Read `(Of A, B)` if it is here."""
        if (self.peek().word, self.peek(1).word) != ("(", "of") or not self.has_room():
            return []
        self.index += 2
        self.depth += 1
        arguments = [self.type().term]
        while self.accept(","):
            arguments.append(self.type().term)
        self.depth -= 1
        self.accept(")")
        return arguments

    def type(self, role: int = AS_TYPE, suffix: str = "", *, is_made: bool = False) -> Named:
        """Read a type, and give a value of it. After `New`, brackets are not the type's."""
        if self.peek().word == "(":
            self._tuple()
            found = Named(LITERAL)
        elif self.peek().word in PRIMITIVES:
            found = Named(LITERAL, _IN_CSHARP.get(self.peek().word, self.take().word))
        elif self.peek().name:
            found = self._named_type(role, suffix)
        else:
            return Named(UNKNOWN)
        self.accept("?")
        while not is_made and self.peek().word == "(" and self.peek(1).word in (")", ","):
            self.index = closing(self.tokens, self.index)[0]
            found = Named(self.terms.add(MANY, found.term), f"{found.written}[]")
        return found

    def _tuple(self) -> None:
        if self.has_room():
            self.depth += 1
            while self.accept("(", ","):
                self.index += 2 * (self.peek(1).word == "as")
                self.type()
            self.depth -= 1
            self.accept(")")

    def _named_type(self, role: int, suffix: str) -> Named:
        term, namespace = None, self.scope.namespace
        if self.peek().word == "global" and self.peek(1).word == ".":
            self.index, namespace = self.index + 2, "."
        while True:
            token, arguments = self.take(), self.type_arguments()
            is_last = self.peek().word != "." or not self.peek(1).name
            key = token.name + f"`{len(arguments)}" * bool(arguments)
            if is_last and not key.lower().endswith(suffix.lower()):
                key += suffix
            known = self.scope.find(key.lower(), is_type=True) if namespace != "." else None
            if term is not None:
                term = self.terms.add(MEMBER, term, key.encode())
            else:
                term = self.parts.ask("type", namespace, key) if known is None else known.term
            if known is None or known.entry is not None or known.is_alias:
                self.use(term, token, role if is_last else AS_TYPE)
            if is_last:
                break
            self.index += 1
        value = self.terms.apply(INSTANCE, term)
        if arguments and token.word in _GENERICS and role != AS_BASE:
            value = self.terms.either(term, self.terms.add(_GENERICS[token.word], arguments[-1]))
            value = self.terms.apply(INSTANCE, value)
        return Named(value, token.name)
