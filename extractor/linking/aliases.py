"""A file that a symbolic link leads to is one module, whichever of its paths names it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from msgspec.structs import force_setattr

from thrice.extractor.linking.referents import Module
from thrice.extractor.model.facts import Fact, ImportFact


class AliasedModules(dict[str, Module]):
    """Finds a module by any of its paths, and lists it once, under the real one."""

    def __init__(self, modules: Mapping[str, Module], aliases: Mapping[str, str]) -> None:
        super().__init__(modules)
        self._real = aliases

    def __missing__(self, path: str) -> Module:
        return self[self._real[path]]

    def __contains__(self, path: Any) -> bool:
        return super().__contains__(self._real.get(path, path))

    def get(self, path: str, default: Any = None) -> Any:
        return super().get(self._real.get(path, path), default)


def use_real_paths(facts: list[Fact], aliases: Mapping[str, str]) -> None:
    """A resolver answers an import with the path that it followed."""
    for fact in facts:
        if type(fact) is ImportFact and fact.target and fact.target in aliases:
            force_setattr(fact, "target", aliases[fact.target])
