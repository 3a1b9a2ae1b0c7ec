"""How Swift spells types."""

import re
from functools import lru_cache

from thrice.extractor.reading.annotations import CLASS_OF, SAME, AccessPath, TypeNotation
from thrice.extractor.reading.records import KEYED, MANY

_LONGEST = 400
_NOTATION = TypeNotation(
    generics={
        **dict.fromkeys((b"Array", b"Set", b"ArraySlice", b"Sequence", b"Collection"), (MANY, 0)),
        **dict.fromkeys((b"AsyncStream", b"AsyncThrowingStream"), (MANY, 0)),
        b"Dictionary": (KEYED, 1),
        b"Optional": (SAME, 0),
        b"Metatype": (CLASS_OF, 0),
    },
    empty=frozenset((b"Sendable",)),
    opaque=frozenset((b"Any", b"AnyObject")),
    primitive=frozenset((b"Void",)),
    receiver=b"Self",
    noise=rb"[?!`]|\b(?:some|any|inout|sending|borrowing|consuming|isolated)\s|@\w+|\.Type\b",
)
_INNERMOST = re.compile(rb"\[([^\[\]]*)\]")


def _spell_out(found: re.Match[bytes]) -> bytes:
    key, colon, value = found[1].partition(b":")
    return b"Dictionary<%b,%b>" % (key, value) if colon else b"Array<%b>" % key


@lru_cache(maxsize=20_000)
def steps_of(text: bytes) -> AccessPath:
    """How to reach a value of the type. A function's type says nothing."""
    if len(text) > _LONGEST or b"->" in text:
        return ()
    count = 1
    while count:
        text, count = _INNERMOST.subn(_spell_out, text)
    return _NOTATION.steps(text.lstrip(b": "))
