"""The other paths that symbolic links give to a repository's own files and folders."""

from __future__ import annotations

import os
from bisect import bisect_left
from collections import deque
from collections.abc import Mapping, Sequence

from thrice.extractor.model import limits


def link_targets(root: bytes, links: Sequence[str]) -> dict[str, str]:
    """Where each link leads, for those that stay in the repository."""
    top = os.path.join(os.path.realpath(root), b"")
    places = ((it, os.path.realpath(top + it.encode())) for it in sorted(links))
    return {
        link: place[len(top) :].decode(errors="replace")
        for link, place in places
        if place.startswith(top)
    }


def aliases_of(files: Sequence[str], targets: Mapping[str, str]) -> dict[str, str]:
    """The real path of each path that leads through a link to one of the files, or to its folder.

    Both collections are in path order.
    """
    aliases: dict[str, str] = {}
    known, links = set(files) if targets else set(), list(targets)
    room = len(files) + limits.SPARE_ALIASES
    # Each has the links that were followed to reach it.
    pending = deque[tuple[str, str, tuple[str, ...]]]((it, to, (it,)) for it, to in targets.items())
    while pending and room > 0:
        alias, target, followed = pending.popleft()
        room -= 1
        if target in known:
            aliases[alias] = target
        # A link to a folder above itself would give every file endless paths.
        elif not any(f"{it}/".startswith(f"{target}/") for it in followed):
            inside = _within(files, target)
            room -= len(inside)
            for path in inside:
                while len(path) >= len(target) and alias + path[len(target) :] not in aliases:
                    aliases[alias + path[len(target) :]] = path
                    path = path.rpartition("/")[0]
            pending += [
                (alias + it[len(target) :], targets[it], (*followed, it))
                for it in _within(links, target)
            ]
    return dict(sorted(aliases.items()))


def _within(paths: Sequence[str], folder: str) -> Sequence[str]:
    # The digit zero is the character after the slash.
    return paths[bisect_left(paths, f"{folder}/") : bisect_left(paths, f"{folder}0")]
