"""The files that a folder holds, and those of them that git ignores."""

import os
import re
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from thrice.results.errors import ThriceError
from thrice.results.support.programs import ProgramError, git

_FOR_SECRETS = re.compile(rb"!?(\*\*/)?(\.|\*\.(env|pem|key)\b)")


def files_in(folder: Path) -> list[str]:
    """The relative paths of files and links, sorted. A work tree in it gives what git sees."""
    if (folder / ".git").exists():
        return _expanded(folder, _seen_by_git(folder))
    return _expanded(folder, os.listdir(folder))


def unignored_files(folder: Path) -> list[str]:
    """The same for a folder that a user named, which may lie at any depth of a work tree.

    What git ignores stays behind: secrets, environments, build output and caches.
    """
    top = _work_tree_above(folder)
    if not top or (folder / ".git").exists():
        return files_in(folder)
    return _expanded(folder, _seen_by_git(folder) or _within_ignored(folder, top))


def is_ignored(path: Path) -> bool:
    if not _work_tree_above(path):
        return False
    try:
        return bool(git(path.parent, "check-ignore", "--", f"./{path.name}"))
    except ProgramError:  # its way of saying no
        return False


def _work_tree_above(path: Path) -> Path | None:
    marks = (".git/HEAD", ".git")  # a linked work tree or a submodule has a file there
    parents = path.resolve().parents
    return next((it for it in parents if any(os.path.isfile(it / mark) for mark in marks)), None)


def _seen_by_git(folder: Path) -> set[str]:
    return _names(git(folder, "ls-files", "-z", "--cached", "--others", "--exclude-standard"))


def _within_ignored(folder: Path, top: Path) -> set[str]:
    """A folder that git ignores whole was named on purpose, as a build's output may be.

    The rules above it would take all of that, so only those for hidden files and keys hold.
    """
    above = [it for it in folder.resolve().parents if it.is_relative_to(top)]
    files = [it / ".gitignore" for it in (*reversed(above), folder)]
    rules = [line for it in files if it.is_file() for line in it.read_bytes().splitlines()]
    hidden = [rule.strip() for rule in rules if _FOR_SECRETS.match(rule)]
    with tempfile.TemporaryDirectory() as empty:
        git(Path(empty), "init", "--quiet", "--template=")
        listing = (f"--git-dir={empty}/.git", "--work-tree=.", "ls-files", "-z", "--others")
        outer = [f"--exclude={os.fsdecode(rule)}" for rule in hidden]
        # Its own rules hold too, unless they are the ones that ignore it whole.
        own = _names(git(folder, *listing, *outer, "--exclude-per-directory=.gitignore"))
        return own or _names(git(folder, *listing, *outer))


def _names(listed: bytes) -> set[str]:
    return {os.fsdecode(name).rstrip("/") for name in listed.split(b"\0") if name} - {"."}


def _expanded(root: Path, names: Iterable[str]) -> list[str]:
    return sorted(path for name in names for path in _below(root, name))


def _below(root: Path, name: str) -> Iterator[str]:
    path = root / name
    if path.is_symlink() or path.is_file():
        yield name
    elif path.is_dir():
        try:
            children = files_in(path)
        except OSError as error:
            raise ThriceError(f"{path} cannot be read: {error.strerror}.") from error
        yield from (f"{name}/{child}" for child in children)
