"""Cut an application into parts by the names of its folders, each with the rings that it may be."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping

from msgspec import Struct

from thrice.extractor.layers.vocabulary import (
    ADAPTER,
    APPLICATION,
    CONFIG,
    DOMAIN,
    HANDLER,
    INNER,
    OUTER,
    Meaning,
    file_ring,
    folder_meaning,
)

Folders = tuple[str, ...]

# A folder with this share of the files is the whole application, whatever it is called.
_WHOLE = 0.9


class Part(Struct, frozen=True, order=True):
    """Files that are in one ring together."""

    folders: Folders
    # The likeliest first. It is empty if no word says anything.
    rings: tuple[str, ...] = ()
    # The rings whose names, and not only hints, the folders have.
    named: tuple[str, ...] = ()


def parts_of(folders: Mapping[str, Folders], *, by_file_name: bool) -> dict[str, Part]:
    """Each file's part, given the folders that lead to it."""
    sizes = Counter(folders.values())
    silent = _wrappers(sizes) | _without_company(sizes)
    by_folders = {it: _part(it, silent) for it in sizes}
    parts = {path: by_folders[it] for path, it in folders.items()}
    if by_file_name:
        for path, part in parts.items():
            ring = file_ring(path[path.rfind("/") + 1 : path.rfind(".")])
            if ring and _yields_to_file(part, ring):
                named = (ring,) * (ring == APPLICATION)
                parts[path] = Part((*part.folders, f"*{ring}"), (ring,), named)
    return parts


def _yields_to_file(part: Part, ring: str) -> bool:
    # A slice of the application often keeps a use case's controller, and its wiring, beside it.
    beside = part.rings[:1] == (APPLICATION,) and ring in (HANDLER, CONFIG)
    is_only_hinted = not part.named and ring == APPLICATION and part.rings[0:1] != (CONFIG,)
    return not part.rings or beside or is_only_hinted


def _wrappers(sizes: Mapping[Folders, int]) -> set[Folders]:
    """The folders that hold a whole design, so that `api` in `api/domain` says nothing."""
    held: Counter[Folders] = Counter()
    named: dict[Folders, set[str]] = {}
    for folders, size in sizes.items():
        below: set[str] = set()
        for depth in range(len(folders), 0, -1):
            held[folders[:depth]] += size
            named.setdefault(folders[:depth], set()).update(below)
            if (meaning := folder_meaning(folders[depth - 1])) and meaning.is_name:
                below.add(meaning.rings[0])
    total = sum(sizes.values())
    return {
        folders
        for folders, rings in named.items()
        if held[folders] >= _WHOLE * total or _wraps(folders, rings)
    }


def _wraps(folders: Folders, named_below: set[str]) -> bool:
    meaning = folder_meaning(folders[-1])
    is_hint = meaning is not None and not meaning.is_name and meaning.rings[0] != DOMAIN
    has_both_sides = not (INNER.isdisjoint(named_below) or OUTER.isdisjoint(named_below))
    return has_both_sides or (is_hint and DOMAIN in named_below)


def _without_company(all_folders: Iterable[Folders]) -> set[Folders]:
    every = {it[:depth] for it in all_folders for depth in range(1, len(it) + 1)}
    meanings = {it: meaning for it in every if (meaning := folder_meaning(it[-1]))}
    with_names = {it[:-1] for it, meaning in meanings.items() if meaning.is_name}
    return {it for it, word in meanings.items() if word.needs_company and it[:-1] not in with_names}


def _part(folders: Folders, silent: set[Folders]) -> Part:
    part = Part(folders)
    for depth, name in enumerate(folders, 1):
        meaning = folder_meaning(name)
        if meaning and folders[:depth] not in silent:
            rings = _rings_within(part, meaning)
            if rings:
                is_named = meaning.is_name and rings[0] == meaning.rings[0]
                named = part.named + rings[:is_named]
                part = Part(folders[:depth], tuple(dict.fromkeys(rings)), named)
    return part


def _rings_within(outer: Part, meaning: Meaning) -> tuple[str, ...]:
    """What a folder may be, inside another part. None if it is just more of that part."""
    if not outer.rings:
        return meaning.rings
    around, ring = outer.rings[0], meaning.rings[0]
    if around == CONFIG:
        # Factories are kept in folders that are named after what they make.
        return ()
    if ring == CONFIG:
        return (CONFIG,)
    if not outer.named:
        # `web/model` is the web's and `data/api` the data's, but `core/service` is a service.
        keeps = not meaning.is_name and (around == ADAPTER or (around == HANDLER and ring in INNER))
        return (*outer.rings, *meaning.rings) if keeps else (*meaning.rings, *outer.rings)
    side = INNER if around in INNER else OUTER
    if ring not in side:
        # `domain/repositories` holds interfaces, and `infrastructure/entities` holds rows.
        return (ring, around) if meaning.is_name and side is INNER else ()
    if meaning.is_name or (around, ring) == (ADAPTER, HANDLER):
        return (ring, around)
    return (around, ring)
