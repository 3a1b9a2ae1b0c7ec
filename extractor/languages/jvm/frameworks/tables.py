"""The tables behind the entities of JPA and Room."""

from __future__ import annotations

from thrice.extractor.languages.jvm.frameworks.nodes import Annotation, annotated_with, last_name
from thrice.extractor.languages.jvm.frameworks.types import draft_of
from thrice.extractor.reading.frameworks.records import Note, Table
from thrice.extractor.reading.frameworks.scan import Scan
from thrice.extractor.reading.records import CLASS


def read(scan: Scan) -> None:
    classes: dict[tuple[int, str], dict[str, Annotation]] = {}
    for it in annotated_with(scan, b"Entity|Table|Inheritance"):
        if (draft := draft_of(scan, it.item)) and draft.nature == CLASS:
            classes.setdefault((draft.term, draft.name), {})[it.name] = it
    for (term, name), found in classes.items():
        entity, table = found.get("Entity"), found.get("Table")
        if entity is None:
            continue
        if not scan.imports("jakarta.persistence", "javax.persistence"):
            given = entity.value("tableName", "value")
            scan.wiring.tables.append(Table("room", term, scan.text(given) if given else (name,)))
            continue
        given, schema = (table.value("name"), table.value("schema")) if table else (None, None)
        renamed, inheritance = entity.value("name"), found.get("Inheritance")
        texts = (
            scan.text(schema) if schema else (),
            scan.text(given) if given else (),
            scan.text(renamed) if renamed else (name,),
            (last_name(scan, inheritance and inheritance.value("strategy")) or "SINGLE_TABLE",),
        )
        scan.wiring.notes.append(Note("jpa", "entity", scan.line(entity.word), term, texts))
