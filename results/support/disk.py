"""Where thrice keeps things on this machine, and how it writes them safely."""

import hashlib
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

import platformdirs

from thrice.results.errors import ThriceError

PARTIAL_SUFFIX = ".partial"


def cache_folder() -> Path:
    """Holds only what can be fetched or built again."""
    chosen = os.environ.get("THRICE_CACHE")
    return (
        Path(chosen).expanduser().absolute() if chosen else platformdirs.user_cache_path("thrice")
    )


def data_folder() -> Path:
    return platformdirs.user_data_path("thrice")


def private_tmp() -> Path:
    """This user's folder in /tmp, whose path is short and has no settings above it."""
    folder = Path("/tmp", f"thrice-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    if folder.is_symlink() or folder.stat().st_uid != os.getuid():
        raise ThriceError(f"{folder} belongs to another user. Remove it.")
    return folder


def open_partial(path: Path) -> IO[bytes]:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path.with_name(f".{secrets.token_hex(6)}{PARTIAL_SUFFIX}").open("xb")


def publish(partial: IO[bytes], path: Path, *, overwrite: bool = True) -> None:
    with partial:
        partial.flush()
        os.fsync(partial.fileno())
    if not overwrite and path.exists():
        raise FileExistsError(path)
    os.replace(partial.name, path)


def discard(partial: IO[bytes]) -> None:
    with suppress(OSError):  # closing flushes, and the disk may be full
        partial.close()
    Path(partial.name).unlink(missing_ok=True)


@contextmanager
def atomic_write(path: Path, *, overwrite: bool = True) -> Iterator[IO[bytes]]:
    """A file that appears whole or not at all. Without `overwrite`, raises FileExistsError."""
    partial = open_partial(path)
    try:
        yield partial
        publish(partial, path, overwrite=overwrite)
    finally:
        discard(partial)


def sha256_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def sha256_of_file(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def require_writable(path: Path, flag: str) -> None:
    """Refuse a file for results before the jobs run, and not after."""
    folder = next(it for it in path.absolute().parents if it.exists())
    if (path.exists() and not path.is_file()) or not folder.is_dir():
        raise ThriceError(f"{flag}: {path} cannot be a plain file. Choose another path.")
    if not os.access(folder, os.W_OK):
        raise ThriceError(f"{flag}: {folder} cannot be written to. Choose another folder.")
