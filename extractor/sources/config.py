"""Read the repository's config file. `constraints` parses it."""

import os
import stat
from hashlib import sha256
from typing import Final

from msgspec import Struct, json

from thrice.extractor.model import limits
from thrice.extractor.sources.files import read_bytes

CONFIG_FILE: Final = "thrice-graph.toml"
PAGE_SUFFIX: Final = ".intent.md"


class Config(Struct, frozen=True, kw_only=True):
    """A repository's config file, not yet parsed, or why it cannot be read."""

    content: bytes = b""
    problem: str = ""

    def digest(self) -> str:
        return sha256(json.encode(self)).hexdigest()


def read_config(root: bytes) -> Config | None:
    try:
        if not stat.S_ISREG(os.lstat(root + b"/" + CONFIG_FILE.encode()).st_mode):
            return Config(problem="A folder, link or pipe has the config's name. Move it away.")
        content = read_bytes(root, CONFIG_FILE, limits.MANIFEST_BYTES)
    except FileNotFoundError:
        return None
    except OSError as error:
        return Config(problem=f"{error.strerror}. Make it readable.")
    if content is None:
        return Config(problem="It is too large to be read. Move some of it to intent pages.")
    return Config(content=content)
