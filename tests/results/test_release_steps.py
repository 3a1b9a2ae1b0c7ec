"""From sweeps to steps, and from steps to one verdict."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.sweeps import MIB, NOW, fact, job, stored
from thrice.checks import CHECKS
from thrice.results.errors import ThriceError
from thrice.results.graders.ceilings_pin import pin_to_file
from thrice.results.graders.steps import steps_of
from thrice.results.records.accepted import Acceptance
from thrice.results.records.ceilings import read_ceilings
from thrice.results.records.job import Status
from thrice.results.records.release import NOT_RUN, Release, Row, Step, StepName, overall
from thrice.results.records.verdict import Verdict


def release_of(*verdicts, finished_at=NOW):
    steps = [Step(name="step", verdict=verdict, summary="") for verdict in verdicts]
    return Release(id="r", subject="tool", started_at=NOW, finished_at=finished_at, steps=steps)


def by_name(store, **evidence):
    return {step.name: step for step in steps_of(store.open_blob, CHECKS, **evidence)}


def ceilings_from(sweep, folder):
    pin_to_file([sweep], folder / "ceilings.toml")
    return read_ceilings(folder / "ceilings.toml")


@pytest.mark.parametrize(
    ("verdicts", "expected"),
    [
        (["pass", "not_applicable", "gap_closed"], ("pass", 0)),
        (["pass", "known_gap"], ("partial", 0)),
        (["pass", "unsupported"], ("partial", 0)),
        (["pass", "not_comparable"], ("not_comparable", 3)),
        (["pass", "not_comparable", NOT_RUN], ("error", 2)),
        (["unsupported", "not_applicable"], ("error", 2)),
        ([], ("error", 2)),
        (["error", "fail"], ("fail", 1)),
    ],
)
def test_steps_add_up_to_one_verdict(verdicts, expected):
    release = release_of(*verdicts)
    assert (release.verdict, release.exit_code) == expected


@given(st.lists(st.sampled_from(Verdict)))
def test_work_not_done_is_never_a_pass(verdicts):
    assert overall(release_of(*verdicts, NOT_RUN).steps) in (Verdict.FAIL, Verdict.ERROR)
    assert release_of(*verdicts, finished_at=None).exit_code in (1, 2)


def test_drift_inside_a_job_that_repeats_to_the_byte_is_none_between_the_sweeps(store):
    same = job(store, "same", status=Status.DRIFT)
    first, second = (
        stored(store, same, job(store, "other", [fact(name)], status=Status.DRIFT)) for name in "ab"
    )
    step = by_name(store, first=first, second=second)["drift"]
    assert (step.summary, [row.name for row in step.rows]) == ("1 fail, 1 pass", ["other"])


def test_a_step_without_its_sweeps_was_not_run(store):
    steps = by_name(store, first=stored(store, job(store)))
    assert {name: step.verdict for name, step in steps.items()} == dict.fromkeys(
        [*StepName, "ratchet", "arch", "coverage", "contracts"], NOT_RUN
    ) | {"first_sweep": "pass", "comparison": "not_applicable"}


def test_each_step_names_what_did_not_pass(store, tmp_path):
    earlier = stored(store, job(store), job(store, "two"), build="old")
    first = stored(store, job(store), job(store, "two", [fact("a")]))
    second = stored(store, job(store, heaps=(200 * MIB,) * 3), job(store, "two", [fact("b")]))
    evidence = {"first": first, "second": second, "earlier": earlier}
    steps = by_name(store, **evidence, ceilings=ceilings_from(first, tmp_path))
    assert [steps[name] for name in ("drift", "ceilings", "comparison")] == [
        Step(
            name=name,
            verdict="fail",
            summary="1 fail, 1 pass",
            sweeps=(before.id, second.id),
            counts={"fail": 1, "pass": 1},
            rows=[Row(name=repo, verdict="fail", reason=reason)],
        )
        for name, before, repo, reason in [
            ("drift", first, "two", "two sweeps of one build differ in facts.jsonl"),
            ("ceilings", first, "one", "above the ceiling: peak heap"),
            ("comparison", earlier, "two", "lost 100 python symbol"),
        ]
    ]
    accepted = [Acceptance(repo="two", reason="meant")]
    assert by_name(store, **evidence, accepted=accepted)["comparison"].verdict == "pass"


def test_what_could_not_be_checked_is_not_a_pass(store, tmp_path):
    first = stored(store, job(store), pending=["two"])
    second = stored(store, job(store, status=Status.INFRASTRUCTURE), build="other")
    elsewhere = ceilings_from(stored(store, job(store), memory=512 * MIB), tmp_path)
    steps = list(by_name(store, first=first, second=second, ceilings=elsewhere).values())
    assert [it.verdict for it in steps[:4]] == ["error", "error", *["not_comparable"] * 2]


def test_a_release_is_saved_again_as_it_goes_and_found_like_a_sweep(store, tmp_path):
    with pytest.raises(ThriceError, match="holds no release"):
        store.load_release("latest")
    sweep = stored(store, job(store))
    begun = Release(id="20260101-a", subject="tool", started_at=NOW)
    done = begun.model_copy(
        update={
            "steps": steps_of(store.open_blob, CHECKS, first=sweep),
            "ceilings": ceilings_from(sweep, tmp_path),
            "accepted": (Acceptance(repo="one", reason="meant"),),
        }
    )
    store.save_release(begun)
    store.save_release(done)
    assert [store.load_release(name) for name in (done.id, "2026", "latest")] == [done] * 3
    assert (store.release_ids(), done.sweeps) == ([done.id], [sweep.id])
