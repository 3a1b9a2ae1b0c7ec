"""A folder of entries that many processes build, use and clean at once."""

import fcntl
import os
import secrets
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from thrice.results.support.disk import cache_folder


@contextmanager
def locked(path: Path, mode: int = fcntl.LOCK_EX) -> Iterator[None]:
    """Hold a file lock. The system drops it if we die. LOCK_NB raises BlockingIOError."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as stream:
        fcntl.flock(stream, mode)
        yield


@dataclass(frozen=True)
class Cache:
    """Each entry is a folder. It is whole once it holds the stamp, whose time is its last use."""

    root: Path

    @classmethod
    def named(cls, name: str) -> "Cache":
        return cls(cache_folder() / name)

    def peek(self, key: str) -> Path | None:
        return self.root / key if self._stamp(key).exists() else None

    @contextmanager
    def use(
        self,
        key: str,
        fill: Callable[[Path], object],
        is_sound: Callable[[Path], bool] | None = None,
    ) -> Iterator[Path]:
        """The entry, built first if need be, and safe from `evict` until the block ends."""
        folder = self.root / key
        with locked(self.root / f"{key}.use", fcntl.LOCK_SH):
            with locked(self.root / f"{key}.fill"):
                if not self.peek(key) or (is_sound and not is_sound(folder)):
                    self._remove(key)
                    folder.mkdir()
                    try:
                        fill(folder)
                    except BaseException:
                        self._remove(key)
                        raise
                self._stamp(key).touch()
            yield folder

    def evict(self, unused_for_s: float, *, dry_run: bool = False) -> Iterator[tuple[str, int]]:
        """Remove unfinished entries and old ones that nobody holds. Yields keys and sizes."""
        for folder in sorted(path for path in self.root.glob("*") if path.is_dir()):
            key = folder.name
            try:
                with locked(self.root / f"{key}.use", fcntl.LOCK_EX | fcntl.LOCK_NB):
                    used = self._stamp(key).stat().st_mtime if self.peek(key) else 0.0
                    if time.time() - used >= unused_for_s:
                        size = sum(os.lstat(path).st_size for path in folder.rglob("*"))
                        if not dry_run:
                            self._remove(key)
                        yield key, size
            except BlockingIOError:
                continue

    def _stamp(self, key: str) -> Path:
        return self.root / key / ".used"

    def _remove(self, key: str) -> None:
        self._stamp(key).unlink(missing_ok=True)
        shutil.rmtree(self.root / key, ignore_errors=True)


def scratch_cache() -> Cache:
    return Cache.named("scratch")


@contextmanager
def scratch_folder(cache: Cache | None = None) -> Iterator[Path]:
    """A temporary folder on disk, not in /tmp's memory. `clean` finds it if we are killed."""
    cache, key = cache or scratch_cache(), secrets.token_hex(4)
    try:
        with locked(cache.root / f"{key}.use", fcntl.LOCK_SH):
            (cache.root / key).mkdir()
            yield cache.root / key
    finally:
        shutil.rmtree(cache.root / key, ignore_errors=True)
        (cache.root / f"{key}.use").unlink(missing_ok=True)
