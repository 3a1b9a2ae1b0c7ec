"""Resolve specifiers as the TypeScript compiler and Node do, among the walked files."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property

from thrice.extractor.languages.javascript.builtins import (
    GLOBALS,
    NODE_MODULES,
    NUXT_NAMES,
    VUE_TAGS,
)
from thrice.extractor.languages.javascript.names import COMPONENT, CONTROLLER
from thrice.extractor.languages.javascript.nuxt import AutoImports
from thrice.extractor.languages.javascript.packages import Packages
from thrice.extractor.languages.javascript.projects import Projects
from thrice.extractor.languages.javascript.registry import Registry
from thrice.extractor.languages.javascript.tsconfig import Configs
from thrice.extractor.linking.edits import Edit
from thrice.extractor.linking.plain import readings_of
from thrice.extractor.linking.resolver import (
    EXTERNAL,
    External,
    Repository,
    Resolver,
    Unit,
    join,
    parent_of,
)
from thrice.extractor.reading.records import Reading

_TYPED = (".ts", ".tsx", ".mts", ".cts")
_TYPED_FIRST = (".ts", ".tsx", ".d.ts", ".js", ".jsx", ".mts", ".cts", ".mjs", ".cjs", ".json")
_PLAIN_FIRST = (".js", ".jsx", ".mjs", ".cjs", ".json", ".ts", ".tsx", ".mts", ".cts", ".d.ts")
# TypeScript code names the file that the compiler will write.
_COMPILED_FROM = {
    "js": (".ts", ".tsx", ".d.ts"),
    "jsx": (".tsx", ".ts", ".d.ts"),
    "mjs": (".mts", ".d.mts"),
    "cjs": (".cts", ".d.cts"),
}
# React Native's bundler takes the file of its platform for an import that names none.
_PLATFORMS = ("native", "ios", "android", "web", "windows", "macos")
_FOR_PLATFORMS = tuple(
    f".{it}.{suffix}" for it in _PLATFORMS for suffix in ("ts", "tsx", "js", "jsx")
)
_DECLARED = {".d.ts": (".js", ".jsx"), ".d.mts": (".mjs",), ".d.cts": (".cjs",)}
_TWIN = re.compile(rf"\.d\.[mc]?ts$|\.(?:{'|'.join(_PLATFORMS)})\.[jt]sx?$")


class JavaScriptResolver(Resolver):
    keys_are_aliases = True

    def __init__(self, repository: Repository) -> None:
        super().__init__(repository)
        self._packages = Packages(repository.manifests)
        self._configs = Configs(repository.manifests, self._packages)
        self._projects = Projects(repository)
        self._auto_imports: dict[str, AutoImports] = {}
        self._resolved: dict[tuple[str, str, bool], Unit | External | None] = {}
        # Declaration files whose names are global, by the config that they fall under.
        self._globals: dict[str | None, list[Unit]] = {}
        for path, reading in readings_of(repository, (".d.ts",)).items():
            if "globals" in reading.notes:
                owner = self._configs.nearest(parent_of(path))
                self._globals.setdefault(owner, []).append(self._unit(path))

    def resolve(self, file: str, specifier: str) -> Unit | External | None:
        if not specifier:  # How a CommonJS file names its own `exports`.
            return self._unit(file)
        key = (parent_of(file), specifier, file.endswith(_TYPED))
        if key not in self._resolved:
            self._resolved[key] = self._resolve(*key)
        return self._resolved[key]

    def confines(self, edit: Edit) -> bool:
        # Nuxt knows a default export by the name of its file.
        is_alike = ("default" in edit.old.exports) == ("default" in edit.new.exports)
        return is_alike and not edit.notes

    def is_loaded(self, file: str) -> bool:
        return not file.endswith((".d.ts", ".d.mts", ".d.cts"))

    def module_name(self, file: str) -> str:
        return file.rpartition(".")[0].removesuffix(".d")

    def is_builtin(self, name: str) -> bool:
        if name.startswith(COMPONENT):
            return name.removeprefix(COMPONENT) in VUE_TAGS
        return name in GLOBALS or name.startswith(("HTML", "SVG"))

    def implied(self, file: str, name: str) -> tuple[Unit | External, str] | None:
        found = None
        if name.startswith((COMPONENT, CONTROLLER)):
            found = self._registry.find(file, name)
        if found is None and (app := self._projects.nuxt(file)):
            if app.root not in self._auto_imports:
                self._auto_imports[app.root] = AutoImports(app, self.repository.files, self.resolve)
            found = self._auto_imports[app.root].find(file, name)
            if found is None and name.removeprefix(COMPONENT) in NUXT_NAMES:
                return EXTERNAL, ""
        # A component can use itself by the name of its file.
        if found is None and f"/{file}".endswith(f"/{name[len(COMPONENT) :]}.vue"):
            found = (file, "default") if name.startswith(COMPONENT) else None
        return None if found is None else (self._unit(found[0]), found[1])

    @cached_property
    def _registry(self) -> Registry:
        return Registry(self.repository.files)

    def fallback(self, unit: Unit, name: str) -> Unit | None:
        # The default import of a CommonJS module, or of a stylesheet, is the module.
        return unit if name == "default" else None

    def passes_star(self, file: str, reading: Reading, name: str) -> bool:
        return name != "default"

    def ambient(self, file: str, stars: Sequence[Unit | External]) -> Sequence[Unit | External]:
        # `export *` passes names on without binding them here.
        return (
            self._globals.get(self._configs.nearest(parent_of(file)), ()) if self._globals else ()
        )

    def twins(self, file: str) -> Sequence[tuple[str, str]]:
        """A declaration file or a platform's file repeats the first other file of its stem."""
        if not (found := _TWIN.search(file)):
            return ()
        stem, files = file[: found.start()], self.repository.files
        endings = _DECLARED.get(found[0]) or (*_TYPED_FIRST, *_FOR_PLATFORMS)
        first = next((stem + it for it in endings if stem + it in files), file)
        return () if first == file else [(first, "")]

    def _unit(self, path: str) -> Unit:
        return Unit(path, (path,), self)

    def _resolve(self, folder: str, specifier: str, typed: bool) -> Unit | External | None:
        specifier = specifier.partition("?")[0]
        if specifier.endswith(("/$types", "/$types.js")):  # SvelteKit generates these.
            return EXTERNAL
        if specifier in (".", "..") or specifier.startswith(("./", "../")):
            path = join(folder, specifier)
            if specifier.endswith(("/", ".")):
                return self._folder(path, typed)
            return self._first([path], typed)
        if specifier in NODE_MODULES and not typed:
            return EXTERNAL
        configs = self._configs.governing(folder)
        for config in configs:
            if found := self._first(config.candidates(specifier), typed):
                return found
        aliased = self._projects.aliased(folder, specifier)
        if aliased is not None and (found := self._first([aliased], typed)):
            return found
        ours = self._packages.candidates(folder, specifier)
        if ours is not None:
            return self._first(ours, typed)
        is_alias = aliased is not None or specifier.startswith(("/", "@/", "~/"))
        return None if is_alias or any(it.claims(specifier) for it in configs) else EXTERNAL

    def _first(self, paths: Iterable[str], typed: bool) -> Unit | None:
        for path in paths:
            if found := self._file(path, typed) or self._folder(path, typed):
                return found
        return None

    def _file(self, path: str, typed: bool) -> Unit | None:
        files = self.repository.files
        stem, _, extension = path.rpartition(".")
        sources = [stem + suffix for suffix in _COMPILED_FROM.get(extension, ())]
        for candidate in (*sources, path) if typed else (path, *sources):
            if candidate in files:
                return self._unit(candidate)
        for suffix in _TYPED_FIRST if typed else _PLAIN_FIRST:
            if path + suffix in files:
                return self._unit(path + suffix)
        for ending in _FOR_PLATFORMS:
            if path + ending in files:
                return self._unit(path + ending)
        # Vue CLI and Nuxt let an import leave this suffix out.
        return self._unit(path + ".vue") if path + ".vue" in files else None

    def _folder(self, folder: str, typed: bool) -> Unit | None:
        for entry in (*self._packages.entries(folder), None):
            found = self._file(entry, typed) if entry is not None else None
            if found := found or self._file(join(entry or folder, "index"), typed):
                return found
        return None


RESOLVER = JavaScriptResolver
