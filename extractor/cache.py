"""The readings of the last run, by content. A damaged or outdated cache counts as empty."""

from __future__ import annotations

import os
from collections.abc import Mapping
from functools import cache
from hashlib import sha256
from importlib.machinery import PathFinder
from typing import Final

from thrice.extractor.output import OutputFolder

CACHE_FILE: Final = "readings.cache"

_KEY_BYTES = 32
_LENGTH_BYTES = 4
_GRAMMAR_PACKAGES = ("tree_sitter", "tree_sitter_language_pack")


@cache
def extractor_version() -> str:
    """A digest of the extractor's code and queries, and of the versions of its grammars."""
    digest = sha256()
    top = os.path.dirname(__file__)
    for folder, folders, names in os.walk(top):
        folders[:] = sorted(name for name in folders if name != "__pycache__")
        for name in sorted(names):
            if name.endswith((".py", ".scm", ".toml")):
                with open(os.path.join(folder, name), "rb") as stream:
                    digest.update(f"{folder[len(top) :]}/{name}\0".encode() + stream.read())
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
        if name.startswith("tree_sitter") and name.endswith(".dist-info")
    )


def load_cache(output: OutputFolder) -> dict[bytes, bytes]:
    """Encoded readings by key. The file is a run of (key, length, reading), then a checksum."""
    entries = {}
    checksum = sha256(extractor_version().encode())
    stream = output.open(CACHE_FILE)
    if stream is None:
        return {}
    with stream:
        size = os.fstat(stream.fileno()).st_size
        while len(head := stream.read(_KEY_BYTES + _LENGTH_BYTES)) > _KEY_BYTES:
            length = int.from_bytes(head[_KEY_BYTES:], "big")
            reading = entries[head[:_KEY_BYTES]] = stream.read(min(length, size))
            checksum.update(head)
            checksum.update(reading)
    return entries if head == checksum.digest() else {}


def save_cache(output: OutputFolder, entries: Mapping[bytes, bytes]) -> None:
    checksum = sha256(extractor_version().encode())
    with output.replace(CACHE_FILE) as stream:
        for key, reading in entries.items():
            record = key + len(reading).to_bytes(_LENGTH_BYTES, "big") + reading
            checksum.update(record)
            stream.write(record)
        stream.write(checksum.digest())
