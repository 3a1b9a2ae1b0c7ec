"""One repository named on the command line, as a corpus that a sweep can store and resume."""

import re
import tempfile
from pathlib import Path

from thrice.corpus.files import COMMIT, single_reference
from thrice.results.errors import ThriceError
from thrice.results.support.locations import Mirrors, anchored, local_path, mirrored
from thrice.results.support.programs import ProgramError, git_text
from thrice.results.support.redaction import without_login


def corpus_for(location: str, ref: str | None, mirrors: Mirrors) -> str:
    """A reference for `load_corpus`. A folder with no `ref` is taken as it is now."""
    if not location.strip():
        raise ThriceError("--repo is empty. Give a folder or a git URL.")
    if location.startswith("http") and without_login(location) != location:
        raise ThriceError(
            f"The URL of {location} holds credentials, which would be stored with the "
            "sweep. Leave them to a git credential helper."
        )
    location = anchored(location, Path.cwd())
    source = mirrored(location, mirrors)
    if not (folder := local_path(source)):
        return single_reference(location, remote_commit(source, ref or "HEAD"))
    if not folder.is_dir():
        raise ThriceError(f"{folder} is not a folder. Give --repo a folder or a git URL.")
    is_bare = (folder / "objects").is_dir() and (folder / "HEAD").is_file()
    if not (ref or is_bare) and source == location:
        return single_reference(location, None)
    if not (is_bare or (folder / ".git").exists()):
        raise ThriceError(f"{folder} is not the top of a git repository, so it has no revisions.")
    try:
        name = f"{ref or 'HEAD'}^{{commit}}"
        commit = git_text(folder, "rev-parse", "--verify", "--end-of-options", name)
    except ProgramError as error:
        raise ThriceError(f'{folder} has no revision "{ref or "HEAD"}". Check --ref.') from error
    return single_reference(location, commit)


def remote_commit(url: str, ref: str) -> str:
    if re.fullmatch(COMMIT, ref.lower()):
        return ref.lower()
    try:
        with tempfile.TemporaryDirectory() as nowhere:
            listed = git_text(Path(nowhere), "ls-remote", "--", url, ref, f"{ref}^{{}}")
    except ProgramError as error:
        raise ThriceError(f"{url} cannot be fetched: {error}") from error
    commits = {name: commit for commit, name in map(str.split, listed.splitlines())}
    # In git's own order. An annotated tag is listed twice, and ^{} marks its commit.
    for name in (ref, f"refs/tags/{ref}", f"refs/heads/{ref}"):
        if commit := commits.get(f"{name}^{{}}") or commits.get(name):
            return commit
    raise ThriceError(f'{url} has no branch or tag "{ref}". A commit needs all of its digits.')
