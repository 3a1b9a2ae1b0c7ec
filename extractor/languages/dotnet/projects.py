"""What MSBuild's project files say: which sources each project can see, and its own usings."""

from __future__ import annotations

import re
from fnmatch import translate

from msgspec import Struct

from thrice.extractor.linking.resolver import Repository, ancestors, join, parent_of
from thrice.extractor.reading.elements import parse_xml

_ITEMS = ("ProjectReference", "Using", "Import", "Compile")
_SHARED_SETTINGS = "Directory.Build.props"
_PROJECT_FILES = (".csproj", ".fsproj", ".vbproj")


class Project(Struct, eq=False):
    folder: str = ""
    # The root namespace, by the project file's language: `cs`, `fs` or `vb`.
    roots: dict[str, str] = {}
    references: list[Project] = []
    # Sources that it compiles from outside its folder.
    linked: set[str] = set()
    # The position of each source that it lists. In F#, a file sees only those before it.
    order: dict[str, int] = {}
    usings: list[str] = []
    statics: list[str] = []
    files: list[str] = []


class Projects:
    def __init__(self, repository: Repository, sources: list[str]) -> None:
        self._manifests = repository.manifests
        self._sources = sources
        paths = [path for path in repository.manifests if path.endswith(_PROJECT_FILES)]
        # Project files in one folder compile the same sources.
        self._by_folder = {parent_of(path): Project(parent_of(path)) for path in paths}
        self._by_name: dict[str, list[str]] = {}
        for path in paths:
            self._by_name.setdefault(path.rpartition("/")[2], []).append(path)
        for path in paths:
            self._read(path)
        self._reach: dict[Project, dict[Project, int]] = {}
        self._loose = Project(references=list(self._by_folder.values()))
        self.of = {file: self._owner(file) for file in sources}
        for file, project in self.of.items():
            project.files.append(file)

    def distance(self, project: Project, file: str) -> int | None:
        """How many references away a source is; None if the project cannot see it."""
        reach = self._reach.get(project) or self._explore(project)
        if file in project.linked:
            return 0
        found = reach.get(self.of[file])
        if found is None:
            return next((hops for it, hops in reach.items() if file in it.linked), None)
        return found

    def _explore(self, project: Project) -> dict[Project, int]:
        reach, pending = {project: 0}, [project]
        for current in pending:
            for other in current.references:
                if other not in reach:
                    reach[other] = reach[current] + 1
                    pending.append(other)
        self._reach[project] = reach
        return reach

    def _owner(self, file: str) -> Project:
        for folder in ancestors(parent_of(file)):
            if folder in self._by_folder:
                return self._by_folder[folder]
        return self._loose

    def _read(self, path: str) -> None:
        folder = parent_of(path)
        project = self._by_folder[folder]
        shared = [join(above, _SHARED_SETTINGS) for above in ancestors(folder)]
        name, _, suffix = path.rpartition("/")[2].rpartition(".")
        root = name
        for manifest in [*[it for it in shared if it in self._manifests][:1], path]:
            document = parse_xml(self._manifests[manifest])
            if (stated := document.findtext(".//RootNamespace")) is not None:
                root = stated.strip().replace("$(MSBuildProjectName)", name)
            for item in (it for it in document.iter() if it.tag in _ITEMS):
                for value in filter(None, item.get("Include", "").replace("\\", "/").split(";")):
                    place = _locate(value.strip(), folder, parent_of(manifest))
                    if item.tag == "Compile":
                        for file in self._matching(place):
                            project.linked.add(file)
                            project.order.setdefault(file, len(project.order))
                    elif item.tag == "ProjectReference":
                        project.references += self._referenced(place)
                    elif "Alias" not in item.attrib:
                        is_static = item.get("Static", "").lower() == "true"
                        (project.statics if is_static else project.usings).append(value.strip())
        project.roots[suffix[:2]] = re.sub(r"[^\w.]", "_", name if "$(" in root else root)

    def _referenced(self, place: str) -> list[Project]:
        named = self._by_name.get(place.rpartition("/")[2], [])
        # What a property holds is unknown, but only one project may have this file name.
        if "$(" in place and len(named) == 1:
            place = named[0]
        return [self._by_folder[parent_of(place)]] if place in named else []

    def _matching(self, place: str) -> list[str]:
        if "*" not in place and "$(" not in place:
            return [place]
        pattern = re.sub(r".*\$\([^)]*\)/?", "*", place).replace("**/", "*")
        return list(filter(re.compile(translate(pattern)).match, self._sources))


def _locate(value: str, project_folder: str, manifest_folder: str) -> str:
    rest = value.removeprefix("$(MSBuildThisFileDirectory)")
    return join(project_folder if rest == value else manifest_folder, rest)
