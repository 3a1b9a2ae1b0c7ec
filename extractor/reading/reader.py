"""Read one file: decode it, and hand it to its language."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import cast

from msgspec.structs import replace

from thrice.extractor.model import limits
from thrice.extractor.model.language import Language
from thrice.extractor.reading.decoding import to_utf8
from thrice.extractor.reading.records import Reading

# It is given clean UTF-8.
_Reader = Callable[[bytes, Language], Reading]


def read(content: bytes, language: Language) -> Reading:
    source = to_utf8(content)
    if source is None:
        return Reading(skipped="binary")
    if _is_minified(source):
        return Reading(skipped="minified")
    if language.dialect is not None and re.search(language.dialect[0], source):
        dialect = language.dialect[1]
        return replace(_reader_of(dialect)(source, dialect), dialect=dialect.name)
    return _reader_of(language)(source, language)


def _reader_of(language: Language) -> _Reader:
    if language.read_by:
        return cast(_Reader, language.module(language.read_by).read)
    # A warm run reads nothing, and should not import tree-sitter.
    from thrice.extractor.reading import code

    return code.read


def _is_minified(source: bytes) -> bool:
    if len(source) < limits.MINIFIED_BYTES:
        return False
    return len(source) >= (source.count(b"\n") + 1) * limits.MINIFIED_LINE_BYTES
