"""Turn expressions into terms, once every name in the file is bound."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce

from tree_sitter import Node

from thrice.extractor.model import limits
from thrice.extractor.reading.annotations import AccessPath
from thrice.extractor.reading.declarations import Declarations
from thrice.extractor.reading.reaching import Reaching
from thrice.extractor.reading.records import (
    EXCLUDED,
    GLOBAL,
    INSTANCE,
    LITERAL,
    MANY,
    MEMBER,
    NARROWED,
    SELF,
    SUPER,
    TAGGED,
    TWINS,
    UNKNOWN,
)
from thrice.extractor.reading.scopes import ROUTINE, Binding, Origin, Scope, look_up

Form = Callable[["Expressions", Node], int]

_ELEMENTS_READ = 8
_NARROWINGS_SEEN = 256


class Expressions:
    def __init__(self, declared: Declarations) -> None:
        self.declared = declared
        self.terms = declared.terms
        self._forms = declared.syntax.forms
        self._known = declared.settled
        self._depth = 0
        self._context = declared.syntax.context
        self._varying = declared.scopes.varying_names()
        # The terms of the imports, definitions and globals that mean the same all over the file.
        self.fixed: dict[bytes, int] = {}
        self._changing = declared.changing
        branching = declared.syntax.branching
        self._reaching = branching and Reaching(branching)

    def term(self, node: Node | None) -> int:
        if node is None:
            return UNKNOWN
        key = node.id
        term = self._known.get(key)
        if term is None:
            form = self._forms.get(node.type)
            if form is None or self._depth >= limits.EXPRESSION_DEPTH:
                return UNKNOWN
            self._depth += 1
            term = self._known[key] = form(self, node)
            self._depth -= 1
        return term

    def named(self, name: bytes, offset: int) -> int:
        term = self.fixed.get(name)
        if term is None:
            binding = self.binding(name, offset)
            term = binding.term or self.bound(binding)
            if name in self._changing and not binding.is_linked:
                term = self.local(name, binding, offset)
        return term

    def local(self, name: bytes, binding: Binding, offset: int) -> int:
        """What a local holds at an offset, given the last binding before it."""
        term = binding.term or self.bound(binding)
        if self._reaching and name in self._changing:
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

    def binding(self, name: bytes, offset: int) -> Binding:
        scopes = self.declared.scopes
        varies = name in self._varying
        binding = look_up(scopes.at(offset) if varies else scopes.top, name, offset)
        if binding is None:
            if self._context is not None:
                name, varies = self._context(self.declared, offset) + name, True
            binding = Binding(0, self.terms.add(GLOBAL, 0, name), None, True)
        if not varies and binding.is_linked and binding.term:
            self.fixed[name] = binding.term
        return binding

    def bound(self, binding: Binding) -> int:
        if binding.term is None:
            binding.term = UNKNOWN  # Ends a loop such as `a = b; b = a`.
            if binding.origin is not None:
                binding.term = self.origin(binding.origin)
            elif binding.twins is not None:
                first, second = map(self.bound, binding.twins)
                binding.term = self.terms.any_of(first, second, TWINS)
        return binding.term

    def origin(self, origin: Origin) -> int:
        value = self.term(origin.value)
        if origin.type is not None:
            value = self.terms.either(self.typed(origin.type), value)
        return self.terms.follow(value, origin.steps) if origin.steps else value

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


def name(expressions: Expressions, node: Node) -> int:
    start = node.start_byte
    return expressions.named(expressions.declared.source[start : node.end_byte], start)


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


def member(expressions: Expressions, node: Node) -> int:
    holder_field, name_field = expressions.declared.syntax.members[node.type]
    written = node.child_by_field_name(name_field)
    if written is None:
        return UNKNOWN
    holder = expressions.term(node.child_by_field_name(holder_field))
    text = expressions.declared.text(written)
    if text == expressions.declared.syntax.instance_member:
        return expressions.terms.apply(INSTANCE, holder)
    return expressions.terms.add(MEMBER, holder, text)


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
