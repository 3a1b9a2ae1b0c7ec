"""The native core says what tree-sitter says, keeps no memory, and refuses what it cannot read."""

import gc
import random
import re
import shutil
import subprocess
import sys
import tracemalloc

import pytest
from tree_sitter import Parser

from tests.extractor import native
from tests.extractor.support import FIXTURES, mutate
from tests.support.machine import lacking
from thrice.extractor.model.language import all_languages, language_of
from thrice.extractor.native import core
from thrice.extractor.reading import records
from thrice.extractor.reading.patterns import patterns_in
from thrice.extractor.reading.reader import read

SOURCES = {}
for path in sorted(FIXTURES.glob("*/repo/**/*.*")):
    if (language := language_of(path.name)) and language.queries and path.is_file():
        SOURCES.setdefault(language, []).append(path.read_bytes())
EACH_GRAMMAR = pytest.mark.parametrize(
    "language",
    {(it.grammar, it.queries): it for it in SOURCES}.values(),
    ids=lambda it: it.name,
)
PYTHON, GO = language_of("a.py"), language_of("a.go")


def test_every_query_has_sources_to_be_tried_on():
    queries = {it.queries for it in all_languages() if it.queries}
    assert {it.queries for it in SOURCES} == queries


@EACH_GRAMMAR
def test_nodes_are_those_of_tree_sitter_also_in_broken_files(language):
    chance = random.Random(1)
    for source in SOURCES[language][:6]:
        for it in (source, mutate(chance, source)):
            assert list(native.node_differences(language, it)) == []


@EACH_GRAMMAR
def test_matches_are_those_of_tree_sitters_queries(language):
    sides = [native.both_matches(language, source) for source in SOURCES[language]]
    assert any(wanted for _, wanted in sides)
    for found, wanted in sides:
        assert found == wanted


def test_matches_come_outer_first_and_then_in_the_order_of_the_query():
    tables, grammar, *_ = native.tools_of(PYTHON)
    query = "(identifier) @a.name (call) @a.call [(call) (attribute)] @a.either"
    root = grammar.flatten(Parser(tables).parse(b"f.g(x)"))
    events = core.Matcher(grammar, patterns_in(query, tables)).match(root, {}, 100)
    assert [(key, *node.byte_range) for _, key, node, _ in events] == [
        ("a.call", 0, 6),
        ("a.either", 0, 6),
        ("a.either", 0, 3),
        ("a.name", 0, 1),
        ("a.name", 2, 3),
        ("a.name", 4, 5),
    ]


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("(nothing) @a.b", "no kind of node called nothing"),
        ("(call nowhere: (_) @a.b)", "no field called nowhere"),
        ("(call) @name", "needs one capture with a dot"),
        ("(call (_) @a.b", "its end where a node should be"),
        ("(call (_)* @a.b)", r"\* where a node should be"),
        ('(call (_) @a.b (#eq? @a.b "x"))', "no kind of node called #"),
        ("(_) @a.b", "cannot have the step"),
    ],
)
def test_a_query_that_the_matcher_cannot_run_is_refused(query, cause):
    tables, grammar, *_ = native.tools_of(PYTHON)
    with pytest.raises(ValueError, match=cause):
        core.Matcher(grammar, patterns_in(query, tables))


def test_wrong_arguments_are_errors_and_not_crashes():
    root, _ = native.both_roots(PYTHON, b"x = 1\n")
    go_tables, _, go_matcher, _ = native.tools_of(GO)
    terms = core.Terms()
    for error, call in (
        (TypeError, lambda: core.Source(b"").text(None)),
        (TypeError, lambda: core.Grammar("python")),
        (TypeError, lambda: core.look_up(root, b"x", 0)),
        (TypeError, lambda: terms.follow(1, [b"x"])),
        (TypeError, core.Node),
        (TypeError, lambda: core.Tokens("text")),
        (TypeError, lambda: core.Source(b"a").has_any(("a",))),
        (ValueError, lambda: go_matcher.match(root, {}, 1)),
        (ValueError, lambda: native.tools_of(PYTHON)[1].flatten(Parser(go_tables).parse(b""))),
        (ValueError, lambda: terms.add(records.MEMBER, 1 << 40)),
        (IndexError, lambda: root.child(1)),
        (IndexError, lambda: root.named_child(-1)),
        (IndexError, lambda: terms.parts(2)),
        (IndexError, lambda: core.Source(b"a\n").line_span(2)),
    ):
        with pytest.raises(error):
            call()


def test_terms_are_numbered_as_a_dictionary_would_number_them():
    chance, terms, numbers = random.Random(2), core.Terms(), {}
    for _ in range(5000):
        second = chance.choice((chance.randrange(9), b"n%d" % chance.randrange(9)))
        parts = (chance.randrange(1, 28), chance.randrange(20), second)
        assert terms.add(*parts) == numbers.setdefault(parts, len(numbers) + 2)
    names, packed = terms.pack()
    flat = memoryview(packed).cast("i").tolist()
    for (operation, first, second), number in numbers.items():
        last = names.index(second.decode()) if isinstance(second, bytes) else second
        assert flat[3 * number : 3 * number + 3] == [operation, first, last]


@pytest.mark.parametrize("source", [b"", b"\n", b"a", b"a\n", b"a\n\nbc\nd"])
def test_each_offset_is_in_the_span_of_its_line(source):
    text, lines = core.Source(source), source.splitlines(keepends=True) or [b""]
    assert [source[slice(*text.line_span(it + 1))] for it in range(len(lines))] == lines
    wanted = [number for number, line in enumerate(lines, 1) for _ in line]
    assert list(map(text.line, range(-1, len(source) + 2))) == [1, *wanted, *[len(lines)] * 2]


def test_tokens_are_those_of_a_regular_expression():
    pattern = re.compile(
        rb"[A-Za-z_$\x80-\xff][\w$\x80-\xff]*|[(),;:{}\[\]\\\x01-\x03]|\.\.[.<]?|\."
        rb"|\d\w*(?:\.\d\w*)?|[-+*/%&|^~<>=]+|!=+|\?\?=?|(?<=\s)\?"
    )
    chance, alphabet = random.Random(5), bytes(range(256)) + b"..??!!==<  \n19aZ" * 20
    for _ in range(3000):
        code = bytes(chance.choices(alphabet, k=chance.randrange(12)))
        assert list(core.Tokens(code)) == [(it.start(), it[0]) for it in pattern.finditer(code)]


def test_texts_are_found_where_bytes_would_find_them():
    chance = random.Random(6)
    for _ in range(3000):
        source, *texts = (bytes(chance.choices(b"ab", k=chance.randrange(it))) for it in (9, 5, 5))
        start = chance.randrange(10)
        wanted = any(source.find(it, start) >= 0 for it in texts)
        assert core.Source(source).has_any(tuple(texts), start) == wanted


@EACH_GRAMMAR
def test_a_grammar_reads_the_same_after_its_memory_is_released(language):
    before = read(SOURCES[language][0], language)
    core.release_memory()
    assert read(SOURCES[language][0], language) == before


def test_reading_again_and_again_takes_no_more_memory():
    def memory_after_reading():
        for language, sources in SOURCES.items():
            for source in sources[:4]:
                read(source, language)
        gc.collect()
        sys._clear_type_cache()
        return tracemalloc.get_traced_memory()[0]

    memory_after_reading()
    tracemalloc.start()
    try:
        _, first, *_, last = (memory_after_reading() for _ in range(5))
    finally:
        tracemalloc.stop()
    assert last - first < 500


def test_mutated_sources_trip_no_sanitizer(tmp_path):
    if not shutil.which("cc"):
        lacking("a C compiler")
    done = native.sanitized(tmp_path, FIXTURES, seed=3, rounds=12)
    assert (done.returncode, done.stderr) == (0, "")
    assert int(done.stdout) > 1000


def test_another_release_of_tree_sitter_is_refused():
    program = (
        "import tree_sitter; tree_sitter.__version__ = '0.1'; import thrice.extractor.native.core"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert "native core: it needs tree-sitter 0.27.0, not 0.1. Install" in done.stderr
