"""What each name in a file means, for rename plans: above all, which are proven a library's."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial

from thrice.extractor.linking.linker import Linker
from thrice.extractor.linking.referents import Container, Module, Symbol
from thrice.extractor.linking.resolver import EXTERNAL
from thrice.extractor.model.places import BEYOND, ELSEWHERE, Candidates, Places
from thrice.extractor.reading import records
from thrice.extractor.reading.records import MEMBER

# A member of one of these is a library's for certain. One of its members may hold a value of ours.
_STATED = (records.CONSTANT, records.IMPORT, records.GLOBAL, records.INSTANCE)
# These have the name of their first operand.
WRAPPING = (records.OR_INSIDE, records.OR_ELSE, records.TWINS, records.APPLIED, records.PREFERRED)
_CHAINED = (
    *WRAPPING,
    MEMBER,
    records.CALL,
    records.EITHER,
    records.ITEM,
    records.ELEMENT,
    records.YIELDED,
)


def places_of(
    linker: Linker,
    module: Module,
    meanings: dict[int, str | Candidates],
    outside: Iterable[int],
    missed: Iterable[int],
) -> Places:
    """Add to the meanings of the resolved terms what is known of the others."""
    external = dict.fromkeys(outside, BEYOND)
    meanings.update(external)
    meanings.update(dict.fromkeys(_surely_external(linker, module, external), ELSEWHERE))
    beyond = filter(partial(_starts_outside, linker, module, {}), dict.fromkeys(missed))
    meanings.update({term: BEYOND for term in beyond if term not in meanings})
    if module.resolver.keys_are_aliases:
        meanings.update(
            dict.fromkeys(list(filter(partial(_is_by_key, linker, module), meanings)), ELSEWHERE)
        )
    return Places(meanings, [it.path for it in module.reading.definitions])


def _surely_external(linker: Linker, module: Module, external: Iterable[int]) -> list[int]:
    """A library's `pair.first` may be a value of ours, so `pair.first.run` proves nothing."""
    sure = []
    terms, names, resolve = module.terms, module.reading.names, linker.resolve
    referents = module.referents
    for term in external:
        inner = term
        while terms[3 * inner] in WRAPPING:
            inner = terms[3 * inner + 1]
        if terms[3 * inner] in (records.IMPORT, records.GLOBAL) and inner == term:
            # What was not found is taken for a library's, but a search path may be missing.
            if _is_builtin(module, terms[3 * term], terms[3 * term + 2]):
                sure.append(term)
            continue
        if terms[3 * inner] != MEMBER or (
            referents[inner] is not EXTERNAL and resolve(module, inner) is not EXTERNAL
        ):
            sure.append(term)
            continue
        holder = terms[3 * inner + 1]
        # Step over `os.path`, and over the JVM's question of which class has the name.
        if terms[3 * holder] == MEMBER and (
            terms[3 * terms[3 * holder + 1]] == records.IMPORT
            or names[terms[3 * holder + 2]].startswith(names[terms[3 * inner + 2]])
        ):
            holder = terms[3 * holder + 1]
        found = referents[holder] or resolve(module, holder)
        is_filled = type(found) is Container and found.item is not None
        if is_filled or (found is EXTERNAL and terms[3 * holder] in _STATED):
            sure.append(term)
    return sure


def _is_builtin(module: Module, operation: int, name: int) -> bool:
    return operation == records.GLOBAL and module.resolver.is_builtin(module.reading.names[name])


def _is_by_key(linker: Linker, module: Module, term: int) -> bool:
    """Whether `api.run` leads through `api = { run }`. It then spells the key, which stays."""
    found = module.terms[3 * term] == MEMBER and linker.resolve(module, term)
    if type(found) is not Symbol:
        return False
    holder = linker.value(linker.resolve(module, module.terms[3 * term + 1]))
    if type(holder) is not Symbol or holder.definition.nature != records.VARIABLE:
        return False
    is_own = found.module is holder.module and found.definition.parent == holder.number
    if is_own or found.definition.name not in (holder.definition.members or ()):
        return False
    whole = holder.module.reading.exports.get(records.WHOLE)
    return whole is None or linker.resolve(holder.module, whole) != holder


def _starts_outside(linker: Linker, module: Module, known: dict[int, bool], term: int) -> bool:
    """Whether a chain, such as `json.load(f).name`, starts at a library's function.

    `known` has the answers for the links of earlier chains, or a long one would take its square.
    """
    terms, resolve, passed = module.terms, linker.resolve, []
    while term not in known and terms[3 * term] in _CHAINED:
        passed.append(term)
        is_call, term = terms[3 * term] == records.CALL, terms[3 * term + 1]
        if is_call and resolve(module, term) is EXTERNAL and terms[3 * term] != records.CONSTANT:
            holder = terms[3 * term + 1] if terms[3 * term] == MEMBER else term
            is_outside = terms[3 * holder] in (records.IMPORT, records.GLOBAL)
            break
    else:
        is_outside = known.get(term, False)
    for it in passed:
        known[it] = is_outside
    return is_outside
