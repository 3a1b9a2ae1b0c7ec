"""The parts of the tokens job: probes, baselines, widening and jedi's truth."""

import json
import re
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.corpora import MOODY
from tests.support.machine import ROOT, write
from tests.support.subjects import recipe_of
from thrice.checks import find_subject
from thrice.checks.answers import Answer
from thrice.checks.tokens.asking import Asked, Asker, Printed, Row, ask_widening
from thrice.checks.tokens.baselines import baseline_costs, source_files
from thrice.checks.tokens.grader import completeness_of
from thrice.checks.tokens.probes import most_used, ordinary, read_graph
from thrice.checks.tokens.records import Overlap, Reply, TokenSettings, Workflow
from thrice.checks.tokens.scripts import COUNTING, JEDI, TOKENIZERS, equipped
from thrice.checks.tokens.subject import Queries, Symbols
from thrice.checks.tokens.truth import ORACLE, Truth, overlap_of
from thrice.corpus.tree import TreeFile
from thrice.jobs.workspace import RunFailedError
from thrice.results.errors import ThriceError
from thrice.results.formats.facts import FactLayout
from thrice.results.records.job import Run
from thrice.results.support.disk import sha256_of

RUN = Run.model_construct(label="query")
SYMBOLS = {"kind": "kind", "probed": ["function"], "also_sampled": ["method"]}


def characters(texts):
    return [len(text) for text in texts]


def test_baselines_are_the_lines_the_merged_windows_of_five_files_and_whole_files():
    filler = ["-\n"] * 300
    twice = [*filler[:100], "run\n", *filler[:9], "rerun run\n", *filler[:100]]
    sources = {f"{it}.py": "run\n" + "-\n" * 50 for it in "abcde"}
    sources |= {"src/z.py": "".join(twice), "other.py": "walk\n"}
    grep = len("src/z.py:101:run\nsrc/z.py:111:rerun run\n") + 5 * len("a.py:1:run\n")
    windows = len("".join(twice[60:151])) + 4 * len("run\n" + "-\n" * 40)
    costs = baseline_costs("run", [(k, v.encode()) for k, v in sources.items()], characters)
    assert costs == {
        "grep-only": grep,
        "grep-windows": grep + windows,
        "read-all": grep + len("".join(sources.values())) - len("walk\n"),
    }


@given(st.dictionaries(st.text("ab", min_size=1), st.text("xé\n\r\f"), max_size=8))
def test_baselines_are_ordered_and_ignore_the_order_of_files(files):
    sources = [(path, text.encode()) for path, text in files.items()]
    costs = baseline_costs("x", sources, characters)
    assert costs == baseline_costs("x", sources[::-1], characters)
    assert costs["grep-only"] <= costs["grep-windows"] <= costs["read-all"]


def test_only_code_is_searched():
    paths = ("a.py", "b/c.go", "d.h", "README.md", "e.json", "f.min.js", ".git/g.py")
    files = [TreeFile(path, 1, 0, False, None) for path in paths]
    assert list(source_files([*files, TreeFile("h.py", 0, 0, False, "a.py")])) == list(paths[:3])


def graph_of(symbols, facts=(), **layout):
    """Each symbol is a kind and `file:name`."""
    defined = [
        {"kind": kind, "id": key, "file": key.split(":")[0], "name": f"pkg.{key.split(':')[1]}"}
        for kind, key in symbols
    ]
    lines = [json.dumps(it).encode() for it in (*defined, *facts)]
    sources = {it["file"] for it in defined} - {"notes.md"}
    return read_graph(lines, FactLayout(file="f"), Symbols(**SYMBOLS, **layout), "repo", sources)


def test_probes_are_the_most_used_functions_one_per_name():
    uses = {"a.py:f": 2, "b.py:f": 3, "b.py:g": 1, "a.py:h": 1, "a.py:idle": 0, "notes.md:k": 9}
    symbols = [*(("function", key) for key in uses), ("method", "a.py:m")]
    edges = [{"to": key} for key, count in (uses | {"a.py:m": 9}).items() for _ in range(count)]
    graph = graph_of(symbols, [{"edges": edges}], targets="edges[].to")
    assert [(it.id, it.name) for it in most_used(graph)] == [
        ("b.py:f", "f"),
        ("a.py:h", "h"),
        ("b.py:g", "g"),
    ]


def test_the_ordinary_sample_depends_on_the_seed_alone_and_leaves_out_tests():
    symbols = [("method", f"a.py:m{number}") for number in range(20)]

    def drawn(symbols, seed, facts=()):
        return [it.id for it in ordinary(graph_of(symbols, facts), seed)]

    first = drawn([*symbols, ("function", "tests/t.py:test_it")], 0)
    assert sorted(first) == sorted(key for _, key in symbols)
    assert first == drawn(symbols[::-1], 0, [{"target": "a.py:m7"}]) != drawn(symbols, 1)


def asked_of(answer, query=None, **table):
    """`answer` makes a JSON document from a limit. The text is its number of rows."""
    query = {"command": ["{symbol}", "{flags}", "{limit}"], "rows": "rows", **(query or {})}
    queries = Queries(symbols=SYMBOLS, references={"total": "total", **query}, **table)

    def text(command):
        return Printed(RUN, str(len(answer(int(command[-1]))["rows"])))

    def document(command):
        return Answer(RUN, "it", answer(int(command[-1])))

    asker = Asker(repo="repo", read_json=document, read_text=text, read_scored_text=text)
    return ask_widening(asker, queries, queries.references, "f")


def tool(uses, *, counts_all=False, walks=0):
    def answer(limit):
        rows = [{"file": "a.py"}] * min(uses, limit)
        return {"total": uses if counts_all else len(rows), "rows": rows, "cut": limit < walks}

    return answer


SAYS = {"query": {"cut_short": "cut"}}


@pytest.mark.parametrize(
    ("answer", "table", "limits", "text", "expected"),
    [
        (tool(7), SAYS, [500], "7", "complete"),
        (tool(7), {}, [500, 2000], "7", "complete"),
        (tool(500), SAYS, [500, 2000], "500", "complete"),
        (tool(2500), SAYS, [500, 2000, 10_000], "2500", "complete"),
        (tool(7, walks=9000), SAYS, [500, 2000, 10_000], "7", "complete"),
        (tool(7, walks=60_000), SAYS, [500, 2000, 10_000, 50_000], "7", "incomplete"),
        (tool(60_000), SAYS, [500, 2000, 10_000, 50_000], "50000", "incomplete"),
        (tool(60_000, counts_all=True), {}, [500, 2000, 10_000, 50_000], "50000", "count+sample"),
        (tool(7), {"max_limit": 500}, [500], "7", "complete"),
        (tool(700), {"max_limit": 500}, [500], "500", "incomplete"),
        (tool(700, counts_all=True), {"max_limit": 500}, [500], "500", "count+sample"),
    ],
)
def test_limits_widen_until_the_answer_is_whole(answer, table, limits, text, expected):
    asked = asked_of(answer, **table)
    reply = Reply(asks=asked.asks, shown=len(asked.shown), tokens=1, unbudgeted_tokens=1)
    assert [it.limit for it in asked.asks] == limits
    assert (asked.text, completeness_of(reply)) == (text, expected)


@pytest.mark.parametrize(
    ("table", "problem"),
    [
        ({"query": {"rows": "typo"}}, 'has no list at "typo"'),
        ({"query": {"total": "typo"}}, 'has no count at "typo"'),
        ({"query": {"file": "typo"}}, 'has no row with a path at "typo"'),
        ({"query": {"cut_short": "typo"}}, 'has neither true nor false at "typo"'),
        ({"budget": {"off": ["-0"], "shown": "(typo)"}}, "no count that queries.budget.shown"),
    ],
)
def test_a_mistyped_key_does_not_pass_for_an_empty_answer(table, problem):
    with pytest.raises(RunFailedError, match=problem):
        asked_of(tool(7), **table)


def test_the_rows_counted_as_shown_are_those_in_the_text_of_our_own_graph(tmp_path):
    calls = "".join(f"def caller_{'x' * 200}_{n}():\n    f()\n" for n in range(100))
    files = {f"{it}.py": f"from lib import f\n{calls}" for it in "ab"}
    write(tmp_path, files | {"lib.py": "def f(): ...\n"})
    queries = find_subject("graph").read().queries

    def text(command):
        words = [sys.executable, *(it.replace("{repo}", str(tmp_path)) for it in command[1:])]
        return Printed(RUN, subprocess.run(words, check=True, capture_output=True).stdout.decode())

    def document(command):
        return Answer(RUN, "it", json.loads(text(command).text))

    asker = Asker(repo="repo", read_json=document, read_text=text, read_scored_text=text)
    for query, total in zip(queries.workflows.values(), (202, 202, 203), strict=True):
        asked = ask_widening(asker, queries, query, "lib.py:f")
        in_text = {
            (file, int(line))
            for file, rest in re.findall(r"(?m)^(\w+\.py): (.*)", asked.text)
            for line in re.findall(r"(?<!\w)\d+", rest)
        }
        assert len(in_text) < len(asked.rows) == total
        assert {(it.file, it.line) for it in asked.shown} == in_text
        assert len(asked.text) <= 4 * 8000 < len(asked.unbudgeted_text)


def run_script(script, request, folder):
    write(folder, {"script.py": script, "request": json.dumps(request)})
    command = [sys.executable, "-I", "script.py", "request", "answer"]
    subprocess.run(command, cwd=folder, check=True)
    return json.loads((folder / "answer").read_text())


def test_jedi_follows_aliases_and_tells_namesakes_apart(tmp_path):
    files = {
        "src/shop/__init__.py": "from shop.cart import total as amount\n",
        "src/shop/cart.py": "import sys\nif sys.argv:\n    def total(): ...\nelse:\n"
        "    def total(): ...\nclass Cart:\n    def total(self): ...\n",
        "a.py": "from shop import amount as price, cart\nprice()\ncart.total()  # total\n"
        "cart.Cart().total()\ndef f(it):\n    it.total\n    cart.total()\n",
        "b.py": "from shop.cart import total\ntotal()\ndef f(total):\n    return total\n",
        "broken.py": b"def total(:\xff\n",
    }
    cart, repo = "src/shop/cart.py", write(tmp_path / "repo", files)
    symbols = [(cart, 3, "total"), (cart, 7, "total"), (cart, 1, "sys")]
    request = {"repo": str(repo), "files": list(files), "symbols": symbols}
    spelled = [["a.py", 3], ["a.py", 7], ["b.py", 1], ["b.py", 2], ["src/shop/__init__.py", 1]]
    assert run_script(ORACLE.read_text(), request, tmp_path) == [
        {
            "uses": [["a.py", 1], ["a.py", 2], *spelled],
            "edits": [*spelled, [cart, 3], [cart, 5]],
            "undecided": 2,
        },
        {"uses": [["a.py", 4]], "edits": [["a.py", 4], [cart, 7]], "undecided": 2},
        None,
    ]


def test_each_workflow_is_held_against_its_own_truth():
    uses = frozenset({("a.py", 1), ("a.py", 2), ("b.py", 1), ("c.py", 1)})
    truth = Truth(uses=uses, edits=frozenset({("a.py", 1), ("lib.py", 1)}), undecided=0)
    places = [("a.py", 1, 1), ("b.py", 1, 1), ("z.py", 1, 1), ("c.py", 9, 2)]
    rows = [Row(file=file, line=line, distance=distance) for file, line, distance in places]
    asked = Asked(asks=(), text="", unbudgeted_text="", shown=rows[1:], rows=rows)
    assert [overlap_of(it, asked, truth) for it in Workflow] == [
        Overlap(true=4, listed=4, found=2, found_shown=1),
        Overlap(true=3, listed=3, found=2, found_shown=1),
        Overlap(true=2, listed=4, found=1, found_shown=0),
    ]


def test_a_tokenizer_counts_all_of_a_text_whatever_its_file_says_of_lengths(tmp_path):
    from tokenizers import Padding, Tokenizer, Truncation, models, pre_tokenizers

    tokenizer = Tokenizer(models.WordLevel({"?": 0}, unk_token="?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.truncation, tokenizer.padding = Truncation(2), Padding(length=2)
    tokenizer.save(str(tmp_path / "words.json"))
    request = {"file": "words.json", "texts": ["one two, three", "é", ""]}
    assert run_script(COUNTING, request, tmp_path) == [4, 1, 0]


def test_a_tokenizer_travels_with_the_subject_and_may_not_change(tmp_path):
    path = write(tmp_path, {"words.json": "{}"}) / "words.json"
    settings = TokenSettings(tokenizer={"path": str(path), "sha256": sha256_of(b"{}")})
    recipe = recipe_of(str(MOODY.with_name("capped.toml")), tmp_path)
    ready = equipped(recipe, settings)
    assert (ready.key, ready.subject.pip) == (recipe.key, (JEDI, TOKENIZERS))
    assert ready.files_digest != recipe.files_digest
    assert sorted(it.name for it in ready.folder.iterdir()) == [
        "capped.py",
        "thrice-tokenizer.json",
    ]
    path.write_text("{ }")
    with pytest.raises(ThriceError, match="has changed since the sweep began"):
        equipped(recipe, settings)


def test_the_packages_of_a_job_are_those_that_are_tested():
    locks = [ROOT / name for name in ("requirements.txt", "requirements-dev.txt")]
    pinned = {line.split(" ;")[0] for it in locks for line in it.read_text().splitlines()}
    assert {JEDI, TOKENIZERS, *find_subject("graph").read().queries.pip} <= pinned
