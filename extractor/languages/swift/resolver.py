"""Resolve Swift's imports, and the names that the files of a module share."""

import re
from collections.abc import Sequence

from thrice.extractor.languages.swift.modules import Module, Modules
from thrice.extractor.linking.edits import Edit
from thrice.extractor.linking.extended import ExtendingResolver, Found
from thrice.extractor.linking.resolver import EXTERNAL, External, Repository, Unit
from thrice.extractor.reading.records import STAR

_FUNCTIONS = (
    "abs assert assertionFailure autoreleasepool ceil column cos debugPrint dump error exit expect"
    " fatalError file fileID filePath floor function line max min pow precondition"
    " preconditionFailure print repeatElement require round selector sin sqrt stride swap type"
    " warning withCheckedContinuation withCheckedThrowingContinuation withExtendedLifetime"
    " withTaskCancellationHandler withTaskGroup withThrowingTaskGroup zip"
)
_BUILTINS = frozenset(_FUNCTIONS.split())
_TESTS = re.compile(r"Tests?$")


class SwiftResolver(ExtendingResolver):
    parts_override = True

    def __init__(self, repository: Repository) -> None:
        super().__init__(repository, ".swift")
        self._modules = Modules(repository, self.readings)
        # For each top-level name and nested type: its file in each module, and if it is public.
        self._definers: dict[str, dict[Module, tuple[str, bool]]] = {}
        self._exported: dict[Module, list[str]] = {}
        for file, reading in self.readings.items():
            module, notes = self._modules.of[file], reading.notes
            private, public = set(notes.get("private", ())), set(notes.get("public", ()))
            for name in reading.exports:
                if name not in private:
                    place = (file, name in public or "." in name)
                    self._definers.setdefault(name, {}).setdefault(module, place)
            self._exported.setdefault(module, []).extend(notes.get("_exported", ()))
        self._imported: dict[tuple[Module, str], Module | None] = {}
        self._visible: dict[str, dict[Module, set[str] | None]] = {}
        self._module_units: dict[Module, Unit] = {}
        self.link_extensions()

    def _import(self, importer: Module, name: str) -> Module | None:
        if (importer, name) not in self._imported:
            self._imported[importer, name] = self._modules.imported(importer, name)
        return self._imported[importer, name]

    def _unit(self, module: Module) -> Unit:
        if module not in self._module_units:
            self._module_units[module] = Unit(module.folder or ".", tuple(module.files), self)
        return self._module_units[module]

    def resolve(self, file: str, specifier: str) -> Unit | External | None:
        module = self._import(self._modules.of[file], specifier)
        return EXTERNAL if module is None else self._unit(module)

    def confines(self, edit: Edit) -> bool:
        edit.take_names("private", "public")
        return not (edit.notes or edit.imports)

    def module_name(self, file: str) -> str:
        return self._modules.of[file].name

    def package(self, file: str) -> str:
        folder = self._modules.of[file].folder
        return super().package(file) if folder == file else folder or "."

    def twins(self, file: str) -> Sequence[tuple[str, str]]:
        """A module that has a name in two files has one for each platform, or overloads."""
        module, summary = self._modules.of[file], self.readings[file]
        names = summary.exports.keys() - summary.notes.get("private", ())
        firsts = [(self._definers[it][module][0], it) for it in sorted(names) if it.isidentifier()]
        return [it for it in firsts if it[0] != file]

    def is_builtin(self, name: str) -> bool:
        return name in _BUILTINS

    def visible_packages(self, file: str) -> Sequence[str]:
        """What tests add to a library's type is not there for the code that they test."""
        return ("tests", "") if _TESTS.search(self._modules.of[file].name) else ("",)

    def _visible_in(self, file: str) -> dict[Module, set[str] | None]:
        """The modules that a file sees, each with the names it takes, or None for all."""
        if file not in self._visible:
            own = self._modules.of[file]
            visible: dict[Module, set[str] | None] = {}
            pending = [(own, it.specifier, it.name) for it in self.readings[file].imports]
            pending += [(own, name, STAR) for name in self._exported[own]]
            for importer, specifier, name in pending:
                module = self._import(importer, specifier)
                if module is not None and (names := visible.setdefault(module, set())) is not None:
                    names.add(name)
                    if name == STAR:
                        visible[module] = None
                        pending += [(module, it, STAR) for it in self._exported.get(module, ())]
            self._visible[file] = visible
        return self._visible[file]

    def definer(self, file: str, name: str) -> tuple[str, str] | None:
        place = self._place(file, name)
        if place is None and "." in name:
            first, _, name = name.partition(".")
            module = self._module_named(file, first)
            found = self._definers.get(name, {}).get(module) if module else None
            place = found[0] if found else None
        return None if place is None else (place, name)

    def _place(self, file: str, name: str) -> str | None:
        if name in self.readings[file].exports:
            return file
        places, own = self._definers.get(name), self._modules.of[file]
        if places is None:
            return None
        if own in places:
            return places[own][0]
        testable = self.readings[file].notes.get("testable", ())
        for module, names in self._visible_in(file).items():
            if module in places and (names is None or name in names):
                place, is_public = places[module]
                if is_public or module.name in testable:
                    return place
        if own.target is not None:
            return None
        # A target of an Xcode project may take its files from several folders.
        beside = [
            place
            for module, (place, _) in places.items()
            if module.target is None and module.root == own.root and not _TESTS.search(module.name)
        ]
        return beside[0] if len(beside) == 1 else None

    def _module_named(self, file: str, name: str) -> Module | None:
        modules = (self._modules.of[file], *self._visible_in(file))
        return next((module for module in modules if module.name == name), None)

    def lookup(self, file: str, name: str) -> Found:
        place = self._place(file, name)
        if place is not None:
            return self.units[place], name
        if name[0].isupper():
            # Libraries list no names, so a type that no visible module defines is one of theirs.
            module = self._module_named(file, name)
            return EXTERNAL if module is None else self._unit(module), ""
        return None


RESOLVER = SwiftResolver
