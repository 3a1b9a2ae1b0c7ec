"""Say where a `package:` URI leads, by the pubspec.yaml files of the repository."""

from collections.abc import Mapping

from thrice.extractor.linking.extended import shared_depth
from thrice.extractor.linking.resolver import ancestors, join, parent_of
from thrice.extractor.reading.documents import Document


class Packages:
    def __init__(self, manifests: Mapping[str, bytes]) -> None:
        self.names: dict[str, str] = {}
        self._roots: dict[str, list[str]] = {}
        self._paths: dict[str, dict[str, str]] = {}
        self._holders: dict[str, str | None] = {}
        for path, content in manifests.items():
            if path.rpartition("/")[2] == "pubspec.yaml":
                pubspec, root = Document(content).root, parent_of(path)
                if name := pubspec.get("name").text:
                    self.names[root] = name
                    self._roots.setdefault(name, []).append(root)
                    self._paths[root] = {
                        package.text: join(root, source.get("path").text)
                        for _, section in pubspec.entries()
                        for package, source in section.entries()
                        if source.has("path")
                    }

    def holding(self, file: str) -> str | None:
        """The folder of the package that a file is in."""
        folder = parent_of(file)
        if folder not in self._holders:
            self._holders[folder] = next((it for it in ancestors(folder) if it in self.names), None)
        return self._holders[folder]

    def root(self, file: str, name: str) -> str | None:
        """The file's own package, the one it names a path to, or else the nearest of this name."""
        roots = self._roots.get(name)
        if roots is None or len(roots) == 1:
            return roots[0] if roots else None
        own = self.holding(file)
        if own is not None:
            for chosen in (own, self._paths[own].get(name)):
                if chosen in roots:
                    return chosen
        return max(roots, key=lambda it: shared_depth(it, file))
