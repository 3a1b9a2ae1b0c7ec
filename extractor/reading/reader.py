"""Read one file: decode it, and hand it to its language."""

from __future__ import annotations

import re
from typing import cast

from msgspec.structs import replace

from thrice.extractor.model import limits
from thrice.extractor.model.language import Language
from thrice.extractor.reading.decoding import to_utf8
from thrice.extractor.reading.provenance import is_generated
from thrice.extractor.reading.records import Reading


def read(content: bytes, language: Language, *, is_vendored: bool = False) -> Reading:
    source = to_utf8(content)
    if source is None:
        return Reading(skipped="binary")
    if _is_minified(source):
        return Reading(skipped="minified")
    if language.has_braces and (reason := _why_abridged(source, language, is_vendored)):
        from thrice.extractor.reading.abridging import abridged

        finder = language.repeats_in if reason == "generated" else None
        if shorter := abridged(source, language.module(finder).repeats(source) if finder else ()):
            return replace(shorter.restored(_read_dialect(shorter.text, language)), abridged=reason)
    return _read_dialect(source, language)


def _why_abridged(source: bytes, language: Language, is_vendored: bool) -> str | None:
    if is_vendored:
        return "vendored"
    if len(source) < limits.ABRIDGED_GENERATED_BYTES or not is_generated(source):
        return None
    from thrice.extractor.reading.frameworks.detect import may_serve_or_call

    # Generated servers and clients have their routes and calls in their bodies.
    return None if may_serve_or_call(source, language) else "generated"


def _read_dialect(source: bytes, language: Language) -> Reading:
    if language.dialect is not None and re.search(language.dialect[0], source):
        dialect = language.dialect[1]
        return replace(_read_text(source, dialect), dialect=dialect.name)
    return _read_text(source, language)


def _read_text(source: bytes, language: Language) -> Reading:
    reader = language.module(language.reader)
    if not hasattr(reader, "SYNTAX"):
        return cast(Reading, reader.read(source, language))
    # A warm run reads nothing, and should not import tree-sitter.
    from thrice.extractor.reading import code

    return code.read(source, language)


def _is_minified(source: bytes) -> bool:
    if len(source) < limits.MINIFIED_BYTES:
        return False
    return len(source) >= (source.count(b"\n") + 1) * limits.MINIFIED_LINE_BYTES
