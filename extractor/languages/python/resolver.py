"""Resolve Python's imports against the source roots that a repository implies or declares."""

import builtins
import sys
from collections.abc import Sequence

from thrice.extractor.languages.python.projects import read_layout
from thrice.extractor.linking.edits import Edit
from thrice.extractor.linking.resolver import (
    EXTERNAL,
    External,
    Repository,
    Resolver,
    Unit,
    ancestors,
    join,
    parent_of,
)
from thrice.extractor.reading.records import Reading

# The names that only some supported interpreters have, so that facts do not depend on which runs.
_REMOVED_MODULES = (
    "aifc asynchat asyncore audioop cgi cgitb chunk crypt distutils imghdr imp lib2to3 mailcap"
    " msilib nis nntplib ossaudiodev pipes smtpd sndhdr spwd sunau telnetlib uu xdrlib"
)
_MORE_BUILTINS = (
    "PythonFinalizationError WindowsError copyright credits exit help license quit __annotations__"
    " __builtins__ __class__ __debug__ __doc__ __file__ __import__ __loader__ __name__ __package__"
    " __path__ __spec__"
)
_STANDARD_LIBRARY = {name for name in sys.stdlib_module_names if name[0] != "_"}
_STANDARD_LIBRARY.update(_REMOVED_MODULES.split())
_BUILTINS = {name for name in vars(builtins) if name[0] != "_"}.union(_MORE_BUILTINS.split())
_SUFFIXES = ("/__init__.py", ".py", "/__init__.pyi", ".pyi")


class PythonResolver(Resolver):
    initializer = "__init__"
    exports_are_asked_for = True

    def __init__(self, repository: Repository) -> None:
        super().__init__(repository)
        sources = [path for path in repository.files if path.endswith((".py", ".pyi"))]
        folders = dict.fromkeys(map(parent_of, sources))
        self._folders = {above for folder in folders for above in ancestors(folder)}
        self._layout = read_layout(repository)
        self._roots: dict[str, list[str]] = {}
        self._resolved: dict[tuple[str, str], Unit | External | None] = {}

    def resolve(self, file: str, specifier: str) -> Unit | External | None:
        key = (parent_of(file), specifier)
        if key not in self._resolved:
            find = self._relative if specifier.startswith(".") else self._absolute
            self._resolved[key] = find(*key)
        found = self._resolved[key]
        # A `celery.py` that imports `celery` means the library.
        if isinstance(found, Unit) and found.path == file and file.endswith(f"{specifier}.py"):
            return found if "." in specifier else EXTERNAL
        return found

    def confines(self, edit: Edit) -> bool:
        edit.own_names.clear()
        if f"{edit.file}i" in self.repository.files:
            # Its stub is tied to each definition that both have.
            edit.names.update(it.rpartition(".")[2].partition("#")[0] for it in edit.definitions)
        if "__all__" in edit.old.notes and "__all__" in edit.new.notes:
            edit.take_names("__all__")
        return not edit.notes

    def is_loaded(self, file: str) -> bool:
        return not file.endswith(".pyi")

    def module_name(self, file: str) -> str:
        stem = file.rpartition(".")[0].removesuffix("/__init__")
        for package, folder in self._layout.packages:
            if f"{stem}/".startswith(f"{folder}/"):
                return package + stem[len(folder) :].replace("/", ".")
        above = ancestors(parent_of(file))
        packages = [folder for folder in above if folder and self._is_package(folder)]
        if packages:
            root = parent_of(packages[-1])
        else:
            root = next((folder for folder in above if folder in self._layout.roots), "")
        return stem[len(root) :].lstrip("/").replace("/", ".")

    def is_builtin(self, name: str) -> bool:
        return name in _BUILTINS

    def fallback(self, unit: Unit, name: str) -> Unit | None:
        if not unit.files:
            return self._at(join(unit.path, name))
        if unit.path.rpartition("/")[2].startswith("__init__."):
            return self._at(join(parent_of(unit.path), name))
        return None

    def passes_star(self, file: str, reading: Reading, name: str) -> bool:
        public = reading.notes.get("__all__")
        return not name.startswith("_") if public is None else name in public

    def twins(self, file: str) -> Sequence[tuple[str, str]]:
        return [(file.removesuffix("i"), "")] if file.endswith(".pyi") else ()

    def _is_package(self, folder: str) -> bool:
        files = self.repository.files
        return join(folder, "__init__.py") in files or join(folder, "__init__.pyi") in files

    def _at(self, stem: str) -> Unit | None:
        for suffix in _SUFFIXES:
            path = (stem + suffix).lstrip("/")
            if path in self.repository.files:
                return Unit(path, (path,), self)
        return Unit(stem or ".", (), self) if stem in self._folders else None

    def _relative(self, folder: str, specifier: str) -> Unit | None:
        name = specifier.lstrip(".")
        upward = "../" * (len(specifier) - len(name) - 1)
        return self._at(join(folder, upward + name.replace(".", "/")))

    def _absolute(self, folder: str, specifier: str) -> Unit | External | None:
        top, relative = specifier.partition(".")[0], specifier.replace(".", "/")
        if top in _STANDARD_LIBRARY:
            return EXTERNAL
        for package, place in self._layout.packages:
            if f"{specifier}.".startswith(f"{package}."):
                return self._at(place + relative[len(package) :])
        namespace = None
        for root in self._search_path(folder):
            start = self._at(join(root, top))
            if start is not None:
                found = self._at(join(root, relative))
                if start.files or (found is not None and found.files):
                    return found
                namespace = namespace or found
        return namespace or EXTERNAL

    def _search_path(self, folder: str) -> list[str]:
        """The folders above that lie in no package, nearest first, then other projects' roots."""
        if folder not in self._roots:
            roots: list[str] = []
            for above in ancestors(folder):
                if above and self._is_package(above):
                    roots.clear()
                else:
                    roots += [above, *self._layout.declared.get(above, ()), join(above, "src")]
            roots += self._layout.roots
            self._roots[folder] = [root for root in dict.fromkeys(roots) if root in self._folders]
        return self._roots[folder]


RESOLVER = PythonResolver
