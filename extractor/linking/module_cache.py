"""Bound the memory of linking, by unloading files that are loaded again when they are needed."""

from __future__ import annotations

from collections.abc import Mapping

from thrice.extractor.linking.referents import UNSETTLED, Lineage, Module, Referent
from thrice.extractor.linking.resolver import Unit
from thrice.extractor.model import limits
from thrice.extractor.reading.records import Reading

# Roughly what each takes once it is decoded and linked.
_DEFINITION_BYTES = 700
_BYTES_PER_PACKED_TERM_BYTE = 8


class ModuleCache:
    def __init__(self, files: Mapping[str, Reading | None]) -> None:
        self.files = files
        # What units export and what symbols inherit from, each with how deep its search went. They
        # hold the modules' symbols, so they are cleared when those are unloaded.
        self.exported: dict[tuple[Unit, str], tuple[Referent, int]] = {}
        self.lineages: dict[str, tuple[Lineage, int]] = {}
        self._loaded: list[Module] = []
        self._size = 0

    def add(self, module: Module, reading: Reading) -> None:
        if self._size > limits.LOADED_BYTES:
            self.unload_all()
        self._loaded.append(module)
        self._size += (
            len(reading.definitions) * _DEFINITION_BYTES
            + len(reading.terms) * _BYTES_PER_PACKED_TERM_BYTE
        )

    def unload_all(self) -> None:
        for module in self._loaded:
            del module.reading, module.terms, module.referents, module.symbols
            if UNSETTLED not in module.heights:
                module.heights = bytearray()
            module.__class__ = _Unloaded
        self.exported.clear()
        self.lineages.clear()
        self._loaded, self._size = [], 0


class _Unloaded(Module):
    """A class of its own, because having `__getattr__` slows every access to an attribute."""

    __slots__ = ()

    def __getattr__(self, name: str) -> object:
        module: Module = self
        module.__class__ = Module
        module.load(module.loader.files[module.path] or Reading())
        return getattr(module, name)
