"""The errors of a Checkstyle XML report."""

from collections.abc import Iterable, Iterator
from xml.parsers import expat

from thrice.results.formats.fact_lines import NoFactsError
from thrice.results.formats.remarks import ToolFailedError, shows
from thrice.results.formats.text import Fields
from thrice.results.support.text import KIB

_PIECE = 64 * KIB
_ATTRIBUTES = {"source": "kind", "message": "name"} | {
    it: it for it in ("line", "column", "severity")
}


class _Report:
    def __init__(self) -> None:
        self.found: list[Fields] = []
        self.parser = expat.ParserCreate()
        self.parser.StartElementHandler = self._start
        self.parser.EntityDeclHandler = self._refuse_entity
        self.lines_before = 0
        """The blank ones at the start, which XML does not allow."""
        self._file: str | None = None

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        line = self.parser.CurrentLineNumber + self.lines_before
        if self._file is None:
            if name != "checkstyle":
                raise NoFactsError(
                    f"starts with <{name[:60]}> in line {line}, and not with <checkstyle>. Have "
                    "the tool write Checkstyle's XML, SARIF, JSON or text"
                )
            self._file = ""
        elif name == "file":
            self._file = attributes.get("name", "")
        elif name == "exception":
            raise ToolFailedError(
                f"says that the tool failed, with an <exception> in line {line}. Fix the tool or "
                "its command"
            )
        elif name == "error":
            fields = {key: attributes[it] for it, key in _ATTRIBUTES.items() if it in attributes}
            self.found.append({"path": self._file, **fields})

    def _refuse_entity(self, *_: object) -> None:
        raise NoFactsError(
            f"declares an entity in line {self.parser.CurrentLineNumber + self.lines_before}, "
            "and entities are not expanded. Have the tool leave out its DOCTYPE"
        )


def read_checkstyle(lines: Iterable[str]) -> Iterator[Fields]:
    report, last = _Report(), (0, "")
    try:
        for number, line in enumerate(lines, 1):
            if not last[0] and line.isspace():
                report.lines_before = number
                continue
            text = line if last[0] else line.lstrip()
            last = last if line.isspace() else (number, line)
            for start in range(0, len(text), _PIECE):
                report.parser.Parse(text[start : start + _PIECE])
                yield from report.found
                report.found.clear()
        report.parser.Parse("", True)
    except expat.ExpatError as error:
        raise NoFactsError(
            f"is not one whole XML document ({expat.ErrorString(error.code)}) {shows(*last)}. "
            "If it is cut off, the tool did not finish. Match lines that are mixed in with skip"
        ) from None
    yield from report.found
