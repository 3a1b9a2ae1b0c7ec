"""What `tsconfig.json` and `jsconfig.json` say about where bare specifiers lead."""

from __future__ import annotations

from collections.abc import Mapping

from msgspec import Struct

from thrice.extractor.languages.javascript.manifests import best_pattern, parse_object
from thrice.extractor.languages.javascript.packages import Packages
from thrice.extractor.linking.resolver import ancestors, join, parent_of
from thrice.extractor.reading.manifests import items, strings, table

_EXTENDS_DEPTH = 32


class Config(Struct, frozen=True, kw_only=True):
    base_url: str | None = None
    paths: dict[str, object] | None = None
    # Without a `baseUrl`, paths start at the file that lists them.
    paths_folder: str = ""

    def candidates(self, specifier: str) -> list[str]:
        found = []
        if self.paths and (match := best_pattern(self.paths, specifier)):
            start = self.paths_folder if self.base_url is None else self.base_url
            found = [join(start, it.replace("*", match[1])) for it in strings(self.paths[match[0]])]
        return found if self.base_url is None else [*found, join(self.base_url, specifier)]

    def claims(self, specifier: str) -> bool:
        """Whether an alias, and not a catch-all, says that the specifier is the project's own."""
        match = best_pattern(self.paths or (), specifier)
        if match is None or match[0] == "*":
            return False
        return not any("node_modules" in path for path in self.candidates(specifier))


class Configs:
    def __init__(self, manifests: Mapping[str, bytes], packages: Packages) -> None:
        self._manifests = manifests
        self._packages = packages
        self._loaded: dict[str, Config] = {}
        self._nearest: dict[str, str | None] = {}
        self._governing: dict[str, list[Config]] = {}

    def nearest(self, folder: str) -> str | None:
        if folder not in self._nearest:
            paths = (
                f"{above}/{name}".lstrip("/")
                for above in ancestors(folder)
                for name in ("tsconfig.json", "jsconfig.json")
            )
            self._nearest[folder] = next((it for it in paths if it in self._manifests), None)
        return self._nearest[folder]

    def governing(self, folder: str) -> list[Config]:
        """The nearest config, then those that it refers to in its own folder."""
        path = self.nearest(folder)
        if path is None:
            return []
        if path not in self._governing:
            # Configs can extend each other, so what was loaded for another is not kept.
            self._loaded.clear()
            self._governing[path] = [self._load(it, 0) for it in self._with_references(path)]
        return self._governing[path]

    def _with_references(self, path: str) -> list[str]:
        listed = items(parse_object(self._manifests[path]).get("references"))
        folder = parent_of(path)
        named = [join(folder, it) for entry in listed for it in strings(table(entry).get("path"))]
        return [path, *(it for it in named if it in self._manifests and parent_of(it) == folder)]

    def _load(self, path: str, depth: int) -> Config:
        if path in self._loaded or depth > _EXTENDS_DEPTH:
            return self._loaded.get(path, Config())
        self._loaded[path] = Config()  # A config that extends itself finds this.
        document, folder = parse_object(self._manifests[path]), parent_of(path)
        parents = [self._locate(folder, name) for name in strings(document.get("extends"))]
        layers = [self._load(parent, depth + 1) for parent in parents if parent is not None]
        layers.append(_own_options(table(document.get("compilerOptions")), folder))
        base_url = next((it.base_url for it in reversed(layers) if it.base_url is not None), None)
        lister = next((it for it in reversed(layers) if it.paths is not None), layers[-1])
        config = Config(base_url=base_url, paths=lister.paths, paths_folder=lister.paths_folder)
        self._loaded[path] = config
        return config

    def _locate(self, folder: str, name: str) -> str | None:
        if name.startswith("."):
            stems = [join(folder, name)]
        else:
            stems = self._packages.candidates(folder, name) or []
        paths = (it for stem in stems for it in (stem, f"{stem}.json", join(stem, "tsconfig.json")))
        return next((path for path in paths if path in self._manifests), None)


def _own_options(options: dict[str, object], folder: str) -> Config:
    base_url = options.get("baseUrl")
    return Config(
        base_url=join(folder, base_url) if isinstance(base_url, str) else None,
        paths=table(options["paths"]) if "paths" in options else None,
        paths_folder=folder,
    )
