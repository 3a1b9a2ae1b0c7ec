"""What installing an entry's dependencies and running its set-up commands left, and its cache.

It is one tar file, with the folders `venv` and `home`, and `repo` if there were set-up commands.
"""

import hashlib
import mmap
import os
import re
import tarfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from thrice.corpus.tree import FILE_TIME, SourceError, TreeFile, TreeWriter, list_tree
from thrice.jobs.errors import PreparationError
from thrice.jobs.sandbox import NewFile, Sandbox
from thrice.results.records.base import Record
from thrice.results.records.blobs import CHUNK
from thrice.results.records.shape import BaseSystem
from thrice.results.support.cache import Cache
from thrice.results.support.disk import sha256_of, sha256_of_file
from thrice.results.support.programs import last_lines
from thrice.results.support.text import MIB, printable

ENTRY_FILES = _TAR, _ABOUT = "prepared.tar", "about.json"

_LARGEST_TEXT = 64 * MIB
_VENV_S = 120
# These hold times, or the hashes of files that name the sandbox.
_INCIDENTAL = re.compile(r"repo/\.git/.*|venv/.*\.dist-info/(RECORD|uv_cache\.json)", re.DOTALL)


class Places(Record):
    root: str
    repo: str

    @property
    def venv(self) -> str:
        return f"{self.root}/venv"

    @property
    def folders(self) -> dict[str, str]:
        """By their names in the tar file."""
        return {"repo": self.repo, "venv": self.venv, "home": f"{self.root}/home"}

    def moved(self, content: bytes, to: "Places") -> bytes:
        new = {os.fsencode(old): os.fsencode(to.folders[key]) for key, old in self.folders.items()}
        return re.sub(b"|".join(map(re.escape, new)), lambda found: new[found[0]], content)


class About(Record):
    places: Places
    """Where it was made."""
    placebound: frozenset[str]
    """The text files and links that name those places."""
    digest: str
    """Of its content, wherever it was made."""
    checksum: str


@dataclass(frozen=True, kw_only=True)
class Prepared:
    about: About
    files: Sequence[TreeFile]
    tar: int
    """An open descriptor."""

    def below(self, folder: str) -> list[TreeFile]:
        inside = (file for file in self.files if file.path.startswith(f"{folder}/"))
        return [replace(file, path=file.path.partition("/")[2]) for file in inside]

    def restore(self, sandbox: Sandbox, places: Places, written: Sequence[TreeFile]) -> None:
        """`written` are the repository's files that the sandbox has, just as they were made."""
        bound = self.about.placebound if places != self.about.places else frozenset()
        stale = [file for file in written if f"repo/{file.path}" in bound]
        if links := [(f"{places.repo}/{file.path}", None) for file in stale if file.link]:
            sandbox.move(links)
        for top, folder in places.folders.items():
            files = sorted(stale if top == "repo" else self.below(top), key=lambda f: bool(f.link))
            moves = (places if f"{top}/{file.path}" in bound else None for file in files)
            sandbox.write(folder, list(map(self._copy, files, moves)))

    def _copy(self, file: TreeFile, to: Places | None) -> NewFile:
        copy = NewFile(
            path=file.path,
            size=file.size,
            content=(
                os.pread(self.tar, min(CHUNK, file.size - start), file.offset + start)
                for start in range(0, file.size, CHUNK)
            ),
            executable=file.executable,
            link=file.link,
            modified=FILE_TIME,
        )
        if not to:
            return copy
        moved = self.about.places.moved(os.fsencode(file.link or b"".join(copy.content)), to)
        if file.link:
            return replace(copy, link=os.fsdecode(moved))
        return replace(copy, size=len(moved), content=[moved])


def prepared_cache() -> Cache:
    return Cache.named("prepared")


def setup_key(name: str, pin: str, subject: str, base: BaseSystem) -> str:
    """It does not depend on the build, so that all builds of a subject get the same."""
    return sha256_of(ascii((1, name, pin, subject, base.model_dump())).encode())[:32]


def setup_mark(about: About) -> str:
    """The end of a record's pin. Set-up commands need not leave the same twice."""
    return f"+setup:{about.digest[:16]}"


def pin_as_prepared(name: str, pin: str, subject: str, base: BaseSystem) -> str:
    """The pin that a job would record, given what has been prepared on this machine."""
    folder = prepared_cache().peek(setup_key(name, pin, subject, base))
    about = folder and sound_entry(folder)
    return pin + setup_mark(about) if about else pin


def sound_entry(folder: Path) -> About | None:
    try:
        about = About.model_validate_json((folder / _ABOUT).read_bytes())
        return about if sha256_of_file(folder / _TAR) == about.checksum else None
    except (OSError, ValueError):
        return None


@contextmanager
def open_entry(folder: Path) -> Iterator[Prepared]:
    with (folder / _TAR).open("rb") as stream:
        about = About.model_validate_json((folder / _ABOUT).read_bytes())
        yield Prepared(about=about, files=list_tree(folder / _TAR), tar=stream.fileno())


def make_environment(sandbox: Sandbox, places: Places, programs: str) -> str | None:
    """An empty one. It is not cached, since images keep Python in other places. Returns trouble."""
    path = f"{programs}:{sandbox.environment.get('PATH', os.defpath)}"
    done = sandbox.run(
        ["python3", "-IBm", "venv", "--without-pip", places.venv],
        env={**sandbox.environment, "PATH": path},
        cwd=places.root,
        timeout_s=_VENV_S,
    )
    if not done.figures.exit_code:
        return None
    return last_lines(done.stderr or done.stdout) or "python3 -m venv failed"


def write_entry(packed: Path, places: Places, secrets: Sequence[str], folder: Path) -> None:
    """From the tar file that a sandbox made, of which nothing is believed or unpacked."""
    names = re.compile(b"|".join(re.escape(os.fsencode(it)) for it in places.folders.values()))
    nowhere, digest, placebound = Places(root="\0", repo="\0repo"), hashlib.sha256(), set()
    try:
        with (
            packed.open("rb") as stream,
            mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as whole,
            (folder / _TAR).open("wb") as out,
        ):
            tree = TreeWriter(out)
            for file in list_tree(packed):
                span = (file.offset, file.offset + file.size)
                if any(whole.find(os.fsencode(secret), *span) >= 0 for secret in secrets):
                    raise PreparationError(
                        f"set-up wrote a login for a package index into {printable(file.path)}, "
                        "where the subject could read it. Remove that file in the last command"
                    )
                if file.link:
                    tree.add_link(file.path, file.link)
                else:
                    stream.seek(file.offset)
                    tree.add_file(file.path, stream, file.size, executable=file.executable)
                if file.size <= _LARGEST_TEXT and whole.find(b"\0", *span) < 0:
                    text = os.fsencode(file.link) if file.link else whole[slice(*span)]
                    if names.search(text):
                        placebound.add(file.path)
                    content = sha256_of(places.moved(text, nowhere) if names.search(text) else text)
                else:
                    with memoryview(whole) as view:
                        content = hashlib.sha256(view[slice(*span)]).hexdigest()
                if not _INCIDENTAL.fullmatch(file.path):
                    row = (file.path, file.executable, bool(file.link), content)
                    digest.update(ascii(row).encode())
            tree.finish()
    except (SourceError, tarfile.TarError, ValueError) as error:
        raise PreparationError(f"what set-up left cannot be kept: {error}") from error
    about = About(
        places=places,
        placebound=frozenset(placebound),
        digest=digest.hexdigest(),
        checksum=sha256_of_file(folder / _TAR),
    )
    (folder / _ABOUT).write_text(about.model_dump_json())
