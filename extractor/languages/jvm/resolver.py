"""Add Scala's view of packages, in which they nest and are values like any other.

A Scala reading asks for `?inner outer ` to get the packages that are open at some place. A package
answers a probe with the file that declares the name, and a plain name with its subpackage.
"""

import re
from collections import deque
from collections.abc import Sequence
from functools import cached_property

from thrice.extractor.languages.jvm import builtins
from thrice.extractor.languages.jvm.packages import PackageResolver
from thrice.extractor.linking.edits import Edit
from thrice.extractor.linking.resolver import EXTERNAL, External, Repository, Unit, parent_of
from thrice.extractor.reading.records import STAR, Reading

_SCALA = (".scala", ".sc", ".sbt")
_PLATFORM = r"\.?(?:js|jvm|native)"
# The folders by which sbt tells the builds of one project apart.
_BUILD = rf"(?:^|(?<=/))(?:{_PLATFORM}(?:-{_PLATFORM})*(?=/src/)|scala-[\d.+-]+(?=/))"
_MOST_SEGMENTS = 32
_MOST_VISIBLE = 128
_ONLY_TYPES = ("type", "trait")
_ONLY_VALUES = ("singleton", "variable", "field", "function", "method")


class Packages(Unit, frozen=True, cache_hash=True):
    """Packages to look a name up in, nearest first. The empty name is the root."""

    names: tuple[str, ...]
    # The file whose imports are resolved. Files of one sort in a folder share it, and its answers.
    viewer: str


def _within(package: str, name: str) -> str:
    return f"{package}.{name}" if package else name


class JvmResolver(PackageResolver):
    def __init__(self, repository: Repository) -> None:
        self._resolved: dict[str, dict[str, Unit | External | None]] = {}
        super().__init__(repository)

    def _add(self, path: str, reading: Reading) -> None:
        super()._add(path, reading)
        if not path.endswith(".scala"):
            return
        own = self._package_of[path]
        is_empty = not any(it.startswith(f"{own} ") for it in reading.notes.get("declared", ()))
        if is_empty and "packages" in reading.notes:
            # `package org` before `package object shop` does not make all of `org` ours.
            self._files[own].pop()
            if not self._files[own]:
                del self._files[own], self._declared[own]
        for package in reading.notes.get("packages", ()):
            self._declared.setdefault(package, {})
            self._files.setdefault(package, []).append(path)
        for entry in dict.fromkeys(reading.notes.get("declared", ())):
            package, _, name = entry.partition(" ")
            self._declared.setdefault(package, {}).setdefault(name, []).append(path)

    @cached_property
    def _prefixes(self) -> set[str]:
        """Each package, and each one that it is nested in."""
        split = [package.split(".", _MOST_SEGMENTS) for package in self._files]
        return {".".join(it[: at + 1]) for it in split for at in range(len(it))}

    def _outlook(self, file: str) -> tuple[str, bool, bool, bool]:
        is_packaged = bool(self._package_of[file])
        return parent_of(file), file in self._tests, file.endswith(".sbt"), is_packaged

    @cached_property
    def _viewers(self) -> dict[tuple[str, bool, bool, bool], str]:
        """The first of the files that see packages alike."""
        return {self._outlook(it): it for it in reversed(self._readings) if it.endswith(_SCALA)}

    @cached_property
    def _rivals(self) -> dict[str, dict[str, list[str]]]:
        """For a Scala file and a name that others declare too, all the files that declare it."""
        rivals: dict[str, dict[str, list[str]]] = {}
        for declared in self._declared.values():
            for name, files in declared.items():
                for file in files if len(files) > 1 and files[0].endswith(".scala") else ():
                    rivals.setdefault(file, {})[name] = files
        return rivals

    def confines(self, edit: Edit) -> bool:
        edit.take_names("public", "extensions", "expect", "actual")
        # In Scala, whether a file declares anything in a package decides if that package is ours.
        old, new = (
            {it.partition(" ")[0] for it in reading.notes.get("declared", ())}
            for reading in (edit.old, edit.new)
        )
        declared = [entry for (entry,) in edit.take_rows("declared")]
        edit.names.update(declared)
        expanded = (path for it in self._readings.values() for path in it.notes.get("expanded", ()))
        return old == new and not (edit.notes or edit.touches(expanded))

    def resolve(self, file: str, specifier: str) -> Unit | External | None:
        if not file.endswith(_SCALA):
            return super().resolve(file, specifier)
        if specifier.startswith("?") and specifier[-1] in "? ":
            viewer = self._viewers[self._outlook(file)]
            return Packages(".", (), self, tuple(specifier[1:].split(" ")), viewer)
        if file not in self._resolved:
            self._resolved[file] = self._resolve_imports(file)
        return self._resolved[file].get(specifier)

    def _resolve_imports(self, file: str) -> dict[str, Unit | External | None]:
        """An import starts at the nearest package, open or imported, that has its first name."""
        reading, found = self._readings[file], dict[str, Unit | External | None]()
        expanded = dict(it.split("\0", 1) for it in reading.notes.get("expanded", ()))
        visible = deque(reading.notes.get("open", ())[::-1], _MOST_VISIBLE)
        wildcards = self._wildcards[file] = []
        for wanted in reading.imports:
            if wanted.implied or wanted.specifier in found:
                continue
            path = expanded.get(wanted.specifier, wanted.specifier)
            root = path.partition(".")[0]
            start = next((it for it in visible if self._contains(it, root)), "")
            path = path[len(root) + 1 :] if root == "_root_" else _within(start, path)
            if wanted.name == STAR and path in self._files and path not in visible:
                wildcards.append(path)
                visible.appendleft(path)
            unit = super().resolve(file, path) if not path.startswith("?") else None
            # A package that we do not have may be a dependency's, even inside one of ours.
            is_foreign = self._candidates.get(path) == [] and path.rpartition(".")[2].islower()
            found[wanted.specifier] = EXTERNAL if unit is None and is_foreign else unit
        return found

    def _contains(self, package: str, name: str) -> bool:
        return name in self._declared.get(package, ()) or f"{package}.{name}" in self._prefixes

    def _choose(self, file: str, candidates: list[str]) -> Unit | None:
        found = super()._choose(file, candidates)
        if found is not None or len(candidates) < 2 or not candidates[0].endswith(".scala"):
            return found
        tied = self._for_builds(file, candidates)
        return self._units[tied[0]] if tied else None

    def _for_builds(self, file: str, candidates: list[str]) -> list[str]:
        """The candidates that the file's builds use, if each is for a build of its own."""
        visible = [it for it in candidates if file in self._tests or it not in self._tests]
        tied = self._modules.nearest(file, visible) if visible else []
        builds = {parent_of(it) for it in tied}
        if len(builds) < len(tied) or len({re.sub(_BUILD, "", f"{it}/") for it in builds}) != 1:
            return []
        own = set(re.findall(_BUILD, file))
        return [it for it in tied if own.intersection(re.findall(_BUILD, it))] or tied

    def has_variants(self) -> bool:
        return bool(self._rivals)

    def variants(self, file: str, target: str) -> Sequence[str]:
        path, _, name = target.partition(":")
        rivals = self._rivals.get(path, {})
        # What a package object declares has the object's name before its own.
        steps = (it.partition("#")[0] for it in name.split(".")) if rivals else ()
        candidates = next((rivals[it] for it in steps if it in rivals), None)
        if candidates is None or super()._choose(file, candidates) is not None:
            return ()
        tied = self._for_builds(file, candidates)
        return [
            f"{twin}:{name}"
            for twin in (tied[1:] if tied[:1] == [path] else ())
            if any(it.path == name for it in self._readings[twin].definitions)
        ]

    def fallback(self, unit: Unit, name: str) -> Unit | External | None:
        if isinstance(unit, Packages):
            is_probe = name[-1:] in (".", ":") or name[-2:-1] == "("
            return self._holder(unit, name) if is_probe else self._subpackage(unit, name)
        if unit.files and name in self._readings[unit.path].notes.get("packages", ()):
            return unit
        return super().fallback(unit, name)

    def _holder(self, unit: Packages, probe: str) -> Unit | External | None:
        name = probe[:-1] if probe[-1] in ".:" else probe[:-2]
        for package in unit.names:
            candidates = self._declared.get(package, {}).get(name)
            is_open = package or not (self._package_of[unit.viewer] or name in self._prefixes)
            if candidates and len(candidates) > 1:
                # An alias in a package object often has its companion in a file of its own.
                fitting = [it for it in candidates if self._has(it, name, probe[-1] == ":")]
                candidates = fitting or candidates
            if candidates and is_open and (found := self._choose(unit.viewer, candidates)):
                return found
            if probe[-1] == "." and _within(package, name) in self._prefixes:
                return unit
        if unit.names[-1]:
            return None if unit.names[0] in self._files else EXTERNAL
        # What a build definition does not declare is sbt's.
        return EXTERNAL if name in builtins.SCALA or unit.viewer.endswith(".sbt") else None

    def _has(self, file: str, name: str, wants_type: bool) -> bool:
        unfit = _ONLY_VALUES if wants_type else _ONLY_TYPES
        named = (it for it in self._readings[file].definitions if it.name == name)
        return any(kind not in unfit for it in named for kind, _ in it.sites)

    def _subpackage(self, unit: Packages, name: str) -> Unit | External | None:
        for package in unit.names:
            if (inner := _within(package, name)) in self._prefixes:
                return Packages(".", (), self, (inner,), unit.viewer)
        # A longer package may be a dependency's, but a class of this one is missing.
        return None if name[:1].isupper() and unit.names[0] in self._files else EXTERNAL


RESOLVER = JvmResolver
