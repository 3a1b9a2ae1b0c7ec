"""Keep one linked file in the store."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final

from msgspec import json, msgpack

from thrice.extractor.indexing.catalog import Catalog, Rows
from thrice.extractor.indexing.facts import Keep
from thrice.extractor.indexing.findings import Dependencies, dependencies_of
from thrice.extractor.indexing.store import Store, Table, mark_of
from thrice.extractor.linking.emit import LinkedFile
from thrice.extractor.model.facts import Fact

TABLES_BY_FILE: Final[tuple[Table, ...]] = ("facts", "places", "dependencies", "digests")

_encode_lines = json.Encoder().encode_lines
_encode = msgpack.Encoder().encode


def mark_of_services(facts: Sequence[Fact]) -> int:
    return mark_of("", _encode_lines(facts)) if facts else 0


def keep_file(
    store: Store, keep: Keep, catalog: Catalog, linked: LinkedFile, old: Rows, services: int
) -> Dependencies:
    path, references = linked.module.file, linked.references
    number, lines = catalog.numbers[path], _encode_lines(linked.facts)
    dependencies = dependencies_of(linked, catalog)
    imports = [it.resolution for it in linked.imports]
    catalog.rows[path] = Rows(
        keep(number, lines),
        store.renew("places", number, _encode(linked.places), old.places),
        store.renew("dependencies", number, _encode(dependencies), old.dependencies),
        services,
        len(linked.facts),
        (imports.count("resolved"), imports.count("external"), imports.count("unresolved")),
        (
            references.get("resolved", 0),
            references.get("external", 0),
            references.get("unresolved", 0),
        ),
        linked.extends,
    )
    return dependencies


def stored_dependencies(store: Store, catalog: Catalog, path: str) -> Dependencies:
    content = store.get("dependencies", catalog.numbers[path], catalog.rows[path].dependencies)
    return msgpack.decode(content, type=Dependencies)
