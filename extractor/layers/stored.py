"""Survey the facts of an earlier run, as `index` surveys them while it writes."""

from __future__ import annotations

from io import BytesIO
from typing import get_args

from msgspec import json

from thrice.extractor.facts import Fact, ImportFact, ModuleFact, ReferenceFact, ReferenceKind
from thrice.extractor.layers.survey import Survey


def add_stored_facts(survey: Survey, facts: bytes) -> None:
    references = json.Decoder(ReferenceFact)
    decoders = {kind.encode(): references.decode for kind in get_args(ReferenceKind)}
    files: dict[str, list[Fact]] = {}
    modules = []
    for line in BytesIO(facts):
        # Every line starts with {"kind":"
        kind = line[9 : line.index(b'"', 9)]
        fact: Fact
        if kind == b"module":
            modules.append(json.decode(line, type=ModuleFact))
        elif kind == b"import" or kind in decoders:
            fact = decoders[kind](line) if kind in decoders else json.decode(line, type=ImportFact)
            files.setdefault(fact.file, []).append(fact)
    for module in modules:
        survey.add(module, files.get(module.file, []))
