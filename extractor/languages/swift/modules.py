"""Say which module each Swift file belongs to."""

import re
from collections.abc import Iterable

from msgspec import Struct

from thrice.extractor.languages.swift.packages import Target, read_manifest
from thrice.extractor.linking.extended import shared_depth
from thrice.extractor.linking.resolver import Repository, ancestors, join, parent_of

_MANIFEST = re.compile(r"Package(?:@swift-[\d.]+)?\.swift")
_NOT_IN_NAMES = re.compile(r"\W")


class Module(Struct, eq=False):
    name: str
    folder: str
    # The folder of its package or project.
    root: str
    # None if no manifest declares it.
    target: Target | None
    files: list[str]


class Modules:
    def __init__(self, repository: Repository, files: Iterable[str]) -> None:
        self.of: dict[str, Module] = {}
        self._named: dict[str, list[Module]] = {}
        self._declared: dict[str, list[Module]] = {}
        self._guessed: dict[str, Module] = {}
        # For each package, whether it depends on no other by its path.
        self._is_closed: dict[str, bool] = {}
        self._roots = {""}
        folders = {parent_of(path) for path in repository.files}
        self._roots.update(parent_of(it) for it in folders if it.endswith(".xcodeproj"))
        folders = {above for folder in folders for above in ancestors(folder)}
        for path, content in repository.manifests.items():
            if path.rpartition("/")[2] == "Package.swift":
                self._add_package(parent_of(path), content.decode("utf-8", "replace"), folders)
        for file in files:
            module = self.of[file] = self._module_of(file)
            module.files.append(file)

    def _add_package(self, root: str, text: str, folders: set[str]) -> None:
        manifest = read_manifest(text)
        self._roots.add(root)
        self._is_closed[root] = not manifest.has_local_dependencies
        for target in manifest.targets:
            paths = (join(root, path) for path in target.paths)
            folder = next((path for path in paths if path in folders), None)
            if folder is not None:
                module = self._add(target.name, folder, root, target)
                self._declared.setdefault(folder, []).append(module)

    def _add(self, name: str, folder: str, root: str, target: Target | None) -> Module:
        module = Module(_NOT_IN_NAMES.sub("_", name), folder, root, target, [])
        self._named.setdefault(module.name, []).append(module)
        return module

    def _module_of(self, file: str) -> Module:
        if _MANIFEST.fullmatch(file.rpartition("/")[2]):
            return Module("Package", file, file, None, [])
        above = ancestors(parent_of(file))
        for folder in above:
            for module in self._declared.get(folder, ()):
                if _holds(module, file):
                    return module
        root = next(folder for folder in above if folder in self._roots)
        steps = file[len(root) :].lstrip("/").split("/")[:-1]
        depth = 2 if steps[:1] in (["Sources"], ["Tests"]) and root in self._is_closed else 1
        folder = join(root, "/".join(steps[:depth]))
        if folder not in self._guessed:
            name = folder.rpartition("/")[2] or "main"
            self._guessed[folder] = self._add(name, folder, root, None)
        return self._guessed[folder]

    def imported(self, importer: Module, name: str) -> Module | None:
        """The module of this name that is nearest to the importer, a declared one if any is."""
        found = [it for it in self._named.get(name, ()) if it is not importer]
        if importer.target is not None:
            # A package reaches no other in the repository unless it names a path to one.
            is_closed = self._is_closed[importer.root]
            found = [
                it for it in found if it.root == importer.root or (it.target and not is_closed)
            ]
            # A product of another package may be named like a target that this one does not use.
            if name in importer.target.products:
                found = [it for it in found if it.root != importer.root]

        def nearness(module: Module) -> tuple[bool, bool, int]:
            shared = shared_depth(module.folder, importer.folder)
            return module.target is not None, module.root == importer.root, shared

        return max(found, key=nearness, default=None)


def _holds(module: Module, file: str) -> bool:
    def is_under(paths: tuple[str, ...]) -> bool:
        return any(f"{file}/".startswith(f"{join(module.folder, it)}/".lstrip("/")) for it in paths)

    target = module.target
    return bool(target and not is_under(target.exclude) and is_under(target.sources or (".",)))
