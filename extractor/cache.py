"""The readings of the last run, by content. A damaged or outdated cache counts as empty."""

from __future__ import annotations

import os
from collections.abc import Iterable
from functools import cache
from hashlib import sha256
from importlib.machinery import PathFinder
from typing import BinaryIO, Final

from thrice.extractor import limits
from thrice.extractor.output import OutputFolder
from thrice.extractor.walk import read_bytes

CACHE_FILE: Final = "readings.cache"

_KEY_BYTES = 32
_LENGTH_BYTES = 4
_GRAMMAR_PACKAGES = ("tree_sitter", "tree_sitter_language_pack", "yaml")


@cache
def extractor_version() -> str:
    """A digest of the extractor's code and queries, and of the versions of its grammars."""
    digest = sha256()
    top, folders = os.path.dirname(__file__), [""]
    root = os.fsencode(top)
    for folder in folders:
        for name in sorted(os.listdir(f"{top}/{folder}")):
            path = folder + name
            if name.endswith((".py", ".scm", ".toml")):
                digest.update(f"{path}\0".encode())
                digest.update(read_bytes(root, path, limits.SOURCE_BYTES) or b"")
            elif "." not in name and name != "__pycache__" and os.path.isdir(f"{top}/{path}"):
                folders.append(f"{path}/")
    digest.update(" ".join(_grammar_releases()).encode())
    return digest.hexdigest()


def _grammar_releases() -> list[str]:
    # importlib.metadata would say the same, and take longer to import than a small warm run takes.
    specs = [PathFinder.find_spec(package) for package in _GRAMMAR_PACKAGES]
    sites = {os.path.dirname(os.path.dirname(it.origin)) for it in specs if it and it.origin}
    return sorted(
        name
        for site in sites
        for name in os.listdir(site)
        if name.lower().startswith(("tree_sitter", "pyyaml")) and name.endswith(".dist-info")
    )


class Cache:
    """Encoded readings by key. They stay in the file, which can be larger than memory.

    The file is a run of (key, length, reading), then a checksum.
    """

    def __init__(self, output: OutputFolder) -> None:
        self._output = output
        self._stream = output.open(CACHE_FILE)
        # The offset and the length of each reading.
        self.places = {} if self._stream is None else _verified_places(self._stream)

    def __getitem__(self, key: bytes) -> bytes:
        assert self._stream is not None
        offset, length = self.places[key]
        return os.pread(self._stream.fileno(), length, offset)

    def replace(self, entries: Iterable[tuple[bytes, bytes]]) -> None:
        """Keep only these. The old readings can be had until the last entry has come."""
        checksum, places, size = sha256(extractor_version().encode()), {}, 0
        with self._output.replace(CACHE_FILE) as stream:
            for key, reading in entries:
                record = key + len(reading).to_bytes(_LENGTH_BYTES, "big") + reading
                checksum.update(record)
                size += stream.write(record)
                places[key] = (size - len(reading), len(reading))
            stream.write(checksum.digest())
        self.close()
        self._stream, self.places = self._output.open(CACHE_FILE), places

    def close(self) -> None:
        if self._stream is not None:
            self._stream.close()


def _verified_places(stream: BinaryIO) -> dict[bytes, tuple[int, int]]:
    checksum, places, offset = sha256(extractor_version().encode()), {}, 0
    size = os.fstat(stream.fileno()).st_size
    while len(head := stream.read(_KEY_BYTES + _LENGTH_BYTES)) > _KEY_BYTES:
        length = min(int.from_bytes(head[_KEY_BYTES:], "big"), size)
        checksum.update(head)
        checksum.update(stream.read(length))
        places[head[:_KEY_BYTES]] = (offset + len(head), length)
        offset += len(head) + length
    return places if head == checksum.digest() else {}
