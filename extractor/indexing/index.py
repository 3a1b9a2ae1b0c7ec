"""A repository's index, as its files are now.

If no file has changed, nothing is imported here but the store. That is most of such a run's time.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import cached_property
from typing import TYPE_CHECKING, Final, TypeVar

from thrice.extractor.indexing.facts import StoredFacts
from thrice.extractor.indexing.location import discard_store, open_store, store_path
from thrice.extractor.indexing.options import Options, Work
from thrice.extractor.indexing.output import OUTPUT_FILES, RECEIPT_FILE, OutputFolder, locked_output
from thrice.extractor.indexing.state import Counts, State
from thrice.extractor.indexing.store import TEMPORARY, Store, StoreError
from thrice.extractor.indexing.version import recall_version
from thrice.extractor.indexing.watch import Changes
from thrice.extractor.model.errors import GraphError
from thrice.extractor.support.console import warn

if TYPE_CHECKING:
    from thrice.extractor.indexing.catalog import Catalog
    from thrice.extractor.model.receipt import Receipt

# What `index` does: the output files are written, and providers have their say again.
INDEXING: Final = Options(publish=True, rerun_providers=True)
_ASKING: Final = Options()

_Result = TypeVar("_Result")
_CACHE_COUNTS = b'"cache": {\n    "reused": %d,\n    "read": %d\n'


class Index:
    """It can be used for as long as the call that was given it lasts."""

    def __init__(self, repo: str, output: OutputFolder, store: Store, options: Options) -> None:
        self.root, self.store = os.fsencode(repo), store
        self.state = state = State.load(store)
        self.stored_facts = facts = StoredFacts(store, state, output)
        if state.version:
            recall_version(state.version)
        # A time before anything of the repository is looked at.
        self.since = output.now()
        self.work = Work()
        changes = Changes(self.root, store, state, self.since)
        is_due = state.has_providers and (options.rerun_providers or self._is_newly_trusted())
        if not facts.are_whole() or is_due:
            options = options._replace(relink=True)
        if is_changed := bool(changes.needs_walk or changes.sources or options.relink):
            from thrice.extractor.indexing.update import update

            self.catalog, self.work = update(self.root, store, facts, state, changes, options)
        elif store.is_writable:
            is_changed = changes.restamp()
        if options.publish:
            is_changed |= self._publish(output)
        if is_changed and store.is_writable:
            state.commit(store)

    def _is_newly_trusted(self) -> bool:
        from thrice.extractor.providers.consent import is_trusted

        return bool(self.state.unrun_providers) and is_trusted(self.root)

    def _publish(self, output: OutputFolder) -> bool:
        """Say whether anything was written."""
        state, read = self.state, self.work.read
        if not all(output.holds(it, state.outputs) for it in OUTPUT_FILES):
            from thrice.extractor.indexing.publish import publish

            publish(self.stored_facts, state, self.catalog, output, read)
            return True
        if state.read == read or not self.store.is_writable:
            return False
        sources = Counts(*state.counts).sources
        old, new = (_CACHE_COUNTS % (sources - it, it) for it in (state.read, read))
        output.write(RECEIPT_FILE, output.read(RECEIPT_FILE).replace(old, new, 1), state.outputs)
        state.read = read
        return True

    @cached_property
    def catalog(self) -> Catalog:
        from thrice.extractor.indexing.catalog import Catalog

        return Catalog.load(self.store, self.state)

    def facts(self) -> Iterator[bytes]:
        """The lines of facts.jsonl, a source at a time."""
        from thrice.extractor.indexing.publish import in_order

        return in_order(self.stored_facts, self.catalog)

    def receipt(self) -> Receipt:
        from thrice.extractor.indexing.publish import receipt_of

        return receipt_of(self.stored_facts, self.state, self.catalog, self.work.read)


def with_index(repo: str, use: Callable[[Index], _Result], options: Options = _ASKING) -> _Result:
    """Call `use` with the current index, while no other run can change it.

    If the store turns out to be damaged, it is made anew and `use` is called again.
    """

    def attempt(store: Store) -> _Result:
        with closing(store):
            current = Index(repo, output, store, options)
            try:
                result = use(current)
            except GraphError:
                _warn_of_failures(current)
                raise
            finally:
                current.stored_facts.close()
            _warn_of_failures(current)
            return result

    with locked_output(repo) as output:
        try:
            return attempt(open_store(output))
        except StoreError:
            is_gone = discard_store(output)
        try:
            # In a folder that is not ours to write, a question is still answered.
            return attempt(open_store(output) if is_gone else Store(TEMPORARY))
        except StoreError as error:
            raise GraphError(
                f"{store_path(output)}: the index cannot be stored: {error}."
                " Index a writable copy of the repository, on a disk with free space."
            ) from error


def ask(repo: str, question: Callable[[Index], _Result], *, quiet: bool = False) -> _Result:
    """Like `with_index`, and warn of what went wrong if that took any linking.

    With `quiet`, it is the caller that reports the receipt's errors.
    """

    def use(current: Index) -> _Result:
        state = current.state
        for text in [*state.unrun_providers, *([] if quiet else state.errors)]:
            if current.work.linked:
                warn(text)
        return question(current)

    return with_index(repo, use)


def index(repo: str, *, cpus: int | None = None, allow_providers: bool | None = None) -> Receipt:
    """Write the repository's facts, findings and receipt."""
    options = INDEXING._replace(cpus=cpus, allow_providers=allow_providers)
    return with_index(repo, Index.receipt, options)


def current_facts(repo: str) -> bytes:
    """What facts.jsonl would hold now."""
    return ask(repo, lambda it: b"".join(it.facts()))


def current_receipt(repo: str) -> tuple[bytes, Receipt]:
    """The current facts, and their receipt."""
    return ask(repo, lambda it: (b"".join(it.facts()), it.receipt()))


def warn_of_providers(receipt: Receipt) -> None:
    for provider in receipt.providers:
        if provider.status == "not_allowed":
            warn(provider.complaint())


def _warn_of_failures(current: Index) -> None:
    for failure in current.state.failures:
        warn(failure)
