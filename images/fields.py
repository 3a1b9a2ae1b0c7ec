"""The kinds of value that several tables of a subject file share."""

import posixpath
import re
from typing import Annotated

from pydantic import AfterValidator, Field

from thrice.results.errors import suggestion
from thrice.results.support.userfiles import Trimmed

PLACEHOLDERS = ("repo", "subject", "home", "name", "version", "cluster", "python", "paths", "args")
# Words that are like the last three, such as {flags} and {path}, mean something of their own.
_MISSPELLED = PLACEHOLDERS[:-3]


def inside(path: str) -> str:
    normal = posixpath.normpath(path.removeprefix("{repo}/"))
    if normal.startswith("/") or normal.split("/")[0] in (".", ".."):
        raise ValueError(f'"{path}" should be a relative path that stays inside its folder')
    return normal


def _one_group(pattern: str) -> str:
    try:
        groups = re.compile(pattern).groups
    except re.error as error:
        raise ValueError(f"not a regular expression: {error}") from error
    if groups != 1:
        raise ValueError(f"needs exactly one (group) around the value, and has {groups}")
    return pattern


def _no_stray_placeholder(word: str) -> str:
    stray = re.match(r"\{(\w+)\}(/|$)", word)
    if stray and stray[1] not in PLACEHOLDERS and "Did you" in suggestion(stray[1], _MISSPELLED):
        raise ValueError(
            f"{{{stray[1]}}} is not a placeholder. {suggestion(stray[1], PLACEHOLDERS)}"
        )
    return word


InnerPath = Annotated[Trimmed, AfterValidator(inside)]
Pattern = Annotated[str, AfterValidator(_one_group)]
Command = Annotated[
    tuple[Annotated[str, AfterValidator(_no_stray_placeholder)], ...], Field(min_length=1)
]
