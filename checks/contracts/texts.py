"""Taking from a stream or a file all that its contract asks about, and little more."""

import json
import re
from collections.abc import Mapping

import msgspec

from thrice.checks.contracts.files import Text, answer_to, spelled
from thrice.checks.contracts.records import SeenText

# Enough to show what went wrong, in characters.
_KEPT = 1000


def see_text(raw: bytes, expected: Text, places: Mapping[str, str]) -> SeenText:
    """`places` maps placeholders to the sandbox's paths, so that no contract holds one of those."""
    text = raw.decode("utf-8-sig", errors="replace")
    for name, path in places.items():
        for spelling in {path, json.dumps(path)[1:-1]}:
            text = re.sub(rf"{re.escape(spelling)}(?![\w-])", name, text)
    kept, problem, answers = _KEPT + len(expected.equals or ""), None, {}
    try:
        answers = _answers(text, expected) if expected.queries else {}
    except (msgspec.DecodeError, RecursionError):
        problem = "is not JSON lines" if expected.lines else "is not one JSON document"
    return SeenText(
        start=text[:kept],
        end=text[-_KEPT:] if len(text) > kept else "",
        phrases=tuple(it for it in (*expected.has, *expected.lacks) if it in text),
        patterns=tuple(it for it in expected.matches if re.search(it, text, re.MULTILINE)),
        answers=answers,
        problem=problem,
    )


def _answers(text: str, expected: Text) -> dict[str, str]:
    if expected.lines:
        document = [msgspec.json.decode(line) for line in text.split("\n") if line.strip()]
    else:
        document = msgspec.json.decode(text)
    return {
        query: answer_to(query, document)[: _KEPT + len(spelled(value))]
        for query, value in expected.queries.items()
    }
