"""Bring the store up to date: take stock, read what is new, and link what that can change."""

from __future__ import annotations

from contextlib import nullcontext

from thrice.extractor.indexing.catalog import Catalog
from thrice.extractor.indexing.facts import StoredFacts
from thrice.extractor.indexing.options import Options, Work
from thrice.extractor.indexing.output import RECEIPT_FILE
from thrice.extractor.indexing.readings import forget_reading, read_missing
from thrice.extractor.indexing.state import State
from thrice.extractor.indexing.store import Store
from thrice.extractor.indexing.version import extractor_version
from thrice.extractor.indexing.watch import Changes
from thrice.extractor.sources.config import CONFIG_FILE, read_config
from thrice.extractor.sources.inventory import Inventory, Source, take_inventory, with_edits


def update(
    root: bytes, store: Store, facts: StoredFacts, state: State, changes: Changes, options: Options
) -> tuple[Catalog, Work]:
    catalog = Catalog.load(store, state)
    old = catalog.inventory()
    known, changed = {it.key for it in old.sources}, set(changes.sources)
    inventory, is_walked = old, changes.needs_walk
    if not is_walked:
        inventory = read_missing(root, with_edits(old, changed), known, store, options.cpus)
        # Only a walk knows how to watch a source that can no longer be read.
        is_walked = inventory.skipped != old.skipped
        changed = set()
    if is_walked:
        unchanged = {it.path: it for it in inventory.sources if it.path not in changed}
        inventory = read_missing(root, take_inventory(root, unchanged), known, store, options.cpus)
    config = read_config(root)
    config_digest = config.digest() if config else None
    is_alike = bool(state.catalog) and not options.relink and config_digest == catalog.config_digest
    edited = _edited(old, inventory) if is_alike else None
    is_same = edited == [] and old.skipped == inventory.skipped
    if is_same and not store.is_writable:
        return catalog, Work()

    read, linked = sum(it.key not in known for it in inventory.sources), None
    if edited:
        from thrice.extractor.indexing.partial import PartialLink

        linked = PartialLink(root, store, facts.keep, catalog, inventory, config).run(edited)
    if edited != []:
        state.facts_digest, state.outputs = "", {}
    if is_whole := linked is None and edited != []:
        from thrice.extractor.indexing.whole import link_everything

        # If facts.jsonl is wanted, the facts go there at once, and not through the store.
        with facts.publishing() if options.publish else nullcontext(facts) as keeper:
            link_everything(
                root, store, keeper.keep, catalog, inventory, config, options.allow_providers
            )
        linked = len(catalog.rows)
    for key in sorted(known.difference(it.key for it in inventory.sources)):
        forget_reading(store, key)

    if is_walked:
        sources = (it.path for it in inventory.sources)
        changes.watch(sources, inventory.folders, [*inventory.consulted, CONFIG_FILE])
    else:
        changes.restamp()
    if not is_same:
        catalog.take(inventory)
        catalog.config_digest = config_digest
        catalog.save(store, state)
        state.outputs.pop(RECEIPT_FILE, None)
    state.version = extractor_version()
    return catalog, Work(read, linked or 0, is_whole)


def _edited(old: Inventory, new: Inventory) -> list[Source] | None:
    """The sources that have changed, as they were. None if anything else has that linking sees."""
    before, after = (
        (it.files, it.manifests, it.claimed, it.aliases, [source.path for source in it.sources])
        for it in (old, new)
    )
    if before != after:
        return None
    return [was for was, now in zip(old.sources, new.sources, strict=True) if was.key != now.key]
