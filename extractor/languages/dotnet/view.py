"""The namespaces and types that a project can see, whichever .NET language declares them."""

from collections.abc import Iterable
from functools import cache

from thrice.extractor.languages.dotnet.catalogue import Catalogue, outwards, rows
from thrice.extractor.languages.dotnet.projects import Project, Projects
from thrice.extractor.linking.resolver import Resolver, Unit, parent_of


class Namespace(Unit, frozen=True):
    """As much of a namespace as one project can see."""

    name: str
    project: Project


class View:
    def __init__(self, resolver: Resolver, projects: Projects, catalogue: Catalogue) -> None:
        self.resolver = resolver
        self.projects = projects
        self.catalogue = catalogue
        self.namespace = cache(self._find_namespace)
        self.declaring = cache(self._find_declaring)

    def unit(self, file: str) -> Unit:
        return Unit(file, (file,), self.resolver)

    def visible(self, project: Project, files: Iterable[str]) -> list[str]:
        """Those that the project can see, nearest first."""
        ranked = [(self.projects.distance(project, file), file) for file in files]
        return [file for _, file in sorted(it for it in ranked if it[0] is not None)]

    def _find_namespace(self, project: Project, name: str) -> Namespace | None:
        catalogue = self.catalogue
        files = self.visible(project, catalogue.files.get(name, ()))
        inner = files or self.visible(project, catalogue.below.get(name, ()))
        if not inner:
            return None
        folder = min(map(parent_of, inner), key=lambda it: it.count("/"))
        # The leading part of a partial type has to come before the others.
        files.sort(key=lambda file: not self._leads(project, file))
        return Namespace(folder or ".", tuple(files), self.resolver, name, project)

    def _leads(self, project: Project, file: str) -> bool:
        reading = self.catalogue.readings[file]
        return not reading.extensions or all(
            self.declaring(project, namespace, name) == file
            for namespace, name, _ in rows(reading, "types", 3)
        )

    def _find_declaring(self, project: Project, namespace: str, name: str) -> str | None:
        """The file of a type; for a partial one, of the part that stands for all."""
        ranked = [
            (hops, "derived" not in it.traits, "markup" in it.traits, len(it.file), it.file)
            for it in self.catalogue.types.get(name, {}).get(namespace, ())
            if (hops := self.projects.distance(project, it.file)) is not None
            and "file" not in it.traits
        ]
        return min(ranked)[-1] if ranked else None

    def qualify(self, project: Project, inside: str, name: str) -> str:
        """The full name of the namespace that a directive within `inside` means."""
        names = (f"{outer}.{name}" for outer in outwards(inside)[:-1])
        return next((it for it in names if self.namespace(project, it)), name)

    def dotted_type(self, project: Project, inside: str, dotted: str) -> tuple[str, str] | None:
        for outer in outwards(inside):
            words = f"{outer}.{dotted}".lstrip(".").split(".")
            for count in range(len(words) - 1, outer.count(".") + bool(outer) - 1, -1):
                if file := self.declaring(project, ".".join(words[:count]), words[count]):
                    return file, words[-1].partition("`")[0]
        return None
