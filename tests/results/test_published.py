"""The benchmarks page is what the published records give."""

import pytest
from click.testing import CliRunner

from tests.support.machine import ROOT
from tests.support.reports import released, swept, with_runs
from tests.support.sweeps import fact, job
from thrice.results.graders.ceilings_pin import pin_to_file
from thrice.results.records.job import Status
from tools.benchmarks_page.__main__ import PAGE, RECORDS, publish, terminal
from tools.benchmarks_page.page import page
from tools.benchmarks_page.records import Published


def test_the_page_is_what_the_records_give():
    """If not: python -m tools.benchmarks_page page"""
    assert (ROOT / PAGE).read_text("utf-8") == page(Published.read(ROOT / RECORDS))


def records(store, cpu_s=(1, 1), last=Status.OK):
    jobs = [job(store, "fast"), job(store, "slow", [fact("a", language="go")])]
    timed = [with_runs(record, cpu_s=it) for record, it in zip(jobs, cpu_s, strict=True)]
    return [*timed, job(store, "last", status=last).model_copy(update={"reason": "a | <b>"})]


def run(root, ours, peer, *speed, more=()):
    peers = ["--peer", peer.id] if peer else []
    words = ["--root", root, "records", *more, "--ours", ours.id, *peers, "--speed"]
    return CliRunner().invoke(publish, [*map(str, words), *(it.id for it in speed)])


def test_unflattering_rows_are_published(store, tmp_path):
    release = released(store, first=swept(store, *records(store, last=Status.CRASHED)))
    ours = swept(store, *records(store, (1, 8), Status.TIMEOUT), probe="none")
    peer = swept(store, *records(store, (4, 2)), subject="peer", probe="none")
    assert run(tmp_path, release, peer, peer, ours).exit_code == 0
    text = (tmp_path / PAGE).read_text()
    assert text == page(Published.read(tmp_path / RECORDS))
    wanted = [
        "| first sweep | fail: 1 fail, 2 pass | pass: 3 pass |",
        "| ratchet | not run: `thrice ratchet` runs it | not run: `thrice ratchet` runs it |",
        "| cold time | 1.000x | 0.45x, missed | 1 of 2 | slow, 4.00x | 9 / 6 s |",
        "Left out of every ratio, since a run failed: last.",
        "| python | 2 | 0.25x | 0.25x | 1.00x | 1 of 2 / 2 of 2 |",
        "| last | python | - | timeout / 1.00 | - / 1.00 | - / 150 | - / 100 |",
        "| slow | go | 4.00x | 8.00 / 2.00 | 8.00 / 2.00 | 150 / 150 | 1 / 1 |",
        "| last | fail / pass | - / 100.0 |",
        r"| first sweep | fail | last | crashed: a \| \<b> |",
    ]
    assert [line for line in text.splitlines() if line in wanted] == wanted


@pytest.mark.parametrize(
    ("conditions", "why"),
    [
        ({"build": "newer"}, "timed another build of tool"),
        ({"probe": "malloc"}, "ran with the heap probe"),
        ({"memory": 1 << 30}, "differ in memory_bytes"),
        ({"pending": ["more"]}, "is incomplete"),
    ],
)
def test_figures_that_do_not_belong_together_are_refused(store, tmp_path, conditions, why):
    checked = swept(store, job(store))
    ours = swept(store, job(store), **{"probe": "none"} | conditions)
    peer = swept(store, job(store), subject="peer", probe="none")
    assert why in str(run(tmp_path, checked, peer, ours, peer).exception)
    assert not (tmp_path / RECORDS).exists()


def test_the_peers_checks_are_kept_only_for_the_build_that_they_checked(store, tmp_path):
    ours, newer = (swept(store, job(store), probe="none", build=it) for it in ("old", "new"))
    peer, other = (
        swept(store, job(store), subject="peer", probe="none", build=it) for it in ("old", "new")
    )
    assert run(tmp_path, ours, peer, ours, peer).exit_code == 0
    before = Published.read(tmp_path / RECORDS)
    assert "timed another build of peer" in str(run(tmp_path, newer, None, newer, other).exception)
    assert run(tmp_path, newer, None, newer, peer).exit_code == 0
    after = Published.read(tmp_path / RECORDS)
    assert (after.peer, after.ours.method.sweep) == (before.peer, newer.id)


def test_ceilings_that_were_pinned_from_the_graded_sweep_are_refused(store, tmp_path):
    checked, file = swept(store, job(store)), tmp_path / "ceilings.toml"
    ours = swept(store, job(store), probe="none")
    peer = swept(store, job(store), subject="peer", probe="none")
    pin_to_file([checked], file)
    done = run(tmp_path, checked, peer, ours, peer, more=("--ceilings", file))
    assert f"pinned from {checked.id}, which cannot exceed them" in str(done.exception)


def test_the_picture_of_a_sweep_fetches_no_font(store):
    svg = terminal(swept(store, job(store, "requests")))
    assert ("requests" in svg, 'url("' in svg) == (True, False)
