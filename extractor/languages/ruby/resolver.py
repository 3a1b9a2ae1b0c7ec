"""Resolve Ruby's requires against its load paths, and answer the reader's questions on constants.

A question is a specifier that begins with NUL and a mark:
`?NESTING PATH` for a constant, `=NESTING` for the class that is being opened, `+NESTING` for the
next file that reopens it, and `<NESTING` for its superclass of the same name.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache

from thrice.extractor.languages.ruby.builtins import BARE_METHODS, CONSTANTS, LIBRARIES
from thrice.extractor.languages.ruby.constants import Constants
from thrice.extractor.linking.edits import Edit
from thrice.extractor.linking.resolver import (
    EXTERNAL,
    External,
    Repository,
    Resolver,
    Unit,
    ancestors,
    join,
    parent_of,
)
from thrice.extractor.model.language import language_of

_TEST_ROOTS = ("spec", "test")
# A gem's name in a Gemfile, a gemspec or a lock file.
_GEM = re.compile(rb"""(?m)(?:(?:^[ \t]*gem|_dependency)[ (]+["']|^ {4}(?=[\w-]+ \())([\w-]+)""")


class RubyResolver(Resolver):
    def __init__(self, repository: Repository) -> None:
        super().__init__(repository)
        self._readings = {
            path: reading
            for path in repository.files
            if (it := language_of(path)) and it.name == "ruby"
            if (reading := repository.files[path]) is not None
        }
        self._constants = Constants(self._readings, _gems(repository))
        self._is_foreign = cache(self._constants.is_foreign)
        self._defined = {it.name for file in self._readings.values() for it in file.definitions}
        self._units = {path: Unit(path, (path,), self) for path in self._readings}
        self._namespace = Unit("", (), self)
        self._folders = {it for at in set(map(parent_of, self._units)) for it in ancestors(at)}
        self._gem_roots: list[str] = []
        for path, reading in self._readings.items():
            named = reading.notes.get("load path", ("lib",) if path.endswith(".gemspec") else ())
            self._gem_roots += [join(parent_of(path), folder) for folder in named]
        self._roots: dict[str, list[str]] = {}
        self._required: dict[tuple[str, str], Unit | External | None] = {}
        self._ambient = self._spread_functions()

    def resolve(self, file: str, specifier: str) -> Unit | External | None:
        if specifier.startswith("\0"):
            return self._answer(file, specifier[1], specifier[2:])
        key = (parent_of(file), specifier)
        if key not in self._required:
            self._required[key] = self._require(*key)
        return self._required[key]

    def confines(self, edit: Edit) -> bool:
        if "has functions" in edit.notes and "has functions" in edit.new.notes:
            # The file's exports come into sight of itself, and of all that require it.
            edit.notes.remove("has functions")
            unit = self._units[edit.file]
            for file in (it for it, units in self._ambient.items() if unit in units):
                used = edit.new.exports.keys() & self._readings[file].names
                (edit.own_names if file == edit.file else edit.names).update(used)
        return not (edit.notes or edit.has_other_imports())

    def module_name(self, file: str) -> str:
        roots = self._load_path(parent_of(file))
        root = next((it for it in roots if it and file.startswith(f"{it}/")), "")
        return file[len(root) :].lstrip("/").rpartition(".")[0]

    def is_builtin(self, name: str) -> bool:
        # A method that no file defines is Ruby's or a gem's.
        return name not in self._defined or name.encode() in BARE_METHODS

    def fallback(self, unit: Unit, name: str) -> Unit | None:
        return unit if unit is self._namespace and name[:1].isupper() else None

    def ambient(self, file: str, stars: Sequence[Unit | External]) -> Sequence[Unit | External]:
        return self._ambient.get(file, ())

    def _answer(self, file: str, mark: str, question: str) -> Unit | External | None:
        constants = self._constants
        if mark in "=+":
            choose = constants.principal if mark == "=" else constants.following
            opened = constants.name_of(question)
            if site := choose(opened, file):
                return self._units[site.file]
            return EXTERNAL if constants.is_patch(opened) else None
        nesting, _, written = question.rpartition(" ")
        if mark == "<":
            name = constants.find_superclass(question, file)
        else:
            name = constants.find(nesting, written, file)
        if name is None:
            return EXTERNAL if self._is_outside(nesting, written, file) else None
        if self._is_foreign(name):
            return EXTERNAL
        site = constants.principal(name, file)
        if site is None:
            return self._namespace
        return self._units[site.file] if site.is_exported else None

    def _is_outside(self, nesting: str, written: str, file: str) -> bool:
        """Whether a constant that the repository lacks is a gem's, and no mere miss."""
        first = written.removeprefix("::").partition("::")[0]
        root = self._constants.find(nesting, first, file) if "::" in written else None
        if root is not None:
            top = root.partition("::")[0]
            return self._is_foreign(top) or top not in self._constants.homes
        is_library = first in CONSTANTS or first.lower() in self._constants.gems
        return is_library or first not in self._constants.last_names

    def _at(self, stem: str) -> Unit | None:
        return self._units.get(f"{stem}.rb") or self._units.get(stem)

    def _require(self, folder: str, specifier: str) -> Unit | External | None:
        if specifier.startswith(("./", "../")):
            return self._at(join(folder, specifier))
        roots = self._load_path(folder)
        for root in roots:
            if found := self._at(join(root, specifier)):
                return found
        top = specifier.partition("/")[0]
        return None if any(self._at(join(root, top)) for root in roots) else EXTERNAL

    def _load_path(self, folder: str) -> list[str]:
        """What Bundler and the test runners add: the nearest folders first, then every gem's."""
        if folder not in self._roots:
            roots = []
            for above in ancestors(folder):
                if above.rpartition("/")[2] in _TEST_ROOTS:
                    roots.append(above)
                roots.append(join(above, "lib"))
            roots += self._gem_roots
            self._roots[folder] = [it for it in dict.fromkeys(roots) if it in self._folders]
        return self._roots[folder]

    def _spread_functions(self) -> dict[str, list[Unit]]:
        """A top-level method is seen by its file, and by all that require it at any remove."""
        users = defaultdict(list)
        for file, reading in self._readings.items():
            for wanted in reading.imports:
                if not wanted.implied and isinstance(
                    it := self.resolve(file, wanted.specifier), Unit
                ):
                    users[it.path].append(file)
        ambient = defaultdict(list)
        for file, reading in self._readings.items():
            if "has functions" in reading.notes:
                reached, seen = [file], {file}
                for user in reached:
                    ambient[user].append(self._units[file])
                    fresh = [it for it in users[user] if it not in seen]
                    seen.update(fresh)
                    reached += fresh
        return ambient


def _gems(repository: Repository) -> frozenset[str]:
    """The top-level constants that gems' names suggest, in lower case."""
    names = [
        name.decode().lower().replace("_", "")
        for path, content in repository.manifests.items()
        if path.endswith(("Gemfile", "Gemfile.lock", ".gemspec"))
        for name in _GEM.findall(content)
    ]
    return LIBRARIES.union(name.partition("-")[0] for name in names)


RESOLVER = RubyResolver
