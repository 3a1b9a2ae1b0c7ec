"""Hold the native core to tree-sitter's own nodes and queries, and run it under sanitizers."""

import os
import random
import subprocess
import sys
from collections import Counter
from functools import cache

from tree_sitter import Parser, Query, QueryCursor
from tree_sitter_language_pack import get_language

from tests.extractor.support import copy_of_the_extractor, mutate
from thrice.extractor.model.language import language_of
from thrice.extractor.native import build, core
from thrice.extractor.reading.patterns import patterns_in
from thrice.extractor.reading.reader import read

ATTRIBUTES = (
    *("type", "byte_range", "child_count", "named_child_count"),
    *("is_named", "is_extra", "is_missing", "is_error", "has_error"),
)
NEIGHBOURS = ("parent", "prev_sibling", "prev_named_sibling", "next_sibling", "next_named_sibling")


@cache
def tools_of(language):
    tables = get_language(language.grammar)
    grammar, query = core.Grammar(tables), language.query_source()
    matcher = core.Matcher(grammar, patterns_in(query, tables))
    return tables, grammar, matcher, Query(tables, query)


def both_roots(language, source):
    tables, grammar, *_ = tools_of(language)
    tree = Parser(tables).parse(source)
    return grammar.flatten(tree), tree.root_node


def named(node):
    return node and (node.type, node.byte_range)


def described(node, fields, *, with_neighbours):
    found = {name: getattr(node, name) for name in ATTRIBUTES}
    found["named"] = list(map(named, node.named_children))
    found["in fields"] = [node.field_name_for_child(at) for at in range(node.child_count)]
    for field in fields if node.child_count else ():
        inner = node.child_by_field_name(field)
        # A renamed rule lends its fields to its parent, and there tree-sitter misses a few.
        found[field] = named(inner) if inner in node.children else None
        found[f"all {field}"] = list(map(named, node.children_by_field_name(field)))
    if with_neighbours:
        found |= {name: named(getattr(node, name)) for name in NEIGHBOURS}
    return found


def node_differences(language, source):
    """Around a node of no length, tree-sitter's own neighbours contradict its children."""
    tables, *_ = tools_of(language)
    fields = [tables.field_name_for_id(it + 1) for it in range(tables.field_count)]
    roots = both_roots(language, source)
    pairs = [roots]
    for ours, theirs in pairs:
        pairs += zip(ours.children, theirs.children, strict=True)
    empty = {ours.start_byte for ours, _ in pairs if ours.start_byte == ours.end_byte}
    for ours, theirs in pairs:
        is_plain = empty.isdisjoint(ours.byte_range)
        one, other = (described(it, fields, with_neighbours=is_plain) for it in (ours, theirs))
        for name in ("descendant_for_byte_range", "named_descendant_for_byte_range"):
            if is_plain:
                one[name], other[name] = (
                    named(getattr(it, name)(*ours.byte_range)) for it in roots
                )
        yield from (
            (named(ours), key, one[key], other[key]) for key in one if one[key] != other[key]
        )


def both_matches(language, source):
    """Each match as its key, its node and its parts."""
    *_, matcher, query = tools_of(language)
    ours, theirs = both_roots(language, source)
    names = map(query.capture_name, range(query.capture_count))
    marks = {name: [] for name in names}
    events = matcher.match(ours, marks, 10_000)
    found = [{key: node, **parts} for _, key, node, parts in events]
    found += [{key: node} for key, nodes in marks.items() for node in nodes]
    wanted = [{k: v[0] for k, v in it.items()} for _, it in QueryCursor(query).matches(theirs)]
    return [
        Counter(frozenset((key, named(node)) for key, node in it.items()) for it in side)
        for side in (found, wanted)
    ]


def read_mutated(folder, seed, rounds):
    """Read each source below a folder, more broken in each round. Returns how many were read."""
    chance, count = random.Random(seed), 0
    for parent, _, names in sorted(os.walk(folder)):
        for name in sorted(names):
            path = os.path.join(parent, name)
            if (language := language_of(name)) and os.path.isfile(path):
                with open(path, "rb") as stream:
                    content = stream.read(100_000)
                for _ in range(rounds):
                    read(content, language)
                    content, count = mutate(chance, content), count + 1
    return count


def sanitized(room, folder, seed, rounds):
    """`read_mutated`, in a process that the first bad access or undefined operation ends."""
    package = copy_of_the_extractor(room)
    flags = ("-g", "-fsanitize=address,undefined", "-fno-sanitize-recover=all")
    build.build(package / "native" / build.LIBRARY.name, flags)
    runtimes = (
        subprocess.check_output(["cc", f"-print-file-name={it}"], text=True).strip()
        for it in ("libasan.so", "libubsan.so")
    )
    environment = {
        "LD_PRELOAD": " ".join(runtimes),
        # Python keeps much until it exits. A test of its own counts the core's references.
        "ASAN_OPTIONS": "detect_leaks=0",
        "PYTHONMALLOC": "malloc",
        "PYTHONPATH": os.pathsep.join(
            [str(room), os.path.dirname(os.path.dirname(os.path.dirname(__file__)))]
            + [it for it in sys.path if it.endswith("-packages")]
        ),
    }
    program = (
        "import sys, tests.extractor.native as it;"
        " assert it.core.__file__.startswith(sys.argv[1]);"
        " print(it.read_mutated(sys.argv[2], *map(int, sys.argv[3:])))"
    )
    command = [sys.executable, "-S", "-c", program, *map(str, (room, folder, seed, rounds))]
    return subprocess.run(command, env=environment, cwd=room, capture_output=True, text=True)
