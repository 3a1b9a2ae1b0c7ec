"""Resolve names against the packages that files declare, wherever those files lie.

Beside imports as written, a reading asks two questions: `?name` for the file that declares a name
visible without an import, and `?.name` for the one that declares such an extension.
"""

import re
from collections.abc import Sequence

from thrice.extractor.languages.jvm import LANGUAGES, builtins
from thrice.extractor.languages.jvm.modules import Modules
from thrice.extractor.linking.resolver import (
    EXTERNAL,
    Outside,
    Repository,
    Resolver,
    Unit,
    parent_of,
)
from thrice.extractor.reading.records import NO_SYMBOL, STAR, Reading

_SUFFIXES = tuple(suffix for language in LANGUAGES for suffix in language.suffixes)
_MOST_SEGMENTS = 32


class JvmResolver(Resolver):
    def __init__(self, repository: Repository) -> None:
        super().__init__(repository)
        self._modules = Modules(repository)
        self._readings: dict[str, Reading] = {}
        self._package_of: dict[str, str] = {}
        self._units: dict[str, Unit] = {}
        # The files of each package, and those that declare each of its names.
        self._files: dict[str, list[str]] = {}
        self._declared: dict[str, dict[str, list[str]]] = {}
        self._tests: set[str] = set()
        self._wildcards: dict[str, list[str]] = {}
        self._candidates: dict[str, list[str] | Outside] = {}
        is_test = re.compile(LANGUAGES[0].tests).search
        for path, reading in repository.files.items():
            if reading is not None and path.endswith(_SUFFIXES) and not reading.skipped:
                self._add(path, reading)
                if is_test(path):
                    self._tests.add(path)

    def _add(self, path: str, reading: Reading) -> None:
        package = self._package_of[path] = reading.notes.get("package", ("",))[0]
        self._readings[path] = reading
        self._units[path] = Unit(path, (path,), self)
        self._wildcards[path] = [it.specifier for it in reading.imports if it.name == STAR]
        self._files.setdefault(package, []).append(path)
        declared = self._declared.setdefault(package, {})
        for name in {it.name for it in reading.definitions if it.parent == NO_SYMBOL}:
            if name in reading.exports:
                declared.setdefault(name, []).append(path)

    def resolve(self, file: str, specifier: str) -> Unit | Outside | None:
        if specifier.startswith("?"):
            return self._visible(file, specifier[1:])
        candidates = self._candidates.get(specifier)
        if candidates is None:
            candidates = self._candidates[specifier] = self._declaring(specifier)
        if isinstance(candidates, Outside):
            return EXTERNAL
        if specifier in self._files and (not candidates or specifier in self._wildcards[file]):
            nearest = self._modules.nearest(file, self._files[specifier])
            return Unit(parent_of(nearest[0]) or ".", (), self)
        return self._choose(file, candidates)

    def _declaring(self, specifier: str) -> list[str] | Outside:
        """The files that declare the top-level name with which a qualified name begins."""
        segments = specifier.split(".", _MOST_SEGMENTS)
        is_ours = specifier in self._files
        for length in range(len(segments) - 1, -1, -1):
            declared, name = self._declared.get(".".join(segments[:length])), segments[length]
            if declared is not None:
                if name in declared and (length or name[:1].isupper() or len(segments) == 1):
                    return declared[name]
                # A longer package may be a dependency's, but a class of this one is missing.
                is_ours |= length > 0 and (name[:1].isupper() or length == len(segments) - 1)
        return [] if is_ours else EXTERNAL

    def _choose(self, file: str, candidates: list[str]) -> Unit | None:
        if file not in self._tests:
            candidates = [it for it in candidates if it not in self._tests]
        if len(candidates) > 1:
            candidates = [file] if file in candidates else self._modules.nearest(file, candidates)
        return self._units[candidates[0]] if len(candidates) == 1 else None

    def _visible(self, file: str, name: str) -> Unit | Outside | None:
        if name in self._readings[file].exports:
            return self._units[file]
        otherwise = EXTERNAL if self.is_builtin(name) else None
        for package in (self._package_of[file], *self._wildcards[file]):
            declared = self._declared.get(package)
            if declared is None:
                if self.resolve(file, package) is EXTERNAL:
                    otherwise = EXTERNAL
            elif name in declared and (found := self._choose(file, declared[name])):
                return found
        return otherwise

    def module_name(self, file: str) -> str:
        return self._package_of[file] or file.rpartition("/")[2].rpartition(".")[0]

    def is_builtin(self, name: str) -> bool:
        return name in builtins.JAVA

    def fallback(self, unit: Unit, name: str) -> Unit | None:
        """Asked for its own package, a file stands for it."""
        return unit if self._package_of.get(unit.path) == name else None

    def passes_star(self, reading: Reading, name: str) -> bool:
        return False

    def ambient(self, file: str, stars: Sequence[Unit | Outside]) -> Sequence[Unit | Outside]:
        return ()


RESOLVER = JvmResolver
