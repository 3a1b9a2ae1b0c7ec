"""Resolve names against the packages that files declare, wherever those files lie.

Beside imports as written, a reading asks which file declares a name that it does not import:
`?:name` for a type, `?.name` for a type or a variable, `?(name` for anything that is called,
`?&name` for an extension, `?,name` for one that is a property, and `?!name` for a type that has the
name of an imported function.
"""

import re
from collections.abc import Iterable, Sequence

from thrice.extractor.languages.jvm import LANGUAGES, builtins
from thrice.extractor.languages.jvm.modules import Modules
from thrice.extractor.linking.plain import readings_of
from thrice.extractor.linking.resolver import (
    EXTERNAL,
    External,
    Repository,
    Resolver,
    Rivalry,
    Unit,
    parent_of,
)
from thrice.extractor.reading.records import NO_SYMBOL, STAR, Definition, Reading

_TESTS = {suffix: language.tests for language in LANGUAGES for suffix in language.suffixes}
_SUFFIXES = tuple(_TESTS)
_MOST_SEGMENTS = 32
_WIDE_TYPES = ("Any", "CharSequence", "Closeable", "Comparable", "Number", "Throwable")


class PackageResolver(Resolver):
    def __init__(self, repository: Repository) -> None:
        super().__init__(repository)
        self._modules = Modules(repository)
        self._readings: dict[str, Reading] = {}
        self._package_of: dict[str, str] = {}
        self._units: dict[str, Unit] = {}
        # The files of each package, and those that declare each of its names.
        self._files: dict[str, list[str]] = {}
        self._declared: dict[str, dict[str, list[str]]] = {}
        self._facades: dict[str, str] = {}
        self._extensions: set[str] = set()
        self._imports: dict[str, dict[str, list[str]]] = {}
        self._kinds: dict[str, dict[str, str]] = {}
        self._tests: set[str] = set()
        self._wildcards: dict[str, list[str]] = {}
        self._candidates: dict[str, list[str] | External] = {}
        is_test = {it: re.compile(tests).search for it, tests in _TESTS.items()}
        for path, reading in readings_of(repository, _SUFFIXES).items():
            if path in repository.aliases:
                continue  # A class is found by its name, and is no rival of itself.
            if not reading.skipped:
                self._add(path, reading)
                if is_test[path[path.rfind(".") :]](path):
                    self._tests.add(path)

    def _add(self, path: str, reading: Reading) -> None:
        package = self._package_of[path] = reading.notes.get("package", ("",))[0]
        self._readings[path] = reading
        self._units[path] = Unit(path, (path,), self)
        self._wildcards[path] = [it.specifier for it in reading.imports if it.name == STAR]
        self._files.setdefault(package, []).append(path)
        declared = self._declared.setdefault(package, {})
        public: Iterable[str] = ()
        if path.endswith(".java"):
            public = (it.name for it in reading.definitions if it.parent == NO_SYMBOL)
        elif path.endswith(".kt"):
            # Java finds a file's functions in a class that is named after the file.
            stem = path.rpartition("/")[2].removesuffix(".kt")
            facade = reading.notes.get("facade", (f"{stem[:1].upper()}{stem[1:]}Kt",))[0]
            self._facades[path] = facade
            public = (*reading.notes.get("public", ()), facade)
        for name in dict.fromkeys(public):
            if name in reading.exports or name == self._facades.get(path):
                declared.setdefault(name, []).append(path)
        self._extensions.update(reading.notes.get("extensions", ()))

    def resolve(self, file: str, specifier: str) -> Unit | External | None:
        if specifier.startswith("?"):
            sort, name = specifier[1:2], specifier[2:]
            if sort == "!":
                return self._behind_factory(file, name)
            if sort == ",":
                unit = self._extending(file, name)
                is_function = isinstance(unit, Unit) and not self._is_of_sort(unit.path, name, ".")
                return None if is_function else unit
            return self._extending(file, name) if sort == "&" else self._visible(file, name, sort)
        candidates = self._candidates.get(specifier)
        if candidates is None:
            candidates = self._candidates[specifier] = self._declaring(specifier)
        if isinstance(candidates, External):
            return EXTERNAL
        if specifier in self._files and (not candidates or specifier in self._wildcards[file]):
            nearest = self._modules.nearest(file, self._files[specifier])
            return Unit(parent_of(nearest[0]) or ".", (), self)
        found = self._choose(file, candidates)
        if found is None and len(candidates) > 1:
            # Overloads in several files of one package: the import leads to their folder.
            folders = {parent_of(it) for it in self._modules.nearest(file, candidates)}
            if len(folders) == 1 and (file in self._tests or self._tests.isdisjoint(candidates)):
                return Unit(folders.pop() or ".", (), self)
        return found

    def _declaring(self, specifier: str) -> list[str] | External:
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
        if len(candidates) == 1:
            is_hidden = candidates[0] in self._tests and file not in self._tests
            return None if is_hidden else self._units[candidates[0]]
        if file not in self._tests:
            candidates = [it for it in candidates if it not in self._tests]
        if len(candidates) > 1:
            candidates = [file] if file in candidates else self._modules.nearest(file, candidates)
        if len(candidates) > 1:
            # Each platform's `actual` is a twin of the one `expect`.
            candidates = [it for it in candidates if "actual" not in self._readings[it].notes]
        return self._units[candidates[0]] if len(candidates) == 1 else None

    def _visible(self, file: str, name: str, sort: str) -> Unit | External | None:
        if name in self._readings[file].exports and self._is_of_sort(file, name, sort):
            return self._units[file]
        provided = builtins.JAVA if file.endswith(".java") else builtins.KOTLIN
        otherwise = EXTERNAL if name in provided else None
        for package in (self._package_of[file], *self._wildcards[file]):
            declared = self._declared.get(package)
            if declared is None:
                if self.resolve(file, package) is EXTERNAL:
                    otherwise = EXTERNAL
            elif name in declared:
                fitting = [it for it in declared[name] if self._is_of_sort(it, name, sort)]
                if found := self._choose(file, fitting):
                    return found
        # What a build script does not declare is Gradle's.
        return EXTERNAL if file.endswith(".gradle.kts") else otherwise

    def _is_of_sort(self, file: str, name: str, sort: str) -> bool:
        if sort == "(" or file.endswith(".java"):
            return True
        if file not in self._kinds:
            tops = [it for it in self._readings[file].definitions if it.parent == NO_SYMBOL]
            # A type is exported in place of a function of its name.
            tops.sort(key=lambda it: it.is_type)
            self._kinds[file] = {it.name: it.sites[0][0] for it in tops}
        kind = self._kinds[file].get(name)
        return kind != "function" and (sort == "." or kind != "variable")

    def _behind_factory(self, file: str, name: str) -> Unit | External | None:
        for specifier in self._imported(file).get(name, ()):
            unit = self.resolve(file, specifier)
            if isinstance(unit, Unit) and not unit.files:
                # The class and the function are in two files of the package.
                declaring = self._declared.get(specifier.rpartition(".")[0], {}).get(name, ())
                return self._choose(
                    file, [it for it in declaring if self._is_of_sort(it, name, ":")]
                )
            if not isinstance(unit, Unit) or all(
                self._is_of_sort(it, name, ":") for it in unit.files
            ):
                return None
        return self._visible(file, name, ":")

    def _extending(self, file: str, name: str) -> Unit | External | None:
        """Of several extensions in scope, only the receiver's type can tell which is meant."""
        imported = self._imported(file).get(name)
        if imported is None and name not in self._extensions:
            return None
        found = [self.resolve(file, specifier) for specifier in imported or ()]
        if imported is None:
            for package in (self._package_of[file], *self._wildcards[file]):
                declaring = self._declared.get(package, {}).get(name, ())
                found += [self._choose(file, [other]) for other in declaring]
        offers = {it for it in (*found, self._units[file]) if self._may_extend(it, name)}
        only = offers.pop() if len(offers) == 1 else None
        return None if isinstance(only, Unit) and not only.files else only

    def _may_extend(self, unit: Unit | External | None, name: str) -> bool:
        if not isinstance(unit, Unit):
            return unit is EXTERNAL
        listed = (self._readings[it].notes.get("extensions", ()) for it in unit.files)
        return not unit.files or any(name in names for names in listed)

    def _imported(self, file: str) -> dict[str, list[str]]:
        if file not in self._imports:
            found = self._imports[file] = {}
            for wanted in self._readings[file].imports:
                if not wanted.implied:
                    found.setdefault(wanted.name, []).append(wanted.specifier)
        return self._imports[file]

    def twins(self, file: str) -> Sequence[tuple[str, str]]:
        declared = (
            self._declared[self._package_of[file]] if "actual" in self._readings[file].notes else {}
        )
        return [
            (other, name)
            for name in dict.fromkeys(self._readings[file].notes.get("actual", ()))
            for other in declared.get(name, ())
            if name in self._readings[other].notes.get("expect", ())
        ]

    def rivalry(self, earlier: Definition, later: Definition) -> Rivalry:
        return Rivalry.OPEN

    def is_a(self, given: str, wanted: str) -> bool:
        return given.endswith(wanted) or wanted in _WIDE_TYPES

    def sees(self, file: str, extension_file: str, name: str) -> bool:
        if name not in self._readings[extension_file].notes.get("extensions", ()):
            return True
        package = self._package_of[extension_file]
        if imported := self._imported(file).get(name):
            return f"{package}.{name}" in imported
        return package in (self._package_of[file], *self._wildcards[file])

    def module_name(self, file: str) -> str:
        return self._package_of[file] or file.rpartition("/")[2].rpartition(".")[0]

    def is_builtin(self, name: str) -> bool:
        return name in builtins.KOTLIN

    def fallback(self, unit: Unit, name: str) -> Unit | External | None:
        """A file stands for its package and its facade, and answers a probe for what it has."""
        if not unit.files:
            return None
        if name in (self._package_of[unit.path], self._facades.get(unit.path)):
            return unit
        plain = name.rstrip(".:").partition("(")[0]
        return unit if plain != name and plain in self._readings[unit.path].exports else None

    def passes_star(self, file: str, reading: Reading, name: str) -> bool:
        return False

    def ambient(self, file: str, stars: Sequence[Unit | External]) -> Sequence[Unit | External]:
        return ()
