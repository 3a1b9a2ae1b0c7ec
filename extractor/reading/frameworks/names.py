"""Names: how a dependency's symbol was written, and how frameworks respell a class's name."""

import re
from collections.abc import Callable, Sequence

from thrice.extractor.model import limits
from thrice.extractor.reading import records
from thrice.extractor.reading.records import Import

_TRANSPARENT = (
    records.CALL,
    records.INSTANCE,
    records.ITEM,
    records.EITHER,
    records.OR_ELSE,
    records.ANY_OF,
    records.UNION,
    records.TWINS,
    records.NARROWED,
    records.EXCLUDED,
)


def written_name(
    term: int,
    parts_of: Callable[[int], Sequence[int]],
    name_in: Callable[[int], str],
    imports: Sequence[Import],
) -> str:
    """A term's dotted name. It is empty unless the term starts at an import or an unbound name."""
    parts: list[str] = []
    for _ in range(limits.EXPRESSION_DEPTH):
        operation, first = parts_of(term)
        if operation == records.IMPORT:
            parts += (imports[first].name, imports[first].specifier)
            return ".".join(filter(None, reversed(parts)))
        if operation in (records.MEMBER, records.GLOBAL):
            parts.append(name_in(term).rpartition("\0")[2].removeprefix("."))
            if operation == records.GLOBAL:
                return ".".join(reversed(parts))
        elif operation not in _TRANSPARENT:
            break
        term = first
    return ""


def snake_case(name: str) -> str:
    """A run of capitals is one word: `APIKey` is `api_key`."""
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()


def snake_case_by_capital(name: str) -> str:
    """Each capital starts a word: `APIKey` is `a_p_i_key`."""
    return re.sub("(?<=.)(?=[A-Z])", "_", name).lower()
