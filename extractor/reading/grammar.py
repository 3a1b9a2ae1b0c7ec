"""Parse and match within budgets that do not depend on the clock."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from functools import cache
from importlib.machinery import PathFinder
from importlib.util import module_from_spec
from itertools import islice, pairwise
from typing import TYPE_CHECKING, cast

from msgspec import Struct
from tree_sitter import Language as Tables
from tree_sitter import Parser, Point, Range

from thrice.extractor.model import limits
from thrice.extractor.model.language import Language
from thrice.extractor.native import core
from thrice.extractor.native.core import Matcher, Node
from thrice.extractor.reading.brackets import blanked, unclosed_lines
from thrice.extractor.reading.nodes import Captures
from thrice.extractor.reading.patterns import MARKING, patterns_in

if TYPE_CHECKING:
    from tree_sitter_language_pack import SupportedLanguage

_PACK = "tree_sitter_language_pack"
# Small, because the parser fetches a chunk again each time that it steps back over its start.
_CHUNK_BYTES = 4096


def _load(grammar: str) -> Tables:
    """Load one grammar's extension module. Importing its package takes several times as long."""
    pack = PathFinder.find_spec(_PACK)
    folders = [
        os.path.join(it, "bindings") for it in (pack and pack.submodule_search_locations) or ()
    ]
    spec = PathFinder.find_spec(f"{_PACK}.bindings.{grammar}", folders)
    if spec is None or spec.loader is None:
        # The pack takes a few grammars from other packages.
        from tree_sitter_language_pack import get_language

        return get_language(cast("SupportedLanguage", grammar))
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return Tables(module.language())


class _MeteredSource:
    """Feeds the parser, and ends the file early once its steps are used up."""

    def __init__(self, source: bytes) -> None:
        self._source = source
        self.steps_left = limits.PARSE_STEPS_BASE + len(source) // limits.PARSE_BYTES_PER_STEP

    def read(self, offset: int, point: Point) -> bytes:
        self.steps_left -= 1
        return self._source[offset : offset + _CHUNK_BYTES] if self.steps_left >= 0 else b""

    def is_spent(self, offset: int, has_error: bool) -> bool:
        self.steps_left -= 1
        return self.steps_left < 0


class Parsed(Struct, frozen=True):
    # The root of each tree. There are several if the file was parsed in pieces.
    roots: list[Node]
    error_at: int | None = None
    # The span of a line that was parsed as if it were blank.
    left_out: tuple[int, int] = (0, 0)


# Where a match starts, its key, the node that has the key, and its parts.
Event = tuple[int, str, Node, Captures]


class Matches(Struct, gc=False):
    # The matches that declare something, in source order.
    events: list[Event]
    # The nodes that each of the other keys marks.
    marks: defaultdict[str, list[Node]]


class Grammar:
    def __init__(self, language: Language) -> None:
        self._grammar = _load(language.grammar)
        self._flat = core.Grammar(self._grammar)
        patterns = patterns_in(language.query_source(), self._grammar)
        self._matcher = Matcher(self._flat, patterns)
        self._marking = {key for key, *_ in patterns if key.startswith(MARKING)}
        self._parser = Parser(self._grammar)
        self._statement_start = language.statement_start

    def parse(self, source: bytes) -> Parsed | None:
        """None if the budget ran out.

        A syntax error can swallow all that follows it. So the file is parsed again without the
        line that left a bracket open, or else in pieces, and the error costs only its statement.
        """
        whole = self._parse_pieces(source, [0, len(source)])
        if whole is None or not whole[0].has_error:
            return None if whole is None else Parsed(whole)
        for line in unclosed_lines(source):
            roots = self._parse_pieces(blanked(source, line), [0, len(source)])
            if roots is not None and not roots[0].has_error:
                return Parsed(roots, line[0], line)
        cuts = self._swallowed_statements(source, whole[0]) if self._statement_start else []
        roots = (cuts and self._parse_pieces(source, [0, *cuts, len(source)])) or whole
        return Parsed(roots, _first_error(next((it for it in roots if it.has_error), roots[-1])))

    def _swallowed_statements(self, source: bytes, root: Node) -> list[int]:
        starts = re.compile(b"\n(?=%b)" % self._statement_start)
        faulty = [root] if root.is_error else [it for it in root.children if it.has_error]
        offsets = (
            found.end()
            for node in faulty
            for found in starts.finditer(source, node.start_byte, node.end_byte)
        )
        return [at for at in islice(offsets, limits.PARSE_PIECES) if not _is_in_text(root, at)]

    def _parse_pieces(self, source: bytes, cuts: list[int]) -> list[Node] | None:
        reader = _MeteredSource(source)
        roots = []
        for start, end in pairwise(cuts):
            # Lines are counted from offsets, so the points only need to be in order.
            self._parser.included_ranges = [Range((0, 0), (end, 0), start, end)]
            try:
                tree = self._parser.parse(reader.read, progress_callback=reader.is_spent)
            except ValueError:
                if reader.steps_left >= 0:
                    raise
            if reader.steps_left < 0:
                # A cancelled parser would resume this file when given the next.
                self._parser = Parser(self._grammar)
                return None
            roots.append(self._flat.flatten(tree))
        return roots

    def match(self, roots: list[Node]) -> tuple[Matches, bool]:
        """The query's matches, and whether that is all of them."""
        matches, is_whole = Matches([], defaultdict(list)), True
        marks = {key: matches.marks[key] for key in self._marking}
        for root in roots:
            depth, width = root.extent()
            is_whole &= depth <= limits.TREE_DEPTH and width <= limits.ERROR_WIDTH
            if width <= limits.ERROR_WIDTH:
                matches.events += self._matcher.match(root, marks, limits.TREE_DEPTH)
        return matches, is_whole


def _is_in_text(root: Node, offset: int) -> bool:
    node = root.descendant_for_byte_range(offset, offset + 1)
    return node is not None and ("string" in node.type or "comment" in node.type)


@cache
def grammar_of(language: Language) -> Grammar:
    return Grammar(language)


def _first_error(node: Node) -> int:
    """The offset of the first syntax error, found by following only the faulty branch."""
    for _ in range(limits.SCOPE_DEPTH):
        faulty = next((child for child in node.children if child.has_error), None)
        if faulty is None:
            break
        node = faulty
    return node.start_byte
