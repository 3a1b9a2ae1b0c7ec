"""What `diff` and `compare` make of two builds' diagnostics, or of a formatter's two trees."""

import json
import subprocess
import tempfile
from collections import Counter
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.diagnostics import linted, rewritten, said, swept
from tests.support.inside import thrice_inside
from tests.support.machine import document, write
from tests.support.sweeps import fact, job, stored
from thrice.results.graders.compare import compare
from thrice.results.graders.symptoms import Symptom
from thrice.results.records.job import Status
from thrice.results.store.sweeps import open_store

A, B, C = said("A1", 1), said("B2", 2), said("C3", 3)
CRASH = {"status": Status.CRASHED}


def diff(store, old, new, *flags, kind="diagnostics"):
    """Each side is one job, or several."""
    sides = [
        swept(store, build, *(it if isinstance(it, list) else [it]), kind=kind)
        for build, it in (("1", old), ("2", new))
    ]
    with mock.patch("thrice.cluster.workflows.diff.run_diff", return_value=sides):
        return thrice_inside("diff", "a", "b", "--store", store.location, *flags)


def changes_of(store, old, new, kind="diagnostics"):
    found = []
    sides = swept(store, "1", old, kind=kind), swept(store, "2", new, kind=kind)
    compare(*sides, store.open_blob, sink=found.append)
    return found


@pytest.mark.parametrize(
    ("old", "new", "flags", "code"),
    [
        ([[]], [[]], "", 0),
        ([[]], [[A]], "", 1),
        ([[A]], [[]], "", 1),
        ([[A]], [[A, A]], "", 1),
        ([[A]], [[said("A1", 1, "worse")]], "", 1),
        ([[A]], [[said("A1", 1, fix="remove it")]], "", 1),
        ([[A]], [[said("A1", severity="error")]], "", 0),
        ([[said("A1", severity="note")]], [[said("A1", severity="error")]], "", 1),
        ([[said("A1", severity="error")]], [[A]], "", 1),
        ([[A]], [[B]], "--fail-on nothing", 0),
        ([[A]], [[A, B]], "--fail-on went,crash", 0),
        ([[A, B]], [[A]], "--fail-on went,crash", 1),
        # Drift and crashes count only where they are new.
        ([[A]], [[A], [A, B], [A]], "", 1),
        ([[A]], [[A], [A, B], [A]], "--fail-on came", 0),
        ([[A], [A, B], [A]], [[A, B], [A], [A]], "", 0),
        ([[A], [A, B], [A]], [[A, B]], "", 0),
        ([[A], [A, B], [A]], [[A, B], [B], []], "", 1),
        ([[A], [A, B], [A]], [[A, C], [A, B, C], [A, C]], "", 1),
        ([[A]], CRASH, "", 1),
        ([[A]], {"status": Status.TIMEOUT}, "--fail-on crash", 1),
        ([[A]], CRASH, "--fail-on came,went", 0),
        (CRASH, CRASH, "", 3),
        (CRASH, [[A]], "", 3),
        (CRASH, {"status": Status.TIMEOUT}, "", 1),
        (CRASH, CRASH, "--fail-on nothing", 0),
        ([[A]], {"status": Status.INFRASTRUCTURE}, "--fail-on nothing", 2),
        ({"status": Status.INFRASTRUCTURE}, [[A]], "--fail-on nothing", 2),
        ({"status": Status.INFRASTRUCTURE}, CRASH, "--fail-on nothing", 2),
        ([[A]], [[A]], "--fail-on come", 2),
    ],
)
def test_the_exit_code(store, old, new, flags, code):
    jobs = (
        linted(store, **it) if isinstance(it, dict) else linted(store, *it) for it in (old, new)
    )
    assert diff(store, *jobs, *flags.split()).returncode == code


def test_compare_fails_for_any_drift_of_the_new_build(store):
    sides = [swept(store, it, linted(store, [A], [A, B], [A])).id for it in "12"]
    assert thrice_inside("compare", *sides).returncode == 1


def test_facts_may_come_unless_that_is_to_fail(store):
    old, new = job(store, facts=[fact("a")]), job(store, facts=[fact("a"), fact("b")])
    flags = ((), ("--fail-on", "came"))
    assert [diff(store, old, new, *it, kind="facts").returncode for it in flags] == [0, 1]
    assert diff(store, new, old, kind="facts").returncode == 1


def test_a_flaky_diagnostic_is_set_apart(store):
    old, new = linted(store, [A, B], [A], [A]), linted(store, [], [said("B2", 9)], [])
    (repo,) = document(diff(store, old, new, "--json"), 1)["repos"]
    assert [repo[it] for it in ("added", "removed", "changed", "flaky")] == [0, 1, 0, 2]


def test_a_note_that_is_flaky_does_not_hide_that_its_diagnostic_went(store):
    old = linted(store, [said("A1", notes=("defined here",))], [A], [A])
    assert changes_of(store, old, linted(store, [A])) == []
    assert [it.change for it in changes_of(store, old, linted(store, []))] == ["removed"]


def test_of_several_reworded_at_one_place_the_most_alike_are_paired(store):
    old = linted(store, [said("A1", 1, f"Space: none {it} it") for it in ("after", "before")])
    new = linted(store, [said("A1", 1, it) for it in ("it has none before", "none after it")])
    pairs = [("after" in it.before, "after" in it.after) for it in changes_of(store, old, new)]
    assert pairs == [(True, True), (False, False)]


def test_a_reworded_message_is_one_change_with_both_sides(store):
    old = linted(store, [said("A1", 4, "x is bad", column=2), said("A1", 4, "y is bad", column=7)])
    new = linted(store, [said("A1", 4, "bad y", column=7), said("A1", 5, "x is bad", column=2)])
    assert [(it.change, it.before, it.after) for it in changes_of(store, old, new)] == [
        ("changed", "a.py:4:7: y is bad [A1]", "a.py:4:7: bad y [A1]"),
        ("removed", "a.py:4:2: x is bad [A1]", None),
        ("added", None, "a.py:5:2: x is bad [A1]"),
    ]


@pytest.mark.parametrize(
    ("entry", "code"),
    [
        ('kind = "B*"', 0),
        ('kind = "B2"\nchange = "came"', 0),
        ('kind = "B2"\nchange = "went"', 1),
        ('kind = "B2"\nat_most = 2', 0),
        ('kind = "B2"\nat_most = 1', 1),
        ('kind = "A1"', 1),
    ],
)
def test_an_accept_file_covers_additions(store, tmp_path, entry, code):
    write(tmp_path, {"ok.toml": f'[[accept]]\nreason = "Meant."\n{entry}\n'})
    old, new = linted(store, [A]), linted(store, [A, B, said("B2", 7)])
    assert diff(store, old, new, "--accept", tmp_path / "ok.toml").returncode == code


def test_the_file_of_changes_has_every_one(store, tmp_path):
    old = linted(store, [said("A1", 1, "see https://me:secret@host/a")])
    new = linted(store, [said(f"R{n % 600}", n + 2) for n in range(3000)])
    diff(store, old, new, "--changes", tmp_path / "changes.jsonl")
    lines = [json.loads(it) for it in (tmp_path / "changes.jsonl").read_text().splitlines()]
    assert Counter(it["change"] for it in lines) == {"removed": 1, "added": 3000}
    keys = ("repo", "change", "kind", "path", "line", "name")
    assert [lines[0][it] for it in keys] == [
        "one",
        "removed",
        "A1",
        "a.py",
        1,
        "see https://***@host/a",
    ]


def test_the_comment_has_rules_then_crashes_then_examples_then_figures(store):
    names = ("one", "two", "x", "y")
    old = [linted(store, [A, B], name=it) for it in names]
    new = [
        linted(store, [said("A1", 1, "``` worse"), B, C], name="one"),
        linted(store, [A, C], name="two"),
        *(linted(store, name=it, **CRASH, reason=f"KeyError: '{it}' in /{it}.py") for it in "xy"),
    ]
    assert diff(store, old, new, "--markdown").stdout.partition("\nThe sweeps are")[0] == (
        """**tool@\u20601 against tool@\u20602: 4 fail**

| rule | came | went | changed | repositories |  |
| --- | --: | --: | --: | --: | --- |
| C3 | 2 | 0 | 0 | 2 |  |
| B2 | 0 | 1 | 0 | 1 |  |
| A1 | 0 | 0 | 1 | 1 |  |
| all | 2 | 1 | 1 | 2 |  |

**New: crashed on 2 repositories (x, y)**

- KeyError: 'x' in /x.py

**1 B2 diagnostic went in two**

- [two a.py:2 bad](<https://example.invalid/a.py#L2>)

**1 A1 diagnostic changed in one**

- [one a.py:1 \\`\\`\\` worse](<https://example.invalid/a.py#L1>)

````diff
- a.py:1: bad [A1]
+ a.py:1: ``` worse [A1]
````

**2 C3 diagnostics came in one, two**

- [one a.py:3 bad](<https://example.invalid/a.py#L3>)
- [two a.py:3 bad](<https://example.invalid/a.py#L3>)

**Figures: no change in heap, RSS, allocations.**

| repository | verdict | before | after | came | went | changed | heap |
| --- | --- | --: | --: | --: | --: | --: | --: |
| one | **fail** | 2 | 3 | 1 | 0 | 1 | 1.00x |
| two | **fail** | 2 | 2 | 1 | 1 | 0 | 1.00x |
| x | **fail** | - | - | 0 | 0 | 0 | - |
| y | **fail** | - | - | 0 | 0 | 0 | - |
"""
    )


def test_bisect_looks_for_a_diagnostic_that_came_or_went(store):
    good = swept(store, "1", linted(store, [A]).model_copy(update={"fact_counts": {"": {"A1": 1}}}))
    bad = swept(store, "2", linted(store, [B]))
    symptoms = (Symptom(gains="B2"), Symptom(gains="C3"), Symptom(loses="A1"))
    found = [it.find(bad, good, store.open_blob) for it in symptoms]
    assert found == ["one: gained 1 B2", None, "one: lost 1 A1"]


DIAGNOSTICS = st.lists(
    st.builds(said, *map(st.sampled_from, ("AB", (0, 1, 10), "xy", ("a.py", "b/é.py")))), max_size=8
)


@settings(max_examples=60)
@given(DIAGNOSTICS, DIAGNOSTICS)
def test_the_changes_turn_the_old_diagnostics_into_the_new(old, new):
    def spelled(it):
        return f"{it.file}{f':{it.line}' * bool(it.line)}: {it.name} [{it.kind}]"

    with tempfile.TemporaryDirectory() as folder:
        store = open_store(folder)
        changes = changes_of(store, linted(store, old), linted(store, new))
    was, now = Counter(map(spelled, old)), Counter(map(spelled, new))
    assert Counter(it.before for it in changes if it.before) == was - now
    assert Counter(it.after for it in changes if it.after) == now - was


FACTS = st.lists(
    st.builds(fact, *map(st.sampled_from, (("a", "b", None), "kl", "fg", (1, 2)))), max_size=8
)


@settings(max_examples=60)
@given(FACTS, FACTS)
def test_the_changes_turn_the_old_facts_into_the_new(old, new):
    with tempfile.TemporaryDirectory() as folder:
        store, changes = open_store(folder), []
        sides = (
            stored(store, job(store, facts=old)),
            stored(store, job(store, facts=new), build="2"),
        )
        (repo,) = compare(*sides, store.open_blob, sink=changes.append).repos
    was, now = Counter(map(json.dumps, old)), Counter(map(json.dumps, new))
    assert Counter(it.before for it in changes if it.before) == was - now
    assert Counter(it.after for it in changes if it.after) == now - was
    counted = Counter(added=repo.added, removed=repo.removed, changed=repo.changed)
    assert Counter(it.change for it in changes) == +counted


def test_a_formatters_builds_compare_as_the_hunks_of_diff(store, tmp_path):
    source = "".join(f"x{n}=1\n" for n in range(40))
    first = "# added\n" + source.replace("x9=", "x9 = ")
    second = first.replace("x9 = ", "x9 =  ").replace("x30=1\n", "x30=(\n1)\n")
    old = linted(store, [rewritten("a.py", source, first), rewritten("same.py", "a", "b")])
    new = [
        rewritten("a.py", source, second),
        rewritten("b.py", "b\n", "b"),
        rewritten("same.py", "a", "b"),
    ]
    found = changes_of(store, old, linted(store, new), "tree")
    assert [(it.path, it.line, it.name) for it in found] == [
        ("a.py", 10, "1 line became 1"),
        ("a.py", 31, "1 line became 2"),
        ("b.py", 1, "1 line became 1"),
    ]
    assert (found[2].before, found[2].after) == ("b", "b\n(no newline at the end)")
    write(tmp_path, {"1": first, "2": second})
    by_hand = subprocess.run(["diff", "-u", "1", "2"], cwd=tmp_path, capture_output=True, text=True)
    lines = by_hand.stdout.splitlines()[2:]
    for side, marks in (("before", " -"), ("after", " +")):
        ours = "\n".join(getattr(it, side) for it in found[:2])
        assert ours == "\n".join(it[1:] for it in lines if it[0] in marks)
