"""Parse the arguments of macros, which the grammar leaves as bare tokens.

All of a tree's macros are parsed at once, in a copy of the file that is blank elsewhere, so
every node keeps its offset.
"""

import re
from bisect import bisect_right

from thrice.extractor.languages.rust import LANGUAGES
from thrice.extractor.languages.rust.context import context_of
from thrice.extractor.native.core import Node
from thrice.extractor.reading.captures import Declarer
from thrice.extractor.reading.grammar import grammar_of

# Each level of macros within macros takes one more parse.
_PARSES = 6
_INVOCATION = re.compile(rb"!\s*[(\[{]")
_ITEMS = re.compile(
    rb"\s*(?://[^\n]*\n\s*)*+(?:#\[|(?:pub|use|mod|fn|impl|struct|enum|trait|type|const|static"
    rb"|async fn|unsafe (?:fn|impl)|let|macro_rules)\b|cfg_\w+!)"
)
_ONE_STRING = re.compile(rb'.\s*(?:"[^"]*"\s*)?.')
# Their arguments are text about code, not code of this crate.
_QUOTING = (b"quote", b"quote_spanned", b"stringify", b"cfg")


def hooks_in(declarer: Declarer, invocation: Node) -> list[tuple[str, Node]]:
    """The hooks that the arguments would call if they stood alone, in order."""
    context, tokens = context_of(declarer), invocation.children[-1]
    if tokens.start_byte not in context.expansions and context.parses < _PARSES:
        root = invocation
        while root.parent is not None:
            root = root.parent
        context.expansions[tokens.start_byte] = []
        _parse_all(declarer, root)
    found = context.expansions.get(tokens.start_byte, [])
    context.expansions[tokens.start_byte] = []
    return found


def has_own_syntax(source: bytes, tokens: Node) -> bool:
    """Whether the arguments are in braces, and are neither items nor text about code."""
    start = tokens.start_byte
    is_braced = source.startswith(b"{", start)
    return is_braced and not (_is_quoted(source, start) or _ITEMS.match(source, start + 1))


def _is_quoted(source: bytes, start: int) -> bool:
    return source.endswith(_QUOTING, 0, start - (2 if source[start - 1] == ord(" ") else 1))


def _arguments(source: bytes, root: Node) -> list[Node]:
    found, done = [], 0
    for mark in _INVOCATION.finditer(source, root.start_byte, root.end_byte):
        if mark.start() >= done:
            bracket = root.descendant_for_byte_range(mark.end() - 1, mark.end())
            tokens = bracket and bracket.parent
            if tokens is not None and tokens.type == "token_tree":
                done = tokens.end_byte
                if tokens.start_byte == mark.end() - 1:
                    found.append(tokens)
    return found


def _parse_all(declarer: Declarer, root: Node) -> None:
    source, context = declarer.source, context_of(declarer)
    copy = bytearray()
    spans = []
    for tokens in _arguments(source, root):
        start, end = tokens.byte_range
        context.expansions[start] = []
        parent = tokens.parent
        if parent is None or parent.type != "macro_invocation" or tokens.has_error:
            continue
        if _ONE_STRING.fullmatch(source, start, end):
            continue
        if _is_quoted(source, start):
            continue
        if _ITEMS.match(source, start + 1):
            copy += b" " * (start + 1 - len(copy)) + source[start + 1 : end - 1] + b";"
        elif source[start] != ord("{"):
            copy += b" " * (start - len(copy)) + source[start:end] + b";"
        else:
            continue
        spans.append((start, end))
    grammar = grammar_of(LANGUAGES[0])
    parsed = grammar.parse(bytes(copy)) if spans else None
    roots = parsed.roots if parsed else []
    context.parses += 1
    starts = [start for start, _ in spans]
    for start, key, node, _ in grammar.match(roots)[0].events:
        first, last = spans[bisect_right(starts, start) - 1]
        if first < start and node.end_byte <= last:
            context.expansions[first].append((key.removeprefix("hook."), node))
