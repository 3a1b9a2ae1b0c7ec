"""Put what a query found in the order that the reader needs."""

from __future__ import annotations

from collections import defaultdict
from itertools import groupby
from operator import itemgetter

from msgspec import Struct
from tree_sitter import Node, Query, QueryCursor

from thrice.extractor.model import limits
from thrice.extractor.reading.nodes import Captures

# Start, negated end and pattern put outer nodes first; the arrival number settles any tie.
Event = tuple[int, int, int, int, str, Node, Captures]

_MARKING = ("use.", "role.", "trait.")
_NO_PARTS: Captures = {}


class Matches(Struct, gc=False):
    # The matches that declare something, in source order once they are sorted.
    events: list[Event]
    # The nodes that each of the other captures marks, in no order.
    marks: defaultdict[str, list[Node]]


class Matcher:
    def __init__(self, query: Query) -> None:
        self._query = query
        names = [query.capture_name(number) for number in range(query.capture_count)]
        # If each pattern has only one capture, `captures()` gives the same nodes as `matches()`
        # with a quarter of the allocations. Ties then go by the order of the capture names.
        has_parts = any("." not in name for name in names)
        self._ranks = None if has_parts else {name: rank for rank, name in enumerate(names)}

    def add(self, root: Node, found: Matches) -> bool:
        """Add the matches in one tree, and say whether that is all of them."""
        if self._ranks is not None:
            cursor = self._cursor()
            captures = cursor.captures(root)
            # Finished matches wait here for an earlier one, and so can pass the limit.
            if not cursor.did_exceed_match_limit:
                _add_captures(captures, self._ranks, found)
                return True
        cursor = self._cursor()
        _add_matches(cursor.matches(root), found)
        return not cursor.did_exceed_match_limit

    def _cursor(self) -> QueryCursor:
        cursor = QueryCursor(self._query, match_limit=limits.OPEN_MATCHES)
        cursor.set_max_start_depth(limits.TREE_DEPTH)
        return cursor


def _add_captures(captures: Captures, ranks: dict[str, int], found: Matches) -> None:
    for key, nodes in captures.items():
        if key.startswith(_MARKING):
            found.marks[key] += nodes
        else:
            rank = ranks[key]
            found.events += [
                (node.start_byte, -node.end_byte, rank, number, key, node, _NO_PARTS)
                for number, node in enumerate(nodes, len(found.events))
            ]


def _add_matches(matches: list[tuple[int, Captures]], found: Matches) -> None:
    matches.sort(key=itemgetter(0))
    for pattern, group in groupby(matches, key=itemgetter(0)):
        parts = list(map(itemgetter(1), group))
        key = next(name for name in parts[0] if "." in name)
        nodes = map(itemgetter(0), map(itemgetter(key), parts))
        if key.startswith(_MARKING):
            found.marks[key] += nodes
        else:
            first = len(found.events)
            found.events += [
                (node.start_byte, -node.end_byte, pattern, first + number, key, node, parts[number])
                for number, node in enumerate(nodes)
            ]
