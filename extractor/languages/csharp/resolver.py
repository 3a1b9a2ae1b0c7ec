"""Find C#'s names through enclosing namespaces, usings and project references.

Beside the names in `using` directives, a specifier can be a question from the reader, in words:
its sort, the namespace it is asked in, and what is looked for.
"""

from collections.abc import Iterable
from functools import cache

from msgspec import Struct

from thrice.extractor.languages.csharp.catalogue import Catalogue, outwards, rows
from thrice.extractor.languages.csharp.projects import Project, Projects
from thrice.extractor.linking.resolver import (
    EXTERNAL,
    Outside,
    Repository,
    Resolver,
    Unit,
    parent_of,
)


class Namespace(Unit, frozen=True):
    """As much of a namespace as one project can see."""

    name: str
    project: Project


class Level(Struct, frozen=True):
    """One of the namespaces around a place, with what its directives bring."""

    namespace: str
    usings: list[str]
    # The file and name of each type whose members are imported.
    statics: list[tuple[str, str]]


class CSharpResolver(Resolver):
    def __init__(self, repository: Repository) -> None:
        super().__init__(repository)
        self._catalogue = Catalogue(repository)
        self._projects = Projects(repository, list(self._catalogue.readings))
        self._namespace = cache(self._find_namespace)
        self._declaring = cache(self._find_declaring)
        self._levels = cache(self._find_levels)
        self._global_level = cache(self._find_global_level)
        self._global_aliases = cache(self._find_global_aliases)

    def resolve(self, file: str, specifier: str) -> Unit | Outside | None:
        sort, *words = specifier.split(" ")
        if not words:
            return self._directive(file, specifier)
        namespace, name, *more = words
        if sort == "extension":
            return self._extension(file, namespace, name, more)
        if sort == "part":
            leading = self._leading_part(file, namespace, name)
            return None if leading == file else self._unit(leading)
        found = None if sort == "value" else self._type(file, namespace, name)
        if found is None:
            found = self._static_member(file, namespace, name)
        return found or (EXTERNAL if sort == "type" else None)

    def module_name(self, file: str) -> str:
        return self._catalogue.readings[file].notes.get("module", ("global",))[0]

    def is_builtin(self, name: str) -> bool:
        return False

    def fallback(self, unit: Unit, name: str) -> Unit | None:
        if not isinstance(unit, Namespace):
            return None
        return self._namespace(unit.project, f"{unit.name}.{name}".lstrip("."))

    def _unit(self, file: str) -> Unit:
        return Unit(file, (file,), self)

    def _visible(self, project: Project, files: Iterable[str]) -> list[str]:
        """Those that the project can see, nearest first."""
        ranked = [(self._projects.distance(project, file), file) for file in files]
        return [file for _, file in sorted(it for it in ranked if it[0] is not None)]

    def _find_namespace(self, project: Project, name: str) -> Namespace | None:
        catalogue = self._catalogue
        files = self._visible(project, catalogue.files.get(name, ()))
        inner = files or self._visible(project, catalogue.below.get(name, ()))
        if not inner:
            return None
        folder = min(map(parent_of, inner), key=lambda it: it.count("/"))
        # The leading part of a partial type has to come before the others.
        files.sort(key=lambda file: not self._leads(project, file))
        return Namespace(folder or ".", tuple(files), self, name, project)

    def _leads(self, project: Project, file: str) -> bool:
        reading = self._catalogue.readings[file]
        return not reading.extensions or all(
            self._declaring(project, namespace, name) == file
            for namespace, name, _ in rows(reading, "types", 3)
        )

    def _find_declaring(self, project: Project, namespace: str, name: str) -> str | None:
        """The file of a type; for a partial one, of the part that stands for all."""
        ranked = [
            (hops, "derived" not in it.traits, len(it.file), it.file)
            for it in self._catalogue.types.get(name, {}).get(namespace, ())
            if (hops := self._projects.distance(project, it.file)) is not None
            and "file" not in it.traits
        ]
        return min(ranked)[-1] if ranked else None

    def _leading_part(self, file: str, namespace: str, name: str) -> str:
        return self._declaring(self._projects.of[file], namespace, name) or file

    def _qualify(self, project: Project, inside: str, name: str) -> str:
        """The full name of the namespace that a directive within `inside` means."""
        names = (f"{outer}.{name}" for outer in outwards(inside)[:-1])
        return next((it for it in names if self._namespace(project, it)), name)

    def _dotted_type(self, project: Project, inside: str, dotted: str) -> tuple[str, str] | None:
        for outer in outwards(inside):
            words = f"{outer}.{dotted}".lstrip(".").split(".")
            for count in range(len(words) - 1, outer.count(".") + bool(outer) - 1, -1):
                if file := self._declaring(project, ".".join(words[:count]), words[count]):
                    return file, words[-1].partition("`")[0]
        return None

    def _directive(self, file: str, name: str) -> Unit | Outside:
        project, reading = self._projects.of[file], self._catalogue.readings[file]
        directives = (*rows(reading, "local usings", 2), *rows(reading, "local statics", 2))
        inside = next((inside for inside, written in directives if written == name), "")
        namespace = self._namespace(project, self._qualify(project, inside, name))
        if namespace is not None and namespace.files:
            return namespace
        found = self._dotted_type(project, inside, name)
        return EXTERNAL if found is None else self._unit(found[0])

    def _level(self, project: Project, inside: str, usings: list[str], statics: list[str]) -> Level:
        types = (self._dotted_type(project, inside, name) for name in statics)
        names = [self._qualify(project, inside, name) for name in usings]
        return Level(inside, names, [found for found in types if found is not None])

    def _find_global_level(self, project: Project) -> Level:
        usings, statics = list(project.usings), list(project.statics)
        for file in (*project.files, *sorted(project.linked & self._catalogue.readings.keys())):
            notes = self._catalogue.readings[file].notes
            usings += notes.get("global usings", ())[1::2]
            statics += notes.get("global statics", ())[1::2]
        return self._level(project, "", usings, statics)

    def _find_global_aliases(self, project: Project) -> dict[str, str]:
        readings = self._catalogue.readings
        return {
            name: file
            for file in project.files
            for name in readings[file].notes.get("global aliases", ())
        }

    def _find_levels(self, file: str, namespace: str) -> list[Level]:
        project, reading = self._projects.of[file], self._catalogue.readings[file]
        usings = list(rows(reading, "local usings", 2))
        statics = list(rows(reading, "local statics", 2))
        levels = [
            self._level(
                project,
                outer,
                [name for inside, name in usings if inside == outer],
                [name for inside, name in statics if inside == outer],
            )
            for outer in outwards(namespace)
        ]
        return [*levels, self._global_level(project)]

    def _type(self, file: str, namespace: str, name: str) -> Unit | None:
        """The unit that holds a type or a namespace of this name."""
        project, places = self._projects.of[file], self._catalogue.types.get(name, {})
        alias, is_segment = (
            self._global_aliases(project).get(name),
            name in self._catalogue.segments,
        )
        if not (places or alias or is_segment):
            return None
        for level in self._levels(file, namespace):
            here = level.namespace
            if any(it.file == file and "file" in it.traits for it in places.get(here, ())):
                return self._unit(file)
            if here in places and (found := self._declaring(project, here, name)):
                return self._unit(found)
            if is_segment and self._namespace(project, f"{here}.{name}".lstrip(".")):
                return Namespace(".", (), self, here, project)
            if alias and not here:
                return self._unit(alias)
            for used in level.usings:
                if used in places and (found := self._declaring(project, used, name)):
                    return self._unit(found)
        return None

    def _static_member(self, file: str, namespace: str, name: str) -> Unit | None:
        for level in self._levels(file, namespace):
            for holder, type_name in level.statics:
                reading = self._catalogue.readings[holder]
                if name in reading.exports and any(
                    it.name == type_name and name in (it.members or ())
                    for it in reading.definitions
                ):
                    return self._unit(holder)
        return None

    def _extension(self, file: str, namespace: str, name: str, call: list[str]) -> Unit | None:
        """The file of the extension method that fits a receiver's written type and the call."""
        candidates = self._catalogue.extensions.get(name)
        if candidates is None or len(call) != 2:
            return None
        project, extended, count = self._projects.of[file], call[0], int(call[1])
        is_only_extension, is_in_scope = name not in self._catalogue.methods, False
        is_library_type = extended and extended not in self._catalogue.types
        # By .NET's convention, `Foo` implements `IFoo`.
        fitting = (extended, f"I{extended}", "*")
        for level in self._levels(file, namespace):
            for it in candidates:
                is_imported = it.namespace == level.namespace or it.namespace in level.usings
                if is_imported and self._projects.distance(project, it.file) is not None:
                    is_in_scope = True
                    if is_library_type and it.extended in fitting and it.takes(count):
                        return self._unit(it.file)
        # A unit without files leaves the call unresolved, where it would count as external.
        return Unit(".", (), self) if is_in_scope and is_only_extension else None


RESOLVER = CSharpResolver
