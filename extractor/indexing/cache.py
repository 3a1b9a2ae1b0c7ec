"""The readings of the last run, by content. A damaged or outdated cache counts as empty."""

from __future__ import annotations

import os
from collections.abc import Iterable
from hashlib import sha256
from typing import BinaryIO, Final

from thrice.extractor.indexing.output import OutputFolder
from thrice.extractor.indexing.version import code_stamp, extractor_version, recall_version

CACHE_FILE: Final = "readings.cache"

_KEY_BYTES = 32
_LENGTH_BYTES = 4


class Cache:
    """Encoded readings by key. They stay in the file, which can be larger than memory.

    The file is the extractor's stamp and version, a run of (key, length, reading), and a checksum.
    """

    def __init__(self, output: OutputFolder) -> None:
        self._output = output
        self._stream = output.open(CACHE_FILE)
        # The offset and the length of each reading.
        self.places = {} if self._stream is None else _verified_places(self._stream)

    def __getitem__(self, key: bytes) -> bytes:
        assert self._stream is not None
        offset, length = self.places[key]
        return os.pread(self._stream.fileno(), length, offset)

    def replace(self, entries: Iterable[tuple[bytes, bytes]]) -> None:
        """Keep only these. The old readings can be had until the last entry has come."""
        header = code_stamp() + bytes.fromhex(extractor_version())
        checksum, places = sha256(header), {}
        with self._output.replace(CACHE_FILE) as stream:
            size = stream.write(header)
            for key, reading in entries:
                record = key + len(reading).to_bytes(_LENGTH_BYTES, "big") + reading
                checksum.update(record)
                size += stream.write(record)
                places[key] = (size - len(reading), len(reading))
            stream.write(checksum.digest())
        self.close()
        self._stream, self.places = self._output.open(CACHE_FILE), places

    def close(self) -> None:
        if self._stream is not None:
            self._stream.close()


def _verified_places(stream: BinaryIO) -> dict[bytes, tuple[int, int]]:
    header = stream.read(2 * _KEY_BYTES)
    checksum, places, offset = sha256(header), {}, len(header)
    size = os.fstat(stream.fileno()).st_size
    while len(head := stream.read(_KEY_BYTES + _LENGTH_BYTES)) > _KEY_BYTES:
        length = min(int.from_bytes(head[_KEY_BYTES:], "big"), size)
        checksum.update(head)
        checksum.update(stream.read(length))
        places[head[:_KEY_BYTES]] = (offset + len(head), length)
        offset += len(head) + length
    if head != checksum.digest():
        return {}
    version = header[_KEY_BYTES:].hex()
    recall_version(header[:_KEY_BYTES], version)
    return places if version == extractor_version() else {}
