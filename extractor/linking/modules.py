"""A repository's modules, each made when it is first needed, and so each language's resolver."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from thrice.extractor.linking.aliases import AliasedModules
from thrice.extractor.linking.module_cache import ModuleCache
from thrice.extractor.linking.referents import Module
from thrice.extractor.linking.resolver import Repository, Resolver
from thrice.extractor.model.language import Language, language_of


class Modules(Mapping[str, Module]):
    """It finds a module by any of its paths, and lists it once, under the real one."""

    def __init__(self, repository: Repository) -> None:
        self.cache = ModuleCache(repository.files)
        self._repository = repository
        self._resolvers: dict[str, Resolver] = {}
        self._made: dict[str, Module | None] = {}

    def all(self) -> Mapping[str, Module]:
        """The same as a plain mapping, in which a module is found faster."""
        aliases = self._repository.aliases
        paths = (it for it in self._repository.files if it not in aliases)
        modules = {path: module for path in paths if (module := self._find(path))}
        return AliasedModules(modules, aliases) if aliases else modules

    def release(self) -> None:
        """Symbols hide from the collector, so their cycles would stay for good."""
        self.cache.unload_all()
        for module in filter(None, self._made.values()):
            module.extensions.clear()

    def resolver_of(self, language: Language) -> Resolver:
        if language.folder not in self._resolvers:
            made = language.module("resolver").RESOLVER(self._repository)
            self._resolvers[language.folder] = made
        return self._resolvers[language.folder]

    def _find(self, path: str) -> Module | None:
        if path not in self._made:
            repository, module = self._repository, None
            language = repository.claimed.get(path) or language_of(path)
            reading = repository.files.get(path) if language else None
            if language and reading is not None and not reading.skipped:
                module = Module(path, language, reading, self.resolver_of(language), self.cache)
            self._made[path] = module
        return self._made[path]

    def __getitem__(self, path: str) -> Module:
        module = self._find(self._repository.aliases.get(path, path))
        if module is None:
            raise KeyError(path)
        return module

    def __iter__(self) -> Iterator[str]:
        return iter(self.all())

    def __len__(self) -> int:
        return len(self.all())
