"""A diagnostic in thrice's own form, whatever form the tool printed it in."""

from enum import StrEnum

import msgspec

from thrice.results.formats.facts import parse_fields

TREE = "{tree}"
"""The name of a formatter's output."""


class OutputKind(StrEnum):
    FACTS = "facts"
    DIAGNOSTICS = "diagnostics"
    TREE = "tree"
    """The repository's files, as a formatter left them."""


class Diagnostic(msgspec.Struct, frozen=True, gc=False, omit_defaults=True, kw_only=True):
    """One line of a parsed output. Its keys are the default ones of `[facts]`."""

    file: str = ""
    """From the root of the repository."""
    line: int = 0
    column: int = 0
    """Each is 0 if the tool gave none."""
    kind: str = ""
    """The rule."""
    name: str = ""
    """The message."""
    severity: str = ""
    language: str = ""
    notes: tuple[str, ...] = ()
    fix: str = ""

    def __str__(self) -> str:
        """In the usual form, without its notes and its fix."""
        place = ":".join(str(it) for it in (self.file, self.line, self.column) if it)
        said = ": ".join(filter(None, (place, self.severity, self.name)))
        return f"{said} [{self.kind}]" if self.kind else said


class RewrittenFile(msgspec.Struct, frozen=True, gc=False, kw_only=True):
    """One line of a formatter's output. A side is None where the file does not exist."""

    file: str
    before: str | None
    after: str | None


def as_printed(line: str) -> str:
    """A parsed line as a tool would say it, unless it is a fact with fields of its own."""
    fields = parse_fields(line)
    if not fields or not fields.keys() <= set(Diagnostic.__struct_fields__):
        return line
    try:
        found = msgspec.convert(fields, Diagnostic)
    except msgspec.ValidationError:
        return line
    extras = [*map(str.strip, found.notes), found.fix and f"fix: {found.fix}", found.language]
    return " | ".join(filter(None, [str(found), *extras]))
