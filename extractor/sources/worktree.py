"""The git work tree around a repository, whose ignore rules hold inside the repository too."""

import os
from contextlib import suppress
from typing import NamedTuple

_LONGEST_PATH = 4096


class WorkTree(NamedTuple):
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

    def index_files(self) -> list[bytes]:
        """The files that change when git starts or stops tracking another."""
        link = self.top + b"/.git"
        return _with_targets([self._git_folder() + b"/index", *[link] * os.path.isfile(link)])

    def settings(self) -> list[bytes]:
        """The files that can hold or name git's excludes, be they there or not."""
        own, home = self._git_folder(), os.environb.get(b"HOME", b"")
        common = _named_in(own + b"/commondir", own) or own
        shared = (os.environb.get(b"XDG_CONFIG_HOME") or home + b"/.config") + b"/git"
        paths = [common + b"/info/exclude", common + b"/config", own + b"/config.worktree"]
        paths += [shared + b"/ignore", shared + b"/config", home + b"/.gitconfig"]
        paths += [b"/etc/gitconfig", own + b"/HEAD"]
        variables = (b"GIT_CONFIG_GLOBAL", b"GIT_CONFIG_SYSTEM")
        paths += [os.environb[it] for it in variables if it in os.environb]
        fields = self._run(b"config", b"--list", b"--show-origin", b"-z")
        for origin, setting in zip(fields[::2], fields[1::2], strict=False):
            file, (key, _, value) = origin.removeprefix(b"file:"), setting.partition(b"\n")
            paths += [file] if origin.startswith(b"file:") else []
            if key == b"core.excludesfile":
                paths.append(os.path.expanduser(value))
            elif key.startswith(b"include") and key.endswith(b".path"):
                paths.append(os.path.join(os.path.dirname(file), os.path.expanduser(value)))
        return _with_targets([os.path.join(self.top, it) for it in paths])

    def _git_folder(self) -> bytes:
        # In a linked work tree or a submodule, `.git` is a file that names the folder.
        return _named_in(self.top + b"/.git", self.top) or self.top + b"/.git"

    def _listed(self, *options: bytes) -> list[bytes]:
        return self._run(b"ls-files", b"-z", *options)

    def _run(self, *words: bytes) -> list[bytes]:
        import subprocess

        # The file system monitor is the one program of a repository's config that this would run,
        # and with no protocol allowed, a partial clone fetches nothing.
        command = [
            *(b"git", b"-c", b"core.fsmonitor=", b"--git-dir=%b/.git" % self.top),
            *(b"--work-tree=%b/" % self.top, *words),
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


def _named_in(file: bytes, folder: bytes) -> bytes | None:
    """The path on the first line of one of git's files, which starts from `folder`."""
    if os.path.isfile(file):
        with suppress(OSError), open(file, "rb") as stream:
            named = stream.readline(_LONGEST_PATH).strip().removeprefix(b"gitdir: ")
            return None if b"\0" in named else os.path.join(folder, named)
    return None


def _with_targets(paths: list[bytes]) -> list[bytes]:
    """A user's settings are often links, and a link's status does not change with its file."""
    return list(dict.fromkeys([*paths, *map(os.path.realpath, filter(os.path.islink, paths))]))


def work_tree_of(root: bytes) -> WorkTree | None:
    top, folders = os.path.realpath(root), list[bytes]()
    while not os.path.lexists(top + b"/.git"):
        top, name = os.path.split(top)
        if not name:
            return None
        folders.insert(0, name)
    return WorkTree(top, tuple(folders))
