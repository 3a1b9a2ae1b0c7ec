"""What makes results comparable: digests of the extractor's code, grammars and settings."""

from __future__ import annotations

import os
import sys
from functools import cache
from hashlib import sha256
from importlib.machinery import PathFinder

from thrice.extractor.sources.files import read_bytes
from thrice.extractor.sources.stamps import stamp_of

_TOP = os.path.dirname(os.path.dirname(__file__))
_GRAMMAR_PACKAGES = ("tree_sitter", "tree_sitter_language_pack", "yaml")
_CODE = (".py", ".scm", ".toml", ".c", ".h")

_by_stamp: dict[bytes, str] = {}


def extractor_version() -> str:
    """It is the same wherever the same code is installed."""
    stamp = code_stamp()
    if stamp not in _by_stamp:
        digest, root = sha256(), os.fsencode(_TOP)
        for path in _code_files():
            digest.update(f"{path}\0".encode())
            digest.update(read_bytes(root, path, sys.maxsize) or b"")
        digest.update(_grammar_releases())
        _by_stamp[stamp] = digest.hexdigest()
    return _by_stamp[stamp]


def recall_version(version: str) -> None:
    """Take the word of a store that this code wrote. To read all the code takes too long."""
    _by_stamp.setdefault(code_stamp(), version)


@cache
def code_stamp() -> bytes:
    """Changes whenever the version does, since no program can set a file's ctime back.

    An edit in place changes nothing but the file's own status, so no fewer files would do.
    """
    return sha256(ascii((_code_files(), sys.version, _grammar_releases())).encode()).digest()


@cache
def _code_files() -> dict[str, int]:
    files: dict[str, int] = {}
    folders = [""]
    for folder in folders:
        descriptor = os.open(f"{_TOP}/{folder}", os.O_RDONLY)
        try:
            for name in sorted(os.listdir(descriptor)):
                if name.endswith(_CODE):
                    files[folder + name] = stamp_of(os.stat(name, dir_fd=descriptor))
                elif "." not in name and name != "__pycache__":
                    folders += [f"{folder}{name}/"] * os.path.isdir(f"{_TOP}/{folder}{name}")
        finally:
            os.close(descriptor)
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
    from msgspec import json

    from thrice.extractor.model import limits
    from thrice.extractor.model.facts import SCHEMA_VERSION
    from thrice.extractor.model.language import all_languages

    settings = {
        "schema_version": SCHEMA_VERSION,
        "limits": {name: value for name, value in vars(limits).items() if name.isupper()},
        "languages": [(it.name, it.suffixes, it.file_names, it.tests) for it in all_languages()],
    }
    return sha256(json.encode(settings, order="sorted")).hexdigest()
