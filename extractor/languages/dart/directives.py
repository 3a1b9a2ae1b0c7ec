"""Dart's `import`, `export`, `part` and `library`."""

from __future__ import annotations

import re

from thrice.extractor.languages.dart.reader import Dart
from thrice.extractor.native.core import Node
from thrice.extractor.reading.records import AS_IMPORT, STAR

# A comment, a condition or an annotation's arguments; a URI; or a word.
_PIECE = re.compile(rb"""//.*|/\*[\s\S]*?(?:\*/|\Z)|\([^()]*\)|r?["']+([^"'\n]*)["']*|[\w$]+""")


def directive(dart: Dart, node: Node) -> None:
    """Note it as five strings: its keyword, URI and prefix, and the names it shows and hides."""
    dart.skip_to = node.end_byte
    uris: list[tuple[str, int]] = []
    words: dict[bytes, list[tuple[str, int]]] = {b"as": [], b"show": [], b"hide": []}
    keyword, clause, deferred = "", None, False
    for found in _PIECE.finditer(dart.source, *node.byte_range):
        piece, line = found[0], dart.outline.line(found.start())
        if not keyword:
            keyword = piece.decode() if piece in (b"import", b"export", b"part") else ""
        elif found[1] is not None:
            uris.append((found[1].decode("utf-8", "replace"), line))
        elif piece in words:
            clause = words[piece]
        elif piece == b"deferred":
            deferred = True
        elif clause is not None and piece[0] not in b"/(":
            clause.append((piece.decode(), line))
    if not uris:
        return
    prefix, shown, hidden = (" ".join(name for name, _ in it) for it in words.values())
    for uri, line in uris:
        for name in shown.split() or ["" if prefix or keyword == "part" else STAR]:
            dart.outline.add_import(uri, name, line, deferred=deferred)
    uri = uris[0][0]
    for other, _ in uris[1:]:
        dart.outline.notes.add("conditional", uri, other)
    dart.outline.notes.add("directives", keyword, uri, prefix, shown, hidden)
    dart.has_prefixes |= bool(prefix)
    for name, line in words[b"show"] + words[b"hide"]:
        dart.outline.use(dart.outline.unbound(f"@{uri}\0{name}".encode()), line, AS_IMPORT)


def part_of(dart: Dart, node: Node) -> None:
    """It is no import: the library's `part` joins the two. The prefixes are the library's."""
    dart.skip_to, dart.has_prefixes = node.end_byte, True


def library(dart: Dart, node: Node) -> None:
    dart.skip_to = node.end_byte
