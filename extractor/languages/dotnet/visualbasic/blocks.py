"""The first pass: match the blocks, and define every type and member."""

from __future__ import annotations

from itertools import pairwise

from msgspec import Struct

from thrice.extractor.languages.dotnet.parts import Parts
from thrice.extractor.languages.dotnet.visualbasic.cursor import END, closing
from thrice.extractor.languages.dotnet.visualbasic.scopes import Named, Scope
from thrice.extractor.languages.dotnet.visualbasic.statements import Token, words
from thrice.extractor.model import limits
from thrice.extractor.reading.outline import Entry
from thrice.extractor.reading.records import CLASS, FUNCTION, NAMESPACE, SELF, VARIABLE

TYPES = {
    "class": "class",
    "structure": "struct",
    "interface": "interface",
    "enum": "enum",
    "module": "module",
    "delegate": "type",
}
ROUTINES = ("sub", "function", "operator", "property", "event")
_MODIFIERS = words(
    "public private protected friend shared shadows overloads overrides overridable notoverridable"
    " mustoverride mustinherit notinheritable partial readonly writeonly default withevents async"
    " iterator widening narrowing custom declare ansi unicode auto dim const static"
)
_ACCESSORS = ("get", "set", "addhandler", "removehandler", "raiseevent")
_BLOCKS = frozenset({"for", "while", "do", "using", "with", "try", "select", "synclock"})
_BRANCHES = {"else": "if", "elseif": "if", "case": "select", "catch": "try", "finally": "try"}
_CLOSERS = {"next": "for", "loop": "do"}


class Statement(Struct, gc=False):
    tokens: list[Token]
    # The index of its first word after attributes and modifiers.
    start: int
    # Where it stands, and the scope that it opens.
    outer: Scope
    inner: Scope
    # What it defines, by the offset of the name.
    entries: dict[int, Entry] = {}

    @property
    def word(self) -> str:
        return self.tokens[self.start].word if self.start < len(self.tokens) else ""


def _skip_modifiers(tokens: list[Token]) -> int:
    index, is_attribute = 0, False
    while index < len(tokens):
        word = tokens[index].word
        if is_attribute and word == "(":
            index = closing(tokens, index)[0]
            continue
        if word in ("<", ">"):
            is_attribute = word == "<"
        elif not is_attribute and not (word in _MODIFIERS and _is_named(tokens, index + 1)):
            break
        index += 1
    return index


def _is_named(tokens: list[Token], index: int) -> bool:
    return index < len(tokens) and bool(tokens[index].name) and tokens[index].word != "as"


def declarators(tokens: list[Token], start: int) -> list[Token]:
    """The names in `a, b(1) As T = F(c, d), e`."""
    names, depth = tokens[start : start + 1], 0
    for token, following in pairwise(tokens[start:]):
        depth += (token.word in ("(", "{")) - (token.word in (")", "}"))
        if token.word == "," and depth == 0:
            names.append(following)
    return [it for it in names if it.name]


def _open_lambda(tokens: list[Token]) -> str | None:
    """`sub` or `function`, if the statement ends in the header of a lambda of several lines."""
    for index in range(len(tokens) - 2, -1, -1):
        if tokens[index].word in ("sub", "function") and tokens[index + 1].word == "(":
            end = closing(tokens, index + 1)[0]
            return tokens[index].word if end == len(tokens) or tokens[end].word == "as" else None
    return None


class Blocks:
    def __init__(self, parts: Parts, statements: list[list[Token]]) -> None:
        self._parts = parts
        self._lines = [(tokens, _skip_modifiers(tokens)) for tokens in statements]
        self._open = [Scope("file")]
        # As in C#, a file's only namespace is its module's name, and several are symbols.
        self._has_several = sum(it[0].word == "namespace" for it in statements) > 1

    def read(self) -> list[Statement]:
        found = []
        for (tokens, start), (after, at) in pairwise([*self._lines, ([], 0)]):
            scope = self._open[-1]
            statement = Statement(tokens, start, scope, scope)
            following = after[at].word if at < len(after) else ""
            if statement.word == "end" or statement.word in _CLOSERS:
                self._close(statement)
            elif scope.key or scope.block in ("file", "namespace"):
                self._declaration(statement, following)
            # A `Select` that no `Case` follows is the rest of a query.
            elif statement.word != "select" or following in ("case", "end"):
                self._code(statement)
            found.append(statement)
        if len(self._open) > 1:
            self._parts.syntax_error(self._lines[-1][0][0].at)
        return found

    def _enter(self, statement: Statement, block: str, owner: Entry | None = None) -> Scope:
        statement.inner = self._open[-1].inner(block, owner)
        if len(self._open) < limits.SCOPE_DEPTH:
            self._open.append(statement.inner)
        else:
            self._parts.too_deep(statement.tokens[0].at)
        return statement.inner

    def _close(self, statement: Statement) -> None:
        tokens, start = statement.tokens, statement.start
        if statement.word in _CLOSERS:
            block, statement.start = _CLOSERS[statement.word], start + 1
        elif start + 1 < len(tokens):
            block, statement.start = tokens[start + 1].word, start + 2
        else:
            return
        for _ in range(1 + (block == "for") * sum(it.word == "," for it in tokens)):
            blocks = [it.block for it in self._open]
            if blocks[-1] != block:
                self._parts.syntax_error(tokens[0].at)
            if block in blocks[1:]:
                del self._open[len(blocks) - 1 - blocks[::-1].index(block) :]
        # What follows the end of a lambda belongs to the statement around it.
        rest = [] if block == "for" else tokens[statement.start :]
        statement.tokens, statement.start = [Token("end", "", tokens[0].at), *rest], 0
        statement.outer = statement.inner = self._open[-1]
        if lambda_ := _open_lambda(rest):
            self._enter(statement, lambda_)

    def _code(self, statement: Statement) -> None:
        word, tokens, block = statement.word, statement.tokens, self._open[-1].block
        if word in ROUTINES and word != "event" and _is_named(tokens, statement.start + 1):
            self._recover(statement)
        elif word in _BRANCHES and _BRANCHES[word] == block:
            self._open.pop()
            self._enter(statement, block)
        elif word in _ACCESSORS and block in ("property", "event"):
            self._enter(statement, word)
        elif lambda_ := _open_lambda(tokens):
            if word in _BLOCKS:
                self._enter(statement, word)
            self._enter(statement, lambda_)
        elif word in _BLOCKS or (word == "if" and _is_block_if(tokens)):
            self._enter(statement, word)

    def _recover(self, statement: Statement) -> None:
        """A member begins, so the one before it lacks its `End`."""
        self._parts.syntax_error(statement.tokens[0].at)
        while len(self._open) > 1 and not self._open[-1].key:
            self._open.pop()
        statement.outer = statement.inner = self._open[-1]
        self._declaration(statement, "")

    def _declaration(self, statement: Statement, following: str) -> None:
        word, scope = statement.word, statement.outer
        rest = statement.tokens[statement.start + 1 :] or [END]
        if word == "namespace":
            self._namespace(statement, ".".join(it.name for it in rest if it.name))
        elif word in TYPES:
            self._type(statement, statement.start + 1 + (word == "delegate"))
        elif word in ROUTINES and rest[0] is not END:
            self._routine(statement, rest[0], following)
        elif scope.key and word not in ("inherits", "implements"):
            for name in declarators(statement.tokens, statement.start):
                self._member(statement, name, name.name, VARIABLE, "field")
            if lambda_ := _open_lambda(statement.tokens):
                self._enter(statement, lambda_)

    def _namespace(self, statement: Statement, name: str) -> None:
        outer, entry = statement.outer, None
        first, _, rest = name.partition(".")
        full = f".{rest}" if first.lower() == "global" else name
        if outer.namespace:
            full = outer.namespace.removesuffix(".") + f".{name}"
        if self._has_several:
            line = self._parts.line(statement.tokens[0].at)
            entry = self._parts.define(name, "namespace", line, outer.owner, NAMESPACE)
            self._parts.exports.pop(name, None)
        else:
            self._parts.notes.add("module", full)
        self._enter(statement, "namespace", entry).namespace = full
        self._parts.notes.add("namespaces", full)

    def _type(self, statement: Statement, index: int) -> None:
        parts, outer, tokens = self._parts, statement.outer, statement.tokens
        if not _is_named(tokens, index):
            return
        name, word = tokens[index], statement.word
        is_generic = [it.word for it in tokens[index + 1 : index + 3]] == ["(", "of"]
        key = name.name + (f"`{closing(tokens, index + 1)[1]}" if is_generic else "")
        if outer.key:
            entry = self._member(statement, name, name.name, CLASS, TYPES[word])
            outer.types[key.lower()] = Named(entry.term, "", entry)
            if outer.owner is not None:
                outer.owner.members[key] = entry.term
        else:
            entry = parts.define(name.name, TYPES[word], parts.line(name.at), outer.owner, CLASS)
            statement.entries[name.at] = entry
            if not outer.namespace:
                parts.notes.add("namespaces", "")
        scope = self._enter(statement, word, entry)
        scope.key, scope.receiver = (
            f"{outer.key}.{key}".lstrip("."),
            parts.terms.add(SELF, entry.number),
        )
        # Only one of a type's parts has to say `Partial`, so any type may have others.
        scope.leading = parts.share(entry, outer.namespace, scope.key)
        if word == "delegate" and self._open[-1] is scope:
            self._open.pop()

    def _routine(self, statement: Statement, name: Token, following: str) -> None:
        word, modifiers = statement.word, {it.word for it in statement.tokens[: statement.start]}
        if word in ("property", "event"):
            entry = self._member(statement, name, name.name, VARIABLE, "property")
            has_body = following in ("get", "set") or "custom" in modifiers
        else:
            text = f"operator {name.name or name.word}" if word == "operator" else name.name
            kind = "constructor" if name.word == "new" else "method"
            entry = self._member(statement, name, text, FUNCTION, kind)
            has_body = statement.outer.block != "interface"
            has_body &= modifiers.isdisjoint(("mustoverride", "declare"))
        if has_body:
            self._enter(statement, word, entry)
        else:
            statement.inner = statement.outer.inner(word, entry)

    def _member(
        self, statement: Statement, name: Token, text: str, nature: int, kind: str
    ) -> Entry:
        parts, scope = self._parts, statement.outer
        # Overloads are one symbol however they are spelled.
        earlier = scope.values.get(text.lower())
        text = earlier.entry.name if earlier and earlier.entry else text
        entry = parts.define(text, kind, parts.line(name.at), scope.owner, nature)
        statement.entries[name.at] = entry
        scope.values[text.lower()] = Named(entry.term, "", entry)
        if scope.leading and earlier is None:
            parts.extensions.append((scope.leading, entry.number))
            is_shared = any(
                it.word in ("shared", "const") for it in statement.tokens[: statement.start]
            )
            if is_shared or scope.block in ("module", "enum"):
                parts.exports.setdefault(text, entry.term)
            if scope.block == "module":
                parts.notes.add("promoted", scope.namespace, text)
        return entry


def _is_block_if(tokens: list[Token]) -> bool:
    return all(it.word != "then" for it in tokens[:-1])
