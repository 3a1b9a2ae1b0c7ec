"""Link every file."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import count

from thrice.extractor.indexing.catalog import Catalog, Rows
from thrice.extractor.indexing.census import entry_of
from thrice.extractor.indexing.facts import Keep
from thrice.extractor.indexing.findings import find
from thrice.extractor.indexing.readings import every_reading, repository_of, stored_positions
from thrice.extractor.indexing.rows import TABLES_BY_FILE, keep_file, mark_of_services
from thrice.extractor.indexing.store import Store
from thrice.extractor.layers.survey import Survey
from thrice.extractor.linking.answers import room_to_link
from thrice.extractor.linking.emit import LinkedFile, link_file
from thrice.extractor.linking.linker import Linker
from thrice.extractor.linking.modules import Modules
from thrice.extractor.services.link import Services
from thrice.extractor.sources.config import PAGE_SUFFIX, Config
from thrice.extractor.sources.inventory import Inventory


@room_to_link()
def link_everything(
    root: bytes,
    store: Store,
    keep: Keep,
    catalog: Catalog,
    inventory: Inventory,
    config: Config | None,
    allow_providers: bool | None,
) -> None:
    files, additions = every_reading(inventory, store), None
    if config or any(path.endswith(PAGE_SUFFIX) for path in inventory.files):
        from thrice.extractor.indexing.additions import Additions

        additions = Additions(root, inventory, files, config, allow_providers)
    survey = Survey(inventory.files, inventory.manifests)
    catalog.surveyed = tuple(suffix for it in survey.taxonomies for suffix in it.suffixes)
    catalog.has_declarations = additions is not None
    catalog.has_rules = additions is not None and additions.has_rules()
    catalog.mistakes, catalog.providers = additions.notes() if additions else ((), ())
    old, catalog.rows = catalog.rows, {}
    old_numbers = catalog.numbers
    catalog.numbers = _numbered(
        [*inventory.files, *(additions.paths() if additions else ())], old_numbers
    )

    repository, services = repository_of(inventory, files), Services()
    source = Modules(repository)
    modules = source.all()
    linker = Linker(modules, source.cache, (it for it in modules.values() if it.extends))
    served = services.facts(repository, linker)
    marks = {path: mark_of_services(facts) for path, facts in served.items()}
    keys = {it.path: it.key for it in inventory.sources}
    linked: Iterable[LinkedFile] = (
        link_file(
            linker,
            it,
            stored_positions(store, keys[it.path]),
            served.get(it.path, []),
            repository.aliases,
        )
        for it in modules.values()
    )
    dependencies, nothing = [], Rows()
    for file in additions.merged_with(linked) if additions else linked:
        path = file.module.file
        found = keep_file(store, keep, catalog, file, old.get(path, nothing), marks.get(path, 0))
        dependencies.append(found)
    in_use = {catalog.numbers[path] for path in catalog.rows}
    for number in sorted({old_numbers[path] for path in old} - in_use):
        for table in TABLES_BY_FILE:
            store.delete(table, number)

    catalog.census = {it.path: entry_of(it, files[it.path]) for it in inventory.sources}
    catalog.failures, catalog.has_services = tuple(services.failures), services.are_there
    catalog.needs_whole_link = linker.has_deep_extensions or bool(catalog.providers)
    catalog.renamed, catalog.visited, catalog.asked = linker.renamed, linker.visited, b""
    catalog.note_asked(linker.asked)
    source.release()
    find(catalog, dependencies, survey, additions)


def _numbered(paths: list[str], old: dict[str, int]) -> dict[str, int]:
    """A new file takes the lowest number that is free."""
    taken = {old[path] for path in paths if path in old}
    free = (it for it in count() if it not in taken)
    return {path: old[path] if path in old else next(free) for path in dict.fromkeys(paths)}
