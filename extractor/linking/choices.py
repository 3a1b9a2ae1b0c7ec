"""Choose among candidates where a language's rules decide, and keep them all where they do not."""

from __future__ import annotations

from typing import Protocol

from thrice.extractor.linking.referents import (
    Bond,
    Container,
    Instance,
    Module,
    Referent,
    Several,
    Symbol,
    each,
    options_of,
    several,
)
from thrice.extractor.linking.resolver import EXTERNAL, External, Rivalry
from thrice.extractor.reading import records

_REACHED = (records.MEMBER, records.APPLIED, records.PREFERRED)


class Types(Protocol):
    """What is asked of the linker here."""

    def resolve(self, module: Module, term: int) -> Referent: ...

    def value(self, referent: Referent) -> Referent: ...

    def member(self, holder: Referent, name: str) -> Referent: ...

    def inherited(self, symbol: Symbol, name: str, skip: int) -> Referent: ...

    def lineage(self, symbol: Symbol) -> tuple[Symbol | External, ...]: ...


def choose(types: Types, module: Module, operation: int, first: int, second: int) -> Referent:
    if operation == records.PREFERRED:
        found = types.resolve(module, second)
        return found if type(found) is Symbol else types.resolve(module, first)
    found = types.resolve(module, first)
    if operation == records.GIVEN:
        return types.resolve(module, second) if type(found) is Symbol else None
    if operation == records.TWINS:
        return several((found, types.resolve(module, second)), Bond.TWINS)
    if operation == records.LABEL:
        return _labelled(types, types.value(found), module.reading.names[second])
    if operation == records.ENTRY:
        holder = types.value(found)
        if not isinstance(types.member(holder, records.HAS_ENTRIES), Symbol | Several):
            return None
        return types.member(holder, module.reading.names[second])
    if operation == records.APPLIED:
        return _applied(types, module, found, second)
    if operation == records.TAGGED:
        return _tagged(types, types.value(found), module.reading.names[second])
    other = types.value(types.resolve(module, second))
    if operation == records.UNION:
        return several((types.value(found), other), Bond.UNION)
    if operation == records.ANY_OF:
        return _any_of(module, (first, types.value(found)), (second, other))
    if operation == records.NARROWED:
        return _narrowed(types, types.value(found), other)
    return _excluded(types, types.value(found), other)


def _labelled(types: Types, callee: Referent, name: str) -> Referent:
    """External stands for a parameter, which is no symbol."""
    if isinstance(callee, Several):
        return each(callee, lambda it: _labelled(types, it, name))
    owner = callee.of if isinstance(callee, Instance) else callee
    if not isinstance(owner, Symbol):
        return None
    initializer = owner.module.resolver.initializer
    if owner.definition.nature == records.FUNCTION or not initializer:
        return types.inherited(owner, name + records.LABELLED, 0) or EXTERNAL
    is_own = isinstance(types.inherited(owner, initializer, 0), Symbol)
    return EXTERNAL if is_own else types.inherited(owner, name, 0)


def extend(holder: Symbol, member: Symbol) -> None:
    """Add a member to a type, beside or in place of one that was added under its name."""
    added = holder.module.extensions.setdefault(holder.number, {})
    name = member.module.resolver.key_of(member.definition)
    known = [it for it in options_of(added.get(name)) if isinstance(it, Symbol)]
    rivalry = Rivalry.LATER
    if known and member not in known:
        rivalry = member.module.resolver.rivalry(known[0].definition, member.definition)
    if member in known or rivalry is Rivalry.EARLIER:
        return
    is_alone = rivalry is Rivalry.LATER
    bond = Bond.TWINS if rivalry is Rivalry.TWINS else Bond.NONE
    added[name] = member if is_alone else Several((*known, member), bond)


def _any_of(module: Module, *values: tuple[int, Referent]) -> Referent:
    """Given each term with its value. A literal or a library's constant is only a placeholder."""
    kept = (
        value
        for term, value in values
        if value is not EXTERNAL or module.terms[3 * term] == records.INSTANCE
    )
    return several(kept) or (EXTERNAL if any(it is EXTERNAL for _, it in values) else None)


def _is_a(types: Types, value: Referent, kind: Referent) -> bool:
    if not isinstance(value, Instance):
        return value is EXTERNAL is kind
    return (kind.of if isinstance(kind, Instance) else kind) in types.lineage(value.of)


def _narrowed(types: Types, value: Referent, tested: Referent) -> Referent:
    """For each tested type, the candidates that are of it, or else that type itself."""
    kept: list[Referent] = []
    for kind in options_of(tested):
        kept += [it for it in options_of(value) if _is_a(types, it, kind)] or [kind]
    return _some(value, kept)


def _some(value: Referent, kept: list[Referent]) -> Referent:
    return several(kept, value.bond if isinstance(value, Several) else Bond.NONE) or value


def _tagged(types: Types, value: Referent, tags: str) -> Referent:
    """Of a union, the types that declare one of some values for a field; after `!`, the others."""
    wanted = tags.removeprefix("!").split("\0")

    def has_tag(option: Referent) -> bool:
        return any(isinstance(types.member(option, it), Symbol) for it in wanted)

    return _some(value, [it for it in options_of(value) if has_tag(it) != tags.startswith("!")])


def _excluded(types: Types, value: Referent, tested: Referent) -> Referent:
    ours = [it for it in options_of(tested) if it is not EXTERNAL]
    is_library = len(ours) < len(options_of(tested))
    kept = [
        option
        for option in options_of(value)
        if not (is_library if option is EXTERNAL else any(_is_a(types, option, it) for it in ours))
    ]
    return _some(value, kept)


def _applied(types: Types, module: Module, extension: Referent, receiver: int) -> Referent:
    """An extension of one of the repository's types is not for a value of any other type."""
    members = extension.definition.members if isinstance(extension, Symbol) else None
    if not (isinstance(extension, Symbol) and members and records.RECEIVER in members):
        return extension
    wanted = options_of(types.resolve(extension.module, members[records.RECEIVER]))
    given = options_of(types.value(types.resolve(module, receiver)))
    if not all(isinstance(it, Instance) for it in wanted):
        names = (
            _type_name(module, receiver),
            _type_name(extension.module, members[records.RECEIVER]),
        )
        is_open = given == wanted == (EXTERNAL,) and all(names)
        return (
            Several((extension, EXTERNAL))
            if is_open and not module.resolver.is_a(*names)
            else extension
        )
    if all(it is EXTERNAL or isinstance(it, Container) for it in given):
        # A member of a library's value may hold one of ours.
        return extension if module.terms[3 * receiver] in _REACHED else EXTERNAL
    is_unfit = all(
        isinstance(it, Instance) and not _is_a(types, it, kind) for it in given for kind in wanted
    )
    return None if is_unfit else extension


def _type_name(module: Module, term: int) -> str:
    """As it is written, if the term is a value of a declared type."""
    named = module.terms[3 * term + 1]
    is_named = (
        module.terms[3 * term] == records.INSTANCE and module.terms[3 * named] == records.MEMBER
    )
    return module.reading.names[module.terms[3 * named + 2]] if is_named else ""
