"""Which folder an import path means, by go.mod, go.work and vendor folders."""

import re
from collections.abc import Container, Iterator

from thrice.extractor.linking.resolver import (
    EXTERNAL,
    External,
    Repository,
    ancestors,
    join,
    parent_of,
)

_WORD = re.compile(r'"[^"]*"|`[^`]*`|//.*|=>|[()]|(?:(?!//|=>)[^\s()])+')


def _directives(content: bytes) -> Iterator[list[str]]:
    """Each directive as its words, with the verb of a block put before each of its lines."""
    block: list[str] = []
    for line in content.decode().splitlines():
        words = [word.strip('"`') for word in _WORD.findall(line) if not word.startswith("//")]
        if words[-1:] == ["("]:
            block = words[:1]
        elif words == [")"]:
            block = []
        elif len(block + words) > 1:
            yield block + words


class _Manifest:
    def __init__(self, folder: str, content: bytes) -> None:
        self.name = ""
        self.uses: list[str] = []
        self.requires: list[str] = []
        # The folder that stands in for each module; None if another module does.
        self.replaces: dict[str, str | None] = {}
        for verb, first, *rest in _directives(content):
            if verb == "module":
                self.name = first
            elif verb == "use":
                self.uses.append(join(folder, first))
            elif verb == "require":
                self.requires.append(first)
            elif verb == "replace" and "=>" in rest[:-1]:
                place = rest[rest.index("=>") + 1]
                self.replaces[first] = join(folder, place) if place.startswith(".") else None


class Modules:
    def __init__(self, repository: Repository, packages: Container[str]) -> None:
        self._packages = packages
        self._modules: dict[str, _Manifest] = {}
        self._workspaces: dict[str, _Manifest] = {}
        for path, content in repository.manifests.items():
            folder, _, name = path.rpartition("/")
            if name in ("go.mod", "go.work"):
                found = self._modules if name == "go.mod" else self._workspaces
                found[folder] = _Manifest(folder, content)
        self._builds: dict[str | None, dict[str, str | None]] = {}
        self._homes: dict[str, str | None] = {}

    def import_path(self, folder: str) -> str:
        if "/vendor/" in f"/{folder}":
            return f"/{folder}".rpartition("/vendor/")[2]
        home = self._home(folder)
        if home is None:
            return folder
        name = self._modules[home].name
        return join("" if name == "std" else name, folder[len(home) :])

    def find(self, folder: str, path: str) -> str | External | None:
        """The folder of the package that code in `folder` imports by `path`."""
        if path.startswith("."):
            place = join(folder, path)
            return place if place in self._packages else None
        home = self._home(folder)
        build = self._build(home)
        is_missing = False
        for prefix in ancestors(path):
            if prefix in build:
                root = build[prefix]
                if root is None or root.startswith(".."):
                    break
                place = join(root, path[len(prefix) :])
                # A folder with a go.mod of its own is cut out of the module around it.
                if self._home(place) == self._home(root):
                    if place in self._packages:
                        return place
                    is_missing |= bool(prefix)
        for above in ancestors(folder if home is None else home):
            if (place := join(above, f"vendor/{path}")) in self._packages:
                return place
        return None if is_missing else EXTERNAL

    def _home(self, folder: str) -> str | None:
        if folder not in self._homes:
            above = (it for it in ancestors(folder) if it in self._modules)
            self._homes[folder] = next(above, None)
        return self._homes[folder]

    def _build(self, home: str | None) -> dict[str, str | None]:
        """The modules that a module is built with, each with its folder if it has one here."""
        if home in self._builds:
            return self._builds[home]
        build = self._builds[home] = {}
        if home is None:
            # Without a go.mod, the repository can still be a GOPATH.
            build[""] = "src"
            return build
        above = (self._workspaces[it] for it in ancestors(home) if it in self._workspaces)
        workspace = next(above, None)
        if workspace is not None and home not in workspace.uses:
            workspace = None
        members = [it for it in (workspace.uses if workspace else [home]) if it in self._modules]
        for member in members:
            build.update(dict.fromkeys(self._modules[member].requires))
        for member in members:
            build.update(self._modules[member].replaces)
        if workspace is not None:
            build.update(workspace.replaces)
        for member in members:
            name = self._modules[member].name
            build["" if name == "std" else name] = member
        return build


def likely_names(path: str) -> list[str]:
    """What a package outside the repository may call itself, by the usual conventions."""
    last = path.rpartition("/")[2]
    if re.fullmatch(r"v\d+", last):
        return [*likely_names(parent_of(path)), last]
    last = re.sub(r"^go-|[-.]go$|\.v\d+$", "", last)
    return [last.replace("-", ""), *re.split(r"[-.]", last)]
