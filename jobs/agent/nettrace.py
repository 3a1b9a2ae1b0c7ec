"""The sizes of .NET's heap after each collection, from a trace in the NetTrace 4 or 5 format."""

from __future__ import annotations

import io
import struct
from collections.abc import Iterator
from contextlib import suppress
from typing import BinaryIO

_START = b"Nettrace\x14\0\0\0!FastSerialization.1"
_BEGIN_OBJECT = b"\x05"
_TRACE_SIZE = 48
_PROVIDER, _HEAP_STATS = "Microsoft-Windows-DotNETRuntime\0".encode("utf-16-le"), 4
# Generations 0 to 2, large objects and, since .NET 5, pinned ones.
_GENERATIONS = (0, 16, 32, 48, 94)
_COMPRESSED = 1
# The bits of an event's first byte that say which parts of its header differ from the last one's.
_KIND, _SEQUENCE, _THREAD, _STACK, _ACTIVITY, _RELATED, _LENGTH = 1, 2, 4, 8, 16, 32, 128


def collections(stream: BinaryIO) -> Iterator[tuple[float, int]]:
    """Each one's time by the monotonic clock, and the bytes that it left."""
    wanted = set()
    with suppress(struct.error, IndexError):  # a process that was killed leaves half a block
        for name, block in _blocks(stream):
            if name == b"MetadataBlock":
                for _, _, about in _events(block):
                    if about.startswith(_PROVIDER + struct.pack("<i", _HEAP_STATS), 4):
                        wanted.add(struct.unpack_from("<i", about)[0])
            elif name == b"EventBlock":
                for kind, nanoseconds, stats in _events(block):
                    if kind in wanted:
                        sizes = (
                            int.from_bytes(stats[at : at + 8], "little") for at in _GENERATIONS
                        )
                        yield nanoseconds / 1e9, sum(sizes)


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
