"""The repository that an agent works in. It may start hooks and servers in a folder below."""

import os
from contextlib import suppress
from pathlib import Path

from thrice.extractor.agents.known import AGENTS
from thrice.extractor.sources.config import CONFIG_FILE

_SETTINGS = sorted(
    {file for it in AGENTS.values() for file in (it.servers, it.hooks and it.hooks.file) if file}
)


def enclosing_root() -> str:
    """The nearest folder that this tool is set up in, else the top of the work tree, else `.`."""
    here, home = Path.cwd(), Path(os.path.realpath(os.path.expanduser("~")))
    for folder in (here, *here.parents):
        # The settings in a home folder are for all of the user's projects.
        if folder == home:
            break
        if _is_set_up(folder) or os.path.lexists(folder / ".git"):
            return "." if folder == here else str(folder)
    return "."


def _is_set_up(folder: Path) -> bool:
    for file in _SETTINGS:
        with suppress(OSError):
            if (folder / file).is_file() and b"thrice" in (folder / file).read_bytes():
                return True
    return os.path.isfile(folder / CONFIG_FILE)
