"""Let readings share the values that they repeat, so that linking takes less memory."""

from __future__ import annotations

from typing import Any, TypeVar

from msgspec.structs import force_setattr

from thrice.extractor.reading.records import Reading

_Value = TypeVar("_Value")


class Sharing:
    def __init__(self) -> None:
        self._share = dict[Any, Any]().setdefault

    def shared(self, reading: Reading) -> Reading:
        """The same reading, which must be freshly decoded. Its values stay equal."""
        share = self._share
        for it in reading.definitions:
            name = share(it.name, it.name)
            force_setattr(it, "name", name)
            force_setattr(it, "sites", share(it.sites, it.sites))
            force_setattr(it, "value", share(it.value, it.value))
            if it.path == name:
                force_setattr(it, "path", name)
            if it.members:
                force_setattr(it, "members", self._by_name(it.members))
        for wanted in reading.imports:
            force_setattr(wanted, "specifier", share(wanted.specifier, wanted.specifier))
            force_setattr(wanted, "name", share(wanted.name, wanted.name))
        force_setattr(reading, "names", self._each(reading.names))
        force_setattr(reading, "imports", self._each(reading.imports))
        force_setattr(reading, "exports", self._by_name(reading.exports))
        notes = {key: self._each(fields) for key, fields in reading.notes.items()}
        force_setattr(reading, "notes", notes)
        return reading

    def _each(self, values: tuple[_Value, ...]) -> tuple[_Value, ...]:
        return tuple(map(self._share, values, values))

    def _by_name(self, terms: dict[str, int]) -> dict[str, int]:
        return dict(
            zip(map(self._share, terms, terms), self._each(tuple(terms.values())), strict=True)
        )
