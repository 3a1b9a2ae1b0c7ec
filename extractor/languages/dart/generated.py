"""What a generator's private classes only repeat of the public types that they implement."""

import re
from collections.abc import Iterator

_PRIVATE_CLASS = re.compile(rb"\n(?:\w++ ){0,2}?class _[^{};]{0,2000}+\{(?=\n)")
_OVERRIDE = re.compile(rb"\n  @override\n  ([^\n]*+(?:\n    [^\n]*+)*+)(?<=;)")
_MAY_GO_ON = re.compile(rb"/[/*]|'''|\"\"\"")


def repeats(source: bytes) -> Iterator[tuple[int, int]]:
    """Only members without a block, as the formatter writes them, so that their end is sure."""
    end = 0
    while found := _PRIVATE_CLASS.search(source, end):
        if (end := source.find(b"\n}", found.end())) < 0:
            return
        for member in _OVERRIDE.finditer(source, found.end(), end):
            text = member[1]
            if text.count(b"{") == text.count(b"}") and not _MAY_GO_ON.search(text):
                yield member.span()
