"""How Dart spells types."""

from thrice.extractor.reading.annotations import SAME, AccessPath, TypeNotation
from thrice.extractor.reading.records import KEYED, MANY

# It is given all that stands before a name, so modifiers are noise.
_NOTATION = TypeNotation(
    generics={
        **dict.fromkeys((b"List", b"Set", b"Iterable", b"Stream", b"Queue"), (MANY, 0)),
        **dict.fromkeys((b"Future", b"FutureOr"), (SAME, 0)),
        b"Map": (KEYED, 1),
    },
    empty=frozenset(),
    opaque=frozenset((b"dynamic", b"Object", b"Function")),
    primitive=frozenset((b"void",)),
    receiver=b"this",
    noise=rb"\?|\b(?:static|final|const|late|var|required|covariant|external|abstract|get|set)\b",
)


def steps_of(text: bytes) -> AccessPath:
    """How to reach a value of the type. A function's or a record's type says nothing."""
    return () if b"(" in text else _NOTATION.steps(text)
