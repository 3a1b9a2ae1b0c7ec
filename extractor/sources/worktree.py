"""The git work tree around a repository, whose ignore rules hold inside the repository too."""

from __future__ import annotations

import os
from contextlib import suppress

from msgspec import Struct

_LONGEST_PATH = 4096


class WorkTree(Struct, frozen=True):
    top: bytes
    # The folders that lead from the top to the repository. None do if it is the top.
    folders: tuple[bytes, ...]

    def ignored(self) -> tuple[set[bytes], set[bytes]]:
        """The untracked and the tracked paths that git's rules match, from the repository.

        A folder ends in a slash. Only git knows the user's and the clone's excludes, and what is
        tracked. Without git, there are none.
        """
        options = (b"--cached", b"--others", b"--ignored", b"--exclude-standard", b"--directory")
        tagged = self._listed(b"-t", *options)
        untracked = {it[2:] for it in tagged if it.startswith(b"? ")}
        return untracked, {it[2:] for it in tagged if not it.startswith(b"? ")}

    def tracked(self) -> set[bytes]:
        return set(self._listed(b"--cached"))

    def index_file(self) -> bytes:
        """The file that changes when git starts or stops tracking another."""
        folder = self.top + b"/.git"
        # In a linked work tree or a submodule, it is a file that names the folder.
        if os.path.isfile(folder):
            with suppress(OSError), open(folder, "rb") as stream:
                named = stream.readline(_LONGEST_PATH).strip().removeprefix(b"gitdir: ")
                folder = os.path.join(self.top, named)
        return folder + b"/index"

    def _listed(self, *options: bytes) -> list[bytes]:
        import subprocess

        # The file system monitor is the one program of a repository's config that this would run,
        # and with no protocol allowed, a partial clone fetches nothing.
        command = [
            *(b"git", b"-c", b"core.fsmonitor=", b"--git-dir=%b/.git" % self.top),
            *(b"--work-tree=%b/" % self.top, b"ls-files", b"-z", *options),
        ]
        environment = {**os.environ, "GIT_ALLOW_PROTOCOL": ""}
        # A git hook is given the index of its own repository, which may be another.
        environment.pop("GIT_INDEX_FILE", None)
        try:
            done = subprocess.run(
                command,
                cwd=os.path.join(self.top, *self.folders),
                env=environment,
                stdin=subprocess.DEVNULL,
                capture_output=True,
            )
        except OSError:
            return []
        return done.stdout.split(b"\0")[:-1]


def work_tree_of(root: bytes) -> WorkTree | None:
    top, folders = os.path.realpath(root), list[bytes]()
    while not os.path.lexists(top + b"/.git"):
        top, name = os.path.split(top)
        if not name:
            return None
        folders.insert(0, name)
    return WorkTree(top, tuple(folders))
