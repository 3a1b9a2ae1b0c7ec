"""The tables behind the models of SQLAlchemy, SQLModel and Django."""

from __future__ import annotations

from thrice.extractor.languages.python.frameworks.values import assignments
from thrice.extractor.reading.frameworks.names import snake_case
from thrice.extractor.reading.frameworks.records import Text
from thrice.extractor.reading.frameworks.scan import Scan
from thrice.extractor.reading.records import CLASS, NO_SYMBOL


def read(scan: Scan) -> None:
    _alchemy(scan)
    drafts = scan.declared.drafts
    for name, value in assignments(scan, b"abstract|proxy|db_table|app_label"):
        meta = scan.owner(name)
        if meta != NO_SYMBOL and drafts[meta].name == "Meta" and drafts[meta].parent != NO_SYMBOL:
            text = scan.text(value) if value.type not in ("true", "false") else (value.type,)
            model, line = drafts[drafts[meta].parent].term, scan.line(name)
            scan.add_note("django-orm", scan.string(name), line, text, term=model)
    for word in scan.words(rb"(Model)[,)]"):
        named = word.parent if word.parent and word.parent.type == "attribute" else word
        if scan.written(scan.term(named)).startswith("django."):
            scan.add_note("django-orm", "model", word)
            break


def _alchemy(scan: Scan) -> None:
    drafts = scan.declared.drafts
    framework = "sqlmodel" if scan.imports("sqlmodel") else "sqlalchemy"
    tables: dict[int, Text] = {}
    for word in (*scan.words(rb"(table) ?= ?True"), *scan.words(rb"(db)\.Model[,)]")):
        owner = scan.owner(word)
        if owner != NO_SYMBOL and drafts[owner].nature == CLASS:
            name = drafts[owner].name
            tables[owner] = (name.lower() if scan.string(word) == "table" else snake_case(name),)
    for word, value in assignments(scan, b"__tablename__|__abstract__"):
        owner = scan.owner(word)
        if scan.string(word) == "__abstract__":
            tables.pop(owner, None)
        elif owner != NO_SYMBOL and drafts[owner].nature == CLASS:
            tables[owner] = scan.text(value)
    for owner, table in tables.items():
        scan.add_table(framework, drafts[owner].term, table)
