"""After edits that add and remove no file, link only the files whose answers can change."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence, Set
from functools import partial

from thrice.extractor.indexing.catalog import Catalog
from thrice.extractor.indexing.census import entry_of
from thrice.extractor.indexing.facts import Keep
from thrice.extractor.indexing.findings import find, moved_lines, with_lines_moved
from thrice.extractor.indexing.readings import (
    readings_on_demand,
    repository_of,
    stored_positions,
    stored_reading,
)
from thrice.extractor.indexing.rows import keep_file, mark_of_services, stored_dependencies
from thrice.extractor.indexing.store import Store
from thrice.extractor.linking.answers import room_to_link
from thrice.extractor.linking.edits import Edit, compare
from thrice.extractor.linking.emit import LinkedFile, link_file
from thrice.extractor.linking.linker import Linker
from thrice.extractor.linking.modules import Modules
from thrice.extractor.linking.referents import Module
from thrice.extractor.model.facts import Fact
from thrice.extractor.services.link import Services
from thrice.extractor.sources.config import Config
from thrice.extractor.sources.inventory import Inventory, Source

# To follow names through more files than this, and than a share of all, is no quicker than to link.
_FEW_FILES = 64
_SHARE = 4


class PartialLink:
    def __init__(
        self,
        root: bytes,
        store: Store,
        keep: Keep,
        catalog: Catalog,
        inventory: Inventory,
        config: Config | None,
    ) -> None:
        self._root, self._store, self._catalog = root, store, catalog
        self._inventory, self._config, self._keep_facts = inventory, config, keep
        self._sources = {it.path: it for it in inventory.sources}
        self._repository = repository_of(inventory, readings_on_demand(inventory, store))
        self._modules = Modules(self._repository)
        self._most = max(_FEW_FILES, len(catalog.rows) // _SHARE)

    @room_to_link()
    def run(self, before: Sequence[Source]) -> int | None:
        """Given the edited sources as they were, say how many files were linked.

        None means that all must be. Nothing has then been changed.
        """
        try:
            return self._run(before)
        finally:
            self._modules.release()

    def _run(self, before: Sequence[Source]) -> int | None:
        edits = self._edits(before)
        affected = None if edits is None else self._affected(edits)
        if edits is None or affected is None:
            return None
        catalog, modules, services = self._catalog, self._modules, Services()
        needs_services = any(map(self._bears_on_services, edits))
        folders = {self._sources[it].language.folder for it in affected}
        extending = [it for it, rows in catalog.rows.items() if rows.extends and it not in affected]
        extending += [it for it in affected if modules[it].extends]
        needed = {
            it for it in extending if needs_services or self._sources[it].language.folder in folders
        }
        linker = Linker(
            modules.all() if needs_services else modules,
            modules.cache,
            (modules[it] for it in catalog.rows if it in needed),
        )
        served: Mapping[str, list[Fact]] = (
            services.facts(self._repository, linker) if needs_services else {}
        )
        marks = {path: mark_of_services(facts) for path, facts in served.items()}
        if needs_services:
            affected |= {
                it for it, rows in catalog.rows.items() if rows.services != marks.get(it, 0)
            }
        aliases = self._repository.aliases
        positions = {it: stored_positions(self._store, self._sources[it].key) for it in affected}
        linked = [
            link_file(linker, modules[it], positions[it], served.get(it, []), aliases)
            for it in sorted(affected)
        ]
        left_out = {self._sources[it].language.folder for it in extending if it not in needed}
        # What a page declares is merged with its own facts.
        has_page = catalog.has_declarations and any(
            modules[it].language.is_prose for it in affected
        )
        if linker.has_deep_extensions or has_page or not left_out.isdisjoint(linker.visited):
            return None
        if needs_services:
            catalog.failures, catalog.has_services = tuple(services.failures), services.are_there
        catalog.renamed |= linker.renamed
        catalog.visited |= linker.visited
        catalog.note_asked(linker.asked)
        for it in edits:
            catalog.census[it.file] = entry_of(self._sources[it.file], it.new)
        self._keep(linked, marks)
        return len(linked)

    def _edits(self, before: Sequence[Source]) -> list[Edit] | None:
        """None if any may change more than the answers that have its names."""
        linked_to = set(self._inventory.aliases.values())
        if self._catalog.needs_whole_link or len(before) > self._most:
            return None
        edits = []
        for source in before:
            path = source.path
            module, new = self._modules.get(path), self._repository.files[path]
            if module is None or new is None or path in linked_to:
                return None
            old = stored_reading(self._store, source.key)
            edit = compare(path, old, new, module.resolver.implicit_members())
            if edit is None:
                return None
            edit.names = edit.members | {it for it in edit.names if self._is_asked(module, it)}
            if not module.resolver.confines(edit):
                return None
            edits.append(edit)
        return edits

    def _affected(self, edits: list[Edit]) -> set[str] | None:
        if not any(it.names or it.own_names or it.definitions for it in edits):
            return {it.file for it in edits}
        from thrice.extractor.linking.spread import affected_files

        modules, renamed = self._modules, self._catalog.renamed
        return affected_files(edits, modules, self._search, renamed, self._is_asked, self._most)

    def _is_asked(self, module: Module, name: str) -> bool:
        is_known = module.resolver.exports_are_asked_for
        return not is_known or self._catalog.was_asked(module.path, name)

    def _search(self, words: Set[str], folders: Set[str]) -> Iterator[str]:
        """A reading holds its names as they are, so it need not be decoded for this."""
        needles, is_anywhere = [it.encode() for it in words], folders & self._catalog.visited
        sources = [
            it for it in self._sources.values() if is_anywhere or it.language.folder in folders
        ]
        for language in {it.language.folder: it.language for it in sources}.values():
            yield from self._modules.resolver_of(language).rewritten()
        for source in sources:
            content = self._store.get("readings", source.key).lower()
            if any(map(content.__contains__, needles)):
                yield source.path

    def _bears_on_services(self, edit: Edit) -> bool:
        if edit.old.wiring or edit.new.wiring or self._catalog.rows[edit.file].services:
            return True
        is_seen = edit.names or edit.own_names or edit.definitions or edit.has_other_strings
        return self._catalog.has_services and bool(is_seen or edit.old.notes != edit.new.notes)

    def _keep(self, linked: list[LinkedFile], services: Mapping[str, int]) -> None:
        store, catalog = self._store, self._catalog
        stored = partial(stored_dependencies, store, catalog)
        moves = {}
        for file in linked:
            path = file.module.file
            old = stored(path)
            mark = services.get(path, 0)
            new = keep_file(store, self._keep_facts, catalog, file, catalog.rows[path], mark)
            if (moved := moved_lines(old, new)) is not None:
                moves[path] = moved
        if len(moves) == len(linked):
            catalog.findings = with_lines_moved(catalog.findings, moves)
            return
        inventory, survey, additions = self._inventory, None, None
        if catalog.surveyed:
            from thrice.extractor.layers.survey import Survey

            survey = Survey(inventory.files, inventory.manifests)
        if catalog.has_rules:
            from thrice.extractor.indexing.additions import Additions

            additions = Additions(
                self._root, inventory, self._repository.files, self._config, False
            )
        find(catalog, list(map(stored, catalog.rows)), survey, additions)
