"""Lines and tables, which the terminal, Markdown and the site all draw."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from difflib import SequenceMatcher

from thrice.results.records.sweep import ExitCode
from thrice.results.records.verdict import Verdict

_STYLES = {
    "ok": "green",
    "pass": "green",
    "good": "green",
    "complete": "green",
    "lower": "green",
    "warning": "yellow",
    "skipped": "yellow",
    "incomplete": "yellow",
    "not_comparable": "yellow",
    "error": "yellow",
    "unsupported": "yellow",
    "not_applicable": "dim",
    "not_graded": "dim",
    "partial": "yellow",
    "known_gap": "yellow",
    "gap_closed": "bold reverse green",
    "source_unavailable": "yellow",
    "infrastructure": "yellow",
}
_SPELLINGS = {"known_gap": "KNOWN", "gap_closed": "PROMOTE", "not_graded": "not graded"}


@dataclass(frozen=True)
class Line:
    """A line of text, or a table's cell."""

    text: str
    style: str = ""
    link: str | None = None
    _: KW_ONLY
    order: float | None = None
    """What a table sorts it by, if not its text."""
    verdict: Verdict | None = None
    hint: str | None = None
    share: float | None = None
    """Drawn as a bar, which is full at 1."""


@dataclass(frozen=True)
class Table:
    headings: Sequence[str]
    """One that starts with > is over numbers, and is aligned to the right."""
    rows: Sequence[Sequence[str | Line]]
    total: Sequence[str | Line] = ()


@dataclass(frozen=True)
class Patch:
    """Two texts, drawn as the lines that went and came between those that stayed."""

    before: str
    after: str

    def lines(self) -> Iterator[Line]:
        olds, news = self.before.split("\n"), self.after.split("\n")
        for how, start, end, new_start, new_end in SequenceMatcher(None, olds, news).get_opcodes():
            if how == "equal":
                yield from (Line(f"  {it}", "dim") for it in olds[start:end])
            else:
                yield from (Line(f"- {it}", "red") for it in olds[start:end])
                yield from (Line(f"+ {it}", "green") for it in news[new_start:new_end])


Block = Line | Table | Patch


@dataclass(frozen=True, kw_only=True)
class Report:
    """A command's result: for `--json`, for people, and for the shell."""

    document: dict[str, object]
    blocks: Iterable[Block]
    exit_code: ExitCode


def as_line(cell: str | Line) -> Line:
    return cell if isinstance(cell, Line) else Line(cell)


def outcome(word: str) -> Line:
    return Line(_SPELLINGS.get(word, word), _STYLES.get(word, "bold red"))


def marked(said: str, *, wrong: bool) -> Line:
    """A mark says that the subject should not have said it, where there is no colour."""
    return Line(f"{said} (!)" if wrong else said, outcome("fail" if wrong else "pass").style)
