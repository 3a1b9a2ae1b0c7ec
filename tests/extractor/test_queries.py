"""`impact`, and what all the queries share: the text, the order of importance and the budget."""

import json
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.extractor.support import facts_of, view_of, write
from thrice.extractor.commands.cli import main
from thrice.extractor.queries import text
from thrice.extractor.queries.answers import Place
from thrice.extractor.queries.budget import JSON, TEXT, shortened
from thrice.extractor.queries.impact import Dependent, Impact, find_dependents
from thrice.extractor.queries.references import references_to, symbol_in

Capture = pytest.CaptureFixture[str]

CHAIN = {
    "core.py": "def base():\n    base()\n    top()\nfrom far import top\n",
    "mid.py": (
        "from core import base\n"
        "class Job:\n"
        "    def run(self): base()\n"
        "    def idle(self): ...\n"
        "    def again(self): self.run()\n"
        "def make(): return Job().idle()\n"
    ),
    "far.py": (
        "import mid\ndef near(): mid.Job().again()\ndef top(): near()\ndef other(x): x.base()\n"
    ),
}


def test_impact_is_grouped_by_distance_without_containment(tmp_path: Path, capsys: Capture) -> None:
    assert main(["impact", "base", "--repo", str(write(tmp_path, CHAIN))]) == 0
    assert capsys.readouterr().out.splitlines() == [
        "core.py:base (function, line 1)",
        "distance 1 (2):",
        "mid.py: 1 Job{run:3}",
        "distance 2 (1):",
        "mid.py: Job{again:5}",
        "distance 3 (1):",
        "far.py: near:2",
        "total=4 shown=4 truncated=false over_budget=false cut_short=false unresolved=1"
        " depth=3 beyond_depth=true",
    ]


def test_impact_ends_in_a_cycle_and_counts_past_its_limit(tmp_path: Path, capsys: Capture) -> None:
    options = ["--repo", str(write(tmp_path, CHAIN)), "--depth", "99", "--limit", "1", "--json"]
    assert main(["impact", "base", *options]) == 0
    answer = json.loads(capsys.readouterr().out)
    assert answer.pop("symbol")["id"] == "core.py:base"
    row = {"file": "mid.py", "line": 1, "test": False, "source": "mid.py"}
    assert answer == {
        "total_count": 6,
        "shown_count": 1,
        "truncated": True,
        "over_budget": False,
        "cut_short": False,
        "unresolved_count": 1,
        "caveats": [],
        "possible_count": 0,
        "possible": [],
        "depth": 99,
        "beyond_depth": False,
        "distance_counts": [2, 1, 1, 1, 1],
        "dependents": [{**row, "target": "core.py:base", "distance": 1, "possible": False}],
    }


@pytest.mark.parametrize("option", ["--depth=0", "--depth=x", "--budget=-1", "--limit=1.5"])
def test_a_bad_number_is_bad_usage(option: str, capsys: Capture) -> None:
    with pytest.raises(SystemExit) as raised:
        main(["impact", "base", option])
    assert (raised.value.code, "or more." in capsys.readouterr().err) == (2, True)


def test_a_path_stands_for_all_that_it_holds(tmp_path: Path) -> None:
    graph = view_of(write(tmp_path, CHAIN)).graph
    found = find_dependents(graph, paths=["mid.py", "new.py"], depth=2)
    assert [(it.source, it.distance) for it in found] == [
        ("far.py", 1),
        ("far.py:near", 1),
        ("far.py:top", 2),
    ]


def test_code_comes_before_tests_and_files_take_turns(tmp_path: Path) -> None:
    uses = {"a.py": 1, "z.py": 3, "tests/test_it.py": 4}
    files = {path: "import lib\n" + "lib.run()\n" * number for path, number in uses.items()}
    view = view_of(write(tmp_path, files | {"lib.py": "def run(): ..."}))
    answer = references_to(view, symbol_in(view.graph, "run"))
    shown = [
        [f"{it.file}:{it.line}" for it in shortened(answer, limit).references]
        for limit in (0, 1, 2, 5)
    ]
    assert shown == [
        [],
        ["z.py:2"],
        ["a.py:2", "z.py:2"],
        ["a.py:2", "tests/test_it.py:2", "z.py:2", "z.py:3", "z.py:4"],
    ]


def test_text_has_a_budget_unless_lifted_and_json_has_none(tmp_path: Path, capsys: Capture) -> None:
    callers = "".join(f"def {'f' * 100}{number}(): run()\n" for number in range(400))
    ask = ["references", "run", "--repo", str(write(tmp_path, {"a.py": f"run = 1\n{callers}"}))]
    main(ask)
    printed = capsys.readouterr().out
    assert 31_800 < len(printed) <= 32_000
    assert printed.splitlines()[-2:] == [
        "Over the token budget: these are the most important rows. A budget of 0 gives all.",
        f"total=400 shown={printed.count('f' * 100)} truncated=true over_budget=true"
        " cut_short=false unresolved=0",
    ]
    main([*ask, "--budget", "0"])
    assert capsys.readouterr().out.count("f" * 100) == 400
    main([*ask, "--json"])
    assert len(json.loads(capsys.readouterr().out)["references"]) == 400


@st.composite
def impacts(draw: st.DrawFn) -> Impact:
    places = st.tuples(
        st.integers(1, 3),
        st.sampled_from(["a.py", "lib/é.py", "tests/b.py"]),
        st.integers(1, 2000),
        st.sampled_from(["", ":f", ":A", ":A.f", ":A.g", ":A.B.f"]),
    )
    rows = tuple(
        Dependent(
            file=file, line=line, test="/b" in file, source=file + name, target="x", distance=far
        )
        for far, file, line, name in sorted(draw(st.sets(places, max_size=60)))
    )
    return Impact(
        symbol=Place(id="x", qualified_name="x", symbol_kind="class", file="x", line=1),
        total_count=len(rows),
        unresolved_count=0,
        depth=3,
        beyond_depth=False,
        distance_counts=tuple(sum(it.distance == far for it in rows) for far in (1, 2, 3)),
        dependents=rows,
    )


@settings(max_examples=60, derandomize=True, deadline=None)
@given(impacts(), st.integers(80, 400), st.sampled_from([TEXT, JSON]))
def test_an_answer_fits_its_budget_and_says_what_it_left_out(whole: Impact, budget, form) -> None:
    answer = shortened(whole, None, budget, form)
    assert len(form.render(answer)) + 1 <= 4 * budget
    left_out = set(whole.dependents) - set(answer.dependents)
    assert (answer.total_count, answer.shown_count, answer.truncated, answer.over_budget) == (
        len(whole.dependents),
        len(whole.dependents) - len(left_out),
        bool(left_out),
        bool(left_out),
    )
    assert all(it.distance <= other.distance for it in answer.dependents for other in left_out)
    # Others rely on this to learn which rows a text held.
    assert shortened(whole, answer.shown_count).dependents == answer.dependents


@settings(max_examples=60, derandomize=True, deadline=None)
@given(impacts())
def test_the_text_holds_every_row_at_the_size_foreseen(whole: Impact) -> None:
    lines = text.render(whole).splitlines(keepends=True)[1:-1]
    assert sum(map(len, lines)) == sum(text.sizes(whole, whole.dependents))
    read = []
    for line in lines:
        if line.startswith("distance"):
            distance = int(line.split()[1])
            continue
        file, _, rest = line.partition(": ")
        for holder, inner, bare in re.findall(r"([\w.]+)\{(.*?)\}|(\S+)", rest):
            for entry in (inner or bare).split():
                name, _, numbers = entry.rpartition(":")
                inside = f"{holder}.{name}".strip(".")
                read += [(distance, file, int(it), inside) for it in numbers.split(",")]
    assert sorted(read) == [(it.distance, it.file, it.line, it.inside()) for it in whole.dependents]


def test_every_id_names_its_symbol(tmp_path: Path) -> None:
    files = CHAIN | {
        "a:b.py": "class A:\n    def f(self): ...\n",
        "main.tf": 'resource "aws_vpc" "main" {}\nvariable "region" {}\n',
        "schema.sql": "CREATE FUNCTION total() RETURNS int AS 'select 1' LANGUAGE sql;\n",
        "README.md": "# Install it\n## On Linux\n",
        "J.java": "class J { int n; int n() { return n; } J() {} }\n",
    }
    symbols = [it for it in facts_of(tmp_path, files) if it["kind"] == "symbol"]
    graph = view_of(tmp_path).graph
    assert [symbol_in(graph, it["id"]).id for it in symbols] == [it["id"] for it in symbols]
