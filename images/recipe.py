"""From `NAME[@VERSION]` or a file to a recipe: a subject and a frozen copy of its files."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from pydantic import JsonValue

from thrice.images.revisions import History
from thrice.images.subject import Copy, Subject, filled
from thrice.results.errors import ThriceError, suggestion
from thrice.results.formats.facts import FACT_KEYS
from thrice.results.records.base import Record
from thrice.results.records.sweep import SubjectBuild
from thrice.results.support.disk import sha256_of, sha256_of_file
from thrice.results.support.folders import files_in, is_ignored, unignored_files
from thrice.results.support.locations import Mirrors, anchored, local_path
from thrice.results.support.userfiles import read_file

SHIPPED = Path(__file__).parent / "subjects"
WORKTREE = "worktree"

# Left by running or testing a tool; they would change its key without changing the tool.
_LITTER = {"__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".DS_Store"}


class BuildError(ThriceError):
    """This version of the subject cannot be built. Another may be."""


class Recipe(Record):
    """All that a build needs, with nothing that refers to the machine it was made on."""

    reference: str
    subject: Subject
    tables: dict[str, JsonValue] = {}  # noqa: RUF012 - pydantic copies defaults
    """The rest of the subject file, of which each check reads its own part."""
    keys: frozenset[str] = frozenset()
    """All that the file has at its top."""
    folder: Path
    files_digest: str
    key: str
    fact_keys: tuple[str, ...] = ()
    """Those of the JSON fields that `[facts]` spells out."""
    packages: tuple[str, ...] | None = None
    image: str | None = None
    """Both from an earlier build that is to be used again, whatever the index says now."""
    counts_instructions: bool = False
    """Whether the build needs valgrind, for a node that has no hardware counters."""

    @property
    def own_files(self) -> str | bool:
        """The files' hash, if pip installs from them."""
        return any("{subject}" in text for text in self.subject.pip) and self.files_digest

    def like(self, earlier: SubjectBuild | None) -> "Recipe":
        if not earlier or earlier.key != self.key:
            return self
        return self.model_copy(update={"packages": earlier.packages, "image": earlier.image})

    def with_subject(self, **changes: object) -> "Recipe":
        """For changes in how the subject is measured. It stays the same build, with one key."""
        return self.model_copy(update={"subject": self.subject.model_copy(update=changes)})

    def counting_instructions(self) -> "Recipe":
        return self.model_copy(update={"counts_instructions": True})

    def with_packages(self, pip: Iterable[str] = (), apt: Iterable[str] = ()) -> "Recipe":
        return self.with_subject(pip=(*self.subject.pip, *pip), apt=(*self.subject.apt, *apt))


@dataclass(frozen=True, kw_only=True)
class SubjectFile:
    name: str
    """A shipped subject's name, or an absolute path."""
    path: Path
    version: str | None
    model: type[Subject]

    @classmethod
    def find(cls, reference: str, model: type[Subject]) -> "SubjectFile":
        shipped = {path.stem: path for path in SHIPPED.glob("*.toml")}
        # Both a path and a git revision can hold an @.
        cuts = [len(reference), *(i for i, c in enumerate(reference) if c == "@")]
        for name, version in ((reference[:cut], reference[cut + 1 :] or None) for cut in cuts):
            if name in shipped:
                return cls(name=name, path=shipped[name].resolve(), version=version, model=model)
            if (path := Path(name).expanduser()).is_file():
                return cls(
                    name=os.path.abspath(path), path=path.resolve(), version=version, model=model
                )
        name = reference.partition("@")[0]
        raise ThriceError(
            f'"{name}" is neither a subject file nor a shipped subject. {suggestion(name, shipped)}'
        )

    @property
    def reference(self) -> str:
        return f"{self.name}@{self.version}" if self.version else self.name

    def read(self) -> Subject:
        return _anchored(read_file(self.path, self.model), self.path.parent)

    def history(self, mirrors: Mirrors) -> History:
        """The repository whose revisions are this subject's versions."""
        subject = self.read()
        if subject.git:
            return History.at(subject.git, mirrors)
        inside = Path(subject.files[0].source) if subject.files else self.path
        if history := History.around(inside.resolve()):
            return history
        raise ThriceError(
            f"{self.path}: the subject has no versions to choose from. It needs git, a "
            "{version} in pip, apt or image, or files that are kept in a git repository."
        )


def load_recipe(file: SubjectFile, mirrors: Mirrors, room: Path) -> Recipe:
    """Copy the subject's files below `room`, so that an edit during a sweep cannot reach it."""
    folder = Path(tempfile.mkdtemp(prefix="subject-", dir=room)) / "files"
    subject = file.read()
    if subject.git:
        subject = _from_git(file, subject, mirrors, folder)
    elif file.version and file.version != WORKTREE:
        subject = _at_version(file, subject, file.version, mirrors, folder.with_name("checkout"))
    if subject.installs_a_version and not subject.version:
        raise ThriceError(f'{file.path}: uses {{version}} but has no version = "...".')
    folder.mkdir(exist_ok=True)
    for copy in subject.files:
        if not os.path.exists(copy.source):
            raise BuildError(f"{file.reference}, files: {copy.source} does not exist.")
        _copy(
            Path(copy.source),
            folder / copy.to,
            is_checkout=Path(copy.source).is_relative_to(folder.parent),
        )
    subject, digest = _portable(subject), _digest(folder)
    chosen = subject.model_dump_json(exclude={"version"}, exclude_defaults=True)
    spelled_out = subject.facts.model_fields_set if subject.facts else ()
    return Recipe(
        reference=file.reference,
        subject=Subject(**{key: getattr(subject, key) for key in Subject.model_fields}),
        keys=frozenset(subject.model_fields_set),
        tables=subject.model_dump(mode="json", exclude=set(Subject.model_fields)),
        folder=folder,
        files_digest=digest,
        fact_keys=tuple(key for key in FACT_KEYS if key in spelled_out),
        key=sha256_of(f"{chosen} {digest}".encode())[:16],
    )


def _anchored(subject: Subject, folder: Path) -> Subject:
    files = tuple(
        Copy(source=os.path.abspath(folder / Path(copy.source).expanduser()), to=copy.to)
        for copy in subject.files
    )
    # A project or a wheel on this machine travels with the other files.
    pip = list(subject.pip)
    for number, requirement in enumerate(pip):
        if requirement.startswith((".", "/", "~")):
            source = anchored(requirement, folder)
            files += (Copy(source=source, to=f"pip-{number}/{os.path.basename(source)}"),)
            pip[number] = f"{{subject}}/{files[-1].to}"
    git = subject.git and anchored(subject.git, folder)
    return subject.model_copy(update={"files": files, "pip": tuple(pip), "git": git})


def _from_git(file: SubjectFile, subject: Subject, mirrors: Mirrors, folder: Path) -> Subject:
    local = local_path(subject.git or "")
    has_worktree = local is not None and (local / ".git").exists()
    revision = file.version or subject.version or (WORKTREE if has_worktree else "HEAD")
    if revision != WORKTREE:
        history = file.history(mirrors)
        revision = history.commit(revision)
        history.check_out(revision, folder)
    elif local and has_worktree:
        _copy(local, folder)
    else:
        raise ThriceError(f"{file.path}: {subject.git} has no working tree on this machine.")
    return subject.model_copy(update={"version": revision[:12]})


def _at_version(
    file: SubjectFile, subject: Subject, version: str, mirrors: Mirrors, checkout: Path
) -> Subject:
    if subject.installs_a_version:
        return subject.model_copy(update={"version": version})
    if subject.pip and not subject.files:
        pip = (_repinned(subject.pip[0], version), *subject.pip[1:])
        return subject.model_copy(update={"version": version, "pip": pip})
    history = file.history(mirrors)
    commit = history.commit(version)
    history.check_out(commit, checkout)

    def then(path: Path) -> Path:
        inside = path.resolve().is_relative_to(history.folder)
        return checkout / path.resolve().relative_to(history.folder) if inside else path

    if then(file.path).is_file():
        # The subject file of that revision knows that revision's command and dependencies.
        try:
            subject = _anchored(read_file(then(file.path), file.model), file.path.parent)
        except ThriceError as error:
            raise BuildError(f"At {version}: {error}") from error
    files = tuple(Copy(source=str(then(Path(copy.source))), to=copy.to) for copy in subject.files)
    return subject.model_copy(update={"version": commit[:12], "files": files})


def _repinned(requirement: str, version: str) -> str:
    try:
        parsed = Requirement(requirement)
    except InvalidRequirement as error:
        raise ThriceError(f'"{requirement}" cannot be given the version {version}.') from error
    extras = f"[{','.join(sorted(parsed.extras))}]" if parsed.extras else ""
    return f"{parsed.name}{extras}=={version}"


def _portable(subject: Subject) -> Subject:
    values = {"version": subject.version or ""}
    return subject.model_copy(
        update={
            "files": (),
            "git": None,
            "pip": tuple(filled(text, values) for text in subject.pip),
            "apt": tuple(filled(text, values) for text in subject.apt),
            "build": tuple(filled(text, values) for text in subject.build),
            "image": subject.image and filled(subject.image, values),
        }
    )


def _copy(source: Path, destination: Path, *, is_checkout: bool = False) -> None:
    """With the files' times, from which a build tool tells what is out of date."""
    pairs = [(source, destination)]
    if source.is_dir():
        found = files_in(source) if is_checkout else unignored_files(source)
        names = [name for name in found if _LITTER.isdisjoint(name.split("/"))]
        pairs = [(source / name, destination / name) for name in names]
    for origin, target in pairs:
        target.parent.mkdir(parents=True, exist_ok=True)
        leads_to_ignored = origin != source and origin.is_symlink() and is_ignored(origin.resolve())
        if origin.is_file() and (is_checkout or not leads_to_ignored):
            shutil.copy2(origin, target)
            target.chmod(0o755 if origin.stat().st_mode & 0o100 else 0o644)
        else:
            target.symlink_to(os.readlink(origin))


def _digest(folder: Path) -> str:
    digest = hashlib.sha256()
    for name in files_in(folder):
        path = folder / name
        if path.is_symlink():
            content = f"link {os.readlink(path)}"
        else:
            content = f"{path.stat().st_mode & 0o100} {sha256_of_file(path)}"
        digest.update(os.fsencode(f"{name}\0{content}\0"))
    return digest.hexdigest()
