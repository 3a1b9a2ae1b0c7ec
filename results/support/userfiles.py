"""Reading the TOML files that people type, with errors that name the entry and the cause."""

import json
import re
import tomllib
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    model_validator,
)
from pydantic_core import ErrorDetails

from thrice.results.errors import ThriceError, suggestion
from thrice.results.support.redaction import redacted
from thrice.results.support.text import MIB, parse_size


def _as_size(value: object) -> object:
    return parse_size(value) if isinstance(value, str) else value


def _size_of_at_least(mib: int) -> BeforeValidator:
    def checked(value: object) -> object:
        size = _as_size(value)
        if isinstance(size, int) and size < mib * MIB:
            raise ValueError(
                f"{value} is less than the {mib}MiB a job needs. Give a unit, as in 2GiB"
            )
        return size

    return BeforeValidator(checked, json_schema_input_type=int | str)


def _as_name(value: object) -> object:
    if isinstance(value, str):
        rest = value.strip()
        if not rest[:1].isalnum() or not all(c.isalnum() or c in "._+-" for c in rest):
            raise ValueError(
                f'"{value}" cannot name a folder. Start with a letter or digit, '
                "then use letters, digits and . _ + -"
            )
    return value


Count = Annotated[int, Field(strict=True, ge=0)]
Size = Annotated[int, BeforeValidator(_as_size, json_schema_input_type=int | str)]
SlotMemory = Annotated[int, _size_of_at_least(32)]
DiskSpace = Annotated[int, _size_of_at_least(1)]
Trimmed = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Name = Annotated[
    str, StringConstraints(strip_whitespace=True, max_length=100), BeforeValidator(_as_name)
]


class TomlTable(BaseModel):
    """A table of a user's file. An unknown key is a typo until proven otherwise.

    The docstring below each field is for users: `make docs` puts it in the manual and the schemas.
    """

    model_config = ConfigDict(frozen=True, validate_by_name=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, data: Any) -> Any:
        if isinstance(data, dict):
            known = [field.alias or name for name, field in cls.model_fields.items()]
            for key in data:
                if key not in known and key not in cls.model_fields:
                    raise ValueError(f'unknown key "{key}". {suggestion(key, known)}')
        return data


def require_distinct(what: str, names: Iterable[str]) -> None:
    """Whatever their case, since some become file names."""
    seen = set()
    for name in names:
        if name.casefold() in seen:
            raise ValueError(f'the {what} "{name}" is there twice. Remove or rename one')
        seen.add(name.casefold())


def require_known(place: str, what: str, names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise ValueError(f'{place}: there is no {what} "{name}". {suggestion(name, known)}')


T = TypeVar("T", bound=BaseModel)


def read_text(path: Path) -> str:
    try:
        raw = path.read_bytes()
    except OSError as error:
        raise ThriceError(f"{path}: cannot be read: {error.strerror}.") from error
    try:
        return raw.decode(json.detect_encoding(raw))
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise ThriceError(f"{path}, line {line}: not UTF-8. Save the file as UTF-8.") from error


def read_file(path: Path, model: type[T], *, newest_format: int = 1) -> T:
    """Load and check one file. `format` is optional and defaults to the first version."""
    label, text = str(path), read_text(path)
    try:
        document = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        # The line is shown escaped, since the cause may be a character that looks like a space.
        at, lines = re.search(r"at line (\d+)", str(error)), text.split("\n")
        line = f"\n  {_start_of(lines[int(at[1]) - 1].rstrip(), 120)}" if at else ""
        raise ThriceError(f"{label}: not valid TOML: {error}.{line}") from error
    version = document.pop("format", 1)
    if type(version) is not int or version < 1:
        raise ThriceError(f"{label}: format is {version!r}. Write format = {newest_format}.")
    if version > newest_format:
        raise ThriceError(
            f"{label}: format {version} is newer than this thrice reads. Upgrade thrice."
        )
    try:
        return model.model_validate(document)
    except ValidationError as error:
        # pydantic calls a list too short once it has thrown out the list's faulty entries.
        real = [it for it in error.errors() if it["type"] != "too_short" or not it["input"]]
        problems = [_describe(label, document, details) for details in real or error.errors()]
        raise ThriceError("\n".join(problems[:10])) from error


def cause_of(details: ErrorDetails) -> str:
    """One of pydantic's complaints, as the end of a sentence."""
    match details["type"]:
        case "missing":
            cause = f'"{details["loc"][-1]}" is missing'
        case "value_error":
            cause = str(details["ctx"]["error"])
        case "tuple_type":
            cause = "should be a list, in [ ], or a table that repeats, in [[ ]]"
        case "model_type" | "dict_type":
            cause = f"should be a table, not {_start_of(details['input'], 60)}"
        case "too_short" | "string_too_short":
            cause = "should not be empty"
        case _:
            cause = (
                f"{details['msg'].removeprefix('Input ')}, not {_start_of(details['input'], 60)}"
            )
    return cause if cause.endswith((".", "?")) else f"{cause}."


def _start_of(value: object, most: int) -> str:
    """Redacted before it is cut, since half a login is not recognised."""
    return redacted(repr(value), whole_queries=True)[:most]


def _describe(label: str, document: dict[str, Any], details: ErrorDetails) -> str:
    location = details["loc"][:-1] if details["type"] == "missing" else details["loc"]
    return f"{', '.join([label, *_entry_names(document, location)])}: {cause_of(details)}"


def _entry_names(document: object, location: Sequence[int | str]) -> list[str]:
    """`("repo", 3, "commit")` as `repo "gin"`, `commit`."""
    names: list[str] = []
    for step in location:
        if isinstance(step, int) and isinstance(document, list):
            document = document[step]
            name = document.get("name") if isinstance(document, dict) else None
            names[-1] += f' "{name}"' if name else f" number {step + 1}"
        elif not isinstance(step, int) and step != "[key]":
            document = document.get(step) if isinstance(document, dict) else None
            names.append(str(step))
    return names
