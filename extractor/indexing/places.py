"""The file of `Places`: a record for each source, then a table of them, then the table's size."""

from __future__ import annotations

from typing import BinaryIO, Final
from zlib import crc32

from msgspec import DecodeError, Struct, msgpack

from thrice.extractor.model.places import Places

PLACES_FILE: Final = "places.cache"

_SIZE_BYTES = 8
_encode = msgpack.Encoder().encode
_decode = msgpack.Decoder(Places).decode


class _Table(Struct, frozen=True, array_like=True):
    # Of the extractor and the sources that the records belong to.
    stamp: str
    checksum: int
    spans: dict[str, tuple[int, int]]


class PlacesWriter:
    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream
        self._spans: dict[str, tuple[int, int]] = {}
        self._end = self._checksum = 0

    def add(self, path: str, places: Places) -> None:
        record, start = _encode(places), self._end
        self._end += self._stream.write(record)
        self._spans[path] = (start, self._end)
        self._checksum = crc32(record, self._checksum)

    def finish(self, stamp: str) -> None:
        table = _encode(_Table(stamp, self._checksum, self._spans))
        self._stream.write(table + len(table).to_bytes(_SIZE_BYTES))


class StoredPlaces:
    def __init__(self, records: memoryview, spans: dict[str, tuple[int, int]]) -> None:
        self._records = records
        self._spans = spans

    def of(self, path: str) -> Places:
        start, end = self._spans.get(path, (0, 0))
        try:
            return _decode(self._records[start:end])
        except DecodeError:
            return Places()


def stored_places(content: bytes, stamp: str) -> StoredPlaces | None:
    """None if the content is damaged, or is another run's."""
    start = len(content) - _SIZE_BYTES - int.from_bytes(content[-_SIZE_BYTES:])
    whole = memoryview(content)
    try:
        table = msgpack.decode(whole[max(start, 0) : -_SIZE_BYTES], type=_Table)
    except (DecodeError, UnicodeDecodeError):
        return None
    is_sound = table.stamp == stamp and table.checksum == crc32(whole[:start])
    return StoredPlaces(whole, table.spans) if is_sound else None
