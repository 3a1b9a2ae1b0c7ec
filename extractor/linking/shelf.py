"""Bound the memory of linking, by unloading files that are loaded again when they are needed."""

from __future__ import annotations

from collections.abc import Mapping

from thrice.extractor import limits
from thrice.extractor.linking.meanings import Meaning, Module
from thrice.extractor.linking.resolver import Unit
from thrice.extractor.reading.records import Reading

# Roughly what each takes once it is decoded and linked.
_DEFINITION_BYTES = 700
_BYTES_PER_PACKED_TERM_BYTE = 8


class Shelf:
    def __init__(self, files: Mapping[str, Reading | None]) -> None:
        self.files = files
        # What units export. It goes with the modules, since it holds their symbols.
        self.exported: dict[tuple[Unit, str], Meaning] = {}
        # Those whose symbols know something that loading them again would not bring back.
        self.kept: set[Module] = set()
        self._loaded: list[Module] = []
        self._size = 0

    def add(self, module: Module, reading: Reading) -> None:
        if self._size > limits.LOADED_BYTES:
            self._unload_all()
        self._loaded.append(module)
        self._size += (
            len(reading.definitions) * _DEFINITION_BYTES
            + len(reading.terms) * _BYTES_PER_PACKED_TERM_BYTE
            + len(reading.uses)
        )

    def _unload_all(self) -> None:
        for module in self._loaded:
            if module not in self.kept:
                for symbol in filter(None, module.symbols):
                    symbol.lineage = None  # It holds the symbol itself.
                del module.reading, module.terms, module.meanings, module.symbols
                module.__class__ = _Unloaded
        self.exported.clear()
        self._loaded, self._size = [], 0


class _Unloaded(Module):
    """A class of its own, because having `__getattr__` slows every access to an attribute."""

    __slots__ = ()

    def __getattr__(self, name: str) -> object:
        module: Module = self
        module.__class__ = Module
        module.load(module.shelf.files[module.path] or Reading())
        return getattr(module, name)
