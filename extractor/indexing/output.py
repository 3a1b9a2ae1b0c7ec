"""The output folder: one run at a time, and each file whole or not at all."""

from __future__ import annotations

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO, Final

from thrice.extractor.model.errors import GraphError
from thrice.extractor.sources.files import OUTPUT_FOLDER
from thrice.extractor.sources.stamps import stamp_of

FACTS_FILE: Final = "facts.jsonl"
FINDINGS_FILE: Final = "findings.json"
RECEIPT_FILE: Final = "receipt.json"
OUTPUT_FILES: Final = (FACTS_FILE, FINDINGS_FILE, RECEIPT_FILE)
IGNORE_FILE: Final = ".gitignore"
_COARSEST_TICK_NS = 2 * 10**9
_BUFFER_BYTES = 64 * 1024
# Any JSON file that is not ours is a baseline, under the usual name or one that the user chose.
_IGNORE_RULES = b"""\
# Written by thrice-graph. Only baselines are left for you to commit.
/*
!/*.json
/findings.json
/install.json
/receipt.json
"""


class OutputFolder:
    def __init__(self, repo: str) -> None:
        self.path = os.path.join(repo, OUTPUT_FOLDER)

    def open(self, name: str) -> BinaryIO | None:
        """Open a file of an earlier run, unless it is absent or is no plain file."""
        path = os.path.join(self.path, name)
        try:
            return open(path, "rb") if os.path.isfile(path) else None
        except OSError:
            return None

    def read(self, name: str) -> bytes:
        """The content of a file of an earlier run; empty if there is none."""
        stream = self.open(name)
        if stream is None:
            return b""
        with stream:
            return stream.read()

    def remove(self, name: str) -> None:
        with suppress(FileNotFoundError):
            os.unlink(os.path.join(self.path, name))

    @contextmanager
    def replace(self, name: str, stamps: dict[str, int]) -> Iterator[BinaryIO]:
        """Write a file whole or not at all, and note its stamp."""
        # The lock makes a fixed name safe, and so a killed run's leftover is reused, not piled up.
        path, partial = os.path.join(self.path, name), f"{name}.partial"
        self.remove(partial)
        try:
            with open(f"{path}.partial", "xb", _BUFFER_BYTES) as stream:
                yield stream
            # With its date set back, even a write in this tick of the clock changes its stamp.
            written = os.stat(f"{path}.partial").st_mtime_ns
            with suppress(PermissionError):
                os.utime(f"{path}.partial", ns=(written, written - 1))
            # To rename over a file makes ext4 write the new one out first.
            self.remove(name)
            os.rename(f"{path}.partial", path)
            stamps[name] = stamp_of(os.lstat(path))
        finally:
            self.remove(partial)

    def write(self, name: str, content: bytes, stamps: dict[str, int]) -> None:
        with self.replace(name, stamps) as stream:
            stream.write(content)

    def holds(self, name: str, stamps: dict[str, int]) -> bool:
        """Whether a file is as `replace` left it."""
        try:
            return stamps.get(name) == stamp_of(os.lstat(os.path.join(self.path, name)))
        except OSError:
            return False

    def now(self) -> int:
        """By the clock that dates this repository's files. It can be coarse, or another host's."""
        try:
            os.utime(self.path)
        except OSError:
            return time.time_ns() - _COARSEST_TICK_NS
        return os.stat(self.path).st_ctime_ns


def require_folder(repo: str) -> None:
    if not os.path.isdir(repo):
        raise GraphError(f"{repo}: no such folder. Name the root folder of a repository.")


def keep_out_of_git(folder: str) -> None:
    """A file that is already there is the user's to edit. A read-only folder can still be read."""
    with suppress(OSError), open(os.path.join(folder, IGNORE_FILE), "xb") as stream:
        stream.write(_IGNORE_RULES)


@contextmanager
def locked_folder(path: str) -> Iterator[None]:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        # Some network file systems cannot lock a folder. One run at a time still works there.
        with suppress(OSError):
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


@contextmanager
def locked_output(repo: str) -> Iterator[OutputFolder]:
    """Create the repository's output folder, and wait until no other run is using it."""
    require_folder(repo)
    output = OutputFolder(repo)
    if os.path.islink(output.path) or os.path.isfile(output.path):
        raise GraphError(
            f"{output.path}: a file or link has the name of the output folder. Move it away."
        )
    try:
        os.makedirs(output.path, exist_ok=True)
        with locked_folder(output.path):
            keep_out_of_git(output.path)
            yield output
    except OSError as error:
        raise GraphError(
            f"{error.filename or output.path}: {error.strerror}."
            " Index a writable copy of the repository, on a disk with free space."
        ) from error
