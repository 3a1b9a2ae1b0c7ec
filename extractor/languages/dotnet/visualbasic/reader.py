"""Read Visual Basic a statement at a time. With every member defined, this pass finds the uses."""

from __future__ import annotations

from thrice.extractor.languages.dotnet.parts import Parts
from thrice.extractor.languages.dotnet.visualbasic.blocks import ROUTINES, TYPES, Blocks, Statement
from thrice.extractor.languages.dotnet.visualbasic.cursor import closing
from thrice.extractor.languages.dotnet.visualbasic.expressions import Expressions
from thrice.extractor.languages.dotnet.visualbasic.scopes import Named, Scope
from thrice.extractor.languages.dotnet.visualbasic.statements import statements_of
from thrice.extractor.model.language import Language
from thrice.extractor.reading.records import (
    AS_BASE,
    AS_IMPORT,
    INSTANCE,
    UNKNOWN,
    Reading,
)


def read(source: bytes, language: Language) -> Reading:
    parts = Parts(source)
    statements = Blocks(parts, statements_of(source)).read()
    # Fields come first, since the code before them needs the names of their types.
    for statement in sorted(statements, key=lambda it: not _is_early(it)):
        _Reader(parts, statement).read()
    for statement in statements:
        scope = statement.inner
        if scope.key and scope is not statement.outer:
            parts.notes.add(
                "types", scope.namespace, scope.key, "partial" + " derived" * bool(scope.base)
            )
    return parts.finish()


def _is_early(statement: Statement) -> bool:
    return bool(statement.outer.key) or statement.outer.block in ("file", "namespace")


class _Reader(Expressions):
    def __init__(self, parts: Parts, statement: Statement) -> None:
        # The parameters of a lambda and the variables of a query end with their statement.
        is_plain = statement.inner is statement.outer
        scope = statement.outer.inner("") if is_plain else statement.inner
        super().__init__(parts, scope, statement.tokens)
        self._statement = statement

    def read(self) -> None:
        statement, word = self._statement, self._statement.word
        if statement.entries and self.scope.owner is statement.outer.owner:
            self.scope.owner = next(iter(statement.entries.values()))
        self.attributes()
        self.index = statement.start
        if word in ("option", "namespace", "exit", "continue"):
            return
        if word == "imports":
            self._imports()
        elif word in ("inherits", "implements"):
            self._bases(statement.outer)
        elif statement.entries and (word in TYPES or word in ROUTINES):
            self._header()
        elif statement.entries or (statement.start and self.peek(-1).word != ">"):
            self._variables(statement.outer)
        else:
            self._code(word)
        self.rest()

    def _code(self, word: str) -> None:
        self.index += word in ("for", "using", "catch", "with")
        if word == "for":
            self.accept("each")
            known = self.scope.find(self.peek().word, is_type=False)
            if self.peek().name and (known is None or self.peek(1).word == "as"):
                self.loop_variable(self.take())
        elif word in ("using", "catch") and self.peek(1).word in ("as", "="):
            self._variables(self.scope)
        elif word == "with":
            # Even an unknown subject hides that of a `With` around it.
            self.scope.subject = self.expression().term or self.terms.add(INSTANCE, UNKNOWN)
        elif self.scope.block == word and self._statement.outer.block in ("property", "event"):
            self.index += 1
            owner = self.scope.owner
            self.scope.values["value"] = Named(UNKNOWN if owner is None else owner.value)
            self.parameters()

    def _imports(self) -> None:
        parts, top = self.parts, self._statement.outer
        while self.accept("imports", ",") and self.peek().name:
            alias = self.take() if self.peek(1).word == "=" else None
            self.accept("=")
            start, line = self.index, parts.line(self.peek().at)
            while self.peek().name or self.peek().word == ".":
                self.index += 1
            name = ".".join(it.name for it in self.tokens[start : self.index] if it.name)
            name = name.removeprefix("Global.")
            parts.add_import(name, "", line)
            if alias is None:
                parts.notes.add("local usings", ".", name)
                parts.notes.add("local statics", ".", name)
                self.type_arguments()
                continue
            self.index = start
            value = self.type(AS_IMPORT).term
            operation, term = self.terms.parts(value)
            top.types[alias.word] = Named(term if operation == INSTANCE else value, is_alias=True)
        self.index = len(self.tokens)

    def _bases(self, holder: Scope) -> None:
        is_class = self.peek().word == "inherits"
        while self.accept("inherits", "implements", ","):
            base = self.type(AS_BASE).term
            if holder.key and holder.owner is not None and base:
                holder.owner.bases.insert(-1, base)
                holder.base = holder.base or (base if is_class else UNKNOWN)

    def _type_parameters(self) -> None:
        """Bind each to a value of its first constraint."""
        if (self.peek().word, self.peek(1).word) != ("(", "of"):
            return
        self.index += 1
        while self.accept("of", ","):
            self.index += self.peek().word in ("in", "out") and self.peek(1).word not in (",", ")")
            bound = self.scope.types[self.take().word] = Named(UNKNOWN)
            if self.accept("as"):
                is_listed = self.accept("{")
                bound.term = self._constraint()
                while is_listed and self.accept(","):
                    term = self._constraint()
                    bound.term = bound.term or term
                self.accept("}")
        self.accept(")")

    def _constraint(self) -> int:
        return UNKNOWN if self.accept("new", "class", "structure") else self.type().term

    def _header(self) -> None:
        statement = self._statement
        at, entry = next(iter(statement.entries.items()))
        self.index = next(n for n, it in enumerate(self.tokens) if it.at == at) + 1
        self._type_parameters()
        while self.accept("lib", "alias", '"'):
            pass
        start, parameters = self.index, self.parameters()
        result = self.declared()
        if statement.word not in TYPES:
            entry.value = entry.value or result.term
        if statement.word == "property" and not parameters:
            statement.outer.values[entry.name.lower()].written = result.written
        words = {it.word for it in self.tokens[: statement.start]}
        if parameters and not words.isdisjoint(("extension", "extensionattribute")):
            self._extension(entry.name, entry.number, parameters[0], start)
        while self.accept("implements", "handles", ","):
            self.chain()

    def _extension(self, name: str, number: int, first: Named, start: int) -> None:
        end, count = closing(self.tokens, start)
        words = [it.word for it in self.tokens[start:end]]
        least = count - 1 - words.count("optional") - words.count("paramarray")
        most = "" if "paramarray" in words else str(count - 1)
        operation, extended = self.terms.parts(first.term)
        if operation == INSTANCE:
            self.parts.extensions.append((extended, number))
        written = first.written if first.term else "*"
        self.parts.notes.add("extensions", self.scope.namespace, name, written, str(least), most)

    def _variables(self, home: Scope) -> None:
        """Read `a, b As T, c = 1`, where `a` is a `T` too."""
        waiting = []
        while self.peek().name:
            name = self.take()
            entry = self._statement.entries.get(name.at)
            self.scope.owner = entry or self.scope.owner
            waiting.append((name.word.lstrip("["), entry))
            before, value = self.index, self.declared()
            if self.accept("="):
                assigned = self.expression()
                value = value if value.term else assigned
            if self.index > before or self.peek().word != ",":
                for key, field in waiting:
                    if field is not None:
                        field.value = field.value or value.term
                    home.values[key] = Named((field or value).term, value.written, field)
                waiting.clear()
            if not self.accept(","):
                break
