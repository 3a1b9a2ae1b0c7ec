from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.machine import thrice, thrice_json
from tests.support.sweeps import MIB, fact, job, stored
from thrice.results.graders.accepted import Acceptance
from thrice.results.graders.compare import compare
from thrice.results.linediff import surpluses
from thrice.results.records import Status

ROUTES = [fact(f"/r{n}", "route", "src/web/urls.py", n) for n in range(1, 11)]
SYMBOLS = [fact(f"s{n}") for n in range(6000)]


def between(store, before, after, accepted=(), **conditions):
    sweeps = (
        stored(store, job(store, facts=before)),
        stored(store, job(store, facts=after), **conditions),
    )
    return compare(*sweeps, store.open_blob, accepted)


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
    assert (same.verdict, same.heap_ratio, same.time_ratio) == ("pass", 1, 1)
    assert (apart.verdict, apart.heap_ratio, apart.time_ratio) == ("pass", None, None)


def test_only_equal_pins_are_compared(store):
    before = stored(store, job(store), job(store, "two"), job(store, "three"))
    found = compare(
        before, stored(store, job(store), job(store, "two", [], pin="x")), store.open_blob
    )
    assert [repo.verdict for repo in found.repos] == ["pass", "not_comparable", "not_comparable"]
    assert found.exit_code == 0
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
    assert "DECREASE" in thrice("compare", *ids).stdout
    assert len(thrice_json("compare", *ids, code=1)["counts"]) == 301
    comment = thrice("compare", *ids, "--markdown").stdout
    assert 10_000 < len(comment) < 65_536
    assert not any(text in comment for text in ("<b>", "@team", "\x1b"))

    (tmp_path / "ok.toml").write_text('[[accept]]\nkind = "kind*"\nreason = "merged"\n')
    assert thrice("compare", *ids, "--accept", tmp_path / "ok.toml").returncode == 0


@given(*[st.lists(st.sampled_from([b"a", b"b", b"c", b""]))] * 2)
def test_surpluses_are_the_difference_of_multisets(before, after):
    went, came = surpluses(before, after)
    assert Counter(filter(went.take, before)) == Counter(before) - Counter(after)
    assert Counter(filter(came.take, after)) == Counter(after) - Counter(before)
