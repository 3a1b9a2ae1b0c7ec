"""A repository's files, as a job reads them from the cache."""

import hashlib
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from thrice.corpus.tree import FILE_TIME, TreeFile
from thrice.jobs.sandbox import NewFile
from thrice.results.records.blobs import CHUNK


@dataclass(frozen=True, kw_only=True)
class Tree:
    name: str
    files: Sequence[TreeFile]
    tar: int
    """An open descriptor of the source's tar file."""

    def content(self, file: TreeFile) -> Iterator[bytes]:
        for start in range(0, file.size, CHUNK):
            yield os.pread(self.tar, min(CHUNK, file.size - start), file.offset + start)

    def copies(self, modified: Callable[[TreeFile], float] = lambda _: FILE_TIME) -> list[NewFile]:
        return [
            NewFile(
                path=file.path,
                size=file.size,
                content=self.content(file),
                executable=file.executable,
                link=file.link,
                modified=modified(file),
            )
            # Links go last, so that no file is ever written through one.
            for file in sorted(self.files, key=lambda file: bool(file.link))
        ]

    def digest(self) -> str | None:
        """Of the cached tar file as it is now, unless it has been removed or replaced."""
        status, digest = os.fstat(self.tar), hashlib.sha256()
        for start in range(0, status.st_size, CHUNK):
            digest.update(os.pread(self.tar, CHUNK, start))
        return digest.hexdigest() if status.st_nlink else None
