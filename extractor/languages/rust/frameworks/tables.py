"""The tables behind the models of Diesel and SeaORM."""

from __future__ import annotations

from thrice.extractor.languages.rust.frameworks.adapter import annotated
from thrice.extractor.languages.rust.frameworks.tokens import settings
from thrice.extractor.native.core import Node
from thrice.extractor.reading.frameworks.names import snake_case_by_capital
from thrice.extractor.reading.frameworks.scan import Scan


def read(scan: Scan) -> None:
    tables: dict[Node, tuple[str, str]] = {}
    for word in scan.words(rb"\b(?:Insertable|Identifiable|Selectable|AsChangeset)\b"):
        if item := word.parent and annotated(word.parent):
            name = scan.string(item.child_by_field_name("name"))
            tables[item] = ("diesel", snake_case_by_capital(name) + "s")
    for word in scan.words(rb"\b(table_name) ?="):
        holder = word.parent
        item = holder and annotated(holder)
        if holder is None or item is None:
            continue
        named = {name: tokens[-1] for name, tokens in settings(scan.expressions, holder)}
        value = holder.child_by_field_name("value") or named.get("table_name")
        name = scan.string(value).strip('"').rpartition(":")[2]
        group = scan.string(holder.prev_sibling)
        if group == "sea_orm":
            schema = scan.literal(named.get("schema_name"))
            tables[item] = ("sea-orm", f"{schema}.{name}" if schema else name)
        elif group == "diesel" or item in tables:
            tables[item] = ("diesel", name)
    for item, (framework, name) in tables.items():
        if item.type == "struct_item":
            scan.add_table(framework, scan.defined(item), (name,))
