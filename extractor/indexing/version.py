"""What makes results comparable: digests of the extractor's code, grammars and settings."""

from __future__ import annotations

import os
from functools import cache
from hashlib import sha256
from importlib.machinery import PathFinder

from msgspec import json

from thrice.extractor.model import limits
from thrice.extractor.model.facts import SCHEMA_VERSION
from thrice.extractor.model.language import all_languages
from thrice.extractor.sources.walk import read_bytes

_TOP = os.path.dirname(os.path.dirname(__file__))
_GRAMMAR_PACKAGES = ("tree_sitter", "tree_sitter_language_pack", "yaml")

_by_stamp: dict[bytes, str] = {}


def extractor_version() -> str:
    """It is the same wherever the same code is installed."""
    stamp = code_stamp()
    if stamp not in _by_stamp:
        digest, root = sha256(), os.fsencode(_TOP)
        for path in _code_files():
            digest.update(f"{path}\0".encode())
            digest.update(read_bytes(root, path, limits.SOURCE_BYTES) or b"")
        digest.update(_grammar_releases())
        _by_stamp[stamp] = digest.hexdigest()
    return _by_stamp[stamp]


def recall_version(stamp: bytes, version: str) -> None:
    """Take an earlier run's word for it. Reading all the code is a tenth of a small warm run."""
    if stamp == code_stamp():
        _by_stamp.setdefault(stamp, version)


@cache
def code_stamp() -> bytes:
    """Changes whenever the version does, since no program can set a file's ctime back."""
    return sha256(repr(_code_files()).encode() + _grammar_releases()).digest()


@cache
def _code_files() -> dict[str, tuple[int, ...]]:
    files: dict[str, tuple[int, ...]] = {}
    folders = [""]
    for folder in folders:
        with os.scandir(f"{_TOP}/{folder}") as found:
            entries = {entry.name: entry for entry in found}
        for name in sorted(entries):
            if name.endswith((".py", ".scm", ".toml", ".c", ".h")):
                it = entries[name].stat()
                files[folder + name] = (it.st_ctime_ns, it.st_mtime_ns, it.st_size, it.st_ino)
            elif "." not in name and name != "__pycache__" and entries[name].is_dir():
                folders.append(f"{folder}{name}/")
    return files


@cache
def _grammar_releases() -> bytes:
    # importlib.metadata would say the same, and take longer to import than a small warm run takes.
    specs = [PathFinder.find_spec(package) for package in _GRAMMAR_PACKAGES]
    sites = {os.path.dirname(os.path.dirname(it.origin)) for it in specs if it and it.origin}
    names = sorted(
        name
        for site in sites
        for name in os.listdir(site)
        if name.lower().startswith(("tree_sitter", "pyyaml")) and name.endswith(".dist-info")
    )
    return " ".join(names).encode()


def config_digest() -> str:
    """Any setting of ours that bears on facts or findings belongs here, or a baseline outlives it.

    A repository's rules do not: a baseline has a digest of each.
    """
    settings = {
        "schema_version": SCHEMA_VERSION,
        "limits": {name: value for name, value in vars(limits).items() if name.isupper()},
        "languages": [(it.name, it.suffixes, it.file_names, it.tests) for it in all_languages()],
    }
    return sha256(json.encode(settings, order="sorted")).hexdigest()
