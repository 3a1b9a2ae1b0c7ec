"""Say where a `package:` URI leads, by the pubspec.yaml files of the repository."""

import re
from collections.abc import Mapping

from thrice.extractor.linking.extended import shared_depth
from thrice.extractor.linking.resolver import ancestors, join, parent_of

_NAME = re.compile(r"""^name[ \t]*:[ \t]*["']?(\w+)""", re.MULTILINE)
# Both `name:` above an indented `path: x`, and `name: {path: x}`.
_PATH = re.compile(r"""^[ \t]+(\w+):[\s{]{1,80}path:[ \t]*["']?([^\s"'}#,]+)""", re.MULTILINE)


class Packages:
    def __init__(self, manifests: Mapping[str, bytes]) -> None:
        self.names: dict[str, str] = {}
        self._roots: dict[str, list[str]] = {}
        self._paths: dict[str, dict[str, str]] = {}
        self._holders: dict[str, str | None] = {}
        for path, content in manifests.items():
            if path.rpartition("/")[2] == "pubspec.yaml":
                text, root = content.decode(), parent_of(path)
                if found := _NAME.search(text):
                    self.names[root] = found[1]
                    self._roots.setdefault(found[1], []).append(root)
                    self._paths[root] = {name: join(root, it) for name, it in _PATH.findall(text)}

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
