"""Read one file of a repository."""

import os
from typing import Final

OUTPUT_FOLDER: Final = ".thrice"


def read_bytes(root: bytes, path: str, limit: int) -> bytes | None:
    """A file's content, or None if it is over the limit. Paths are UTF-8 in any locale."""
    descriptor = os.open(root + b"/" + path.encode(), os.O_RDONLY)
    try:
        size = os.fstat(descriptor).st_size
        if size > limit:
            return None
        content = os.read(descriptor, size)
        while len(content) < size and (rest := os.read(descriptor, size - len(content))):
            content += rest
        return content
    finally:
        os.close(descriptor)
