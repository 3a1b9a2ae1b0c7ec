"""A database has one namespace, but a repository may define a name many times.

A use means the definition in its own file, or else in the nearest folder; of several there, the
last that sorts before it, as migrations run. Paths that name different databases are kept apart.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from functools import cache
from itertools import islice

from thrice.extractor.linking.plain import Nearest, PlainResolver, readings_of
from thrice.extractor.linking.resolver import EXTERNAL, External, Repository, Unit

# A file, and a key among its exports.
_Place = tuple[str, str]

_CATALOGUES = ("pg_", "sys.", "information_schema.", "sqlite_", "mysql.", "dual")
_MOST_SOURCES = 16
_EARLIER = "<"
_DIALECT = re.compile(r"postgres|mysql|sqlite|mssql|sqlserver|oracle|clickhouse|hsqldb|\bh2\b")
_NUMBER = re.compile(r"\d+")


class SqlResolver(PlainResolver):
    def __init__(self, repository: Repository) -> None:
        super().__init__(repository)
        self._readings = readings_of(repository, (".sql",))
        ordered = sorted(self._readings, key=_in_natural_order)
        self._rank = {path: rank for rank, path in enumerate(ordered)}
        self._dialects = {path: _dialect(path) for path in ordered}
        self._definers: dict[str, list[str]] = {}
        # The keys that a name may mean when its case or its schema is left open.
        self._spellings: dict[str, dict[str, None]] = {}
        for path in ordered:
            for it in self._readings[path].definitions:
                self._definers.setdefault(it.path, []).append(path)
                loose = it.path if it.sites[0][0] == "column" else it.path.rpartition(".")[2]
                self._spellings.setdefault(loose.lower(), {})[it.path] = None
        self._nearest = cache(self._index)
        self._file = ""
        self._found: dict[str, _Place | None] = {}

    def resolve(self, file: str, specifier: str) -> None:
        """SQL has no imports."""

    def implied(self, file: str, name: str) -> tuple[Unit | External, str] | None:
        if file != self._file:
            self._file, self._found = file, {}
        scope, _, key = name.partition("\0")
        sort, keys = scope[0], scope[1:].split("\n")
        if sort in "cm":
            found = next(filter(None, (self._column(table, key) for table in keys)), None)
        else:
            found = self._object(keys[0])
        # Each database has its own functions and types, and extensions add more.
        is_external = sort in "mry" or any(it.lower().startswith(_CATALOGUES) for it in keys)
        if found:
            return self.unit(found[0]), found[1]
        return (EXTERNAL, "") if is_external else None

    def _object(self, key: str) -> _Place | None:
        if key not in self._found:
            keys = self._keys(key.removeprefix(_EARLIER))
            earlier = self._elsewhere(keys, self._file) if key.startswith(_EARLIER) else None
            self._found[key] = earlier or self._choose(keys, self._file)
        return self._found[key]

    def _keys(self, key: str) -> list[str]:
        """The defined keys that this one may mean, the likeliest first."""
        schema, _, name = key.lower().rpartition(".")
        if key.lower().startswith(_CATALOGUES) and schema:
            return []
        spellings = self._spellings.get(name, ())
        same = [it for it in spellings if it.lower() == key.lower()]
        open_schema = [it for it in spellings if not schema or "." not in it]
        return sorted(same, key=lambda it: it != key) or open_schema

    def _column(self, table: str, column: str) -> _Place | None:
        places = [start] if (start := self._object(table)) else []
        for home, name in islice(places, _MOST_SOURCES):
            key = f"{name}.{column}"
            keys = sorted(self._spellings.get(key.lower(), ()), key=lambda it: it != key)
            is_created_here = name in self._readings[self._file].exports
            for path in (home,) if is_created_here else (self._file, home):
                for it in keys:
                    if it in self._readings[path].exports:
                        return path, it
            if added := self._elsewhere(keys, self._file, added_to=name):
                return added
            for source in self._readings[home].notes.get(name, ())[:_MOST_SOURCES]:
                place = self._choose(self._keys(source), home)
                if place in places:
                    place = self._elsewhere(self._keys(source), home)
                if place and place not in places:
                    places.append(place)
        return None

    def _choose(self, keys: list[str], file: str) -> _Place | None:
        for key in keys:
            if key in self._readings[file].exports:
                return file, key
        return self._elsewhere(keys, file)

    def _elsewhere(self, keys: list[str], file: str, added_to: str = "") -> _Place | None:
        places = []
        for key in keys:
            if paths := self._nearest(key, added_to, self._dialects[file]).to(file, but=file):
                before = bisect_left(paths, self._rank[file], key=self._rank.__getitem__)
                places.append((paths[before - 1] if before else paths[paths[0] == file], key))
        if len(places) > 1:
            return max(places, key=lambda place: _shared(place[0], file))
        return places[0] if places else None

    def _index(self, key: str, added_to: str, dialect: str) -> Nearest:
        """The files that define a key, but for those that create the table `added_to` anew."""
        paths = [
            path
            for path in self._definers[key]
            if added_to not in self._readings[path].exports
            and (not dialect or self._dialects[path] in ("", dialect))
        ]
        # Later migrations do not see what a down migration defines.
        forward = [it for it in paths if not f"/{it}".endswith(("/down.sql", ".down.sql"))]
        return Nearest(forward or paths)


def _dialect(path: str) -> str:
    named = _DIALECT.findall(path.lower())
    return named[-1] if named else ""


def _shared(one: str, other: str) -> int:
    """How many folders two paths share."""
    pairs = list(zip(one.split("/")[:-1], other.split("/")[:-1], strict=False))
    return next((at for at, (left, right) in enumerate(pairs) if left != right), len(pairs))


def _in_natural_order(path: str) -> str:
    return _NUMBER.sub(lambda number: number[0].zfill(20), path)


RESOLVER = SqlResolver
