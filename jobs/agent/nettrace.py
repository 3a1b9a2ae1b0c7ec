"""The size of .NET's heap after each full collection, from a NetTrace file of version 4 or 5."""

from __future__ import annotations

import io
import struct
from collections.abc import Iterator
from contextlib import suppress
from typing import BinaryIO

_START = b"Nettrace\x14\0\0\0!FastSerialization.1"
_BEGIN_OBJECT = b"\x05"
_TRACE_SIZE = 48
_PROVIDER = "Microsoft-Windows-DotNETRuntime\0".encode("utf-16-le")
_COLLECTION_END, _HEAP_STATS, _OLDEST = 2, 4, 2
# Where the sizes are: generations 0 to 2, the large objects that survived and, since .NET 5, pinned
# ones. The size of the large objects' heap would include its holes.
_GENERATIONS = (0, 16, 32, 56, 94)
_COMPRESSED = 1
# The bits of an event's first byte that say which parts of its header differ from the last one's.
_KIND, _SEQUENCE, _THREAD, _STACK, _ACTIVITY, _RELATED, _LENGTH = 1, 2, 4, 8, 16, 32, 128


def collections(stream: BinaryIO) -> Iterator[tuple[float, int]]:
    """Each one's time by the monotonic clock, and the bytes that it left."""
    is_full = False
    for event, when, content in _runtime_events(stream):
        if event == _COLLECTION_END:
            is_full = _number(content, 4, 4) == _OLDEST
        elif event == _HEAP_STATS and is_full:
            yield when, sum(_number(content, at) for at in _GENERATIONS)


def _runtime_events(stream: BinaryIO) -> Iterator[tuple[int, float, bytes]]:
    events = {}
    with suppress(struct.error, IndexError):  # a process that was killed leaves half a block
        for name, block in _blocks(stream):
            if name == b"MetadataBlock":
                for _, _, about in _events(block):
                    if about.startswith(_PROVIDER, 4):
                        events[_number(about, 0, 4)] = _number(about, 4 + len(_PROVIDER), 4)
            elif name == b"EventBlock":
                for kind, nanoseconds, content in _events(block):
                    yield events.get(kind, 0), nanoseconds / 1e9, content


def _number(content: bytes, start: int, size: int = 8) -> int:
    return int.from_bytes(content[start : start + size], "little")


def _blocks(stream: BinaryIO) -> Iterator[tuple[bytes, bytes]]:
    is_known = stream.read(len(_START)) == _START
    while is_known and stream.read(1) == _BEGIN_OBJECT:
        name = stream.read(struct.unpack("<10xI", stream.read(14))[0] + 1)[:-1]
        size = _TRACE_SIZE
        if name != b"Trace":
            (size,) = struct.unpack("<I", stream.read(4))
            stream.read(-stream.tell() % 4)
        yield name, stream.read(size + 1)[:size]


def _events(block: bytes) -> Iterator[tuple[int, int, bytes]]:
    def number() -> int:
        value = shift = 0
        while (byte := stream.read(1)[0]) & 0x80:
            value, shift = value | (byte & 0x7F) << shift, shift + 7
        return value | byte << shift

    header_size, flags = struct.unpack_from("<2H", block)
    stream, kind, time, length = io.BytesIO(block[header_size:]), 0, 0, 0
    while flags & _COMPRESSED and (first := stream.read(1)):
        parts = first[0]
        kind = number() if parts & _KIND else kind
        for _ in range(3 * bool(parts & _SEQUENCE) + bool(parts & _THREAD) + bool(parts & _STACK)):
            number()
        time = (time + number()) % 2**64
        stream.read(16 * (bool(parts & _ACTIVITY) + bool(parts & _RELATED)))
        length = number() if parts & _LENGTH else length
        yield kind, time, stream.read(length)
