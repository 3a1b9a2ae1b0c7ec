"""Read a Prisma schema, whose blocks and fields each start a line."""

from __future__ import annotations

import re

from msgspec.structs import replace

from thrice.extractor.model.language import Language
from thrice.extractor.reading.frameworks.records import Table, Wiring
from thrice.extractor.reading.outline import Entry, Outline
from thrice.extractor.reading.records import AS_TYPE, VARIABLE, Reading

_BLOCK = re.compile(rb"\s*+(model|view|enum|type)\s++(\w++)\s*+\{")
_FIELD = re.compile(rb"\s*+(\w++)(?:\s++(\w++))?")
_SETTING = re.compile(rb'\s*+@@(map|schema)\(\s*+(?:name:\s*+)?"([^"]*+)"')
_SCALARS = b"BigInt Boolean Bytes DateTime Decimal Float Int Json String Unsupported".split()


def read(source: bytes, language: Language) -> Reading:
    outline = Outline(source)
    block: Entry | None = None
    # For each model's term, what `@@map` and `@@schema` say.
    models: dict[int, dict[bytes, str]] = {}
    for line, text in enumerate(source.split(b"\n"), 1):
        if opening := _BLOCK.match(text):
            kind = opening[1].decode()
            block = outline.define(opening[2].decode(), kind, line)
            if kind == "model":
                models[block.term] = {b"map": block.name}
        elif block is None or text.lstrip().startswith(b"}"):
            block = None
        elif field := _FIELD.match(text):
            entry = outline.define(field[1].decode(), "field", line, block, VARIABLE)
            if field[2] and field[2] not in _SCALARS:
                outline.use(outline.unbound(field[2]), line, AS_TYPE, entry)
        elif block.term in models and (setting := _SETTING.match(text)):
            models[block.term][setting[1]] = setting[2].decode("utf-8", "replace")
    tables = [
        Table("prisma", term, (".".join(filter(None, (it.get(b"schema"), it[b"map"]))),))
        for term, it in models.items()
    ]
    return replace(outline.finish(), wiring=Wiring(tables=tables).encode())
