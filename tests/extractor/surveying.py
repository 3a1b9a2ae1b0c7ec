"""Survey all of facts.jsonl, for tests that bring taxonomies of their own."""

from __future__ import annotations

from collections.abc import Callable
from io import BytesIO
from typing import get_args

from msgspec import json

from thrice.extractor.layers.survey import Survey
from thrice.extractor.model.facts import (
    Fact,
    ImportFact,
    ModuleFact,
    ReferenceFact,
    ReferenceKind,
    SymbolFact,
)

_KIND_AT = len(b'{"kind":"')


def add_stored_facts(survey: Survey, facts: bytes) -> None:
    decoders: dict[bytes, Callable[[bytes], Fact]] = {
        b"module": json.Decoder(ModuleFact).decode,
        b"import": json.Decoder(ImportFact).decode,
        b"symbol": json.Decoder(SymbolFact).decode,
    }
    for kind in get_args(ReferenceKind):
        decoders[kind.encode()] = json.Decoder(ReferenceFact).decode
    files: dict[str, list[Fact]] = {}
    for line in BytesIO(facts):
        if decode := decoders.get(line[_KIND_AT : line.index(b'"', _KIND_AT)]):
            fact = decode(line)
            files.setdefault(fact.file, []).append(fact)
    for of_file in files.values():
        for fact in of_file:
            if isinstance(fact, ModuleFact):
                survey.add(fact, of_file)
