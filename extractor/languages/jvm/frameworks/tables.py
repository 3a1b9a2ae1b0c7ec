"""The tables behind the entities of JPA and Room."""

from __future__ import annotations

from thrice.extractor.languages.jvm.frameworks.adapter import element, last_name
from thrice.extractor.languages.jvm.frameworks.types import draft_of
from thrice.extractor.reading.frameworks.calls import Invocation
from thrice.extractor.reading.frameworks.scan import Scan
from thrice.extractor.reading.records import CLASS


def read(scan: Scan) -> None:
    classes: dict[tuple[int, str], dict[str, Invocation]] = {}
    for it, item in scan.annotations(b"Entity|Table|Inheritance"):
        if (draft := draft_of(scan, item)) and draft.nature == CLASS:
            classes.setdefault((draft.term, draft.name), {})[it.name] = it
    for (term, name), found in classes.items():
        entity, table = found.get("Entity"), found.get("Table")
        if entity is None:
            continue
        if not scan.imports("jakarta.persistence", "javax.persistence"):
            given = element(scan, entity, "tableName", "value")
            scan.add_table("room", term, scan.text(given) if given else (name,))
            continue
        schema, named = (scan.optional(element(scan, table, it)) for it in ("schema", "name"))
        renamed = scan.optional(element(scan, entity, "name")) or name
        strategy = last_name(scan, element(scan, found.get("Inheritance"), "strategy"))
        texts = (schema, named, renamed, strategy or "SINGLE_TABLE")
        scan.add_note("jpa", "entity", entity.word, *texts, term=term)
