"""The git work tree around a repository, whose ignore rules hold inside the repository too."""

from __future__ import annotations

import os

from msgspec import Struct


class WorkTree(Struct, frozen=True):
    top: bytes
    # The folders that lead from the top to the repository. None do if it is the top.
    folders: tuple[bytes, ...]

    def ignored(self) -> set[bytes]:
        """The untracked paths that git ignores, from the repository. A folder ends in a slash.

        Only git knows the user's and the clone's excludes. Without git, there are none.
        """
        import subprocess

        # The file system monitor is the one program of a repository's config that this would run,
        # and with no protocol allowed, a partial clone fetches nothing.
        command = [
            *(b"git", b"-c", b"core.fsmonitor=", b"--git-dir=%b/.git" % self.top),
            *(b"--work-tree=%b/" % self.top, b"ls-files", b"-z", b"--others", b"--ignored"),
            *(b"--exclude-standard", b"--directory"),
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
            return set()
        return set(done.stdout.split(b"\0")[:-1])


def work_tree_of(root: bytes) -> WorkTree | None:
    top, folders = os.path.realpath(root), list[bytes]()
    while not os.path.lexists(top + b"/.git"):
        top, name = os.path.split(top)
        if not name:
            return None
        folders.insert(0, name)
    return WorkTree(top, tuple(folders))
