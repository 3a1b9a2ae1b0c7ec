"""The repository's own npm packages: workspaces, entry points, `exports` and `imports`."""

from __future__ import annotations

import re
from collections.abc import Mapping

from thrice.extractor.languages.javascript.manifests import best_pattern, parse_object
from thrice.extractor.linking.resolver import ancestors, join, parent_of
from thrice.extractor.reading.manifests import strings, table
from thrice.extractor.support.globs import matches_path

_ENTRY_FIELDS = ("source", "types", "typings", "module", "main")
_DEPENDENCY_FIELDS = ("dependencies", "devDependencies", "peerDependencies")
_BUILT = r"^(?:dist|lib|build|out|esm|cjs)/(?:(?:esm?|cjs|types|src|dev|prod)/)*"
_BUILT_SUFFIX = r"(?:\.d)?\.[cm]?[jt]sx?$"


class Packages:
    def __init__(self, manifests: Mapping[str, bytes]) -> None:
        self._documents = {
            parent_of(path): parse_object(content)
            for path, content in manifests.items()
            if path.rpartition("/")[2] == "package.json"
        }
        # For each workspace's folder, the folders of its members by name.
        self._workspaces: dict[str, dict[str, str]] = {}
        for path, content in manifests.items():
            globs = self._workspace_globs(path, content)
            if globs:
                members = self._workspaces.setdefault(parent_of(path), {})
                members.update(self._members(parent_of(path), globs))

    def _owner(self, folder: str) -> str | None:
        """The folder of the nearest package.json."""
        return next((above for above in ancestors(folder) if above in self._documents), None)

    def entries(self, folder: str) -> list[str]:
        """The paths that importing a folder may mean, by its package.json."""
        document = self._documents.get(folder, {})
        listed = [path for field in _ENTRY_FIELDS for path in strings(document.get(field))]
        return _with_sources(folder, listed)

    def candidates(self, folder: str, specifier: str) -> list[str] | None:
        """The paths that a bare specifier may mean; None if it names no package of ours."""
        owner = self._owner(folder)
        if specifier.startswith("#"):
            if owner is None:
                return None
            targets = _mapped(table(self._documents[owner].get("imports")), specifier)
            local = [target for target in targets if target.startswith(".")]
            return _with_sources(owner, local) if local else None
        parts = specifier.split("/")
        length = 2 if specifier.startswith("@") else 1
        home = self._home(folder, owner, "/".join(parts[:length]))
        if home is None:
            return None
        subpath = "/".join(parts[length:])
        exports = self._documents.get(home, {}).get("exports")
        if not any(key.startswith(".") for key in table(exports)):
            exports = {".": exports}
        found = _with_sources(home, _mapped(table(exports), f"./{subpath}".rstrip("/")))
        if subpath:
            return [*found, *_with_sources(home, [subpath]), join(home, f"src/{subpath}")]
        return [*found, *self.entries(home), join(home, "src/index"), home]

    def _home(self, folder: str, owner: str | None, name: str) -> str | None:
        if owner is not None:
            document = self._documents[owner]
            if document.get("name") == name and "exports" in document:
                return owner
            for field in _DEPENDENCY_FIELDS:
                for version in strings(table(document.get(field)).get(name)):
                    if version.startswith(("file:", "link:")) and not version.endswith("gz"):
                        return join(owner, version[len("file:") :])
        homes = (self._workspaces.get(above, {}).get(name) for above in ancestors(folder))
        return next((home for home in homes if home is not None), None)

    def _workspace_globs(self, path: str, content: bytes) -> list[str]:
        name = path.rpartition("/")[2]
        if name == "package.json":
            listed = self._documents[parent_of(path)].get("workspaces")
            return strings(table(listed).get("packages", listed))
        if name == "lerna.json":
            return strings(parse_object(content).get("packages"))
        if name == "pnpm-workspace.yaml":
            # Most workspaces need no YAML parser, which is slow to import.
            from thrice.extractor.reading.documents import Document

            return [it.text for it in Document(content).root.get("packages").items]
        return []

    def _members(self, root: str, globs: list[str]) -> dict[str, str]:
        rules = [(glob[:1] != "!", join(root, glob.lstrip("!")).split("/")) for glob in globs]
        members: dict[str, str] = {}
        for folder, document in self._documents.items():
            parts = folder.split("/")
            verdicts = [adds for adds, glob in rules if matches_path(glob, parts)]
            if verdicts and all(verdicts):
                for name in strings(document.get("name")):
                    members.setdefault(name, folder)
        return members


def _mapped(patterns: dict[str, object], key: str) -> list[str]:
    """Every target that `exports` or `imports` gives a key, under any condition, in order."""
    match = best_pattern(patterns, key)
    if match is None:
        return []
    found, pending = [], [patterns[match[0]]]
    while pending:
        target = pending.pop()
        if isinstance(target, str):
            found.append(target.replace("*", match[1]))
        elif isinstance(target, dict | list):
            pending += reversed(target.values() if isinstance(target, dict) else target)
    return found


def _with_sources(folder: str, paths: list[str]) -> list[str]:
    """Each path, then where its source would be: build output is seldom in a repository."""
    listed = [join("", path) for path in paths]
    stems = [re.sub(_BUILT_SUFFIX, "", path) for path in listed if re.match(_BUILT, path)]
    sources = [re.sub(_BUILT, prefix, stem) for prefix in ("src/", "") for stem in stems]
    return [join(folder, path) for path in (*listed, *sources)]
