"""Find the files whose answers an edit can change, by following changed names to a fixed point.

A term is *swayed* if it looks up a changed name, stands for a changed definition, or is made of a
swayed term. A definition that is made of a swayed term has changed. A name has changed if the
export, member or extension behind it is swayed. docs/contributing/index-store.md has the argument.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Set

from thrice.extractor.linking.edits import (
    BINARY,
    LEAVES,
    NAMING,
    OF_DEFINITION,
    Edit,
    is_implicit,
    word_of,
    words_in,
)
from thrice.extractor.linking.referents import Module
from thrice.extractor.linking.resolver import Resolver
from thrice.extractor.reading import records

# Given words and the language folders in which they changed, the files that may have any of them.
Search = Callable[[Set[str], Set[str]], Iterable[str]]
# Whether anything may have looked for an export in a module.
IsAsked = Callable[[Module, str], bool]

# Each round searches all the readings, so many of them cost more than to link everything.
_ROUNDS = 8
_MOST_WORDS = 256


def affected_files(
    edits: Collection[Edit],
    modules: Mapping[str, Module],
    search: Search,
    renamed: Iterable[tuple[str, str]],
    is_asked: IsAsked,
    most: int,
) -> set[str] | None:
    """None if there are more than `most`, or if the change cannot be followed by its names."""
    aliases: dict[str, set[str]] = {}
    for export, name in renamed:
        aliases.setdefault(word_of(export), set()).add(word_of(name))
    by_file = {it.file: it for it in edits}
    affected, words, folders = set(by_file), set[str](), set[str]()
    pending, names = set(by_file), {name for it in edits for name in it.names}
    for _ in range(_ROUNDS):
        for path in sorted(pending):
            found = _changed_names(modules[path], words, by_file.get(path), is_asked)
            if found is not None:
                affected.add(path)
                names |= found
                folders.add(modules[path].language.folder)
        fresh = set(map(word_of, names))
        while more := {it for word in fresh for it in aliases.get(word, ())} - fresh:
            fresh |= more
        if "" in fresh or len(fresh) > _MOST_WORDS or len(affected) > most:
            return None
        if fresh <= words:
            return affected
        pending = {it for it in search(fresh - words, folders) if it in modules} | by_file.keys()
        words = fresh
    return None


def _changed_names(
    module: Module, words: set[str], edit: Edit | None, is_asked: IsAsked
) -> set[str] | None:
    """None if nothing in the file is swayed. The empty name stands for what has no name."""
    reading, resolver = module.reading, module.resolver
    own = words | set(map(word_of, edit.own_names)) if edit else words
    if not own and not (edit and edit.definitions):
        return set() if edit else None
    written = (
        *reading.names,
        *(it.name for it in reading.definitions),
        *(f"{it.specifier} {it.name}" for it in reading.imports),
    )
    if not edit and own.isdisjoint(words_in(" ".join(written))):
        return None
    imports = {
        number
        for number, it in enumerate(reading.imports)
        if not own.isdisjoint(words_in(f"{it.specifier} {it.name}"))
    }
    # What a star import brings has no names that could be followed.
    is_starred = any(
        it.name == records.STAR and not words.isdisjoint(words_in(it.specifier))
        for it in map(reading.imports.__getitem__, imports)
    )
    if is_starred or "" in own:
        return {""}
    names = {at for at, it in enumerate(reading.names) if not own.isdisjoint(words_in(it))}
    namesakes = {at for at, it in enumerate(reading.definitions) if word_of(it.name) in words}
    if not (edit or imports or names or namesakes):
        return None
    # A namesake that comes or goes may be a variant of a definition, for another build.
    changed = set() if type(resolver).variants is Resolver.variants else namesakes
    if edit:
        changed |= {at for at, it in enumerate(reading.definitions) if it.path in edit.definitions}
    implicit = resolver.implicit_members()
    swayed = _swayed_terms(module, imports, names, changed)
    found = {
        name for name, term in reading.exports.items() if term in swayed and is_asked(module, name)
    }
    for number, it in enumerate(reading.definitions):
        # Whatever reaches a member of a changed definition is swayed already.
        members = () if number in changed else (it.members or {}).items()
        found.update(key for key, at in members if at in swayed and not is_implicit(key, implicit))
    for term, number in reading.extensions:
        if term in swayed or number in changed:
            name = reading.definitions[number].name
            found.add("" if is_implicit(name, implicit) else name)
    return found


def _swayed_terms(
    module: Module, imports: set[int], names: set[int], changed: set[int]
) -> set[int]:
    """It adds to the changed definitions as it goes."""
    implicit, swayed = module.resolver.implicit_members(), set[int]()
    while True:
        numbers = iter(module.terms)
        for term, parts in enumerate(zip(numbers, numbers, numbers, strict=True)):
            operation, first, second = parts
            if operation not in LEAVES:
                is_swayed = first in swayed or (operation in BINARY and second in swayed)
            elif operation in OF_DEFINITION:
                is_swayed = first in changed
            else:
                is_swayed = operation == records.IMPORT and first in imports
            if is_swayed or (operation in NAMING and second in names):
                swayed.add(term)
        count = len(changed)
        for number, it in enumerate(module.reading.definitions if swayed else ()):
            members = (it.members or {}).items()
            if not swayed.isdisjoint((it.value, it.alias, *it.bases)) or any(
                at in swayed and is_implicit(key, implicit) for key, at in members
            ):
                changed.add(number)
        if len(changed) == count:
            return swayed
