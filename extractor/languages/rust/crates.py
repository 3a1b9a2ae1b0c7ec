"""The tree of modules that `mod` declarations grow from each crate root."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec import Struct

from thrice.extractor.languages.rust.cargo import Package, read_packages
from thrice.extractor.linking.plain import readings_of
from thrice.extractor.linking.resolver import Repository, ancestors, join, parent_of
from thrice.extractor.reading.records import Reading

# A member that no source can spell. A method has it if it implements a trait's.
FROM_TRAIT = "(trait"


class Crate(Struct, eq=False):
    package: Package | None
    # None for a file that no crate root leads to.
    root: Module | None = None
    # The files that define each macro, and those that other crates can use.
    macros: dict[str, list[Module]] = {}
    exported_macros: dict[str, str] = {}


class Module(Struct, eq=False):
    file: str
    name: str
    crate: Crate
    parent: Module | None
    # Where the files of its submodules are.
    folder: str
    is_inline: bool = False
    # Whether `#[macro_use]` lends its macros to its parent.
    lends_macros: bool = False
    # None for a submodule whose file is missing.
    children: dict[str, Module | None] = {}

    def is_within(self, other: Module) -> bool:
        module: Module | None = self
        while module is not None and module is not other:
            module = module.parent
        return module is not None


def pairs(reading: Reading, key: str) -> Iterator[tuple[str, str]]:
    fields = reading.notes.get(key, ())
    return zip(fields[::2], fields[1::2], strict=True)


class Crates:
    def __init__(self, repository: Repository) -> None:
        self.packages = read_packages(repository)
        self.readings = readings_of(repository, (".rs",))
        self.modules: dict[str, Module] = {}
        # For a file that is a module in some builds, the file that is that module in others.
        self.twins: dict[str, str] = {}
        owners = {file: self._owner(file) for file in self.readings}
        for package in self.packages.values():
            self._plant(package.library, package, package.library_name)
        for package in self.packages.values():
            for file in package.listed:
                self._plant(file, package, _crate_name(file, package))
        # A file that another declares as its module is no root, wherever it lies.
        declaring = sorted(owners, key=lambda it: "file_modules" not in self.readings[it].notes)
        for file in declaring:
            owner = owners[file]
            if owner.has_root(file) if owner else file.rpartition("/")[2] in ("lib.rs", "main.rs"):
                self._plant(file, owner, _crate_name(file, owner))
        for file in sorted(declaring, key=lambda it: it.removesuffix("/mod.rs").count("/")):
            name = file.removesuffix(".rs").removesuffix("/mod").replace("/", ".")
            self._plant(file, owners[file], name, is_root=False)

    def _owner(self, file: str) -> Package | None:
        above = ancestors(parent_of(file))
        return next((self.packages[it] for it in above if it in self.packages), None)

    def _plant(self, file: str, package: Package | None, name: str, is_root: bool = True) -> None:
        if file in self.modules or file not in self.readings:
            return
        folder = parent_of(file) if is_root else _folder_of(file)
        module = self.modules[file] = Module(file, name, Crate(package), None, folder)
        module.crate.root = module if is_root else None
        pending = [module]
        while pending:
            pending += reversed(self._grow(pending.pop()))

    def _grow(self, module: Module) -> list[Module]:
        """Attach what one file declares, and return the modules whose files are still to read."""
        reading, crate = self.readings[module.file], module.crate
        for name in reading.notes.get("exported_macros", ()):
            crate.exported_macros.setdefault(name, module.file)
        for name in reading.notes.get("macros", ()):
            crate.macros.setdefault(name, []).append(module)
        inline, grown = {"": module}, []
        for path, place in pairs(reading, "inline_modules"):
            above, _, name = path.rpartition("::")
            parent = inline.get(above, module)
            start = parent.folder if above or not place else parent_of(module.file)
            folder = join(start, place or name.removeprefix("r#"))
            inline[path] = Module(module.file, f"{parent.name}.{name}", crate, parent, folder, True)
            parent.children.setdefault(name, inline[path])
        for path, place in pairs(reading, "file_modules"):
            above, _, name = path.rpartition("::")
            parent = inline.get(above, module)
            if place:
                files = [join(parent.folder if above else parent_of(module.file), place)]
            else:
                stem = join(parent.folder, name.removeprefix("r#"))
                files = [f"{stem}.rs", f"{stem}/mod.rs"]
            file = next((it for it in files if it in self.readings), "")
            if file and file not in self.modules:
                folder = parent_of(file) if place else _folder_of(file)
                child = Module(file, f"{parent.name}.{name}", crate, parent, folder)
                child.lends_macros = path in reading.notes.get("macro_use", ())
                self.modules[file] = child
                grown.append(child)
            if (first := parent.children.get(name)) is None:
                parent.children[name] = self.modules.get(file)
            elif file and file != first.file and not first.is_inline:
                self.twins[file] = first.file
        return grown


def _folder_of(file: str) -> str:
    return parent_of(file) if f"/{file}".endswith("/mod.rs") else file.removesuffix(".rs")


def _crate_name(file: str, package: Package | None) -> str:
    *_, folder, stem = f"/{file}".removesuffix(".rs").split("/")
    if stem not in ("main", "lib"):
        return stem.replace("-", "_")
    if folder in ("src", ""):
        return package.library_name if package else "crate"
    return folder.replace("-", "_")
