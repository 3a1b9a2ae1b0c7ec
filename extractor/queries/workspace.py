"""A repository's graph and text, as they are now."""

from __future__ import annotations

import os
from contextlib import suppress

from msgspec import Struct

from thrice.extractor.indexing.index import current_places
from thrice.extractor.indexing.output import RECEIPT_FILE, OutputFolder
from thrice.extractor.queries.graph import Graph, LoadedGraph
from thrice.extractor.queries.stamps import Stamp, file_system_time, take_stamp
from thrice.extractor.queries.texts import LoadedTexts, Texts
from thrice.extractor.sources.config import CONFIG_FILE


class View(Struct, frozen=True):
    graph: Graph
    texts: Texts


class _LoadedView(View, frozen=True):
    texts: LoadedTexts


def current_view(repo: str) -> View:
    """For one question."""
    facts, inventory, places = current_places(repo)
    return View(Graph(facts), Texts(os.fsencode(repo), inventory, places))


class Workspace:
    """For many questions. It keeps the last view for as long as no file has changed."""

    def __init__(self, repo: str) -> None:
        self.repo = repo
        self._view: _LoadedView | None = None
        self._stamp: Stamp | None = None
        self._receipt: int | None = None

    def view(self) -> View:
        # A run of `index` can change facts though no file did, by running a provider.
        is_same_run = self._receipt == self._receipt_time()
        if not (self._view and self._stamp and is_same_run and self._stamp.holds()):
            self._stamp = None
            self._view = self._refreshed(self._view)
        return self._view

    def _refreshed(self, last: _LoadedView | None) -> _LoadedView:
        started = file_system_time(self.repo)
        facts, inventory, places = current_places(self.repo)
        self._receipt = self._receipt_time()
        graph = last.graph if last and last.graph.facts == facts else LoadedGraph(facts)
        texts = LoadedTexts(os.fsencode(self.repo), inventory, places, last.texts if last else None)
        # The config counts even where it is ignored.
        config = [CONFIG_FILE] if CONFIG_FILE in inventory.skipped else []
        paths = [*inventory.consulted, *inventory.files, *config]
        self._stamp = take_stamp(self.repo, paths, started)
        return _LoadedView(graph, texts)

    def _receipt_time(self) -> int | None:
        with suppress(OSError):
            return os.stat(os.path.join(OutputFolder(self.repo).path, RECEIPT_FILE)).st_ctime_ns
        return None
