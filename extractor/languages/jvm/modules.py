"""Maven's and Gradle's modules, which decide between files that declare the same name."""

import re
from functools import cached_property

from thrice.extractor.linking.resolver import Repository, ancestors, join, parent_of
from thrice.extractor.reading.elements import parse_xml

_BUILD_FILES = ("pom.xml", "build.gradle", "build.gradle.kts")
_SOURCE_SET = r"(?:(.*?)/)??src/([^/]+)/"
_MAIN_SETS = ("main", "common")
_DEPENDENCIES = ("project/dependencies/*", "project/profiles/*/dependencies/*")
_PROJECT = r"""\bproject\s?\(\s*(?:path\s*[:=]\s*)?["']([\w:.-]+)|\bprojects\.([\w.]+)"""


def _loosely(path: str) -> str:
    """Gradle spells the project in `core/data-test` as `:core:data-test` or `core.dataTest`."""
    return re.sub(r"[-_]", "", re.sub(r"[:.]", "/", path)).strip("/").lower()


class Modules:
    def __init__(self, repository: Repository) -> None:
        self._manifests = {
            path: content
            for path, content in repository.manifests.items()
            if path.rpartition("/")[2] in _BUILD_FILES
        }
        self._folders = {parent_of(path) for path in self._manifests}
        self._places: dict[str, tuple[str, str]] = {}
        self._distances: dict[str, dict[str, int]] = {}

    def nearest(self, file: str, candidates: list[str]) -> list[str]:
        """Those of the candidates that come first on the class path of `file`."""
        module, source_set = self._place(file)
        distances = self._reach(module)

        def rank(candidate: str) -> tuple[int, int, bool]:
            other, other_set = self._place(candidate)
            is_own = (other, other_set) == (module, source_set)
            order = 0 if is_own else 1 if other_set.startswith(_MAIN_SETS) else 2
            is_beside = parent_of(candidate) == parent_of(file)
            return distances.get(other, len(distances)), order, not is_beside

        ranks = [rank(candidate) for candidate in candidates]
        best = min(ranks)
        return [it for it, found in zip(candidates, ranks, strict=True) if found == best]

    def _place(self, file: str) -> tuple[str, str]:
        """A file's module and source set."""
        folder = parent_of(file)
        if folder not in self._places:
            built = next((it for it in ancestors(folder) if it in self._folders), "")
            found = re.match(_SOURCE_SET, file[len(built) :].lstrip("/"))
            self._places[folder] = (join(built, found[1] or ""), found[2]) if found else (built, "")
        return self._places[folder]

    def _reach(self, module: str) -> dict[str, int]:
        """How many dependencies away each module is that this one can see."""
        if module not in self._distances:
            distances = self._distances[module] = {module: 0}
            pending = [module]
            for current in pending:
                for other in self._dependencies.get(current, ()):
                    if other not in distances:
                        distances[other] = distances[current] + 1
                        pending.append(other)
        return self._distances[module]

    @cached_property
    def _dependencies(self) -> dict[str, list[str]]:
        artifacts: dict[str, str] = {}
        wanted: dict[str, list[str]] = {}
        projects = {_loosely(folder): folder for folder in sorted(self._folders)}
        found: dict[str, list[str]] = {}
        for path, content in self._manifests.items():
            folder = parent_of(path)
            if path.endswith(".xml"):
                pom = parse_xml(content)
                if own := pom.findtext("project/artifactId"):
                    artifacts.setdefault(own.strip(), folder)
                listed = (it for place in _DEPENDENCIES for it in pom.iterfind(place))
                wanted[folder] = [it.findtext("artifactId", "").strip() for it in listed]
                continue
            for quoted, accessor in re.findall(_PROJECT, content.decode()):
                keys = (_loosely(join(root, quoted or accessor)) for root in ancestors(folder))
                keys = (key.replace("//", "/") for key in keys)
                known = [projects[key] for key in keys if key in projects]
                found.setdefault(folder, []).extend(known[-1:])
        for folder, names in wanted.items():
            found.setdefault(folder, []).extend(artifacts[it] for it in names if it in artifacts)
        return found
