"""A repository's content as one plain tar file, whose names are known to be safe."""

import hashlib
import io
import os
import posixpath
import tarfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, cast

from thrice.results.errors import ThriceError
from thrice.results.records.base import Record

# Every copy of a source gets the same file times.
FILE_TIME = 1_600_000_000


class SourceError(ThriceError):
    """A repository's pinned content cannot be had."""


class TreeSummary(Record):
    digest: str
    files: int
    size: int
    missing_files: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class TreeFile:
    """A file or a link, and where its bytes are in the tar file."""

    path: str
    size: int
    offset: int
    executable: bool
    link: str | None

    @property
    def is_git_metadata(self) -> bool:
        return self.path.startswith(".git/")


def list_tree(tar_path: Path) -> list[TreeFile]:
    with tarfile.open(tar_path, "r:") as tar:
        files = [
            TreeFile(m.name, m.size, m.offset_data, m.mode == 0o755, m.linkname or None)
            for m in tar
        ]
    return sorted(files, key=lambda file: file.path)


def safe_path(name: str) -> str:
    parts = [part for part in name.split("/") if part not in ("", ".")]
    if name.startswith("/") or ".." in parts or not parts or "\0" in name:
        raise SourceError(f'the entry "{name}" would be written outside the repository')
    return "/".join(parts)


def link_escapes(path: str, target: str) -> bool:
    resolved = posixpath.normpath(posixpath.join(posixpath.dirname(path), target))
    return resolved.startswith("/") or resolved.split("/")[0] == ".."


class _Hashing:
    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self.digest = hashlib.sha256()

    def read(self, size: int) -> bytes:
        chunk = self._stream.read(size)
        self.digest.update(chunk)
        return chunk


class TreeWriter:
    """Collects files and links. Folders are implied, so nothing can be written through a link."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._tar = tarfile.TarFile(fileobj=stream, mode="w", format=tarfile.GNU_FORMAT)
        self._contents: dict[str, bytes] = {}
        self._links: set[str] = set()
        self._sizes: list[int] = []

    def add_file(self, name: str, stream: IO[bytes], size: int, *, executable: bool) -> None:
        member = self._member(name)
        member.size, member.mode = size, 0o755 if executable else 0o644
        hashing = _Hashing(stream)
        self._tar.addfile(member, cast(IO[bytes], hashing))
        self._remember(member, (b"x" if executable else b"f") + hashing.digest.digest())

    def add_link(self, name: str, target: str) -> None:
        member = self._member(name)
        member.type, member.linkname = tarfile.SYMTYPE, target
        self._tar.addfile(member, io.BytesIO())
        self._links.add(member.name.casefold())
        self._remember(member, b"l" + hashlib.sha256(os.fsencode(target)).digest())

    def add_from_disk(self, name: str, path: Path) -> None:
        if path.is_symlink():
            self.add_link(name, os.readlink(path))
            return
        with path.open("rb") as stream:
            stat = os.fstat(stream.fileno())
            self.add_file(name, stream, stat.st_size, executable=bool(stat.st_mode & 0o100))

    def finish(self, missing_files: Sequence[str] = ()) -> TreeSummary:
        self._tar.close()
        digest = hashlib.sha256()
        for path in sorted(self._contents):
            parent = path
            while parent := posixpath.dirname(parent):
                if parent in self._contents or parent.casefold() in self._links:
                    raise SourceError(f'the entry "{path}" lies below the link or file "{parent}"')
            if not path.startswith(".git/"):
                digest.update(os.fsencode(path) + b"\0" + self._contents[path])
        return TreeSummary(
            digest=digest.hexdigest(),
            files=len(self._sizes),
            size=sum(self._sizes),
            missing_files=tuple(missing_files),
        )

    def _member(self, name: str) -> tarfile.TarInfo:
        member = tarfile.TarInfo(safe_path(name))
        if member.name in self._contents:
            raise SourceError(f'the entry "{name}" is there twice')
        member.mtime = FILE_TIME
        return member

    def _remember(self, member: tarfile.TarInfo, content: bytes) -> None:
        self._contents[member.name] = content
        if not member.name.startswith(".git/"):
            self._sizes.append(member.size)
