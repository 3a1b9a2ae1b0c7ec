"""Our block in a rules file."""

import re
from zlib import crc32

from thrice.extractor.agents.rules import NAME, RULES
from thrice.extractor.agents.text import UnreadableError, appended, cut, newline_of

_MARKER = re.compile(
    rf"(?:^|(?<=^\ufeff))<!-- {NAME}:(?:begin (\w+)|end) -->[ \t]*(?:\r?\n|\Z)", re.MULTILINE
)
_OUR_LINES = [re.escape(line).replace(r"\{command\}", "[^`]+") for line in RULES.splitlines()]


def with_rules(text: str | None, rules: str, head: str) -> str:
    block = f"<!-- {NAME}:begin {_checksum(rules)} -->\n{rules}<!-- {NAME}:end -->\n"
    found = _find(text or "")
    if text is None or found is None:
        return appended(text, block, head)
    start, end, kept = found
    return text[:start] + block.replace("\n", newline_of(text[start:end])) + kept + text[end:]


def without_rules(text: str, head: str) -> str | None:
    found = _find(text)
    return text if found is None else cut(text, *found, head=head)


def _find(text: str) -> tuple[int, int, str] | None:
    """Where the block starts and ends, and the lines in it that the user wrote."""
    markers = list(_MARKER.finditer(text))
    if not markers:
        return None
    if [bool(it[1]) for it in markers] != [True, False]:
        line = text.count("\n", 0, markers[-1].start()) + 1
        raise UnreadableError(
            f"line {line}: the {NAME} markers are not one `begin` and one `end`."
            " Fix them, or delete them with what is between."
        )
    begin, end = markers
    body = text[begin.end() : end.start()]
    # The checksum tells another release's wording from the user's.
    lines = [] if _checksum(body) == begin[1] else body.splitlines(keepends=True)
    for pattern in _OUR_LINES:
        if ours := next((it for it in lines if re.fullmatch(pattern, it.rstrip())), None):
            lines.remove(ours)
    return begin.start(), end.end(), "".join(lines)


def _checksum(body: str) -> str:
    return f"{crc32(' '.join(body.split()).encode(errors='replace')):08x}"
