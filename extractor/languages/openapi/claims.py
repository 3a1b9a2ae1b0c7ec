"""Which YAML and JSON files are OpenAPI: those that say so, and those that they refer to."""

from __future__ import annotations

import re

from msgspec import DecodeError, Struct, json

from thrice.extractor.languages.openapi import LANGUAGES
from thrice.extractor.linking.plain import unescape
from thrice.extractor.linking.resolver import join, parent_of
from thrice.extractor.model.language import Language
from thrice.extractor.sources.claims import Unclaimed

# Generators sort the keys, so any of a description's own may come first.
_FIRST_KEYS = tuple(
    b"openapi swagger info basePath components consumes definitions externalDocs host paths"
    b" jsonSchemaDialect produces schemes security servers tags webhooks x-".split()
)
_VERSION = (
    rb"""(?:\nopenapi: *+['"]?3|\nswagger: *+['"]?2|"openapi" *+: *+"3|"swagger" *+: *+"2)\."""
)
_REFERENCE = rb"""\$ref['"]? *+: *+['"]?([^#'"\s,}]++)"""


class _Top(Struct):
    """In JSON, indentation does not say which keys are the outermost."""

    openapi: object = None
    swagger: object = None


def claim(unclaimed: Unclaimed) -> dict[str, Language]:
    pending = [
        path
        for path in unclaimed.paths
        if path.endswith((".yaml", ".yml", ".json")) and _is_description(unclaimed, path)
    ]
    claimed = dict.fromkeys(pending, LANGUAGES[0])
    for path in pending:
        for written in re.findall(_REFERENCE, unclaimed.text(path)):
            target = join(parent_of(path), unescape(written.decode()))
            if target in unclaimed.paths and target not in claimed:
                claimed[target] = LANGUAGES[0]
                pending.append(target)
    return claimed


def _is_description(unclaimed: Unclaimed, path: str) -> bool:
    if not unclaimed.opening(path).lstrip(b"\"'").startswith(_FIRST_KEYS):
        return False
    text = unclaimed.text(path)
    if b"openapi" not in text and b"swagger" not in text:
        return False
    try:
        top = json.decode(text, type=_Top)
    except (DecodeError, RecursionError):
        return re.search(_VERSION, b"\n" + text) is not None
    return str(top.openapi).startswith("3.") or str(top.swagger) == "2.0"
