"""Read expressions for their uses, and for the values of those that are one chain of members."""

from __future__ import annotations

from thrice.extractor.languages.dotnet.visualbasic.cursor import PRIMITIVES, Cursor, closing
from thrice.extractor.languages.dotnet.visualbasic.scopes import Named
from thrice.extractor.languages.dotnet.visualbasic.statements import Token, words
from thrice.extractor.reading.records import (
    AS_CALLEE,
    AS_CONSTRUCTOR,
    AS_VALUE,
    CALL,
    ELEMENT,
    FUNCTION,
    ITEM,
    LITERAL,
    MANY,
    MEMBER,
    OR_ELSE,
    SUPER,
    UNKNOWN,
    VARIABLE,
)

_KEYWORDS = words(
    "addhandler addressof and andalso byref byval call case catch continue do each else elseif end"
    " erase error exit finally for get handles if in is isnot like loop mod next not of on optional"
    " or orelse paramarray raiseevent redim removehandler resume return select set step stop"
    " synclock then throw to try until using when while with xor nameof property"
)
# These are keywords only where no variable can stand.
_SOFT_KEYWORDS = words(
    "aggregate ascending async by descending distinct equals from group into iterator join key let"
    " order preserve skip take where yield"
)
_RANGING = frozenset({"from", "join", "aggregate", "let", "into"})
_LITERALS = PRIMITIVES | words(
    '" true false nothing cbool cbyte cchar cdate cdbl cdec cint clng cobj csbyte cshort csng cstr'
    " cuint culng cushort"
)
_CASTS = frozenset({"ctype", "directcast", "trycast"})
_MODIFIERS = ("byval", "byref", "optional", "paramarray")
_ENDS = frozenset({"", ",", ")", "}"})
_DOTS = (".", "?.")


class Expressions(Cursor):
    def rest(self) -> None:
        while self.index < len(self.tokens):
            self.expression()
            self.index += 1

    def expression(self) -> Named:
        """Read up to a comma or a closing bracket."""
        values: list[Named] = []
        is_awaited = self.accept("await")
        while (token := self.peek()).word not in _ENDS:
            before = self.index
            values.append(self._operand(token))
            self.index = max(self.index, before + 1)
        if len(values) != 1:
            return Named(UNKNOWN)
        return Named(self.terms.apply(ITEM, values[0].term)) if is_awaited else values[0]

    def _operand(self, token: Token) -> Named:
        word, following = token.word, self.peek(1)
        if word in ("sub", "function") and following.word == "(":
            self.index += 1
            self.parameters()
        elif word == "as" or (word in ("is", "isnot") and self._follows_typeof()):
            self.index += 1
            self.type()
        elif word == "goto" or following.word == ":=":
            self.index += 2
        elif word in _RANGING and following.name and self.peek(2).word in ("in", "=", "as"):
            self.index += 1
            self.loop_variable(self.take())
        elif word in _SOFT_KEYWORDS and (following.name or self.peek(-1).name or word == "key"):
            if self.scope.find(word, is_type=False) or (following.word in _DOTS and word != "key"):
                return self.chain()
        elif word not in _KEYWORDS and word not in ("typeof", "await", "sub", "function"):
            return self.chain()
        return Named(UNKNOWN)

    def _follows_typeof(self) -> bool:
        for token in reversed(self.tokens[max(self.index - 30, 0) : self.index]):
            if token.word in ("typeof", "is", "isnot"):
                return token.word == "typeof"
        return False

    def loop_variable(self, name: Token) -> None:
        """Read what follows the `x` of `For Each x In all`, `For x = 1` or `Let x = 1`."""
        declared = self.type() if self.accept("as") else None
        is_element = self.peek().word == "in"
        value = UNKNOWN
        if self.accept("in", "=") and self.has_room():
            self.depth += 1
            value = self.chain().term
            self.depth -= 1
        value = self.terms.apply(ELEMENT, value) if is_element else value
        self.scope.values[name.word.lstrip("[")] = declared or Named(value)

    def parameters(self) -> list[Named]:
        """Read and bind a list of parameters, if one is here."""
        found = []
        if self.peek().word != "(" or not self.has_room():
            return []
        self.depth += 1
        while self.accept("(", ","):
            self.attributes()
            while self.accept(*_MODIFIERS):
                pass
            if self.peek().name:
                name = self.take()
                found.append(self.declared())
                self.scope.values[name.word.lstrip("[")] = found[-1]
            self.expression()
        self.depth -= 1
        self.accept(")")
        return found

    def declared(self) -> Named:
        """Read what may follow a variable's name: `?`, bounds, and `As T` or `As New T`."""
        self.accept("?")
        is_array = self.peek().word == "("
        if is_array:
            self._group()
        if not self.accept("as"):
            return Named(UNKNOWN)
        self.attributes()
        found = self.chain() if self.peek().word == "new" else self.type()
        return Named(self.terms.add(MANY, found.term)) if is_array else found

    def attributes(self) -> None:
        while self.accept("<"):
            while self.peek().name:
                self.type(AS_CONSTRUCTOR, "Attribute", is_made=True)
                if self.peek().word == "(":
                    self._group()
                self.accept(",")
            self.accept(">")

    def _group(self) -> list[Named]:
        """Read the expressions in the brackets that open here."""
        if not self.has_room():
            self.index = closing(self.tokens, self.index)[0]
            return []
        self.index += 1
        self.depth += 1
        values = [] if self.peek().word in (")", "}") else [self.expression()]
        while self.accept(","):
            values.append(self.expression())
        self.depth -= 1
        self.accept(")", "}")
        return values

    def _creation(self) -> Named:
        made = Named(UNKNOWN)
        if self.peek().word != "with":
            made = self.type(AS_CONSTRUCTOR, is_made=True)
        if self.peek().word == "(":
            self._group()
        if self.peek().word == "{":
            made = Named(self.terms.add(MANY, made.term))
        subject = self.scope.subject
        if self.peek(1).word == "{" and self.peek().word in ("with", "from"):
            # An anonymous type's members are nobody's symbols.
            self.scope.subject = (made.term or LITERAL) if self.take().word == "with" else subject
        if self.peek().word == "{":
            self._group()
        self.scope.subject = subject
        return made

    def _cast(self) -> Named:
        if not self.has_room():
            return Named(UNKNOWN)
        is_cast = self.peek(-1).word != "gettype"
        self.index += 1
        self.depth += 1
        if is_cast:
            self.expression()
            self.accept(",")
        found = self.type()
        self.depth -= 1
        self.accept(")")
        return found if is_cast else Named(LITERAL)

    def _start(self) -> Named | None:
        """Read the first link of a chain. None if there is no chain here."""
        token, scopes = self.peek(), self.scope.outwards
        if token.word in _DOTS:
            return Named(next((it.subject for it in scopes() if it.subject), UNKNOWN))
        if token.word in ("(", "{"):
            values = self._group()
            return values[0] if len(values) == 1 and token.word == "(" else Named(UNKNOWN)
        if not token.name and token.word != '"':
            return None
        self.index += 1
        if token.word in _LITERALS:
            if token.name and self.peek().word == "(":
                self._group()
            return Named(LITERAL, "string" * (token.word == '"'))
        if token.word == "new":
            return self._creation()
        if (token.word in _CASTS or token.word == "gettype") and self.peek().word == "(":
            return self._cast()
        if token.word in ("me", "myclass"):
            return Named(self.scope.receiver)
        if token.word == "mybase":
            base = next((it.base for it in scopes() if it.key), UNKNOWN)
            return Named(base or self.terms.apply(SUPER, self.scope.receiver))
        if token.word == "global" and self.accept("."):
            return Named(self.parts.ask("type", ".", self.take().name))
        return self._name(token)

    def _key(self, token: Token) -> str:
        """A name, with its arity if it is a generic type's."""
        arguments = self.type_arguments()
        is_type = arguments and self.peek().word in _DOTS
        return token.name + f"`{len(arguments)}" * bool(is_type)

    def _name(self, token: Token) -> Named:
        is_first, key = self._begins_statement(self.index - 1), self._key(token)
        known = self.scope.find(key.lower(), is_type=False)
        role = self._role(is_first)
        if known is None:
            sort = "qualifier" if self.peek().word in _DOTS else "value"
            inherited = self.terms.add(MEMBER, self.scope.receiver or LITERAL, key.encode())
            asked = self.parts.ask(sort, self.scope.namespace, key)
            known = Named(self.terms.add(OR_ELSE, asked, inherited))
        elif known.entry is not None and known.entry.nature == FUNCTION:
            if known.entry is self.scope.owner and self.peek().word != "(":
                return Named(known.entry.value)  # In a function, its name is its result.
            if self.peek(-2).word != "addressof":
                role = AS_CALLEE
                if self.peek().word != "(":
                    self.use(known.term, token, role)
                    return Named(self.terms.add(CALL, known.term))
        elif known.entry is not None and known.entry.nature == VARIABLE:
            role = AS_VALUE
        elif known.entry is None and not known.is_alias:
            return known
        self.use(known.term, token, role)
        return known

    def _begins_statement(self, index: int) -> bool:
        return index == 0 or self.tokens[index - 1].word in ("call", "then", "else")

    def _role(self, is_first: bool) -> int:
        """A statement that is only a name is a call too."""
        following = self.peek().word
        is_call = following == "(" or (is_first and following in ("", "else"))
        return AS_CALLEE if is_call else AS_VALUE

    def chain(self) -> Named:
        is_first, value, terms = self._begins_statement(self.index), self._start(), self.terms
        if value is None:
            return Named(UNKNOWN)
        while True:
            self.index += self.peek().word == "?" and self.peek(1).word == "("
            if self.peek().word == "(":
                # The same brackets call a method, index a list, and reach a default property.
                self._group()
                item = terms.either(terms.apply(CALL, value.term), terms.apply(ITEM, value.term))
                value = Named(item)
            elif self.peek().word in _DOTS and self.peek(1).name:
                self.index += 1
                value = self._member(value, self.take(), is_first)
            else:
                return value

    def _member(self, holder: Named, token: Token, is_first: bool) -> Named:
        key, term = self._key(token), holder.term
        role = self._role(is_first)
        if holder.written and role == AS_CALLEE:
            count = closing(self.tokens, self.index)[1] if self.peek().word == "(" else 0
            asked = self.parts.extension(self.scope.namespace, key, holder.written, count)
            term = self.terms.either(asked, term)
        term = self.terms.add(MEMBER, term, key.encode())
        self.use(term, token, role)
        return Named(term)
