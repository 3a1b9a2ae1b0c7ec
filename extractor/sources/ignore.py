"""The rules of `.gitignore` files, without git.

`fnmatch` does the matching. pathspec and dulwich are not used: they take a hundred times as long
for each path, and their regular expressions never finish on a rule such as `*a*a*a...*b`.
"""

from __future__ import annotations

from collections.abc import Sequence
from fnmatch import fnmatchcase

from msgspec import Struct

from thrice.extractor.reading.decoding import to_utf8

_WILDCARDS = "*?[]"


class Rule(Struct, frozen=True):
    ignores: bool
    folders_only: bool
    # A rule with a slash matches the whole path; one without matches a name at any depth.
    is_anchored: bool
    globs: tuple[str, ...]
    # Text that any matching name starts and ends with, to rule most names out cheaply.
    starts: str
    ends: str


class IgnoreFile(Struct, frozen=True):
    # How many folders down the file lies.
    depth: int
    # The last rule in the file comes first, since it decides.
    rules: tuple[Rule, ...]
    # The rules that a name can match, by its last character; filled as names come.
    by_ending: dict[str, list[Rule]] = {}


def parse_ignore_file(depth: int, content: bytes) -> IgnoreFile:
    lines = (to_utf8(content) or b"").decode().split("\n")
    rules = [_rule(line) for line in reversed(lines) if line.strip(" /!") and line[0] != "#"]
    return IgnoreFile(depth, tuple(rules))


def _rule(line: str) -> Rule:
    text = line.rstrip(" ")
    if text.endswith("\\") and text != line:
        text += " "
    ignores, folders_only = not text.startswith("!"), text.endswith("/")
    text = text.removeprefix("!").removesuffix("/")
    globs = tuple(_as_fnmatch(part) for part in text.removeprefix("/").split("/"))
    marks = [index for index, mark in enumerate(globs[-1]) if mark in _WILDCARDS]
    starts, ends = (globs[-1][: marks[0]], globs[-1][marks[-1] + 1 :]) if marks else globs[-1:] * 2
    return Rule(ignores, folders_only, "/" in text, globs, starts, ends)


def _as_fnmatch(glob: str) -> str:
    pieces, marks = [], iter(glob.replace("[^", "[!"))
    for mark in marks:
        if mark == "\\":
            mark = next(marks, "\\")
            mark = f"[{mark}]" if mark in "*?[" else mark
        pieces.append(mark)
    return "".join(pieces)


def is_ignored(files: tuple[IgnoreFile, ...], path: str, *, is_folder: bool) -> bool:
    """Whether git would ignore `path`, given the ignore files above it, outermost first."""
    name = path.rpartition("/")[2]
    for file in reversed(files):
        rules = file.by_ending.get(name[-1])
        if rules is None:
            rules = [rule for rule in file.rules if rule.ends[-1:] in ("", name[-1])]
            file.by_ending[name[-1]] = rules
        for rule in rules:
            if name.endswith(rule.ends) and name.startswith(rule.starts):
                parts = path.split("/")[file.depth :] if rule.is_anchored else [name]
                if (is_folder or not rule.folders_only) and matches_path(rule.globs, parts):
                    return rule.ignores
    return False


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
