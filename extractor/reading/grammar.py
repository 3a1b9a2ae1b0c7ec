"""Parse and match within budgets that do not depend on the clock."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING, cast

from tree_sitter import Node, Parser, Point, Query, QueryCursor, Tree
from tree_sitter_language_pack import get_language

from thrice.extractor import limits
from thrice.extractor.language import Language
from thrice.extractor.reading.syntax import Captures

if TYPE_CHECKING:
    from tree_sitter_language_pack import SupportedLanguage

_CHUNK_BYTES = 64 * 1024


class Grammar:
    def __init__(self, language: Language) -> None:
        self._grammar = get_language(cast("SupportedLanguage", language.grammar))
        self._query = Query(self._grammar, language.query_source())
        self._parser = Parser(self._grammar)
        self.syntax = language.syntax()
        # Filled as patterns first match: the capture that says what each one means.
        self.leading_captures: list[str | None] = [None] * self._query.pattern_count

    def parse(self, source: bytes) -> Tree | None:
        """The tree, or None if the parser used up its budget."""
        reports_left = limits.PARSE_REPORTS_BASE + len(source) // limits.PARSE_BYTES_PER_REPORT

        def read(offset: int, point: Point) -> bytes:
            return source[offset : offset + _CHUNK_BYTES]

        def is_spent(offset: int, has_error: bool) -> bool:
            nonlocal reports_left
            reports_left -= 1
            return reports_left < 0

        try:
            return self._parser.parse(read, progress_callback=is_spent)
        except ValueError:
            if reports_left >= 0:
                raise
            # A cancelled parser would resume this file when given the next.
            self._parser = Parser(self._grammar)
            return None

    def match(self, root: Node) -> tuple[list[tuple[int, Captures]], bool]:
        """The query's matches, and whether that is all of them."""
        cursor = QueryCursor(self._query, match_limit=limits.OPEN_MATCHES)
        return cursor.matches(root), not cursor.did_exceed_match_limit


@cache
def grammar_of(language: Language) -> Grammar:
    return Grammar(language)


def first_error(node: Node) -> int:
    """The offset of the first syntax error, found by following only the faulty branch."""
    for _ in range(limits.SCOPE_DEPTH):
        faulty = next((child for child in node.children if child.has_error), None)
        if faulty is None:
            break
        node = faulty
    return node.start_byte
