"""Find .NET's names through enclosing namespaces, usings and project references.

Beside the names in `using` directives, a specifier can be a question from the reader, in words:
its sort, the namespace it is asked in, and what is looked for. The languages beside C# also ask
with unbound names, made of the same three parts with NULs between them.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING

from msgspec import Struct

from thrice.extractor.languages.dotnet import FSHARP, LANGUAGES, VISUAL_BASIC
from thrice.extractor.languages.dotnet.catalogue import (
    LIBRARY_METHODS,
    Catalogue,
    Extension,
    outwards,
    rows,
)
from thrice.extractor.languages.dotnet.namespaces import within
from thrice.extractor.languages.dotnet.placing import place
from thrice.extractor.languages.dotnet.projects import Project, Projects
from thrice.extractor.languages.dotnet.view import Namespace, View
from thrice.extractor.linking.edits import Edit
from thrice.extractor.linking.plain import readings_of
from thrice.extractor.linking.resolver import (
    EXTERNAL,
    External,
    Repository,
    Resolver,
    Rivalry,
    Unit,
)
from thrice.extractor.model.places import Positions
from thrice.extractor.reading.records import Definition, Reading

if TYPE_CHECKING:
    from thrice.extractor.languages.dotnet.fsharp.opens import Opens

_SUFFIXES = tuple(suffix for language in LANGUAGES for suffix in language.suffixes)


class Level(Struct, frozen=True):
    """One of the namespaces around a place, with what its directives bring."""

    namespace: str
    usings: list[str]
    # The file and name of each type whose members are imported.
    statics: list[tuple[str, str]]


class DotnetResolver(Resolver):
    parts_override = True

    def __init__(self, repository: Repository) -> None:
        super().__init__(repository)
        readings = readings_of(repository, _SUFFIXES)
        self._projects = Projects(repository, list(readings))
        self._roots = place(readings, self._projects)
        self._catalogue = Catalogue(readings)
        if caseless := [file for file in self._roots if file.endswith(VISUAL_BASIC.suffixes)]:
            from thrice.extractor.languages.dotnet.visualbasic.spelling import Spelling

            self._spelling = Spelling(self._catalogue)
            readings.update({file: self._spelling.respell(readings[file]) for file in caseless})
        self._view = View(self, self._projects, self._catalogue)
        self._levels = cache(self._find_levels)
        self._global_level = cache(self._find_global_level)
        self._global_aliases = cache(self._find_global_aliases)

    @cached_property
    def _opens(self) -> Opens:
        from thrice.extractor.languages.dotnet.fsharp.opens import Opens

        return Opens(self._view, self._roots)

    def confines(self, edit: Edit) -> bool:
        if not edit.file.endswith(".cs"):
            return edit.is_unseen()
        edit.names.update(name for _, name, *_ in edit.take_rows("extensions", 5))
        if used := tuple(name for _, name in edit.take_rows("local usings", 2)):
            catalogue = self._catalogue
            for table in (catalogue.types, catalogue.promoted):
                edit.own_names.update(
                    name for name, at in table.items() if any(it.endswith(used) for it in at)
                )
            edit.own_names.update(
                name
                for name, offers in catalogue.extensions.items()
                if any(it.namespace.endswith(used) for it in offers)
            )
        types = edit.take_rows("types", 3)
        if types and not self._are_new_names(edit, types):
            return False
        for _, name, _ in types:
            stem = name.partition("`")[0]
            edit.names.update(
                (name, stem.removesuffix("Attribute"), stem.removesuffix("Extension"))
            )
        # Whether a file has a part of a type decides its place among its namespace's files.
        return not edit.notes and bool(edit.old.extensions) == bool(edit.new.extensions)

    def _are_new_names(self, edit: Edit, types: list[tuple[str, ...]]) -> bool:
        """Whether the types that came or went have no rival or other part, and no directive."""
        catalogue = self._catalogue
        for _, name, traits in types:
            places = catalogue.types.get(name, {}).values()
            if "file" in traits or any(it.file != edit.file for at in places for it in at):
                return False
        directives = [
            it for at in set(self._projects.of.values()) for it in (*at.usings, *at.statics)
        ]
        for reading in catalogue.readings.values():
            for key, note in reading.notes.items():
                directives += note if key.endswith(("statics", "usings", "opens")) else ()
        return not edit.touches(directives, [name for _, name, _ in types])

    def rewritten(self) -> Sequence[str]:
        return [it for it in self._catalogue.readings if not it.endswith(".cs")]

    def placed(self, file: str, reading: Reading) -> Reading:
        return self._catalogue.readings[file]

    def with_roles(self, file: str, positions: Positions) -> Positions:
        if not file.endswith(VISUAL_BASIC.suffixes):
            return positions
        return self._spelling.indexed(self._catalogue.readings[file], positions)

    def resolve(self, file: str, specifier: str) -> Unit | External | None:
        if file.endswith(FSHARP.suffixes):
            return self._opens.resolve(file, specifier)
        sort, *words = specifier.split(" ")
        if not words:
            return self._directive(file, specifier)
        namespace, name, *more = words
        if file in self._roots:
            namespace = within(self._roots[file], namespace)
        if sort == "file":
            return self._view.unit(specifier.split(" ", 2)[2])
        if sort == "extension":
            return self._extension(file, namespace, name, more)
        if sort == "part":
            leading = self._leading_part(file, namespace, name)
            return None if leading == file else self._view.unit(leading)
        found = None if sort == "value" else self._type(file, namespace, name)
        if found is None:
            found = self._static_member(file, namespace, name)
        return found or (EXTERNAL if sort == "type" else None)

    def implied(self, file: str, name: str) -> tuple[Unit | External, str] | None:
        if name.count("\0") != 2:
            return None
        sort, namespace, name = name.split("\0")
        if file.endswith(FSHARP.suffixes):
            return self._opens.find(file, sort, int(namespace), name)
        if sort == "markup":
            # A markup extension may leave out the end of its name.
            longer = self._exact(file, namespace, f"{name}Extension")
            return longer if longer[1] else self._exact(file, namespace, name)
        if sort == "exact":
            return self._exact(file, namespace, name)
        namespace = within(self._roots.get(file, ""), namespace)
        if sort != "value":
            for key in (sort == "component" and self._catalogue.arities(name)) or (name,):
                if found := self._type(file, namespace, key):
                    return found, key
        if sort != "component" and (found := self._module_member(file, namespace, name)):
            return found, name
        return (EXTERNAL, "") if sort in ("type", "component") else None

    def _exact(self, file: str, namespace: str, name: str) -> tuple[Unit | External, str]:
        """A type or a namespace that is named in full."""
        project = self._projects.of[file]
        for key in self._catalogue.arities(name):
            if found := self._view.declaring(project, namespace, key):
                return self._view.unit(found), key
        return self._view.namespace(project, within(namespace, name)) or EXTERNAL, ""

    def _module_member(self, file: str, namespace: str, name: str) -> Unit | None:
        if places := self._catalogue.promoted.get(name):
            for level in self._levels(file, namespace):
                for used in (level.namespace, *level.usings):
                    if found := self._view.visible(self._projects.of[file], places.get(used, ())):
                        return self._view.unit(found[0])
        return self._static_member(file, namespace, name)

    def module_name(self, file: str) -> str:
        return self._catalogue.readings[file].notes.get("module", ("global",))[0]

    def is_builtin(self, name: str) -> bool:
        return False

    def fallback(self, unit: Unit, name: str) -> Unit | None:
        if not isinstance(unit, Namespace):
            return None
        return self._view.namespace(unit.project, f"{unit.name}.{name}".lstrip("."))

    def _leading_part(self, file: str, namespace: str, name: str) -> str:
        return self._view.declaring(self._projects.of[file], namespace, name) or file

    def _directive(self, file: str, name: str) -> Unit | External:
        project, reading = self._projects.of[file], self._catalogue.readings[file]
        directives = (*rows(reading, "local usings", 2), *rows(reading, "local statics", 2))
        inside = next((inside for inside, written in directives if written == name), "")
        namespace = self._view.namespace(project, self._view.qualify(project, inside, name))
        if namespace is not None and namespace.files:
            return namespace
        found = self._view.dotted_type(project, inside, name)
        return EXTERNAL if found is None else self._view.unit(found[0])

    def _level(self, project: Project, inside: str, usings: list[str], statics: list[str]) -> Level:
        types = (self._view.dotted_type(project, inside, name) for name in statics)
        names = [self._view.qualify(project, inside, name) for name in usings]
        return Level(inside, names, [found for found in types if found is not None])

    def _find_global_level(self, project: Project) -> Level:
        usings, statics = list(project.usings), list(project.statics)
        if "vb" in project.roots:
            statics += usings  # Visual Basic imports a type as it does a namespace.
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
        alias = self._global_aliases(project).get(name)
        is_segment = name in self._catalogue.segments
        if file in self._roots:
            inherited = rows(self._catalogue.readings[file], "inherited aliases", 2)
            alias = next((holder for it, holder in inherited if it == name), alias)
        if not (places or alias or is_segment):
            return None
        for level in self._levels(file, namespace):
            here = level.namespace
            if any(it.file == file and "file" in it.traits for it in places.get(here, ())):
                return self._view.unit(file)
            if here in places and (found := self._view.declaring(project, here, name)):
                return self._view.unit(found)
            if is_segment and self._view.namespace(project, f"{here}.{name}".lstrip(".")):
                return Namespace(".", (), self, here, project)
            if alias and not here:
                return self._view.unit(alias)
            for used in level.usings:
                if used in places and (found := self._view.declaring(project, used, name)):
                    return self._view.unit(found)
        return None

    def _static_member(self, file: str, namespace: str, name: str) -> Unit | None:
        for level in self._levels(file, namespace):
            for holder, type_name in level.statics:
                reading = self._catalogue.readings[holder]
                if name in reading.exports and any(
                    it.name == type_name and name in (it.members or ())
                    for it in reading.definitions
                ):
                    return self._view.unit(holder)
        return None

    def _extension(self, file: str, namespace: str, name: str, call: list[str]) -> Unit | None:
        """The file of the extension method that fits a receiver's written type and the call."""
        candidates = self._catalogue.extensions.get(name)
        if candidates is None or len(call) != 2:
            return None
        project, extended, count = self._projects.of[file], call[0], int(call[1])
        is_only_extension, in_scope = name not in self._catalogue.methods, list[Extension]()
        is_library_type = extended and extended not in self._catalogue.types
        # By .NET's convention, `Foo` implements `IFoo`.
        fitting = (extended, f"I{extended}", "*")
        for level in self._levels(file, namespace):
            for it in candidates:
                is_imported = it.namespace == level.namespace or it.namespace in level.usings
                if is_imported and self._projects.distance(project, it.file) is not None:
                    in_scope.append(it)
                    if is_library_type and it.extended in fitting and it.takes(count):
                        return self._view.unit(it.file)
        # With no written type, a name that only one class in scope offers can be no other's.
        files = {it.file for it in in_scope if it.takes(count)}
        is_distinct = name not in self._catalogue.plain_methods and name not in LIBRARY_METHODS
        # A library's class may implement any of a library's interfaces.
        is_wide = any(it.extended[:1] == "I" or it.extended == "object" for it in in_scope)
        if len(files) == 1 and is_distinct and (not extended or (is_library_type and is_wide)):
            return self._view.unit(files.pop())
        # A unit without files leaves the call unresolved, where it would count as external.
        return Unit(".", (), self) if in_scope and is_only_extension else None

    def key_of(self, member: Definition) -> str:
        """A generic type that is nested in another has its arity among its members."""
        return member.name + next((it for it in member.members or () if it.startswith("`")), "")

    def rivalry(self, earlier: Definition, later: Definition) -> Rivalry:
        """The parts of one class may each have an overload. Two classes' extensions are rivals."""
        return Rivalry.EARLIER if earlier.path == later.path else Rivalry.OPEN

    def sees(self, file: str, extension_file: str, name: str) -> bool:
        offers = {
            it.namespace
            for it in self._catalogue.extensions.get(name, ())
            if it.file == extension_file
        }
        namespaces = self._catalogue.readings[file].notes.get("namespaces", ()) or ("",)
        return not offers or any(
            level.namespace in offers or not offers.isdisjoint(level.usings)
            for namespace in namespaces
            for level in self._levels(file, namespace)
        )


RESOLVER = DotnetResolver
