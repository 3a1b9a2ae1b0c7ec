"""Where a URL or a path really leads, through mirrors too."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from thrice.results.errors import ThriceError

Mirrors = Mapping[str, str]

_SCP_STYLE = re.compile(r"[\w.-]+(@[\w.-]+)?:(?!\\)")
_PLACEHOLDER = re.compile(r"\{(owner|name)\}")


def local_path(location: str) -> Path | None:
    """The path that a location names, or None if it is on another machine."""
    if location.startswith("file://"):
        return Path(url2pathname(urlsplit(location).path))
    return None if "://" in location or _SCP_STYLE.match(location) else Path(location)


def anchored(location: str, folder: Path) -> str:
    """A location from a file in `folder`, made independent of the working directory."""
    path = local_path(location)
    return location if path is None else os.path.abspath(folder / path.expanduser())


def parse_mirrors(rules: Iterable[str]) -> dict[str, str]:
    """Rules written PREFIX=TARGET. A relative target starts at the working directory."""
    mirrors = {}
    for rule in rules:
        prefix, _, target = rule.partition("=")
        if not prefix or not target:
            raise ThriceError(
                f'The mirror "{rule}" should be PREFIX=TARGET, as in https://github.com/=/srv/git/.'
            )
        mirrors[prefix] = anchored(target, Path.cwd())
    return mirrors


def mirrored(url: str, mirrors: Mirrors) -> str:
    """The URL after the longest matching prefix is replaced.

    A target with {owner} or {name} replaces the whole URL instead: they are its last two parts.
    """
    prefix = max((prefix for prefix in mirrors if url.startswith(prefix)), key=len, default=None)
    if prefix is None:
        return url
    target, rest = mirrors[prefix], url.removeprefix(prefix)
    if _PLACEHOLDER.search(target):
        *_, owner, name = ["", *re.split("[/:]", url.rstrip("/").removesuffix(".git"))]
        return _PLACEHOLDER.sub(lambda match: owner if match[1] == "owner" else name, target)
    if prefix.endswith(("/", ":")) and rest:
        return f"{target.rstrip('/')}/{rest}"
    return target + rest
