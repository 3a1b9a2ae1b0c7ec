"""A repository's verified content, from the cache or from its origin."""

import errno
import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from thrice.corpus.archives import read_archive
from thrice.corpus.commits import can_fill_gaps, read_commit
from thrice.corpus.files import Repo
from thrice.corpus.packages import obtain_source_archive, offered
from thrice.corpus.tree import SourceError, TreeSummary, TreeWriter
from thrice.results.errors import ThriceError, is_full_disk
from thrice.results.support.cache import Cache, locked
from thrice.results.support.disk import sha256_of, sha256_of_file
from thrice.results.support.folders import unignored_files
from thrice.results.support.locations import Mirrors, mirrored

_TREE, _SUMMARY, _CHECKSUM = "tree.tar", "summary.json", "tree.sha256"


@dataclass(frozen=True)
class Source:
    folder: Path
    summary: TreeSummary

    @property
    def tar(self) -> Path:
        return self.folder / _TREE

    def pin(self, repo: Repo) -> str:
        """A partial mirror's gaps are part of the pin: they change what was swept."""
        missing = "\n".join(self.summary.missing_files)
        return f"{repo.pin}+missing:{sha256_of(missing.encode())[:12]}" if missing else repo.pin


def source_cache() -> Cache:
    return Cache.named("sources")


@contextmanager
def keeping_sources() -> Iterator[None]:
    """Held for a whole sweep, whose sources are idle until their jobs start."""
    with locked(source_cache().root / "sweeping", fcntl.LOCK_SH):
        yield


def sources_are_kept() -> bool:
    try:
        with locked(source_cache().root / "sweeping", fcntl.LOCK_EX | fcntl.LOCK_NB):
            return False
    except BlockingIOError:
        return True


def cache_key(repo: Repo) -> str:
    # A git source holds its remote's URL, which tools read.
    return sha256_of(f"1 {repo.pin} {repo.git}".encode(errors="replace"))[:32]


def cached_summary(repo: Repo) -> TreeSummary | None:
    folder = source_cache().peek(cache_key(repo))
    try:
        return _summary_in(folder) if folder else None
    except (OSError, ValueError):
        return None


def pinned(repo: Repo) -> Repo:
    """A folder or a package pinned to what it holds now. Any other is pinned already."""
    if repo.sha256 or repo.git:
        return repo
    try:
        if repo.apt:
            return repo.model_copy(
                update=dict(zip(("apt", "sha256"), offered(repo.apt), strict=True))
            )
        with open(os.devnull, "wb") as nowhere:
            fixed = repo.model_copy(update={"sha256": _read(repo, {}, nowhere, None).digest})
        with open_source(fixed, {}):  # cached at once, so that later edits cannot break the pin
            return fixed
    except SourceError:
        return repo  # its job reports the cause


@contextmanager
def open_source(repo: Repo, mirrors: Mirrors, shipped: Path | None = None) -> Iterator[Source]:
    """The repository's content. `shipped` may hold a copy of another machine's cache entry."""

    def fill(folder: Path) -> None:
        if shipped and (shipped / cache_key(repo)).is_dir():
            shutil.copytree(shipped / cache_key(repo), folder, dirs_exist_ok=True)
            if not _is_sound(folder):
                raise SourceError("the copy that came with the sweep is damaged")
            return
        with (folder / _TREE).open("wb") as stream:
            summary = _read(repo, mirrors, stream, folder)
        if repo.path and summary.digest != repo.sha256:
            raise SourceError(f"{repo.path} now has sha256 {summary.digest}, not {repo.sha256}")
        (folder / _SUMMARY).write_text(summary.model_dump_json())
        (folder / _CHECKSUM).write_text(sha256_of_file(folder / _TREE))

    def is_current(folder: Path) -> bool:
        if not _is_sound(folder):
            return False
        gaps = _summary_in(folder).missing_files
        return not (gaps and can_fill_gaps(repo.git or "", repo.commit or "", mirrors, gaps))

    with source_cache().use(cache_key(repo), fill, is_current) as folder:
        yield Source(folder, _summary_in(folder))


def _summary_in(folder: Path) -> TreeSummary:
    return TreeSummary.model_validate_json((folder / _SUMMARY).read_bytes())


def _is_sound(folder: Path) -> bool:
    try:
        _summary_in(folder)
        return sha256_of_file(folder / _TREE) == (folder / _CHECKSUM).read_text()
    except (OSError, ValueError):
        return False


def _read(repo: Repo, mirrors: Mirrors, stream: IO[bytes], room: Path | None) -> TreeSummary:
    tree, missing = TreeWriter(stream), []
    with _as_source_error(), tempfile.TemporaryDirectory(dir=room) as scratch:
        if repo.path:
            _read_folder(Path(repo.path), tree)
        elif repo.git and repo.commit:
            missing = read_commit(repo.git, repo.commit, mirrors, tree, Path(scratch))
        else:
            read_archive(_download(repo, mirrors, Path(scratch)), tree)
        return tree.finish(missing)


def _download(repo: Repo, mirrors: Mirrors, room: Path) -> Path:
    if repo.apt:
        return obtain_source_archive(repo.apt, repo.sha256 or "", room)
    from thrice.corpus import downloads  # slow to import, and a cached source never needs it

    if repo.pypi:
        return downloads.obtain_sdist(repo.pypi, repo.sha256 or "", room)
    return downloads.obtain_archive(mirrored(repo.archive or "", mirrors), repo.sha256 or "", room)


def _read_folder(folder: Path, tree: TreeWriter) -> None:
    if not folder.is_dir():
        raise SourceError(f"{folder} is not a folder")
    for name in unignored_files(folder):
        tree.add_from_disk(name, folder / name)


@contextmanager
def _as_source_error() -> Iterator[None]:
    """Whatever keeps us from the content is the source's problem, but a full disk is ours."""
    try:
        yield
    except ThriceError as error:
        if is_full_disk(error):
            raise OSError(errno.ENOSPC, "No space left on device") from error
        raise SourceError(str(error)) from error
    except OSError as error:
        if is_full_disk(error):
            raise
        raise SourceError(f"{error.filename or 'the content'} cannot be read: {error}") from error
