"""What the resolvers of formats share: a file is a unit, and nearness chooses among files."""

from __future__ import annotations

from collections.abc import Iterable
from posixpath import splitext

from thrice.extractor.linking.resolver import Repository, Resolver, Unit, ancestors, parent_of
from thrice.extractor.reading.records import Reading


class PlainResolver(Resolver):
    def unit(self, path: str) -> Unit:
        return Unit(path, (path,), self)

    def module_name(self, file: str) -> str:
        return splitext(file)[0]

    def is_builtin(self, name: str) -> bool:
        return False


class Nearest:
    """Files that offer one thing, of which a user takes those that share most of its folders."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._below: dict[str, list[str]] = {}
        for path in paths:
            for folder in ancestors(parent_of(path)):
                self._below.setdefault(folder, []).append(path)

    def to(self, file: str, but: str = "") -> list[str]:
        """The nearest files. `but` may be among them, but does not count alone."""
        while file:
            file = parent_of(file)
            found = self._below.get(file)
            if found and found != [but]:
                return found
        return []


def readings_of(repository: Repository, suffixes: tuple[str, ...]) -> dict[str, Reading]:
    return {
        path: reading
        for path in repository.files
        if path.endswith(suffixes) and (reading := repository.files[path]) is not None
    }


def folders_of(paths: Iterable[str]) -> set[str]:
    return {folder for nearest in set(map(parent_of, paths)) for folder in ancestors(nearest)}


def unescape(address: str) -> str:
    """Undo a URL's percent-escapes."""
    if "%" not in address:
        return address
    from urllib.parse import unquote

    return unquote(address)
