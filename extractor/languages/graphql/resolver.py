"""A schema's files share one namespace. Of several schemas, the nearest is meant."""

from __future__ import annotations

from thrice.extractor.languages.graphql import LANGUAGES
from thrice.extractor.linking.plain import Nearest, PlainResolver, readings_of
from thrice.extractor.linking.resolver import Repository, Unit


class GraphqlResolver(PlainResolver):
    suffixes = LANGUAGES[0].suffixes

    def __init__(self, repository: Repository) -> None:
        super().__init__(repository)
        self._readings = readings_of(repository, self.suffixes)
        self._definers: dict[str, list[str]] = {}
        self._nearest: dict[str, Nearest] = {}
        for path, reading in self._readings.items():
            for name in () if path in repository.aliases else reading.exports:
                self._definers.setdefault(name, []).append(path)

    def resolve(self, file: str, specifier: str) -> None:
        """GraphQL has no imports."""

    def implied(self, file: str, name: str) -> tuple[Unit, str] | None:
        if name in self._readings[file].exports:
            return self.unit(file), name
        if name not in self._nearest:
            self._nearest[name] = Nearest(self._definers.get(name, ()))
        found = self._nearest[name].to(file)
        return (self.unit(found[0]), name) if len(found) == 1 else None


RESOLVER = GraphqlResolver
