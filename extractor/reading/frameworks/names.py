"""The name that a term was written with, which is all that is known of a dependency's symbol."""

from collections.abc import Callable, Sequence

from thrice.extractor.model import limits
from thrice.extractor.reading import records
from thrice.extractor.reading.records import Import

_TRANSPARENT = (records.CALL, records.INSTANCE, records.ITEM, records.EITHER, records.OR_ELSE)


def written_name(
    term: int,
    parts_of: Callable[[int], Sequence[int]],
    name_in: Callable[[int], str],
    imports: Sequence[Import],
) -> str:
    """Dotted, and empty unless the term starts at an import or an unbound name."""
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
