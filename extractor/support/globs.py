"""Match a path against a glob that may have `**`."""

from collections.abc import Sequence
from fnmatch import fnmatchcase


def matches_path(globs: Sequence[str], parts: Sequence[str]) -> bool:
    """Whether a path fits a glob, both split at their slashes. `**` fits any run of parts."""
    # How many parts the globs so far can have used up.
    reached = [0]
    for position, glob in enumerate(globs, 1):
        if glob == "**":
            reached = list(range(reached[0] + (position == len(globs)), len(parts) + 1))
        else:
            reached = [at + 1 for at in reached if at < len(parts) and _fits(glob, parts[at])]
        if not reached:
            return False
    return reached[-1] == len(parts)


def _fits(glob: str, name: str) -> bool:
    if "*" in glob or "?" in glob or "[" in glob:
        return fnmatchcase(name, glob)
    return glob == name
