"""The `[diagnostics]` and `[facts]` tables of a subject file."""

import re
from collections.abc import Iterable
from enum import StrEnum
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, StrictBool, model_validator

from thrice.results.errors import suggestion
from thrice.results.formats.facts import FACT_KEYS, FactLayout
from thrice.results.formats.patterns import compiled
from thrice.results.support.userfiles import TomlTable, Trimmed

FIELDS = (*FACT_KEYS, "column", "severity", "notes", "fix")
SYNONYMS = {"rule": "kind", "message": "name"}
_SPELLINGS = (*SYNONYMS, *FIELDS)


class Format(StrEnum):
    JSON_LINES = "json-lines"
    JSON = "json"
    SARIF = "sarif"
    CHECKSTYLE = "checkstyle"
    TEXT = "text"

    @classmethod
    def _missing_(cls, value: object) -> "Format | None":
        """As people write them, such as SARIF and jsonl."""
        word = re.sub("[ _]", "-", str(value).strip().lower())
        known = {it.value: it for it in cls} | dict.fromkeys(("jsonl", "ndjson"), cls("json-lines"))
        return known.get(word)


def field_named(word: str) -> str:
    """The key of the table that a pattern's group, or an entry of `ignore`, stands for."""
    return "path" if word == "file" else SYNONYMS.get(word, word)


def _compiles(pattern: str) -> str:
    compiled(pattern)
    return pattern


_Pattern = Annotated[str, Field(min_length=1), AfterValidator(_compiles)]


class Parsing(TomlTable):
    """The keys that say how an output is parsed."""

    format: Format | None = None
    """The format of the output. The default is JSON lines or text, whichever it turns out to be."""
    key: Trimmed | None = None
    """For `json`: the dotted path to the list of entries. The default is the whole document."""
    pattern: _Pattern | None = None
    """For `text`: a regular expression whose groups are named after the fields."""
    skip: _Pattern | None = None
    """A regular expression for lines of stdout and stderr that are to be left out."""
    ignore: tuple[Trimmed, ...] = ()
    """Fields that are not compared, as in `["column", "fix"]`. For facts, each may be the dotted
    path of any field."""
    ordered: StrictBool | None = None
    """Whether two runs must also give their entries in the same order. By default they need not."""
    column: Trimmed | None = None
    """The dotted path to an entry's column."""
    severity: Trimmed | None = None
    """The dotted path to an entry's severity."""
    notes: Trimmed | None = None
    """The dotted path to an entry's notes."""
    fix: Trimmed | None = None
    """The dotted path to an entry's suggested fix."""

    @model_validator(mode="before")
    @classmethod
    def _with_synonyms(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        for word, key in SYNONYMS.items():
            if word in data and key in data:
                raise ValueError(f"{word} and {key} are two names of one key. Keep one")
        for word in data:
            if word not in (known := [*SYNONYMS, *cls.model_fields]):
                raise ValueError(f'unknown key "{word}". {suggestion(word, known)}')
        return {SYNONYMS.get(word, word): value for word, value in data.items()}

    @model_validator(mode="after")
    def _keys_go_with_the_format(self) -> Self:
        chosen = self.chosen_format
        if self.pattern and chosen is not Format.TEXT:
            raise ValueError(f'pattern is for text, and the format is "{chosen}". Remove one')
        if self.key and chosen is not Format.JSON:
            raise ValueError('key is the path to a list in a document, so needs format = "json"')
        if chosen in (Format.TEXT, Format.SARIF, Format.CHECKSTYLE) and (paths := self.paths):
            raise ValueError(
                f'{", ".join(paths)}: paths into JSON mean nothing for "{chosen}". Remove them'
            )
        if self.pattern and not {"kind", "name"} & set(map(field_named, self.groups)):
            raise ValueError("pattern needs a group for the message, as in (?P<message>.+)")
        return self

    @property
    def chosen_format(self) -> Format | None:
        """None stands for JSON lines or text, whichever the output is."""
        return self.format or (Format.TEXT if self.pattern else Format.JSON if self.key else None)

    @property
    def groups(self) -> list[str]:
        return list(compiled(self.pattern).groupindex) if self.pattern else []

    @property
    def paths(self) -> dict[str, str]:
        """The fields that the table gives a path of its own."""
        return self.model_dump(include=set(FIELDS), exclude_defaults=True)


class FactsTable(Parsing, FactLayout):
    @property
    def is_parsed(self) -> bool:
        """Without a key of `Parsing`, the output is taken as it is, byte for byte."""
        return bool(self.model_dump(include=set(Parsing.model_fields), exclude_defaults=True))

    @property
    def layout(self) -> FactLayout:
        return FactLayout(**self.model_dump(include=set(FactLayout.model_fields)))


class DiagnosticsTable(Parsing):
    """A field with no path is looked for under the names that tools usually give it."""

    file: Trimmed
    """Which of `index.outputs` to read."""
    kind: Trimmed | None = None
    """The dotted path to a diagnostic's rule."""
    language: Trimmed | None = None
    """The dotted path to a diagnostic's language."""
    path: Trimmed | None = None
    """The dotted path to the name of a diagnostic's source file."""
    line: Trimmed | None = None
    """The dotted path to a diagnostic's line number."""
    name: Trimmed | None = None
    """The dotted path to a diagnostic's message."""

    @model_validator(mode="after")
    def _names_only_fields(self) -> Self:
        _require_fields("pattern", self.groups)
        _require_fields("ignore", self.ignore)
        return self

    @property
    def is_parsed(self) -> bool:
        return True

    @property
    def layout(self) -> FactLayout:
        own = self.model_dump(include=set(FactLayout.model_fields), exclude_none=True)
        return FactLayout(**own)


Table = FactsTable | DiagnosticsTable


def _require_fields(key: str, words: Iterable[str]) -> None:
    for word in words:
        if field_named(word) not in FIELDS:
            raise ValueError(
                f'{key} names "{word}", which is not a field of a diagnostic, and only those are '
                f"compared. {suggestion(word, _SPELLINGS)}"
            )
