"""Turn expressions into terms, once every name in the file is bound."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from typing import Self

from thrice.extractor.model import limits
from thrice.extractor.native.core import Meanings, Node
from thrice.extractor.reading.annotations import AccessPath
from thrice.extractor.reading.declarations import Declarations
from thrice.extractor.reading.reaching import Reaching
from thrice.extractor.reading.records import (
    EXCLUDED,
    LITERAL,
    MANY,
    NARROWED,
    SELF,
    SUPER,
    TAGGED,
    TWINS,
    UNKNOWN,
)
from thrice.extractor.reading.scopes import ROUTINE, Binding, Origin, Scope

Form = Callable[["Expressions", Node], int]

_ELEMENTS_READ = 8
_NARROWINGS_SEEN = 256


class Expressions(Meanings[Binding, Origin]):
    def __new__(cls, declared: Declarations) -> Self:
        syntax, scopes = declared.syntax, declared.scopes
        return super().__new__(
            cls,
            declared,
            declared.terms,
            scopes,
            syntax.forms,
            syntax.members,
            declared.settled,
            scopes.varying_names(),
            declared.changing,
            syntax.instance_member,
            syntax.context is not None,
            limits.EXPRESSION_DEPTH,
        )

    def __init__(self, declared: Declarations) -> None:
        self.declared = declared
        branching = declared.syntax.branching
        self._reaching = branching and Reaching(branching)

    def local(self, name: bytes, binding: Binding, offset: int) -> int:
        """What a local holds at an offset, given the last binding before it."""
        term = binding.term or self.bound(binding)
        if self._reaching and name in self.declared.changing:
            scope: Scope | None = self.declared.scopes.at(offset)
            runs_later = False
            while scope is not None and not scope.names.get(name):
                runs_later, scope = runs_later or scope.sort == ROUTINE, scope.parent
            if scope is not None and len(scope.names[name]) > 1:
                reaching = self._reaching.at(scope.names[name], binding, offset, runs_later)
                term = reduce(self.terms.any_of, map(self.bound, reaching))
        return self.narrowed(name, term, binding.at, offset)

    def narrowed(self, name: bytes, term: int, since: int, offset: int) -> int:
        """A variable's term, given the tests of its type since it was last assigned to."""
        for it in self.declared.narrowings.get(name, ())[-_NARROWINGS_SEEN:]:
            if since <= it.start <= offset < it.end:
                if it.tags and term:
                    term = self.terms.add(TAGGED, term, b"!" * (not it.holds) + b"\0".join(it.tags))
                tested = reduce(self.terms.any_of, map(self.origin, it.types), UNKNOWN)
                if tested and (term or it.holds):
                    term = self.terms.add(NARROWED if it.holds else EXCLUDED, term, tested)
        return term

    def in_context(self, name: bytes, offset: int) -> bytes:
        """What the resolver is asked for a name that nothing binds."""
        context = self.declared.syntax.context
        return name if context is None else context(self.declared, offset) + name

    def of_twins(self, binding: Binding) -> int:
        first, second = map(self.bound, binding.twins or ())
        return self.terms.any_of(first, second, TWINS)

    def typed(self, annotation: Node) -> int:
        """The term for a value of the type that `annotation` spells."""
        if self.declared.syntax.type_form is not None:
            return self.declared.syntax.type_form(self, annotation)
        term = UNKNOWN
        for steps in self.declared.syntax.types.options(self.declared.text(annotation)):
            term = self.terms.any_of(
                term, self.path(steps, annotation.start_byte), self.declared.syntax.union
            )
        return term

    def path(self, steps: AccessPath, offset: int) -> int:
        first = steps[0]
        if isinstance(first, bytes):
            start = self.named(first, offset)
        else:
            start = self.receiver(offset) if first == SELF else LITERAL
        return self.terms.follow(start, steps[1:])

    def receiver(self, offset: int) -> int:
        return self.declared.scopes.at(offset).receiver


# The forms that most grammars need.

name: Form = Meanings.name
member: Form = Meanings.member


def literal(expressions: Expressions, node: Node) -> int:
    return LITERAL


def receiver(expressions: Expressions, node: Node) -> int:
    return expressions.receiver(node.start_byte)


def super_receiver(expressions: Expressions, node: Node) -> int:
    return expressions.terms.apply(SUPER, expressions.receiver(node.start_byte))


def first_child(expressions: Expressions, node: Node) -> int:
    return expressions.term(node.named_child(0)) if node.named_child_count else UNKNOWN


def last_child(expressions: Expressions, node: Node) -> int:
    count = node.named_child_count
    return expressions.term(node.named_child(count - 1)) if count else UNKNOWN


def sequence(expressions: Expressions, node: Node) -> int:
    """A literal list holds values like its first few."""
    terms, count = expressions.terms, min(node.named_child_count, _ELEMENTS_READ)
    held = (expressions.term(node.named_child(at)) for at in range(count))
    return terms.apply(MANY, reduce(terms.any_of, held, UNKNOWN)) or LITERAL


def field(field_name: str) -> Form:
    """The value of one field, unchanged."""
    return lambda expressions, node: expressions.term(node.child_by_field_name(field_name))


def applied(operation: int, field_name: str) -> Form:
    """An operation on the value of one field."""

    def form(expressions: Expressions, node: Node) -> int:
        operand = expressions.term(node.child_by_field_name(field_name))
        return expressions.terms.apply(operation, operand)

    return form


def either(first: str, second: str) -> Form:
    """The value of one of two fields."""

    def form(expressions: Expressions, node: Node) -> int:
        return expressions.terms.any_of(
            expressions.term(node.child_by_field_name(first)),
            expressions.term(node.child_by_field_name(second)),
        )

    return form
