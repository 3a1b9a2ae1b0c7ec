"""Corpus files: a list of repositories, each pinned to exact content."""

import posixpath
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Self

from packaging.requirements import InvalidRequirement, Requirement
from pydantic import (
    AfterValidator,
    Field,
    PositiveFloat,
    PositiveInt,
    field_validator,
    model_validator,
)

from thrice.corpus.requirements import checked_pin, checked_wish, require_met
from thrice.results.errors import ThriceError, suggestion
from thrice.results.support.locations import anchored, local_path
from thrice.results.support.redaction import HIDDEN, without_login
from thrice.results.support.userfiles import Name, SlotMemory, TomlTable, Trimmed, read_file

SHIPPED = Path(__file__).parent / "corpora"
ORIGINS = ("git", "pypi", "archive", "path", "apt")
COMMIT = r"[0-9a-f]{40}|[0-9a-f]{64}"

_SINGLE = re.compile(rf"repo:(.+?)(?:@({COMMIT}))?", re.DOTALL)


def _inside(path: str) -> str:
    normal = posixpath.normpath(path)
    if normal.startswith("/") or normal.split("/")[0] == "..":
        raise ValueError(f'"{path}" should be a relative path that stays inside the repository')
    return normal


class Repo(TomlTable):
    name: Name
    """The name by which `--repos` and reports know the repository."""
    git: Trimmed | None = None
    """The URL or path of a git repository. A job gets every file of the commit and a shallow
    `.git`, but no submodules, filters or LFS content."""
    commit: Trimmed | None = None
    """The full commit id, which `git` needs."""
    pypi: Trimmed | None = None
    """A release, as `name==version`. A job gets its source distribution, from the index that pip is
    set to use. None of its code is run."""
    archive: Trimmed | None = None
    """The URL or path of a tar or zip file. A folder that wraps all of its content is dropped."""
    path: Trimmed | None = None
    """A folder. A job gets its files, without `.git` and without what git ignores."""
    apt: Trimmed | None = None
    """A Debian package, as `name` or `name=version`. A job gets the one tar file that the package
    puts in `/usr/src`. Nothing is installed."""
    sha256: Trimmed | None = None
    """The hash of the content. `pypi` and `archive` need it, and `path` and `apt` may have it."""
    memory: SlotMemory | None = None
    """A higher memory limit for this repository. A value below the sweep's has no effect."""
    timeout: PositiveFloat | None = None
    """A longer time limit for this repository, in seconds."""
    files: PositiveInt | None = None
    """Roughly how many files it has, so that a first sweep can start with the largest."""
    browse: Trimmed | None = None
    """A URL with `{path}` and `{line}`, for links to the source. GitHub and GitLab need none."""
    paths: tuple[Annotated[Trimmed, AfterValidator(_inside)], ...] | None = None
    """The files and folders that the tool is to read. The default is the whole repository."""
    args: tuple[str, ...] | dict[str, tuple[str, ...]] | None = None
    """More arguments for the tool: one list for every subject, or a table of lists by the subject's
    name."""
    requires: tuple[Annotated[Trimmed, AfterValidator(checked_wish)], ...] | None = None
    """What `thrice corpus update` works out `dependencies` from. `.` stands for the project's
    declared requirements, and `.[cli]` adds those of an extra."""
    dependencies: tuple[Annotated[Trimmed, AfterValidator(checked_pin)], ...] | None = None
    """Python packages to install, each as `name==version` with a marker if need be. The list must
    include all that they need, and each must have a wheel."""
    setup: tuple[Trimmed, ...] | None = None
    """Shell commands that run once in the repository, after the dependencies are installed."""

    @field_validator("args", mode="before")
    @classmethod
    def _lists_of_words(cls, args: object) -> object:
        for words in args.values() if isinstance(args, dict) else [() if args is None else args]:
            if not isinstance(words, list | tuple) or not all(isinstance(w, str) for w in words):
                raise ValueError(
                    'should be a list of strings, as in ["--strict"], or a table of such lists by '
                    'subject, as in { mypy = ["--strict"] }'
                )
        return args

    @field_validator("paths")
    @classmethod
    def _some_paths(cls, paths: tuple[str, ...] | None) -> tuple[str, ...] | None:
        if paths == ():
            raise ValueError("should not be empty. Without paths, the whole repository is used")
        return paths and tuple(dict.fromkeys(paths))

    @model_validator(mode="after")
    def _requirements_are_pinned(self) -> Self:
        if self.requires:
            require_met(self.requires, self.dependencies)
        return self

    def __hash__(self) -> int:
        return hash((self.name, self.pin))  # a table of args has no hash

    def args_for(self, subject: str) -> tuple[str, ...]:
        return self.args.get(subject, ()) if isinstance(self.args, dict) else self.args or ()

    @field_validator("commit")
    @classmethod
    def _whole_commit(cls, commit: str | None) -> str | None:
        if commit and not re.fullmatch(COMMIT, commit.lower()):
            raise ValueError(
                f'"{commit}" is not a full commit id, so it pins nothing. '
                "`git rev-parse` prints all 40 digits"
            )
        return commit and commit.lower()

    @field_validator("sha256")
    @classmethod
    def _whole_digest(cls, sha256: str | None) -> str | None:
        digest = sha256 and sha256.lower().removeprefix("sha256:")
        if digest is not None and not re.fullmatch("[0-9a-f]{64}", digest):
            raise ValueError(f'"{sha256}" is not 64 hexadecimal digits')
        return digest

    @field_validator("pypi")
    @classmethod
    def _one_release(cls, requirement: str | None) -> str | None:
        if requirement:
            release_of(requirement)
        return requirement

    @field_validator("apt")
    @classmethod
    def _one_package(cls, package: str | None) -> str | None:
        if package and not re.fullmatch(r"[a-z0-9][a-z0-9+.-]+(?:=[\w.+~:-]+)?", package):
            raise ValueError(f'"{package}" is not one package. Write it like name or name=1.2-3')
        return package

    @model_validator(mode="after")
    def _one_pinned_origin(self) -> Self:
        given = [origin for origin in ORIGINS if getattr(self, origin)]
        if len(given) != 1:
            raise ValueError(
                f"needs exactly one of {', '.join(ORIGINS)}, "
                f"and has {' and '.join(given) or 'none'}"
            )
        if self.git and not self.commit:
            raise ValueError('git needs a commit = "..." to pin it')
        if (self.pypi or self.archive) and not self.sha256:
            raise ValueError(f'{given[0]} needs the file\'s sha256 = "..." to pin it')
        if (self.commit and not self.git) or (self.sha256 and self.git):
            raise ValueError(f"{given[0]} is not pinned by {'sha256' if self.git else 'commit'}")
        return self

    @property
    def is_local(self) -> bool:
        """Whether the content exists only on the machine that read the corpus file."""
        location = self.git or self.archive or self.path
        return location is not None and local_path(location) is not None

    @property
    def pin(self) -> str:
        if self.git:
            return f"git:{self.commit}"
        return f"{'tree' if self.path else 'sha256'}:{self.sha256 or 'unknown'}"

    @property
    def source_link(self) -> str | None:
        forge = re.fullmatch(r"(https://git(?:hub|lab)\.com/.+?)(?:\.git)?/?", self.git or "")
        return self.browse or (forge and f"{forge[1]}/blob/{self.commit}/{{path}}#L{{line}}")


def release_of(requirement: str) -> tuple[str, str]:
    """The project and the version in `name==1.2`."""
    try:
        parsed = Requirement(requirement)
        (specifier,) = parsed.specifier
        if specifier.operator == "==" and "*" not in specifier.version:
            return parsed.name, specifier.version
    except (InvalidRequirement, ValueError):
        pass
    raise ValueError(f'"{requirement}" is not one release. Write it like django==5.2')


class CorpusFile(TomlTable):
    repo: tuple[Repo, ...] = Field(default=())
    """One table for each repository. It has exactly one of `git`, `pypi`, `archive`, `path` and
    `apt`."""

    @model_validator(mode="after")
    def _distinct_names(self) -> Self:
        if not self.repo:
            raise ValueError("lists no repository. Add a [[repo]] table")
        # Names become file names, and some file systems ignore case.
        name, count = Counter(repo.name.casefold() for repo in self.repo).most_common(1)[0]
        if count > 1:
            raise ValueError(f'{count} repositories are named "{name}". Rename all but one')
        return self


@dataclass(frozen=True, kw_only=True)
class Corpus:
    reference: str
    """A shipped corpus's name, an absolute path, or a `single_reference`."""
    repos: tuple[Repo, ...]

    def restricted_to(self, names: Sequence[str]) -> "Corpus":
        known = [repo.name for repo in self.repos]
        problems = [
            f'The corpus {self.reference} has no repository "{name}". {suggestion(name, known)}'
            for name in names
            if name not in known
        ]
        if problems:
            raise ThriceError("\n".join(problems))
        return replace(self, repos=tuple(r for r in self.repos if not names or r.name in names))


def single_reference(location: str, commit: str | None) -> str:
    """Names the corpus of one git repository at a commit, or of one folder."""
    return f"repo:{location}@{commit}" if commit else f"repo:{location}"


def load_corpus(reference: str | Path) -> Corpus:
    """A shipped corpus by name, a corpus file by path, or a single repository."""
    if single := _SINGLE.fullmatch(str(reference)):
        return Corpus(reference=str(reference), repos=(_single(single[1], single[2]),))
    shipped = {path.stem: path for path in SHIPPED.glob("*.toml")}
    path = shipped.get(str(reference)) or Path(reference).expanduser()
    if not path.exists():
        raise ThriceError(
            f'"{reference}" is neither a corpus file nor a shipped corpus. '
            + suggestion(str(reference), shipped)
        )
    repos = tuple(anchored_repo(repo, path.parent) for repo in read_file(path, CorpusFile).repo)
    name = str(reference) if str(reference) in shipped else str(path.absolute())
    return Corpus(reference=name, repos=repos)


def name_of(location: str) -> str:
    """A repository's name, from its URL or its folder."""
    path = without_login(location).partition("?")[0] if "://" in location else location
    last = re.split("[/:]", path.rstrip("/").removesuffix(".git").rstrip("/"))[-1]
    return re.sub(r"[^\w.+-]+", "-", last).lstrip("._+-")[:100] or "repo"


def _single(location: str, commit: str | None) -> Repo:
    name = name_of(location)
    if f"{HIDDEN}@" in location or f"={HIDDEN}" in location:
        raise ThriceError(f"The secret in {location} was not stored. Give it again, with --corpus.")
    if "://" in location and not commit and not local_path(location):
        raise ThriceError(f"repo:{location} pins nothing. End it with @ and a full commit id.")
    return (
        Repo(name=name, git=location, commit=commit) if commit else Repo(name=name, path=location)
    )


def anchored_repo(repo: Repo, folder: Path) -> Repo:
    locations = {"git": repo.git, "archive": repo.archive, "path": repo.path}
    return repo.model_copy(
        update={key: anchored(value, folder) for key, value in locations.items() if value}
    )
