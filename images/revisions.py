"""The git history of a subject."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from thrice.results.errors import ThriceError
from thrice.results.support.cache import Cache, locked
from thrice.results.support.disk import sha256_of
from thrice.results.support.locations import Mirrors, local_path, mirrored
from thrice.results.support.programs import ProgramError, git, git_text


@dataclass(frozen=True)
class History:
    folder: Path

    @classmethod
    def at(cls, url: str, mirrors: Mirrors) -> "History":
        """A local repository as it is, or an up-to-date copy of a remote one."""
        source = mirrored(url, mirrors)
        if folder := local_path(source):
            if not folder.is_dir():
                raise ThriceError(f"The subject's git repository {folder} does not exist.")
            return cls(folder)
        with (
            history_cache().use(sha256_of(url.encode())[:32], _initialise) as folder,
            locked(folder / "fetch.lock"),
        ):
            try:
                refs = ("+HEAD:refs/heads/_head", "+refs/heads/*:refs/heads/*")
                git(folder, "fetch", "--quiet", "--force", "--tags", "--", source, *refs)
            except ProgramError as error:
                raise ThriceError(f"{source} cannot be fetched: {error}") from error
            return cls(folder)

    @classmethod
    def around(cls, path: Path) -> "History | None":
        try:
            folder = path if path.is_dir() else path.parent
            return cls(Path(git_text(folder, "rev-parse", "--show-toplevel")))
        except ProgramError:
            return None

    def commit(self, revision: str) -> str:
        try:
            name = f"{revision}^{{commit}}"
            return git_text(self.folder, "rev-parse", "--verify", "--end-of-options", name)
        except ProgramError as error:
            raise ThriceError(f'{self.folder} has no revision "{revision}".') from error

    def title(self, commit: str) -> str:
        return git(self.folder, "log", "-1", "--format=%s", commit).decode(errors="replace").strip()

    def between(self, good: str, bad: str) -> list[str]:
        """The first-parent commits after `good` up to `bad`, oldest first."""
        first, last = self.commit(good), self.commit(bad)
        if first == last or git_text(self.folder, "rev-list", "-1", f"{last}..{first}"):
            raise ThriceError(f"{good} is not an ancestor of {bad}, so nothing lies between them.")
        span = f"{first}..{last}"
        return git_text(self.folder, "rev-list", "--reverse", "--first-parent", span).split()

    def check_out(self, commit: str, destination: Path) -> None:
        """The commit's files, in a new folder. The repository itself is only read."""
        objects = self.folder / git_text(self.folder, "rev-parse", "--git-path", "objects")
        git(destination.parent, "init", "--quiet", "--template=", destination)
        (destination / ".git/objects/info/alternates").write_text(str(objects.absolute()))
        git(destination, "read-tree", commit)
        git(destination, "-c", "core.autocrlf=false", "checkout-index", "--all")
        shutil.rmtree(destination / ".git")


def history_cache() -> Cache:
    return Cache.named("histories")


def _initialise(folder: Path) -> None:
    git(folder, "init", "--quiet", "--bare", "--template=", "--initial-branch=_head")
