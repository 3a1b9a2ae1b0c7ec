"""Changing a corpus file in place, with its comments and its layout kept."""

import os
import stat
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import tomlkit
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import Array, Table

from thrice.results.errors import ThriceError
from thrice.results.support.disk import atomic_write
from thrice.results.support.userfiles import read_text

Entry = dict[str, Any]

_LINE = 80


class CorpusEditor:
    """It also opens a file that a sweep would refuse for want of pins."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._read = self._on_disk()
        try:
            self._document = tomlkit.parse((self._read or "format = 1\n").replace("\r\n", "\n"))
        except TOMLKitError as error:
            raise ThriceError(f"{path}: not valid TOML: {error}.") from error
        if (version := self._document.get("format", 1)) != 1:
            raise ThriceError(f"{path}: format is {version!r}, and this thrice writes format 1.")
        entries = self._document.unwrap().get("repo", [])
        if not isinstance(entries, list) or not all(isinstance(it, dict) for it in entries):
            raise ThriceError(f"{path}, repo: should be a table that repeats, in [[ ]].")

    @property
    def entries(self) -> list[Entry]:
        return list(self._document.unwrap().get("repo", []))

    def append(self, entry: Entry) -> None:
        if isinstance(inline := self._document.get("repo"), Array):
            inline.append(entry)
            return
        table = tomlkit.dumps({key: _laid_out(key, value) for key, value in entry.items()})
        self._document = tomlkit.parse(
            f"{self._document.as_string().rstrip()}\n\n[[repo]]\n{table}"
        )

    def change(self, number: int, entry: Entry) -> None:
        document: Any = self._document
        table, before = document["repo"][number], self.entries[number]
        # A comment at the table's end is about the next entry, so new keys go in front of it.
        body, ending = table.value.body, []
        while isinstance(table, Table) and body and body[-1][0] is None:
            ending.append(body.pop())
        for key, value in entry.items():
            if before.get(key) == value:
                continue
            if key == "dependencies" and "#" in table.get(key, tomlkit.array()).as_string():
                _repin(table[key], value)
            else:
                table[key] = _laid_out(key, value)
        body.extend(reversed(ending))

    def save(self) -> None:
        text = self._document.as_string()
        if self._read and "\r\n" in self._read:
            text = text.replace("\n", "\r\n")
        if text == self._read:
            return
        if tomllib.loads(text).get("repo", []) != self.entries:
            raise ThriceError(f"{self.path} has a layout that thrice cannot edit. Edit it by hand.")
        if self._on_disk() != self._read:
            raise ThriceError(f"{self.path} was changed meanwhile. Run the command again.")
        target = self.path.resolve()
        with atomic_write(target) as stream:
            if self._read is not None:
                os.fchmod(stream.fileno(), stat.S_IMODE(target.stat().st_mode))
            stream.write(text.encode())
        self._read = text

    def _on_disk(self) -> str | None:
        return read_text(self.path) if self.path.exists() else None


def _laid_out(key: str, value: object) -> object:
    if isinstance(value, Mapping):
        (table := tomlkit.inline_table()).update(value)
        return table
    if isinstance(value, list):
        (array := tomlkit.array()).extend(value)
        return array.multiline(len(f"{key} = {array.as_string()}") > _LINE)
    return value


def _repin(array: Array, pins: Sequence[str]) -> None:
    """Each package keeps its line, and so the comment on it."""
    left = list(pins)
    for index in reversed(range(len(array))):
        same = [pin for pin in left if _package(pin) == _package(array[index])]
        if same:
            array[index] = same[-1]
            left.remove(same[-1])
        else:
            del array[index]
    array.extend(left)


def _package(text: str) -> str:
    return canonicalize_name(Requirement(text).name)
