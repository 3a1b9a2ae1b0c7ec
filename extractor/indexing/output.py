"""The output folder: one run at a time, and each file whole or not at all."""

from __future__ import annotations

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO, Final

from thrice.extractor.model.errors import GraphError
from thrice.extractor.sources.walk import OUTPUT_FOLDER

FACTS_FILE: Final = "facts.jsonl"
FINDINGS_FILE: Final = "findings.json"
RECEIPT_FILE: Final = "receipt.json"
IGNORE_FILE: Final = ".gitignore"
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
    def replace(self, name: str) -> Iterator[BinaryIO]:
        # The lock makes a fixed name safe, and so a killed run's leftover is reused, not piled up.
        partial = f"{name}.partial"
        self.remove(partial)
        try:
            with open(os.path.join(self.path, partial), "xb") as stream:
                yield stream
            os.replace(os.path.join(self.path, partial), os.path.join(self.path, name))
        finally:
            self.remove(partial)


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
