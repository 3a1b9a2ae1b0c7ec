"""Content named by its hash and kept compressed. Nothing here holds a whole blob in memory."""

import hashlib
import io
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import IO, BinaryIO, cast

import zstandard

from thrice.results.errors import ThriceError
from thrice.results.facts import read_lines
from thrice.results.records import Blob
from thrice.results.text import MIB

CHUNK = MIB

BlobOpener = Callable[[Blob], AbstractContextManager[IO[bytes]]]


class DamagedBlobError(ThriceError):
    pass


def chunks_of(stream: IO[bytes], size: int = CHUNK) -> Iterator[bytes]:
    return iter(lambda: stream.read(size), b"")


def lines_of(open_blob: BlobOpener, blob: Blob) -> Iterator[bytes]:
    with open_blob(blob) as stream:
        yield from read_lines(stream)


@contextmanager
def decompressed(stream: IO[bytes], blob: Blob) -> Iterator[IO[bytes]]:
    reader = zstandard.ZstdDecompressor().stream_reader(stream, closefd=False)
    try:
        with io.BufferedReader(cast(io.RawIOBase, reader), CHUNK) as buffered:
            yield buffered
    except zstandard.ZstdError as error:
        raise DamagedBlobError(f"Stored content {blob.sha256} is damaged: {error}.") from error


def is_intact(compressed: IO[bytes], blob: Blob) -> bool:
    digest = hashlib.sha256()
    try:
        with decompressed(compressed, blob) as stream:
            for chunk in chunks_of(stream):
                digest.update(chunk)
    except DamagedBlobError:
        return False
    return digest.hexdigest() == blob.sha256


class BlobFolder:
    """Where a job keeps what its runs wrote, until the head node has it."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def add(self, chunks: Iterable[bytes]) -> Blob:
        digest, size = hashlib.sha256(), 0
        incoming = self._folder / "incoming"
        with zstandard.ZstdCompressor(write_checksum=True).stream_writer(
            incoming.open("wb")
        ) as writer:
            for chunk in chunks:
                digest.update(chunk)
                size += len(chunk)
                writer.write(chunk)
        incoming.replace(self._folder / digest.hexdigest())
        return Blob(sha256=digest.hexdigest(), size=size)

    def open_compressed(self, blob: Blob) -> BinaryIO:
        return (self._folder / blob.sha256).open("rb")

    @contextmanager
    def open(self, blob: Blob) -> Iterator[IO[bytes]]:
        with self.open_compressed(blob) as raw, decompressed(raw, blob) as stream:
            yield stream

    def keep_only(self, blobs: Iterable[Blob]) -> None:
        kept = {blob.sha256 for blob in blobs}
        for path in self._folder.iterdir():
            if path.name not in kept:
                path.unlink()
