import json
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.machine import thrice, thrice_json
from tests.support.sweeps import MIB, fact, job, put_blob, stored
from thrice.results.graders.compare import compare
from thrice.results.graders.linediff import surpluses
from thrice.results.records.accepted import Acceptance
from thrice.results.records.job import Status

ROUTES = [fact(f"/r{n}", "route", "src/web/urls.py", n) for n in range(1, 11)]
SYMBOLS = [fact(f"s{n}") for n in range(6000)]


def between(store, before, after, accepted=(), **conditions):
    sweeps = (
        stored(store, job(store, facts=before)),
        stored(store, job(store, facts=after), **conditions),
    )
    return compare(*sweeps, store.open_blob, accepted)


def outcome(store, before, after, *flags):
    """The command's exit code, and the facts that it says went, came and changed."""
    ids = [
        stored(store, job(store, facts=it), build=b).id for it, b in ((before, "a"), (after, "b"))
    ]
    done = thrice("compare", *ids, *flags, "--json")
    (row,) = json.loads(done.stdout)["repos"]
    return done.returncode, row["removed"], row["added"], row["changed"]


def groups(comparison):
    return [(g.change, g.kind, g.count, g.folder) for g in comparison.groups]


def test_six_thousand_new_facts_do_not_hide_seven_lost_routes(store):
    found = between(store, [*ROUTES, SYMBOLS[0]], [*ROUTES[:3], *SYMBOLS, fact("x")], build="new")
    assert (found.exit_code, found.repos[0].reason) == (1, "lost 7 python route")
    assert groups(found) == [("removed", "route", 7, "src/web"), ("added", "symbol", 6000, "src")]
    first = found.groups[0].examples[0]
    assert (first.file, first.line, first.name) == ("src/web/urls.py", 4, "/r4")
    assert first.link == "https://example.invalid/src/web/urls.py#L4"


def test_a_lost_language_fails_though_its_kind_grew(store):
    found = between(store, [fact("a", language="go")], [fact("a"), fact("b")], build="new")
    assert (found.exit_code, found.repos[0].reason) == (1, "lost 1 go symbol")


def test_a_lost_file_is_one_entry_whatever_its_kinds(store):
    lost = [fact("x", kind, "lib/b.py") for kind in ("symbol", "call", "import")]
    found = between(store, [fact("a"), *lost], [fact("a")], build="new")
    assert groups(found) == [("files_lost", None, 3, "lib")]


def test_facts_that_moved_are_changed_and_not_lost(store):
    moved = [route | {"line": route["line"] + 1} for route in ROUTES]
    found = between(store, ROUTES, moved, build="new")
    assert (found.exit_code, groups(found)) == (0, [("changed", "route", 10, "src/web")])
    assert found.groups[0].fields == ("line",)


HUNDRED = SYMBOLS[:100]
LONG_LINES = [fact("line too long", "E501", line=n) for n in range(100)]
NAMELESS = [{"code": f"F{n}", "location": {"row": n}, "end_line": n} for n in range(10)]
FLAKE8 = ["a.py:1:1: F401 'os' imported but unused", "a.py:4:1: F821 undefined name 'x'"]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (HUNDRED, SYMBOLS[10:110], (1, 10, 10, 0)),
        (HUNDRED, SYMBOLS[100:200], (1, 100, 100, 0)),
        (HUNDRED, HUNDRED[:1] * 100, (1, 99, 99, 0)),
        (LONG_LINES, LONG_LINES[:1] * 100, (1, 99, 99, 0)),
        (LONG_LINES[:1] * 2, LONG_LINES[:2], (0, 0, 0, 1)),
        ([fact("x" * 300 + "a")], [fact("x" * 300 + "b")], (1, 1, 1, 0)),
        (NAMELESS, [it | {"code": "E1"} for it in NAMELESS], (1, 10, 10, 0)),
        (
            NAMELESS,
            [it | {"location": {"row": 0}, "end_line": 77} for it in NAMELESS],
            (0, 0, 0, 10),
        ),
        (FLAKE8, [f"a.py:{n}:80: E501 line too long" for n in range(3)], (1, 2, 3, 0)),
        (FLAKE8, [*reversed(FLAKE8), "b.py:1:1: W391 blank line"], (0, 0, 1, 0)),
        (["/job/src/one/a.py:1: E1"], ["/tmp/thrice-0/job-1a/src/one/a.py:1: E1"], (0, 0, 0, 1)),
        (["tool 1.0", *HUNDRED], ["tool 2.0", *HUNDRED], (0, 0, 0, 0)),
    ],
    ids=[
        *("ten replaced", "all replaced", "duplicates", "duplicates of one name", "told apart"),
        *("long names", "nameless replaced", "nameless moved", "text replaced", "text gained"),
        *("another sandbox", "another banner"),
    ],
)
def test_a_fact_that_went_fails_whatever_came(store, before, after, expected):
    assert outcome(store, before, after) == expected


@pytest.mark.parametrize(("at_most", "code"), [(10, 0), (9, 1)])
def test_an_accept_file_counts_the_facts_that_went(store, tmp_path, at_most, code):
    file = tmp_path / "accepted.toml"
    file.write_text(f'[[accept]]\nkind = "symbol"\nat_most = {at_most}\nreason = "Renamed."\n')
    assert outcome(store, HUNDRED, SYMBOLS[10:110], "--accept", file)[0] == code


def test_a_document_that_was_stored_as_lines_is_no_pass(store):
    def sweep_of(findings):
        record, text = job(store), json.dumps({"results": findings}).encode()
        output = record.runs[0].outputs[0].model_copy(update=dict(put_blob(store, [text])))
        runs = [run.model_copy(update={"outputs": (output,)}) for run in record.runs]
        return stored(store, record.model_copy(update={"runs": tuple(runs)}), build=str(text)).id

    (row,) = thrice_json("compare", sweep_of(HUNDRED), sweep_of([]), code=1)["repos"]
    assert "one JSON document" in row["reason"]


@pytest.mark.parametrize(
    ("jobs", "conditions", "flags", "code"),
    [
        ({"one": {}, "two": {}, "added": {}}, {}, (), 0),
        ({"one": {}, "two": {}, "added": {"status": Status.CRASHED}}, {}, (), 1),
        ({"one": {}, "two": {"status": Status.CRASHED, "pin": "x"}}, {}, (), 1),
        ({"one": {}, "two": {"pin": "x"}}, {}, (), 3),
        ({"one": {}}, {}, (), 3),
        ({"one": {}}, {}, ("--repos", "one"), 0),
        ({"one": {}}, {}, ("--repos", "one,two"), 3),
        ({"one": {}}, {}, ("--repos", "once"), 2),
        ({"one": {}, "two": {}}, {"tool": "another"}, (), 3),
    ],
)
def test_what_went_uncompared_is_no_pass(store, jobs, conditions, flags, code):
    before = stored(store, job(store), job(store, "two"))
    stored(store, *(job(store, it, **how) for it, how in jobs.items()), build="b", **conditions)
    done = thrice("compare", before.id, "latest", *flags, env={"THRICE_REPOS": "one"})
    assert done.returncode == code


@pytest.mark.parametrize("flags", [(), ("--markdown",), ("--json",)])
def test_a_path_starts_no_line_and_gives_a_runner_no_command(store, flags):
    forged = "a\n::error::forged\u2028##[error]forged"
    lost = [fact(forged, forged, f"{forged}/a.py", language="::error::forged"), "b"]
    ids = [stored(store, job(store, facts=it), build=str(it)).id for it in (lost, [fact("a")])]
    lines = thrice("compare", *ids, *flags).stdout.splitlines()
    assert any("forged" in line for line in lines)
    assert [it for it in lines if it.strip().startswith(("::", "##")) or "##[" in it] == []


@pytest.mark.parametrize(
    ("entry", "code"),
    [
        ({"kind": "route"}, 0),
        ({"repo": "o*", "language": "python", "at_most": 7}, 0),
        ({"kind": "route", "at_most": 6}, 1),
        ({"kind": "route", "repo": "two"}, 1),
    ],
)
def test_an_accepted_drop_is_green_within_its_bounds(store, entry, code):
    accepted = [Acceptance(reason="duplicates", **entry)]
    found = between(store, ROUTES, ROUTES[:3], accepted, build="new")
    assert (found.exit_code, len(found.unused_acceptances)) == (code, code)


def test_two_sweeps_of_one_build_must_be_identical(store):
    assert between(store, ROUTES, ROUTES).exit_code == 0
    reordered = between(store, ROUTES, ROUTES[::-1])
    assert (reordered.exit_code, reordered.repos[0].drift[0].order_only) == (1, True)
    assert between(store, ROUTES, ROUTES[::-1], build="new").exit_code == 0


def test_facts_compare_across_shapes_and_memory_does_not(store):
    (same,) = between(store, ROUTES, ROUTES).repos
    (apart,) = between(store, ROUTES, ROUTES, memory=1024 * MIB).repos
    assert [(it.verdict, it.heap_ratio) for it in (same, apart)] == [("pass", 1), ("pass", None)]


@pytest.mark.parametrize(("probe", "heap_ratio"), [("malloc", 1), ("reported", None)])
def test_single_runs_give_no_ratio_but_that_of_a_counted_heap(store, probe, heap_ratio):
    ids = [stored(store, job(store), probe=probe).id for _ in range(2)]
    (row,) = thrice_json("compare", *ids)["repos"]
    assert (row["time_ratio"], row["heap_ratio"]) == (None, heap_ratio)


def test_only_equal_pins_are_compared(store):
    before = stored(store, job(store), job(store, "two"), job(store, "three"))
    found = compare(
        before, stored(store, job(store), job(store, "two", [], pin="x")), store.open_blob
    )
    assert [repo.verdict for repo in found.repos] == ["pass", "not_comparable", "not_comparable"]
    assert found.exit_code == 3
    assert compare(before, stored(store, job(store, pin="x")), store.open_blob).exit_code == 3


@pytest.mark.parametrize(("status", "code"), [(Status.CRASHED, 1), (Status.INFRASTRUCTURE, 2)])
def test_a_repository_that_no_longer_runs_is_no_pass(store, status, code):
    sweeps = stored(store, job(store)), stored(store, job(store, status=status), build="new")
    assert compare(*sweeps, store.open_blob).exit_code == code


def test_the_command_prints_a_table_json_and_markdown_that_fits(store, tmp_path):
    kinds = [fact("<b>@team|\x1b[2J" + "x" * 150, f"kind{n % 300}", line=n) for n in range(3000)]
    ids = [
        stored(store, job(store, facts=facts), build=str(len(facts))).id
        for facts in (kinds, [fact("a")])
    ]
    assert "LOST" in thrice("compare", *ids).stdout
    assert len(thrice_json("compare", *ids, code=1)["counts"]) == 301
    comment = thrice("compare", *ids, "--markdown").stdout
    assert 10_000 < len(comment) < 65_536
    assert not any(text in comment for text in ("<b>", "@team", "\x1b"))

    (tmp_path / "ok.toml").write_text('[[accept]]\nkind = "kind*"\nreason = "merged"\n')
    assert thrice("compare", *ids, "--accept", tmp_path / "ok.toml").returncode == 0


@given(*[st.lists(st.sampled_from(["a", "b", "c", ""]))] * 2)
def test_surpluses_are_the_difference_of_multisets(before, after):
    went, came = surpluses(before, after)
    assert Counter(filter(went.take, before)) == Counter(before) - Counter(after)
    assert Counter(filter(came.take, after)) == Counter(after) - Counter(before)
