"""Contracts files: what each command of a subject promises."""

import json
import posixpath
import re
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Self

import jmespath  # type: ignore[import-untyped]
from pydantic import AfterValidator, BeforeValidator, Field, JsonValue, StrictBool, model_validator

from thrice.results.errors import suggestion
from thrice.results.support.patterns import HOME, PLACES
from thrice.results.support.userfiles import TomlTable, Trimmed, require_distinct, require_known

# The job for the cases that use no repository. A corpus cannot spell this name.
OWN_FILES = "(own files)"


def _listed(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


_ONE_OR_MORE_TEXTS = BeforeValidator(_listed, json_schema_input_type=str | list[str])
_ONE_OR_MORE_NUMBERS = BeforeValidator(_listed, json_schema_input_type=int | list[int])


def _path(text: str) -> str:
    path = posixpath.normpath(text.removeprefix("{repo}/"))
    first = path.split("/")[0]
    if first in ("", ".", "..", "~") or "\0" in path or "\\" in path:
        raise ValueError(
            f'"{text}" should be a path within the repository, or below {HOME}, with / in it'
        )
    if re.fullmatch(r"\{\w+\}", first) and first not in PLACES:
        raise ValueError(f'"{text}" starts in no known place. {suggestion(first, PLACES)}')
    return path


def _pattern(text: str) -> str:
    """Unlike a path, it may name all that a subject can reach."""
    path = posixpath.normpath(text)
    if path in (".", "{repo}"):
        return "**"
    return path if path.startswith(("/", "../")) else _path(text)


def _quoted_names(files: object) -> object:
    for name, content in files.items() if isinstance(files, dict) else ():
        if isinstance(content, dict) and content:
            raise ValueError(f'a name with a dot needs quotes: "{name}.{next(iter(content))}"')
    return files


def _regex(text: str) -> str:
    try:
        re.compile(text)
    except re.error as error:
        raise ValueError(f"not a regular expression: {error}") from error
    return text


def _query(text: str) -> str:
    try:
        jmespath.compile(text)
    except jmespath.exceptions.JMESPathError as error:
        raise ValueError(f"not a JMESPath query: {' '.join(str(error).split())}") from error
    return text


def _passable(text: str) -> str:
    if "\0" in text:
        raise ValueError("cannot hold a NUL character")
    return text


def _variable(name: str) -> str:
    if not re.fullmatch(r"[^=\0]+", name):
        raise ValueError(f'"{name}" cannot name a variable')
    return name


InnerPath = Annotated[Trimmed, AfterValidator(_path)]
Patterns = Annotated[tuple[Annotated[Trimmed, AfterValidator(_pattern)], ...], _ONE_OR_MORE_TEXTS]
Files = Annotated[dict[InnerPath, str], BeforeValidator(_quoted_names)]
Phrase = Annotated[str, Field(min_length=1)]
Phrases = Annotated[tuple[Phrase, ...], _ONE_OR_MORE_TEXTS]
Regexes = Annotated[tuple[Annotated[Phrase, AfterValidator(_regex)], ...], _ONE_OR_MORE_TEXTS]
Queries = dict[Annotated[str, AfterValidator(_query)], JsonValue]
Word = Annotated[str, AfterValidator(_passable)]
Script = Annotated[Trimmed, AfterValidator(_passable)]
ExitCodes = Annotated[
    tuple[Annotated[int, Field(strict=True, ge=0, le=255)], ...],
    _ONE_OR_MORE_NUMBERS,
    Field(min_length=1),
]


class Text(TomlTable):
    """What a stream or a file must say."""

    equals: str | None = None
    """The text must be exactly this."""
    has: Phrases = ()
    """It must have each of these phrases."""
    lacks: Phrases = ()
    """It must have none of these phrases."""
    matches: Regexes = ()
    """Each of these regular expressions must be found. `^` and `$` match at every line."""
    document: Queries = Field(default_factory=dict, alias="json")
    """It must be one JSON document, and each JMESPath query must give exactly its value. TOML has
    no null, so write `"type(parent)" = "null"`."""
    lines: Queries = Field(default_factory=dict, alias="jsonl")
    """The same, with the list of its JSON lines as the document."""

    @property
    def queries(self) -> Queries:
        return self.document or self.lines

    @property
    def is_about_content(self) -> bool:
        return self.equals is not None or any((self.has, self.lacks, self.matches, self.queries))

    @model_validator(mode="after")
    def _one_syntax(self) -> Self:
        if self.document and self.lines:
            raise ValueError("has both json and jsonl. Keep the one that fits the text")
        return self


class File(Text):
    exists: StrictBool = True
    """Whether the file must exist or must not."""
    changed: StrictBool | None = None
    """Whether this step must have changed the bytes or permissions of the file or folder, or must
    not."""

    @model_validator(mode="after")
    def _absent_has_no_content(self) -> Self:
        if not self.exists and self.is_about_content:
            raise ValueError("a file with exists = false has no content to expect")
        return self


class CaseStep(TomlTable):
    files: Files = Field(default_factory=dict)
    """Paths and texts to write first. A text that starts with `#!` is made executable."""
    setup: Script | None = None
    """A script to run next. It may write anything. If it fails, the case is an `error`."""
    run: tuple[Word, ...] | None = None
    """The command under test, as arguments for `program`. A step has either this or `shell`."""
    shell: Script | None = None
    """The command under test, as a script for `sh -e`, in which `"$@"` is `program`."""
    stdin: str = ""
    """The command's input."""
    cwd: Script | None = None
    """Its working directory. The default is the subject's `index.cwd` for `run`, and the copy of
    the repository for `shell`."""
    read_only: StrictBool = False
    """Whether the copy loses all write permission for this step."""
    at_once: int = Field(default=1, strict=True, ge=1, le=16)
    """How many times the command is started at the same moment. Each must meet the expectations."""
    exit: ExitCodes = (0,)
    """The exit codes that are right."""
    stdout: Text = Text()
    """What standard output must hold."""
    stderr: Text = Text()
    """What standard error must hold."""
    file: dict[InnerPath, File] = Field(default_factory=dict)
    """What a file must hold afterwards, by its path."""
    may_change: Patterns = ()
    """Patterns for the paths that the command may change. The default is none."""

    @model_validator(mode="after")
    def _has_one_command(self) -> Self:
        if (self.run is None) == (self.shell is None):
            raise ValueError("needs either run, a list of arguments, or shell, a script")
        return self


class Case(TomlTable):
    name: Trimmed
    """What the case promises."""
    corpus: StrictBool = True
    """Whether it runs on a copy of each repository. Otherwise it runs once, from an empty folder,
    in the job `(own files)`."""
    folder: InnerPath | None = None
    """The name of the copy's folder, which may have several parts."""
    use: Annotated[tuple[Trimmed, ...], _ONE_OR_MORE_TEXTS] = ()
    """The sets of `files` to write first."""
    step: tuple[CaseStep, ...] = Field(min_length=1)
    """Its steps, in order."""


class Contracts(TomlTable):
    program: tuple[Word, ...] = ()
    """The words that go before each `run`."""
    pip: tuple[Trimmed, ...] = ()
    """Requirements that the image needs beside the subject's own."""
    apt: tuple[Trimmed, ...] = ()
    """Debian packages that it needs beside the subject's own."""
    repos: tuple[Trimmed, ...] = ()
    """The repositories of `quick` to use when neither `--corpus` nor `--repos` is given. The
    default is all."""
    env: dict[Annotated[str, AfterValidator(_variable)], Word] = Field(default_factory=dict)
    """Environment variables, which overrule the subject's."""
    may_change: Patterns = ()
    """Patterns for the paths that every step may change."""
    files: dict[str, Files] = Field(default_factory=dict)
    """Named sets of paths and their texts, for cases to share."""
    case: tuple[Case, ...] = Field(min_length=1)
    """One table for each case."""

    @model_validator(mode="after")
    def _hangs_together(self) -> Self:
        require_distinct("case", (case.name for case in self.case))
        for case in self.case:
            require_known(f'case "{case.name}"', "set of files", case.use, self.files)
            if not self.program and any(step.run == () for step in case.step):
                raise ValueError(f'case "{case.name}": run is empty, and there is no program')
        return self

    def cases_of(self, job: str) -> list[Case]:
        return [case for case in self.case if case.corpus == (job != OWN_FILES)]

    def jobs(self, repos: Sequence[str]) -> Mapping[str, Sequence[str]]:
        """The name of each job that has a case, with those of its repositories."""
        jobs = {OWN_FILES: [], **{name: [name] for name in repos}}
        return {name: held for name, held in jobs.items() if self.cases_of(name)}


def spelled(value: object) -> str:
    """One spelling for each JSON value, so that `true` is not `1`."""
    return json.dumps(value, sort_keys=True, ensure_ascii=False)


def answer_to(query: str, document: Any) -> str:
    try:
        return spelled(jmespath.search(query, document))
    except (jmespath.exceptions.JMESPathError, TypeError) as error:
        return f"unanswerable ({error})"
