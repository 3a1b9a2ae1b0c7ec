"""Sizes, durations and untrusted text, as people read and type them."""

import re

from thrice.results.support.redaction import redacted

KIB, MIB, GIB = 1 << 10, 1 << 20, 1 << 30
LONGEST_LINE = 16 * MIB

_SIZE = re.compile(r"(\d+(?:\.\d+)?)\s*(?:([kmgt])(i?b|i)?|b)?", re.IGNORECASE)
# Control characters other than tab, line separators, direction overrides and lone surrogates.
_UNPRINTABLE = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")


def parse_size(text: str) -> int:
    """Bytes in `2GiB`, `2g` (binary, as Docker reads it) or `2GB` (decimal)."""
    match = _SIZE.fullmatch(text.strip())
    if not match:
        raise ValueError(f'"{text}" is not a size. Write it like 512MiB or 2GiB')
    number, prefix, suffix = match.groups()
    power = "kmgt".index(prefix.lower()) + 1 if prefix else 0
    base = 1000 if (suffix or "").lower() == "b" else 1024
    return int(float(number) * base**power)


def format_size(size: float) -> str:
    for unit, name in ((GIB, "GiB"), (MIB, "MiB"), (KIB, "KiB")):
        if size >= unit:
            return f"{size / unit:.1f} {name}"
    return f"{size:.0f} B"


def format_duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes else f"{rest} s"


def plural(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def printable(text: str) -> str:
    """One line that cannot drive a terminal: colours and secrets dropped, controls spelled out."""
    plain = redacted(_COLOUR.sub("", text))
    return _UNPRINTABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), plain)


def printable_lines(text: str) -> str:
    """The same for a log or a message, whose line breaks stay."""
    return "\n".join(map(printable, text.replace("\r\n", "\n").split("\n")))


def excerpt(line: bytes | str, limit: int = 400) -> str:
    """The printable start of a line that a subject wrote."""
    # Cut generously first: a secret is only recognised whole.
    start = line[: limit + 5000]
    text = start if isinstance(start, str) else start.decode(errors="replace")
    text = printable(text.rstrip("\r\n"))
    return text[:limit] + "..." if len(text) > limit else text
