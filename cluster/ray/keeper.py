"""One result of an entry's set-up commands for the whole cluster.

Workers run the commands, since they have the cores. The head keeps the first result that it is
offered, and every node then uses that one.
"""

import secrets
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ray

from thrice.jobs.errors import SandboxLostError
from thrice.jobs.prepared import ENTRY_FILES, prepared_cache, sound_entry
from thrice.results.records.blobs import chunks_of
from thrice.results.support.text import MIB

PIECE = 4 * MIB


class Shelf:
    """The head node's side, as methods of its actor."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def kept_checksum(self, key: str) -> str | None:
        folder = prepared_cache().peek(key)
        about = folder and sound_entry(folder)
        return about.checksum if about else None

    def read_kept(self, key: str, name: str, offset: int) -> bytes:
        with (prepared_cache().root / key / name).open("rb") as stream:
            stream.seek(offset)
            return stream.read(PIECE)

    def receive(self, offer: str, name: str, piece: bytes) -> None:
        (self._folder / offer).mkdir(exist_ok=True)
        with (self._folder / offer / name).open("ab") as stream:
            stream.write(piece)

    def keep(self, key: str, offer: str) -> str | None:
        def fill(folder: Path) -> None:
            for name in ENTRY_FILES:
                shutil.move(self._folder / offer / name, folder)

        with prepared_cache().use(key, fill, lambda folder: bool(sound_entry(folder))):
            shutil.rmtree(self._folder / offer)
            return self.kept_checksum(key)


@dataclass(frozen=True)
class HeadKeeper:
    """A worker's side."""

    shelf: Any

    def checksum(self, key: str) -> str | None:
        found: str | None = ray.get(self.shelf.kept_checksum.remote(key))
        return found

    def fetch(self, key: str, folder: Path) -> None:
        for name in ENTRY_FILES:
            with (folder / name).open("wb") as stream:
                while piece := ray.get(self.shelf.read_kept.remote(key, name, stream.tell())):
                    stream.write(piece)
        if not sound_entry(folder):
            raise SandboxLostError("the prepared project was damaged on its way from the head node")

    def offer(self, key: str, folder: Path) -> str:
        offer = secrets.token_hex(8)
        for name in ENTRY_FILES:
            with (folder / name).open("rb") as stream:
                for piece in chunks_of(stream, PIECE):
                    ray.get(self.shelf.receive.remote(offer, name, piece))
        if not (kept := ray.get(self.shelf.keep.remote(key, offer))):
            raise SandboxLostError("the prepared project was damaged on its way to the head node")
        return str(kept)
