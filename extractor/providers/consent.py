"""Whether the user lets a repository's providers run. Nothing in the repository has a say."""

import os
from typing import Final

VARIABLE: Final = "THRICE_GRAPH_ALLOW_PROVIDERS"


def is_trusted(root: bytes) -> bool:
    """The variable names repositories by absolute path, so setting it trusts no later clone."""
    named = (it for it in os.environ.get(VARIABLE, "").split(os.pathsep) if os.path.isabs(it))
    return os.path.realpath(os.fsdecode(root)) in map(os.path.realpath, named)
