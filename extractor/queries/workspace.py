"""A repository's graph and text, as they are now."""

from __future__ import annotations

import os

from msgspec import Struct

from thrice.extractor.index import current_index
from thrice.extractor.queries.graph import Graph
from thrice.extractor.queries.texts import Texts


class View(Struct, frozen=True):
    graph: Graph
    texts: Texts


def current_view(repo: str) -> View:
    facts, inventory = current_index(repo)
    return View(Graph(facts), Texts(os.fsencode(repo), inventory.files))
