"""Keeps what cargo built of a tool's dependencies, for the build of its next revision.

    python3 cargo_reuse.py save|restore ARCHIVE SUBJECT_FOLDER [CARGO_HOME]

It runs where the build does, so it needs nothing but Python 3.9. Cargo goes by file times for the
tool's own crates, and would take one revision's for another's, so nothing of theirs is kept.
"""

from __future__ import annotations

import os
import re
import sys
import tarfile
from collections.abc import Iterator
from pathlib import Path

_NAME = re.compile(r"""(?m)^\s*(?:package\.)?name\s*=\s*["']([^"']+)""")
_UNIT = re.compile(r"-([0-9a-f]{16})(?:\.|$)")


def fetched_packages(subject: Path) -> set[str]:
    """Those that come from a registry or a git commit, and have no namesake among the files."""
    fetched: set[str] = set()
    own: set[str] = set()
    for lock in subject.rglob("Cargo.lock"):
        for package in lock.read_text("utf-8", "replace").split("[[package]]")[1:]:
            (fetched if "\nsource = " in package else own).update(_NAME.findall(package))
    for manifest in subject.rglob("Cargo.toml"):
        own.update(_NAME.findall(manifest.read_text("utf-8", "replace")))
    return fetched - own


def reusable(subject: Path) -> Iterator[Path]:
    """Cargo ends the name of all that it makes of one package with the same hash."""
    packages = fetched_packages(subject)
    for fingerprints in subject.rglob(".fingerprint"):
        units = (it.name.rpartition("-") for it in fingerprints.iterdir())
        hashes = {unit for package, _, unit in units if package in packages}
        for folder in (".fingerprint", "build", "deps"):
            for path in fingerprints.parent.glob(f"{folder}/*"):
                if hashes.intersection(_UNIT.findall(path.name)):
                    yield path


def save(archive: Path, subject: Path, home: Path | None) -> None:
    if not (paths := list(reusable(subject))):
        return
    with tarfile.open(archive, "w") as tar:
        for path in paths:
            tar.add(path, f"subject/{path.relative_to(subject)}")
        for name in ("registry", "git"):
            if home and (home / name).is_dir():
                tar.add(home / name, f"home/{name}")


def restore(archive: Path, subject: Path, home: Path | None) -> None:
    with tarfile.open(archive) as tar:
        # Not an argument, which older releases of Python do not know.
        tar.extraction_filter = lambda member, _: member
        members: dict[str, list[tarfile.TarInfo]] = {"subject": [], "home": []}
        for member in tar:
            top, _, member.name = member.name.partition("/")
            if member.islnk():
                member.linkname = member.linkname.partition("/")[2]
            members[top].append(member)
        tar.extractall(subject, members["subject"])
        if home:
            tar.extractall(home, members["home"])


if __name__ == "__main__":
    verb, *places = sys.argv[1:]
    cargo_home = Path(os.path.expanduser(places[2])) if places[2:] else None
    (save if verb == "save" else restore)(Path(places[0]), Path(places[1]), cargo_home)
