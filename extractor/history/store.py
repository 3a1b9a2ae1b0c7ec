"""The folder of records. Each is written once, whole or not at all, and never changed."""

from __future__ import annotations

import fcntl
import gzip
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Final

from msgspec import DecodeError, Struct, json

from thrice.extractor.history.entries import Entries
from thrice.extractor.model.errors import GraphError
from thrice.extractor.sources.files import OUTPUT_FOLDER

HISTORY_VERSION: Final = 1
HISTORY_FOLDER: Final = f"{OUTPUT_FOLDER}/history"

_NAME = re.compile(r"(\d{6})\.jsonl\.gz")


class UnreadableRecordError(GraphError):
    """A record is damaged, missing, or of a later release."""


class _Versioned(Struct, frozen=True, kw_only=True):
    history_version: int


class Record(_Versioned, frozen=True, kw_only=True):
    """The first line of a record. The entries that came follow it, and then those that went."""

    number: int
    id: str
    # The id of the record before, which this one is a difference from. None if it stands alone.
    parent: str | None
    time: str
    label: str | None
    commit: str | None
    snapshot_id: str
    extractor_version: str
    config_digest: str
    facts: int
    findings: int
    added: int
    removed: int


class History:
    def __init__(self, folder: str) -> None:
        self.folder = Path(folder)

    def numbers(self) -> list[int]:
        try:
            names = os.listdir(self.folder)
        except FileNotFoundError:
            return []
        except OSError as error:
            raise GraphError(
                f"{self.folder}: {error.strerror}. Name a folder with --history."
            ) from error
        return sorted(int(found[1]) for it in names if (found := _NAME.fullmatch(it)))

    def record(self, number: int) -> Record:
        with self._open(number) as (record, _):
            return record

    def change(self, number: int) -> Entries:
        with self._open(number) as (record, lines):
            change = Entries(islice(lines, record.added))
            # This reads to the end, where gzip compares its checksum.
            change.subtract(lines)
            return change

    def chain(self, number: int) -> list[Record]:
        """The records whose changes add up to this one's state, oldest first."""
        chain = [self.record(number)]
        while (last := chain[-1]).parent is not None:
            chain.append(self.record(last.number - 1))
            if chain[-1].id != last.parent:
                raise self._unreadable(last.number - 1, "is from another history")
        return chain[::-1]

    def total(self, chain: list[Record]) -> Entries:
        entries = Entries()
        for record in chain:
            entries.update(self.change(record.number))
        return entries

    @contextmanager
    def locked(self) -> Iterator[None]:
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            descriptor = os.open(self.folder, os.O_RDONLY)
            try:
                with suppress(OSError):  # As for the output folder.
                    fcntl.flock(descriptor, fcntl.LOCK_EX)
                yield
                with suppress(OSError):
                    os.fsync(descriptor)
            finally:
                os.close(descriptor)
        except OSError as error:
            raise GraphError(
                f"{self.folder}: {error.strerror}. Name a writable folder with --history."
            ) from error

    def write(self, record: Record, added: list[bytes], removed: list[bytes]) -> None:
        """Only while locked: so a killed run's leftover is reused, and not piled up."""
        partial = self.folder / "record.partial"
        partial.unlink(missing_ok=True)
        content = b"".join([json.encode(record), b"\n", *added, *removed])
        try:
            with partial.open("xb") as stream:
                stream.write(gzip.compress(content, compresslevel=6, mtime=0))
                stream.flush()
                os.fsync(stream.fileno())
            partial.rename(self._path(record.number))
        finally:
            partial.unlink(missing_ok=True)

    @contextmanager
    def _open(self, number: int) -> Iterator[tuple[Record, Iterator[bytes]]]:
        try:
            with gzip.open(self._path(number)) as stream:
                head = stream.readline()
                version = json.decode(head, type=_Versioned).history_version
                if version != HISTORY_VERSION:
                    raise UnreadableRecordError(
                        f"{self._path(number)}: has format {version}, and this extractor reads"
                        f" {HISTORY_VERSION}. Upgrade it."
                    )
                record = json.decode(head, type=Record)
                if record.number != number:
                    raise self._unreadable(number, f"was renamed from {record.number}")
                yield record, iter(stream)
        except FileNotFoundError:
            raise self._unreadable(number, "is missing") from None
        except (OSError, EOFError, zlib.error, DecodeError, ValueError) as error:
            raise self._unreadable(number, f"is damaged ({error})") from error

    def _unreadable(self, number: int, cause: str) -> UnreadableRecordError:
        return UnreadableRecordError(
            f"{self._path(number)}: {cause}. Restore it, or ask only about the records before it"
            " and those that are recorded from now on."
        )

    def _path(self, number: int) -> Path:
        return self.folder / f"{number:06}.jsonl.gz"
