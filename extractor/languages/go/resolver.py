"""Resolve Go's imports, and the names that the files of a package share."""

from collections.abc import Iterable, Iterator, Sequence

from thrice.extractor.languages.go.interfaces import Interfaces
from thrice.extractor.languages.go.modules import Modules, likely_names
from thrice.extractor.languages.go.platforms import builds_of
from thrice.extractor.linking.edits import Edit
from thrice.extractor.linking.plain import readings_of
from thrice.extractor.linking.resolver import (
    EXTERNAL,
    External,
    Repository,
    Resolver,
    Unit,
    parent_of,
)
from thrice.extractor.reading.records import NO_SYMBOL, Reading

_PREDECLARED = (
    "_ any append bool byte cap clear close comparable complex complex64 complex128 copy delete"
    " error float32 float64 imag int int8 int16 int32 int64 len make max min new nil panic print"
    " println real recover rune string uint uint8 uint16 uint32 uint64 uintptr"
)
_BUILTINS = frozenset(_PREDECLARED.split())


class GoResolver(Resolver):
    nearest_base_wins = True

    def __init__(self, repository: Repository) -> None:
        super().__init__(repository)
        readings = readings_of(repository, (".go",))
        self.readings = {path: it for path, it in readings.items() if not it.skipped}
        self._builds: dict[str, int] = {}
        self._clauses: dict[str, str] = {}
        for path, reading in self.readings.items():
            self._clauses[path], constraint = reading.notes.get("package", ("", ""))
            self._builds[path] = builds_of(path, constraint)
        # The files of each folder by package name, those of the commonest build first.
        self._folders: dict[str, dict[str, list[str]]] = {
            parent_of(path): {} for path in repository.files if path.endswith(".go")
        }
        for path in sorted(self.readings, key=lambda it: self._builds[it] & -self._builds[it]):
            self._folders[parent_of(path)].setdefault(self._clauses[path], []).append(path)
        self._modules = Modules(repository, self._folders)
        # For each file, the files of its package that define each top-level name or method.
        self._definers: dict[str, dict[str, list[str]]] = {}
        self._varying: dict[str, tuple[str, list[str]]] = {}
        for packages in self._folders.values():
            for files in packages.values():
                self._index(files)
        self._resolved: dict[tuple[str, str], Unit | External | None] = {}
        self._imported: dict[str, dict[str, str]] = {}
        self._units = {path: Unit(path, (path,), self) for path in self.readings}
        self._interfaces = Interfaces(self)

    def _index(self, files: list[str]) -> None:
        definers: dict[str, list[str]] = {}
        for file in files:
            self._definers[file] = definers
            for definition in self.readings[file].definitions:
                if definition.parent == NO_SYMBOL:
                    definers.setdefault(definition.path, []).append(file)
        for name, places in definers.items():
            if len(places) > 1:
                self._varying.update({f"{place}:{name}": (name, places) for place in places})

    def resolve(self, file: str, specifier: str) -> Unit | External | None:
        key = (parent_of(file), specifier)
        if key not in self._resolved:
            found = self._modules.find(*key)
            self._resolved[key] = self._unit(found, key[0]) if isinstance(found, str) else found
        return self._resolved[key]

    def _unit(self, folder: str, importer: str) -> Unit:
        # A folder can also hold external tests, and programs that its builds ignore.
        packages = self._folders[folder]
        name = min(packages, key=lambda it: (it.endswith("_test"), it in ("main", "")), default="")
        files = packages.get(name, [])
        if folder != importer:
            files = [file for file in files if not file.endswith("_test.go")]
        return Unit(folder or ".", tuple(files), self)

    def confines(self, edit: Edit) -> bool:
        """Which types satisfy which interfaces goes by notes, and is told in any file."""
        tops = [
            {it.path for it in reading.definitions if it.parent == NO_SYMBOL and "." not in it.path}
            for reading in (edit.old, edit.new)
        ]
        for alias, path in edit.take_rows("imports", 2):
            unit = self.resolve(edit.file, path)
            clauses = [self._clauses[it] for it in unit.files[:1]] if isinstance(unit, Unit) else []
            edit.own_names.update([alias] if alias else [*clauses, *likely_names(path)])
        for key in [it for it in edit.notes if it.startswith("methods ")]:
            methods = [name for name, _ in edit.take_rows(key, 2)]
            if self._interfaces.depend_on(edit.file, key.removeprefix("methods "), methods):
                return False
        packages = {it for it in edit.own_names if it.isidentifier()}
        return not (
            edit.notes
            or edit.touches(_type_notes([edit.old, edit.new]), packages)
            or edit.touches(_type_notes(self.readings.values()), tops[0] ^ tops[1])
            or edit.touches(self._interfaces.likely_methods())
        )

    def is_loaded(self, file: str) -> bool:
        # By convention no build has this tag, and the file is a program that is run by name.
        constraint = self.readings[file].notes.get("package", ("", ""))[1]
        return "ignore" not in constraint.split()

    def module_name(self, file: str) -> str:
        path, clause = self._modules.import_path(parent_of(file)), self._clauses[file]
        is_external_test = clause.endswith("_test") and file.endswith("_test.go")
        return f"{path}_test" if path and is_external_test else path or clause or "main"

    def is_builtin(self, name: str) -> bool:
        return name in _BUILTINS

    def ambient(self, file: str, stars: Sequence[Unit | External]) -> Sequence[Unit | External]:
        # A dot import from outside must not hide the package's own names, so `implied` has it.
        return [unit for unit in stars if isinstance(unit, Unit)]

    def passes_star(self, file: str, reading: Reading, name: str) -> bool:
        return name[:1].isupper()

    def implied(self, file: str, name: str) -> tuple[Unit | External, str] | None:
        definer = self.definer(file, name)
        if definer is not None:
            return self._units[definer], name
        imported = self.imported(file)
        if name in imported and name != "_":
            unit = self.resolve(file, imported[name])
            return None if unit is None else (unit, "")
        if "." in imported and name[:1].isupper() and self.resolve(file, imported["."]) is EXTERNAL:
            return EXTERNAL, name
        return None

    def definer(self, file: str, name: str) -> str | None:
        """The file of the same package that defines a name for `file`."""
        places = self.definers(file, name)
        if not file.endswith("_test.go"):
            places = [place for place in places if not place.endswith("_test.go")]
        if len(places) > 1:
            builds = self._builds[file]
            shared = (place for place in places if self._builds[place] & builds)
            return file if file in places else next(shared, places[0])
        return places[0] if places else None

    def definers(self, file: str, name: str) -> Sequence[str]:
        """The files of the same package that define a name, in any build."""
        return self._definers[file].get(name, ())

    def imported(self, file: str) -> dict[str, str]:
        """The import path behind each package name that a file can use."""
        if file not in self._imported:
            notes = self.readings[file].notes.get("imports", ())
            guessed, certain = {}, {}
            for alias, path in zip(notes[::2], notes[1::2], strict=True):
                unit = self.resolve(file, path)
                if alias:
                    certain[alias] = path
                elif isinstance(unit, Unit) and unit.files:
                    certain[self._clauses[unit.files[0]]] = path
                else:
                    guessed.update(dict.fromkeys(likely_names(path), path))
            self._imported[file] = guessed | certain
        return self._imported[file]

    def variants(self, file: str, target: str) -> Sequence[str]:
        if target not in self._varying:
            return ()
        name, places = self._varying[target]
        found = target[: -len(name) - 1]
        others = self._builds[file] & ~self._builds[found]
        return [f"{place}:{name}" for place in places if self._builds[place] & others]

    def implementations(self, file: str) -> Sequence[tuple[str, Unit, str]]:
        found = self._interfaces.satisfied_in(file)
        return [(name, self._units[place], interface) for name, (place, interface) in found]

    def likely_implementations(self, file: str) -> Sequence[tuple[str, Unit, str]]:
        found = self._interfaces.likely_in(file)
        return [(name, self._units[place], interface) for name, (place, interface) in found]


def _type_notes(readings: Iterable[Reading]) -> Iterator[str]:
    """The text of the notes that can name a type."""
    for reading in readings:
        for key, note in reading.notes.items():
            if key not in ("imports", "package"):
                yield key
                yield from note[1::2] if key.startswith("methods ") else note


RESOLVER = GoResolver
