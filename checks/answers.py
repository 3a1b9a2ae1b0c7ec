"""Reading the JSON that a subject printed or wrote. Whatever is amiss is the subject's failure."""

from dataclasses import dataclass, replace
from typing import NoReturn

import msgspec

from thrice.jobs.workspace import RunFailedError, Workspace
from thrice.results.formats.facts import lookup
from thrice.results.records.job import Run, Status
from thrice.results.support.text import MIB, format_size, printable
from thrice.results.support.userfiles import TomlTable, Trimmed

_LARGEST_ANSWER = 256 * MIB


class Listing(TomlTable):
    """Where a list is in an answer, as a subject file says it."""

    key: Trimmed | None = None
    """The dotted path to the list. The default is the whole document."""
    may_be_absent: bool = False
    """Whether the tool leaves the list out when it is empty. Otherwise a missing list is a failure,
    so that a mistyped key cannot pass for an empty list."""


@dataclass(frozen=True)
class Answer:
    run: Run
    name: str
    document: object

    def count(self, key: str) -> int:
        """A number, or the length of a list."""
        value = lookup(self.document, key)
        if isinstance(value, list):
            return len(value)
        if type(value) is not int or value < 0:
            _refuse(self.run, self.name, f'has no count at "{key}"')
        return value

    def entries(self, key: str | None) -> list[object]:
        """The list at a dotted path, or the whole document. Some tools leave out an empty one."""
        value = lookup(self.document, key) if key else self.document
        if value is not None and not isinstance(value, list):
            _refuse(self.run, self.name, f'has no list at "{key}"' if key else "is no list")
        return value or []

    def listed(self, listing: Listing) -> list["Answer"]:
        if listing.key and not listing.may_be_absent and lookup(self.document, listing.key) is None:
            self.refuse(f'has no list at "{listing.key}"')
        return [replace(self, document=it) for it in self.entries(listing.key)]

    def total(self, key: str) -> int:
        """A count. `a[].b` adds up the `b` of each entry of the list `a`."""
        outer, mark, inner = key.partition("[].")
        if not mark:
            return self.count(key)
        return sum(replace(self, document=it).total(inner) for it in self.entries(outer))

    def text(self, key: str) -> str:
        value = lookup(self.document, key)
        if not isinstance(value, str):
            self.refuse(f'has an entry with no text at "{key}"')
        return shown(value)

    def refuse(self, problem: str) -> NoReturn:
        _refuse(self.run, self.name, problem)


def shown(text: str) -> str:
    """A subject's words, fit for a record."""
    return printable(text[:500])


def read_answer(workspace: Workspace, run: Run, name: str) -> Answer:
    output = run.output(name)
    assert output, "a run that ended well has all of its outputs"
    if output.size > _LARGEST_ANSWER:
        _refuse(run, name, f"is over {format_size(_LARGEST_ANSWER)}")
    with workspace.blobs.open(output) as stream:
        text = stream.read().decode("utf-8-sig", errors="replace")
    try:
        return Answer(run, name, msgspec.json.decode(text))
    except (msgspec.DecodeError, RecursionError):
        _refuse(run, name, "is not one JSON document")


def _refuse(run: Run, name: str, problem: str) -> NoReturn:
    reason = f"after the {run.label} run, {name} {problem}"
    raise RunFailedError(Status.NO_OUTPUT, reason, run) from None
