"""Patterns for paths, with `*` within a name and `**` for any folders."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from itertools import takewhile

# The folders of a sandbox that a pattern can start in, beside the repository.
HOME = "{home}"
PLACES = (HOME, "{tmp}", "{cwd}")


def covers(pattern: str, path: str) -> bool:
    """Whether the path is one that the pattern names, or lies below one."""
    names, parts = pattern.split("/"), path.split("/")
    # No wildcard leads out of the repository, or further out.
    way_out = list(takewhile(lambda part: part in ("", "..", *PLACES), parts))
    return names[: len(way_out)] == way_out and _covers(names, parts)


def _covers(names: Sequence[str], parts: Sequence[str]) -> bool:
    if not names or not parts:
        return not names
    if names[0] == "**":
        return _covers(names[1:], parts) or _covers(names, parts[1:])
    fits = names[0] == parts[0] or fnmatchcase(parts[0], names[0])
    return fits and _covers(names[1:], parts[1:])
