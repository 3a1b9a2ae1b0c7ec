"""Diagnostics in text: the line that starts each, and the lines that stay with it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, pairwise

from thrice.results.formats.patterns import Matcher
from thrice.results.formats.places import Places
from thrice.results.formats.remarks import Remarks, failure, is_crash, is_summary
from thrice.results.formats.tables import field_named

Fields = dict[str, str]
"""By the keys of the table. Notes are joined by line breaks."""

_LEVELS = (
    "(?i:fatal error|fatal|error|warning|warn|note|info|information|hint|help|remark|style"
    "|performance|portability|convention|refactor)"
)
_RULE = r"[A-Za-z@-][\w./:,=+@#-]{0,150}"
_POSITION = r":(?P<line>\d{1,9})(?::(?P<column>\d{1,9})(?::\d+:\d+|-\d+(?::\d+)?)?)?"
_PREFIX = rf"(?:\[(?P<tag>{_LEVELS})\] |(?P<level>{_LEVELS})\[(?P<rule>{_RULE})\] )?"
_USUAL = re.compile(
    rf"{_PREFIX}(?P<path>\S(?:[^:]|:(?=[^\s\d])){{0,1000}}){_POSITION}(?P<end>: ?| )"
)
_WHOLE_FILE = re.compile(rf"(?P<path>[^\s:][^:]{{0,1000}}): (?={_LEVELS}: .*[^:]$)")
_ARROW = re.compile(rf" {{0,12}}--> (?P<path>.{{1,1000}}?){_POSITION}$")
_LOOKS_LIKE_A_PATH = re.compile(
    r"[^\s\[]*(?:[A-Za-z_]\S*/|/[A-Za-z_.])\S*|[^\"]*\.[A-Za-z]\w*|<\w+>"
)
_SEVERITY = re.compile(rf"({_LEVELS})(?:\[({_RULE})\]:?|:)(?: +|$)")
_LEADING = re.compile(
    rf"(?:([A-Z]{{1,10}}-?\d{{1,6}}):?|\[({_RULE})\]:?|([a-z@]\w*(?:[-/][\w-]+){{1,6}}):)"
    r" +(?:\[\*\] )?"
)
_IN_BRACKETS = re.compile(rf" \[({_RULE})\]$")
_IN_PARENTHESES = re.compile(rf" \(({_RULE})\)$")
_CARETS = re.compile(r"[\s|]*[~-]*\^[\^~\s-]*$")
_CONTINUES = re.compile(r"\s|\d+ +\||[|=^]|\.\.\.$|(?:note|help|hint|info): ")
_GUTTER = re.compile(r" *\d+ \| ")
_ASIDES = ("note", "help", "hint", "info")
_REFERS_BACK = re.compile(
    r"\b(?:here|see|previous(?:ly)?|declared|defined|candidate|expansion|instantiat\w+)\b", re.I
)
_MOST_LINES = 10_000


@dataclass(slots=True)
class _Block:
    """A line that starts a diagnostic, and all that follows it until the next."""

    fields: Fields
    is_framed: bool
    """Its place is on the second line, after an arrow, and it goes on until a blank line."""
    tail: list[tuple[int, str]] = field(default_factory=list)
    quotes_source: bool = False
    is_closed: bool = False


def usual_start(line: str, places: Places) -> Fields | None:
    """Of `path:line[:column]: message`. The message still has its severity and its rule."""
    if match := _USUAL.match(line):
        path, message = match["path"], line[match.end() :].strip()
        is_path = places.is_source(path) or (
            match["end"] == ": " and "://" not in path and _LOOKS_LIKE_A_PATH.fullmatch(path[-200:])
        )
        # For the run as a whole, some tools make up a place, such as nofile:0:0.
        is_nowhere = match["line"] == match["column"] == "0" and _SEVERITY.match(message)
        if (is_path or is_nowhere) and message:
            return {
                "path": path,
                "line": match["line"],
                "column": match["column"] or "",
                "severity": (match["tag"] or match["level"] or "").lower(),
                "kind": match["rule"] or "",
                "name": message,
            }
    if (match := _WHOLE_FILE.match(line)) and places.is_source(match["path"]):
        return {"path": match["path"], "name": line[match.end() :]}
    return None


def read_text(
    lines: Iterable[str], pattern: str | None, places: Places, remarks: Remarks
) -> Iterator[Fields]:
    last: _Block | None = None
    notes: list[str] = []
    for block in _blocks(lines, Matcher("pattern", pattern) if pattern else None, places, remarks):
        own = _continuation(block, remarks, may_wrap=not pattern)
        if not pattern:
            _take_apart(block.fields)
        if last and len(notes) < _MOST_LINES and _is_note_of(last, block):
            notes += [_as_note(block.fields, last.fields, places), *own]
            last.is_closed = block.is_closed
            continue
        if last:
            yield _with_notes(last.fields, notes)
        last, notes = block, own
    if last:
        yield _with_notes(last.fields, notes)


def _blocks(
    lines: Iterable[str], matcher: Matcher | None, places: Places, remarks: Remarks
) -> Iterator[_Block]:
    block: _Block | None = None
    stripped = chain((line.rstrip() for line in lines), [""])
    is_arrow = False
    for number, (line, following) in enumerate(pairwise(stripped), 1):
        if is_arrow:
            is_arrow = False
            continue
        fields = None
        if is_crash(line):
            raise failure(number, line)
        if matcher:
            groups = matcher.groups(number, line) if line else None
            fields = groups and {field_named(name): it.strip() for name, it in groups.items()}
        elif line and not line[0].isspace():
            arrow = _ARROW.match(following) if "--> " in following else None
            if arrow and not (block and block.is_framed and _CONTINUES.match(line)):
                fields, is_arrow = {**arrow.groupdict(""), "name": line}, True
            elif fields := usual_start(line, places):
                # Source that a tool quotes can look like a diagnostic.
                may_be_quoted = block and (block.is_framed or _CARETS.match(following[:1000]))
                fields = None if may_be_quoted and not places.is_source(fields["path"]) else fields
        if block and (fields or len(block.tail) > _MOST_LINES or (block.is_framed and not line)):
            yield block
            block = None
        if fields:
            block = _Block(fields, is_framed=is_arrow)
        elif block:
            block.tail.append((number, line))
        else:
            remarks.take(number, line)
    if block:
        yield block


def _continuation(block: _Block, remarks: Remarks, *, may_wrap: bool) -> list[str]:
    """The lines that stay with the block. Those of a wrapped message go back into it."""
    if not block.tail:
        return []
    lines = [line for _, line in block.tail]
    if block.is_framed:
        return lines
    carets = {index for index, line in enumerate(lines) if _CARETS.match(line[:1000])}
    block.quotes_source = bool(carets) or any(map(_GUTTER.match, lines))
    start = _wrapped(block.fields.get("name", ""), lines, carets) if may_wrap else 0
    if start:
        block.fields["name"] = " ".join([block.fields["name"], *map(str.strip, lines[:start])])
    end = max(start, max(carets, default=0))
    while end < len(lines) and (end in carets or _CONTINUES.match(lines[end])):
        if lines[end].startswith("=") and is_summary(lines[end]):
            break
        end += 1
    for number, line in block.tail[end:]:
        remarks.take(number, line)
    block.is_closed = any(lines[end:])
    return lines[start:end]


def _wrapped(message: str, lines: list[str], carets: set[int]) -> int:
    """How many lines carry the message on: those up to its rule, or up to the quoted source."""
    if _IN_BRACKETS.search(message[-200:]):
        return 0
    for index, line in enumerate(lines):
        if index + 1 in carets:
            return index if _SEVERITY.match(message) else 0
        if not line or (_CONTINUES.match(line) and not _IN_BRACKETS.fullmatch(line)):
            break
        if _IN_BRACKETS.search(f" {line[-200:]}") and not is_summary(line):
            return index + 1
    return 0


def _take_apart(fields: Fields) -> None:
    """Move the severity and the rule out of the message."""
    message = fields["name"]
    if not fields.get("severity") and (match := _SEVERITY.match(message)):
        fields["severity"], fields["kind"] = match[1].lower(), match[2] or ""
        message = message[match.end() :]
    if not fields.get("kind"):
        end, severity = message[-200:], fields.get("severity")
        leading, trailing = _LEADING.match(message[:400]), _IN_BRACKETS.search(end)
        # After a severity, what leads is more often a name from the source.
        if leading and not (severity and trailing) and (severity != "note" or leading[1]):
            fields["kind"], message = leading[leading.lastindex or 0], message[leading.end() :]
        elif trailing := trailing or (None if severity == "note" else _IN_PARENTHESES.search(end)):
            fields["kind"], message = trailing[1], message[: -len(trailing[0])]
    fields["name"] = message.rstrip()


def _is_note_of(last: _Block, block: _Block) -> bool:
    """A note with a rule of its own, or about another line, may be all that the tool has to say."""
    main, note = last.fields, block.fields
    if last.is_closed or note.get("severity", "").lower() not in _ASIDES:
        return False
    if note.get("kind"):
        same = all(note.get(key) == main.get(key) for key in ("kind", "path", "line", "column"))
        return same and note["severity"] != main.get("severity")
    if _same_line(main, note):
        return True
    if note["severity"].lower() != "note" or main.get("severity", "").lower() == "note":
        return False
    refers_back = _REFERS_BACK.search(note.get("name", "")[:1000])
    return bool(refers_back) or (last.quotes_source and block.quotes_source)


def _same_line(one: Fields, other: Fields) -> bool:
    return all(one.get(key) == other.get(key) for key in ("path", "line"))


def _as_note(note: Fields, main: Fields, places: Places) -> str:
    said = f"{note['severity']}: {note.get('name', '')}"
    if _same_line(main, note):
        return said
    return f"{places.path(note.get('path', ''))}:{note.get('line', '')}: {said}"


def _with_notes(fields: Fields, notes: list[str]) -> Fields:
    if notes:
        fields["notes"] = "\n".join(filter(None, [fields.get("notes"), *notes]))
    return fields
