"""A store in a local folder."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from thrice.results.errors import ThriceError
from thrice.results.store.backend import Entry, MissingKeyError
from thrice.results.support.disk import PARTIAL_SUFFIX, atomic_write, open_partial, publish


class FolderBackend:
    def __init__(self, root: Path) -> None:
        self.root = root

    @property
    def location(self) -> str:
        return str(self.root)

    def put(self, key: str, content: IO[bytes]) -> None:
        with self._writing(), atomic_write(self.root / key) as stream:
            shutil.copyfileobj(content, stream)

    def unfinished(self, key: str) -> IO[bytes]:
        """A file for content that arrives in pieces. It becomes the key's with `finish`."""
        return open_partial(self.root / key)

    def finish(self, key: str, stream: IO[bytes]) -> None:
        publish(stream, self.root / key)

    def create(self, key: str, content: bytes) -> bool:
        if self.exists(key):
            return False
        with self._writing():
            try:
                with atomic_write(self.root / key, overwrite=False) as stream:
                    stream.write(content)
            except FileExistsError:
                if not self.exists(key):
                    raise
                return False
        return True

    @contextmanager
    def open(self, key: str) -> Iterator[IO[bytes]]:
        try:
            stream = (self.root / key).open("rb")
        except (FileNotFoundError, NotADirectoryError) as error:
            raise MissingKeyError(f"{self.root / key} is missing.") from error
        with stream:
            yield stream

    def read(self, key: str) -> bytes:
        # For a small file, a Path and a buffer would cost more than the reading.
        try:
            with open(f"{self.root}/{key}", "rb", buffering=0) as stream:
                return stream.readall()
        except (FileNotFoundError, NotADirectoryError) as error:
            raise MissingKeyError(f"{self.root / key} is missing.") from error

    def exists(self, key: str) -> bool:
        return (self.root / key).is_file()

    def entries(self, folder: str) -> Iterator[Entry]:
        try:
            with os.scandir(self.root / folder) as scan:
                children = list(scan)
        except OSError:
            return
        prefix = f"{folder}/" if folder else ""
        for child in children:
            if child.is_dir():
                yield from () if child.is_symlink() else self.entries(prefix + child.name)
            elif not child.name.endswith(PARTIAL_SUFFIX):
                try:
                    stat = child.stat()
                except FileNotFoundError:
                    continue
                yield Entry(prefix + child.name, stat.st_size, stat.st_mtime)

    def folders(self, folder: str) -> list[str]:
        return sorted(path.name for path in (self.root / folder).glob("*") if path.is_dir())

    def delete(self, key: str) -> None:
        (self.root / key).unlink(missing_ok=True)

    def drop_unfinished_writes(self) -> None:
        for folder in ("blobs", "sweeps", "releases"):
            for path in (self.root / folder).rglob(f".*{PARTIAL_SUFFIX}"):
                path.unlink(missing_ok=True)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise ThriceError(
                f"Cannot write to {self.root}: {error.strerror}. "
                "Free some space, or choose another folder."
            ) from error
