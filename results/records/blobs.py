"""Content named by its hash and kept compressed. Nothing here holds a whole blob in memory."""

import hashlib
import io
import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any, BinaryIO

import zstandard

from thrice.results.errors import DamageError
from thrice.results.records.job import Blob
from thrice.results.support.text import LONGEST_LINE, MIB

CHUNK = MIB

BlobOpener = Callable[[Blob], AbstractContextManager[io.BufferedReader]]


def chunks_of(stream: IO[bytes], size: int = CHUNK) -> Iterator[bytes]:
    return iter(lambda: stream.read(size), b"")


def lines_of(open_blob: BlobOpener, blob: Blob) -> Iterator[str]:
    """Lines with their ends. One past LONGEST_LINE comes in pieces, to keep memory bounded."""
    with open_blob(blob) as stream:
        encoding = json.detect_encoding(stream.peek(4))
        text = io.TextIOWrapper(stream, encoding, errors="replace", newline="")
        yield from iter(partial(text.readline, LONGEST_LINE), "")


class _Checked(io.RawIOBase):
    """A blob's plain bytes. In place of the end of a damaged one, it raises."""

    def __init__(self, compressed: IO[bytes], blob: Blob, label: str) -> None:
        self._plain = zstandard.ZstdDecompressor().stream_reader(compressed, closefd=False)
        self._blob, self._label, self._digest = blob, label, hashlib.sha256()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            size = self._plain.readinto(buffer)
        except zstandard.ZstdError as error:
            raise self._damage() from error
        self._digest.update(memoryview(buffer)[:size])
        if not size and self._digest.hexdigest() != self._blob.sha256:
            raise self._damage()
        return size

    def _damage(self) -> DamageError:
        return DamageError(
            f"{self._label} is damaged: it does not match its hash. "
            "`thrice verify` names what it belongs to."
        )


@contextmanager
def decompressed(stream: IO[bytes], blob: Blob, label: str) -> Iterator[io.BufferedReader]:
    """What the block left unread is read when it ends, so that all of it was checked."""
    plain: io.BufferedReader = io.BufferedReader(_Checked(stream, blob, label), CHUNK)
    yield plain
    while plain.read(CHUNK):
        pass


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
    def open(self, blob: Blob) -> Iterator[io.BufferedReader]:
        with self.open_compressed(blob) as raw, decompressed(raw, blob, raw.name) as stream:
            yield stream

    def keep_only(self, blobs: Iterable[Blob]) -> None:
        kept = {blob.sha256 for blob in blobs}
        for path in self._folder.iterdir():
            if path.name not in kept:
                path.unlink()
