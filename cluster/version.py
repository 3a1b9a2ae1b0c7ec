"""Which thrice this is. All the machines of a sweep must have the same one."""

import hashlib
from functools import cache
from importlib import import_module, metadata
from pathlib import Path

# The extractor is not among them: it is a subject, and travels with the sweep.
_HARNESS = ("checks", "cluster", "corpus", "images", "jobs", "results")


@cache
def harness_version() -> str:
    """The release and a hash of the code, since many commits share one release number."""
    digest = hashlib.sha256()
    for package in _HARNESS:
        folder = Path(import_module(f"thrice.{package}").__path__[0])
        for path in sorted([*folder.rglob("*.py"), *folder.rglob("*.c")]):
            digest.update(path.read_bytes().replace(b"\r\n", b"\n"))
    return f"{metadata.version('thrice')}+{digest.hexdigest()[:8]}"
