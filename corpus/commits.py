"""Reading one git commit into a tree.

Content comes straight from the object database. A checkout can skip a missing blob in silence,
and `git archive` drops `export-ignore` paths; this way every file is present or named as missing.
"""

import os
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from thrice.corpus.tree import SourceError, TreeWriter
from thrice.results.errors import ThriceError
from thrice.results.support.folders import files_in
from thrice.results.support.locations import Mirrors, local_path, mirrored
from thrice.results.support.programs import (
    ProgramError,
    git,
    git_command,
    git_environment,
    git_text,
)
from thrice.results.support.redaction import without_login
from thrice.results.support.text import printable

_LINK, _EXECUTABLE = b"120000", b"100755"


@dataclass(frozen=True, slots=True)
class _Object:
    mode: bytes
    kind: bytes
    id: bytes
    path: str


def read_commit(url: str, commit: str, mirrors: Mirrors, tree: TreeWriter, room: Path) -> list[str]:
    """Add the commit's files and a shallow `.git`. Returns the files that the source lacks."""
    with tempfile.TemporaryDirectory(dir=room) as name:
        scratch = Path(name)
        objects = _initialised(scratch / "objects", commit)
        source = _source(objects, url, mirrors)
        if folder := local_path(source):
            _borrow_objects(objects, folder)
        else:
            _fetch(objects, source, commit)
        if _kind(objects, commit) != b"commit":
            raise SourceError(f"commit {commit[:12]} is not in {source}. Check the pin")
        listing = _listing(objects, commit)
        missing = _add_files(objects, [item for item in listing if item.kind == b"blob"], tree)
        held = [item.id for item in listing if item.kind != b"commit" and item not in missing]
        clone = _shallow_clone(scratch / "clone", objects, url, commit, held)
        for path in files_in(clone):
            tree.add_from_disk(f".git/{path}", clone / path)
        return sorted(printable(item.path) for item in missing)


def can_fill_gaps(url: str, commit: str, mirrors: Mirrors, missing: Sequence[str]) -> bool:
    """Whether reading the commit again would give files that a partial mirror lacked."""
    with tempfile.TemporaryDirectory() as name:
        objects = _initialised(Path(name, "objects"), commit)
        folder = local_path(_source(objects, url, mirrors))
        if folder is None:
            return True
        try:
            _borrow_objects(objects, folder)
        except ThriceError:
            return False
        return any(_kind(objects, f"{commit}:{path}") == b"blob" for path in missing)


def _source(ours: Path, url: str, mirrors: Mirrors) -> str:
    """After our mirrors, and then git's own `insteadOf`."""
    return git_text(ours, "ls-remote", "--get-url", "--", mirrored(url, mirrors))


def _initialised(folder: Path, commit: str) -> Path:
    algorithm = "sha256" if len(commit) == 64 else "sha1"
    git(folder.parent, "init", "--quiet", "--template=", f"--object-format={algorithm}", folder)
    return folder


def _borrow_objects(ours: Path, folder: Path) -> None:
    """Read a local repository in place. A fetch would fail on the first blob that it lacks."""
    for candidate in (folder, Path(f"{folder}.git")):
        if (candidate / ".git").exists() or (candidate / "objects").is_dir():
            objects = candidate / git_text(candidate, "rev-parse", "--git-path", "objects")
            (ours / ".git/objects/info/alternates").write_bytes(os.fsencode(objects.absolute()))
            return
    raise SourceError(f"{folder} is not a git repository")


def _fetch(ours: Path, url: str, commit: str) -> None:
    options = ("fetch", "--quiet", "--no-tags", "--no-recurse-submodules")
    try:
        git(ours, *options, "--depth=1", "--", url, commit)
    except ProgramError:
        # Not every server hands out a commit by its id, or a shallow history.
        try:
            git(ours, *options, "--", url, "+refs/heads/*:refs/all/*", "+refs/tags/*:refs/tags/*")
        except ProgramError as error:
            raise SourceError(f"{url} cannot be fetched: {error}") from error


def _kind(ours: Path, name: str) -> bytes:
    return git(ours, "cat-file", "--batch-check=%(objecttype)", stdin=f"{name}\n".encode()).strip()


def _listing(ours: Path, commit: str) -> list[_Object]:
    objects = []
    for row in git(ours, "ls-tree", "-r", "-t", "-z", commit).split(b"\0")[:-1]:
        fields, _, path = row.partition(b"\t")
        mode, kind, object_id = fields.split()
        if b".git" in path.lower().split(b"/"):
            raise SourceError(f'the commit holds "{os.fsdecode(path)}", which git would refuse')
        objects.append(_Object(mode, kind, object_id, os.fsdecode(path)))
    return objects


def _add_files(ours: Path, blobs: list[_Object], tree: TreeWriter) -> set[_Object]:
    missing = set()
    wanted = ours / "wanted"
    wanted.write_bytes(b"".join(blob.id + b"\n" for blob in blobs))
    command = git_command(ours, "cat-file", "--batch", "--buffer")
    with (
        wanted.open("rb") as ids,
        subprocess.Popen(command, stdin=ids, stdout=subprocess.PIPE, env=git_environment()) as cat,
    ):
        assert cat.stdout
        for blob in blobs:
            header = cat.stdout.readline().split()
            if not header:
                raise SourceError(f"git could not read {blob.path}. The repository is damaged")
            if header[1] == b"missing":
                missing.add(blob)
                continue
            if blob.mode == _LINK:
                tree.add_link(blob.path, os.fsdecode(cat.stdout.read(int(header[2]))))
            else:
                executable = blob.mode == _EXECUTABLE
                tree.add_file(blob.path, cat.stdout, int(header[2]), executable=executable)
            cat.stdout.read(1)
    return missing


def _shallow_clone(folder: Path, objects: Path, url: str, commit: str, held: list[bytes]) -> Path:
    """A `.git` as `git clone --depth 1` leaves it, since tools read the index and the remote."""
    dot_git = _initialised(folder, commit) / ".git"
    root = git(objects, "rev-parse", f"{commit}^{{tree}}").strip()
    ids = b"\n".join([commit.encode(), root, *held]) + b"\n"
    git(objects, "pack-objects", "--quiet", "--window=0", dot_git / "objects/pack/pack", stdin=ids)
    for name in ("HEAD", "shallow"):
        (dot_git / name).write_text(f"{commit}\n")
    # A tree holds no empty folders, and git needs this one.
    (dot_git / "refs/heads/pinned").write_text(f"{commit}\n")
    git(folder, "read-tree", commit)
    if local_path(url) is None:
        git(folder, "remote", "add", "--", "origin", without_login(url))
    return dot_git
