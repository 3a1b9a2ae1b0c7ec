"""What a corpus entry adds to the subject's command, and to its copy of the repository."""

import difflib
import os
import posixpath
import shlex
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from thrice.corpus.files import Repo
from thrice.corpus.groups import Group, joined_pin
from thrice.corpus.requirements import applying
from thrice.corpus.tree import TreeFile
from thrice.images.build import Build
from thrice.images.subject import Subject
from thrice.jobs.errors import PreparationError, UnfitNodeError
from thrice.jobs.prepared import Places, Prepared, make_environment
from thrice.jobs.sandbox import NewFile, Sandbox
from thrice.results.support.disk import sha256_of
from thrice.results.support.text import printable

PATHS, ARGS, PYTHON = "{paths}", "{args}", "{python}"

# Appended, and so not on PYTHONPATH themselves: a project that depends on the tool, or on one of
# its libraries, would otherwise replace it.
_SHARING = """\
import glob, site, sys
for folder in glob.glob(glob.escape({venv!r}) + "/lib/*/site-packages"):
    if folder not in sys.path:
        site.addsitedir(folder)
"""


def dependencies_of(repo: Repo, build: Build) -> tuple[str, ...]:
    return applying(repo.dependencies or (), build.system.markers)


def project_mark(repo: Repo, build: Build) -> str:
    """The end of a pin, for all of the entry that reaches this build. Empty if nothing does."""
    paths = () if repo.paths == (".",) else repo.paths or ()
    args = repo.args_for(build.recipe.subject.name)
    parts = (paths, args, dependencies_of(repo, build), repo.setup or ())
    return f"+project:{sha256_of(ascii(parts).encode())[:16]}" if any(parts) else ""


def planned_pin(group: Group, build: Build) -> str:
    return joined_pin([repo.pin + project_mark(repo, build) for repo in group.repos])


@dataclass(frozen=True, kw_only=True)
class Project:
    paths: tuple[str, ...] = (".",)
    args: tuple[str, ...] = ()
    scope: tuple[str, ...] = (".",)
    """The paths as the entry has them, whatever folder the subject runs in."""
    prepared: Prepared | None = None
    root: str | None = None
    """The sandbox's, if the project has a Python environment of its own there."""
    programs: str = ""
    """Where the subject's Python is, from which that environment is made."""

    @classmethod
    def of(cls, repo: Repo, build: Build, prepared: Prepared | None, root: str) -> Self:
        recipe = build.recipe
        paths = [f"./{it}" if it[0] in "-@" else it for it in repo.paths or (".",)]
        if not _runs_in_the_repository(recipe.subject):
            paths = [posixpath.normpath(f"{{repo}}/{it}") for it in paths]
        asks_for_python = PYTHON in f"{recipe.subject.model_dump_json()} {recipe.tables}"
        return cls(
            paths=tuple(paths),
            scope=repo.paths or (".",),
            args=repo.args_for(recipe.subject.name),
            prepared=prepared,
            root=root if prepared or asks_for_python else None,
            programs=build.programs_folder,
        )

    @property
    def python(self) -> str:
        return f"{self.root}/venv/bin/python" if self.root else "python3"

    def expanded(self, command: Sequence[str]) -> list[str]:
        """`{paths}` and `{args}` stand for several words each, quoted if inside a shell script."""
        lists = {PATHS: self.paths, ARGS: self.args}

        def script(word: str) -> str:
            return word.replace(PATHS, shlex.join(self.paths)).replace(ARGS, shlex.join(self.args))

        return [it for word in command for it in lists.get(word, (script(word),))]

    def covers(self, file: TreeFile) -> bool:
        return any(_is_within(file, path) for path in self.scope)

    def as_furnished(self, repo: str, file: TreeFile, content: Iterable[bytes]) -> Iterable[bytes]:
        """A file of the repository as `furnish` leaves it."""
        about = self.prepared.about if self.prepared else None
        if not (about and self.root and f"repo/{file.path}" in about.placebound):
            return content
        return [about.places.moved(b"".join(content), Places(root=self.root, repo=repo))]

    def furnish(self, sandbox: Sandbox, repo: str, files: Sequence[TreeFile]) -> None:
        """Add what was prepared to a sandbox that has just been given these of its files."""
        if not self.root:
            return
        places = Places(root=self.root, repo=repo)
        if trouble := make_environment(sandbox, places, self.programs):
            raise UnfitNodeError(f"The project cannot be given a Python environment: {trouble}")
        if self.prepared:
            self.prepared.restore(sandbox, places, files)
            sharing = _SHARING.format(venv=places.venv).encode()
            sandbox.write(places.venv, [NewFile.holding("shared/sitecustomize.py", sharing)])

    def environment(self, variables: Mapping[str, str]) -> dict[str, str]:
        """A run's variables, with the dependencies behind whatever the subject has itself."""
        if not self.prepared:
            return dict(variables)
        venv = f"{self.root}/venv"
        return {
            "VIRTUAL_ENV": venv,
            **variables,
            **{
                key: os.pathsep.join(filter(None, (variables.get(key), f"{venv}/{folder}")))
                for key, folder in (("PATH", "bin"), ("PYTHONPATH", "shared"))
            },
        }


def require_paths(repo: Repo, files: Collection[TreeFile]) -> None:
    """Some tools pass over a path that is not there, and would seem to have found nothing."""
    for path in repo.paths or ():
        if path != "." and not any(_is_within(file, path) for file in files):
            raise PreparationError(f'it has no "{printable(path)}". Correct the entry\'s paths')


def fitted(build: Build, repo: Repo) -> tuple[Build, list[str]]:
    """The build with a place in its command for the entry's paths and arguments, and notes."""
    subject = build.recipe.subject
    command, notes = list(subject.heap.command or subject.index.command), []
    has_paths, has_args = (any(it in word for word in command) for it in (PATHS, ARGS))
    place = _place_of_the_repository(command, subject)
    if repo.paths not in (None, (".",)) and not has_paths:
        if place is None or _writes_where_it_reads(subject):
            notes.append(f"The command has no {PATHS}, so the entry's paths were not used.")
        else:
            how = f"took the place of {command[place]}" if command[place:] else "were added to it"
            notes.append(f"The command has no {PATHS}, so the entry's paths {how}.")
            command[place : place + 1] = [PATHS]
    if repo.args_for(subject.name) and not has_args:
        if place is None:
            raise PreparationError(
                f"the command of {subject.name} has no place for the entry's args. Put {ARGS} in "
                "it, or give the args to another subject by name"
            )
        notes.append(f"The command has no {ARGS}, so the entry's args were added to it.")
        command.insert(place + 1, ARGS)
    if isinstance(repo.args, dict) and subject.name not in repo.args:
        for name in difflib.get_close_matches(subject.name.lower(), repo.args, 1):
            notes.append(f"The entry's args for {name} were not used: this is {subject.name}.")
    key = "heap" if subject.heap.command else "index"
    table = getattr(subject, key).model_copy(update={"command": tuple(command)})
    return build.model_copy(update={"recipe": build.recipe.with_subject(**{key: table})}), notes


def _is_within(file: TreeFile, path: str) -> bool:
    return path == "." or f"{file.path}/".startswith(f"{path}/")


def _runs_in_the_repository(subject: Subject) -> bool:
    return bool(subject.index.cwd) and posixpath.normpath(subject.index.cwd or "") in (
        ".",
        "{repo}",
    )


def _place_of_the_repository(command: Sequence[str], subject: Subject) -> int | None:
    """The one word that says what to read, or the end if the tool reads the folder it runs in."""
    if PATHS in command:
        return command.index(PATHS)
    is_inside = _runs_in_the_repository(subject)
    spellings = ("{repo}", "{repo}/", *((".", "./") if is_inside else ()))
    if places := [number for number, word in enumerate(command) if word in spellings]:
        return places[0] if len(places) == 1 else None
    # A shell would take words behind its script for its own, and drop them.
    is_plain = not any("{repo}" in word or " " in word for word in command)
    return len(command) if is_inside and is_plain else None


def _writes_where_it_reads(subject: Subject) -> bool:
    """Whether it chooses the place of an output itself, and so may put it beside its input."""
    told = " ".join([*subject.index.command, *subject.env.values()])
    return any(not name.startswith("{") and name not in told for name in subject.index.outputs)
