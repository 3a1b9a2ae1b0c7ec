"""Reading tar and zip archives into a tree. No entry is ever extracted by its own name."""

import lzma
import os
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Iterable
from pathlib import Path

from thrice.corpus.tree import SourceError, TreeWriter, link_escapes, safe_path


def read_archive(path: Path, tree: TreeWriter) -> None:
    """Add the archive's content, without the one folder that may wrap all of it."""
    try:
        if tarfile.is_tarfile(path):
            _read_tar(path, tree)
        elif zipfile.is_zipfile(path):
            _read_zip(path, tree)
        else:
            raise SourceError("the file is not a zip or a tar archive (plain, gzip, bzip2 or xz)")
    except (
        tarfile.TarError,
        zipfile.BadZipFile,
        lzma.LZMAError,
        zlib.error,
        EOFError,
        KeyError,
        RuntimeError,
    ) as error:
        raise SourceError(f"the archive cannot be read: {error}") from error


def _unwrapped(names: Iterable[str]) -> dict[str, str]:
    paths = {name: safe_path(name) for name in names}
    tops = {path.partition("/")[0] for path in paths.values()}
    if len(tops) == 1 and all("/" in path for path in paths.values()):
        return {name: path.partition("/")[2] for name, path in paths.items()}
    return paths


def _add_link(tree: TreeWriter, path: str, target: str) -> None:
    if not target or link_escapes(path, target):
        raise SourceError(f'the link "{path}" points outside the repository, to "{target}"')
    tree.add_link(path, target)


def _read_tar(path: Path, tree: TreeWriter) -> None:
    with tarfile.open(path) as tar:
        # As with tar itself, the last entry of a name wins.
        members = {member.name: member for member in tar if not member.isdir()}
        for name, inside in _unwrapped(members).items():
            member = members[name]
            if member.issym():
                _add_link(tree, inside, member.linkname)
                continue
            if member.islnk():
                member = members.get(member.linkname, member)
            stream = tar.extractfile(member) if member.isfile() else None
            if stream is None:
                raise SourceError(f'the entry "{name}" is a device, a pipe or a link to outside')
            tree.add_file(inside, stream, member.size, executable=bool(member.mode & 0o100))


def _read_zip(path: Path, tree: TreeWriter) -> None:
    with zipfile.ZipFile(path) as archive:
        members = {
            member.filename: member
            for member in archive.infolist()
            if not member.is_dir() and not member.filename.startswith("__MACOSX/")
        }
        for name, inside in _unwrapped(members).items():
            member = members[name]
            mode = member.external_attr >> 16
            with archive.open(member) as stream:
                if stat.S_ISLNK(mode):
                    _add_link(tree, inside, os.fsdecode(stream.read(4096)))
                else:
                    tree.add_file(inside, stream, member.file_size, executable=bool(mode & 0o100))
