"""A first corpus file: a few small repositories, or those that the user names."""

import os
from collections.abc import Sequence
from pathlib import Path

import tomlkit

from thrice.corpus.files import Repo, load_corpus, name_of
from thrice.results.errors import ThriceError, suggestion
from thrice.results.support.locations import Mirrors, local_path, mirrored
from thrice.results.support.programs import ProgramError, git_text
from thrice.results.support.redaction import without_login
from thrice.results.support.userfiles import require_distinct

STARTERS = 4

_HEADER = """\
# The repositories that the tool is run on, each pinned to exact content. To add one, write a
# [[repo]] with a name and either git and commit, or pypi and sha256, or the path of a folder.
format = 1

"""


def shipped_repos() -> dict[str, Repo]:
    """By name. Where both corpora have one, quick's wins, since it needs only pip."""
    return {repo.name: repo for name in ("full", "quick") for repo in load_corpus(name).repos}


def starter_repos(wanted: Sequence[str], folder: Path, mirrors: Mirrors) -> list[Repo]:
    """Each of `wanted` is a shipped repository's name, a folder or a git URL."""
    if not wanted:
        return sorted(load_corpus("quick").repos, key=lambda repo: repo.files or 0)[:STARTERS]
    shipped = shipped_repos()
    repos = [shipped.get(it) or _own(it, folder, mirrors, list(shipped)) for it in wanted]
    try:
        require_distinct("repository", (repo.name for repo in repos))
    except ValueError as error:
        raise ThriceError(f"--repo: {error}.") from error
    return repos


def corpus_text(repos: Sequence[Repo]) -> str:
    return _HEADER + tomlkit.dumps({"repo": [it.model_dump(exclude_none=True) for it in repos]})


def _own(location: str, folder: Path, mirrors: Mirrors, shipped: Sequence[str]) -> Repo:
    if path := local_path(location):
        if not (place := folder / path.expanduser()).is_dir():
            raise ThriceError(
                f'--repo "{location}" is not a folder, git URL or shipped repository. '
                + suggestion(location, shipped)
            )
        return Repo(name=name_of(os.path.abspath(place)), path=str(path))
    try:
        listed = git_text(folder, "ls-remote", "--", mirrored(location, mirrors), "HEAD").split()
    except ProgramError as error:
        raise ThriceError(f"--repo {location} cannot be reached: {error}") from error
    if not listed:
        raise ThriceError(f"--repo {location} has no commit to pin.")
    # The file is for committing, so a password stays out of it. An SSH user name is no secret.
    url = without_login(location) if location.startswith("http") else location
    return Repo(name=name_of(location), git=url, commit=listed[0])
