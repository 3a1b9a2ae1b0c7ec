"""A repository's graph and text, as they are now."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from thrice.extractor.indexing.index import Index, ask
from thrice.extractor.model.facts import SymbolFact
from thrice.extractor.queries.abridged import abridged_files_with
from thrice.extractor.queries.graph import Graph

if TYPE_CHECKING:
    from thrice.extractor.queries.texts import Texts

_Answer = TypeVar("_Answer")


class View:
    def __init__(self, index: Index) -> None:
        self.graph = Graph(index)
        self._index = index

    @cached_property
    def texts(self) -> Texts:
        """Most questions need none."""
        from thrice.extractor.queries.texts import Texts

        return Texts(self._index)

    def abridged_files_with(self, symbol: SymbolFact) -> list[str]:
        return abridged_files_with(self._index, symbol)


def with_view(repo: str, question: Callable[[View], _Answer]) -> _Answer:
    """The question may be put twice, so it must only read."""
    return ask(repo, lambda index: question(View(index)))
