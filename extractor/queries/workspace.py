"""A repository's graph and text, as they are now."""

from __future__ import annotations

import os
from contextlib import suppress

from msgspec import Struct

from thrice.extractor.index import current_index
from thrice.extractor.output import RECEIPT_FILE
from thrice.extractor.queries.graph import Graph, LoadedGraph
from thrice.extractor.queries.stamps import Stamp, file_system_time, take_stamp
from thrice.extractor.queries.texts import Texts
from thrice.extractor.walk import OUTPUT_FOLDER

CONFIG_FILE = "thrice-graph.toml"


class View(Struct, frozen=True):
    graph: Graph
    texts: Texts


def current_view(repo: str) -> View:
    """For one question."""
    facts, inventory = current_index(repo)
    return View(Graph(facts), Texts(os.fsencode(repo), inventory.files))


class Workspace:
    """For many questions. It keeps the last view for as long as no file has changed."""

    def __init__(self, repo: str) -> None:
        self.repo = repo
        self._view: View | None = None
        self._stamp: Stamp | None = None
        self._receipt: int | None = None

    def view(self) -> View:
        # A run of `index` can change facts though no file did, by running a provider.
        is_same_run = self._receipt == self._receipt_time()
        if not (self._view and self._stamp and is_same_run and self._stamp.holds()):
            self._stamp = None
            self._view = self._refreshed()
        return self._view

    def _refreshed(self) -> View:
        started = file_system_time(self.repo)
        facts, inventory = current_index(self.repo)
        is_same = self._view is not None and self._view.graph.facts == facts
        graph = self._view.graph if self._view and is_same else LoadedGraph(facts)
        # The config counts even where it is ignored.
        config = [CONFIG_FILE] * (CONFIG_FILE in inventory.skipped)
        paths = [*inventory.consulted, *inventory.files, *config]
        self._stamp, self._receipt = take_stamp(self.repo, paths, started), self._receipt_time()
        return View(graph, Texts(os.fsencode(self.repo), inventory.files))

    def _receipt_time(self) -> int | None:
        with suppress(OSError):
            return os.stat(os.path.join(self.repo, OUTPUT_FOLDER, RECEIPT_FILE)).st_ctime_ns
        return None
