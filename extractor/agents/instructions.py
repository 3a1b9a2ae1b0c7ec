"""Whether Claude Code reads a project's `AGENTS.md`. It does only where it finds no `CLAUDE.md`."""

import os
from contextlib import suppress
from pathlib import Path

from thrice.extractor.agents.markdown import without_rules
from thrice.extractor.agents.text import UnreadableError
from thrice.extractor.sources.walk import walk

_SHARED = "AGENTS.md"


def would_hide_instructions(repo: str, file: str) -> bool:
    """Whether the user has an `AGENTS.md` in, above or below the repository, and not this file."""
    root = Path(os.path.realpath(repo))
    if _is_the_users(root / file):
        return False
    if any(_is_the_users(folder / _SHARED) for folder in (root, *root.parents)):
        return True
    below = (it for it in walk(os.fsencode(root)).files if it.endswith(f"/{_SHARED}"))
    return any(_is_the_users(root / it) for it in below)


def _is_the_users(path: Path) -> bool:
    """Whether there is a file that `install` did not make."""
    with suppress(OSError, UnreadableError):
        if path.is_file() and not path.is_symlink():
            return without_rules(path.read_bytes().decode(errors="replace"), "") is not None
    return os.path.lexists(path)
