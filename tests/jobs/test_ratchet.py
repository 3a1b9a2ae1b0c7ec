"""`thrice ratchet`, on gates that misbehave. One sweep serves nearly all of these tests."""

import pytest

from tests.support.corpora import MOODY, by_name
from tests.support.machine import thrice, thrice_json, write
from thrice.results.store.sweeps import manifest_key

OLD_CYCLE = {"a.py": "import b\n", "b.py": "import a\n"}
NAGGING = "the gate failed, it repeated 1 old finding"
FAULTS = {
    "fine": None,
    "nags": f"unchanged: {NAGGING}; leaf: {NAGGING}; cycle: it repeated 1 old finding; "
    f"reverted: {NAGGING}",
    "nags-when-failing": "cycle: it repeated 1 old finding",
    "never-fails": "cycle: the gate did not fail",
    "blind": "cycle: the gate did not fail, it reported 0 regressions in the injected files, not 1",
    "twice": "cycle: it reported 2 regressions in the injected files, not 1",
    "grudge": "reverted: the gate failed, it reported 1 regression in the injected files, not 0",
    "restless": "unchanged: it added 1 fact; leaf: it added 3 facts and the leaf has 2; "
    "reverted: it added 1 fact",
    "spills": "leaf: the facts of 1 other file changed (a.py), it removed 1 fact",
    "declines": "crashed: the leaf check run exited with 3",
    "chatty": "no_output: after the unchanged check run, {stdout} is not one JSON document",
}


def corpus_in(folder, paths):
    write(folder / "python", OLD_CYCLE)
    write(folder / "swift", {"Sources/App/main.swift": ""})
    write(folder / "prose", {"a.txt": "one"})
    entries = (f'[[repo]]\nname = "{name}"\npath = "{path}"\n' for name, path in paths.items())
    return write(folder, {"corpus.toml": "".join(entries)}) / "corpus.toml"


@pytest.fixture(scope="module")
def place(tmp_path_factory):
    return ("--store", tmp_path_factory.mktemp("store"))


@pytest.fixture(scope="module")
def ratchet(engine, place, tmp_path_factory):
    paths = dict.fromkeys(FAULTS, "python") | {"swift": "swift", "prose": "prose"}
    corpus = corpus_in(tmp_path_factory.mktemp("corpus"), paths)
    return thrice_json("ratchet", "--corpus", corpus, "--subject", MOODY, *place, code=1)


def test_each_fault_of_a_gate_is_caught_and_named(ratchet):
    found = {name: (it["verdict"], it["reason"]) for name, it in by_name(ratchet).items()}
    assert found == {name: ("fail" if why else "pass", why) for name, why in FAULTS.items()} | {
        "swift": (
            "not_applicable",
            "swift: its modules are declared targets, so adding one takes an edit",
        ),
        "prose": ("unsupported", "it has no source in a language that the ratchet has files for"),
    }
    assert ratchet["verdicts"] == {"pass": 1, "fail": 10, "not_applicable": 1, "unsupported": 1}


def test_the_record_holds_the_policy_the_old_findings_and_each_answer(ratchet):
    seen = by_name(ratchet)["fine"]["ratchet"]
    assert (seen["language"], seen["policy"], seen["findings"]) == ("python", "--strict", 1)
    keys = ("state", "failed", "regressions", "facts_added", "facts_removed")
    assert [tuple(answer[key] for key in keys) for answer in seen["answers"]] == [
        ("unchanged", False, 0, 0, 0),
        ("leaf", False, 0, 2, 0),
        ("cycle", True, 1, 12, 0),
        ("reverted", False, 0, 0, 0),
    ]
    assert by_name(ratchet)["declines"]["states"] == {"unchanged": "pass"}


def test_a_stored_ratchet_is_shown_again_and_is_no_measurement(ratchet, place):
    assert thrice_json("show", *place) | {"finished_at": None} == ratchet | {"finished_at": None}
    lines = [" ".join(line.split()) for line in thrice("show", *place).stdout.splitlines()]
    assert "Policy: --strict" in lines
    assert "fine pass python files and packages 1 1 passed +0 passed +2 failed 1 passed +0" in lines
    assert lines[-1] == "10 fail, 1 pass, 1 not_applicable, 1 unsupported"
    assert thrice_json("verify", "latest", *place)["problems"] == []
    assert "Checking..." in thrice("logs", "latest", "chatty", *place).stdout
    refused = thrice_json("compare", "latest", "latest", *place, code=2)
    assert "makes no cold and warm runs" in refused["error"]


def test_a_subject_without_a_gate_is_unsupported_also_when_resumed(engine, store, tmp_path):
    subject = MOODY.read_text().partition("[gate]")[0]
    write(tmp_path, {"s.toml": subject, "moody.py": MOODY.with_suffix(".py").read_text()})
    options = ("--subject", tmp_path / "s.toml", "--language", "python")
    corpus = corpus_in(tmp_path, {"fine": "python"})
    first = thrice_json("ratchet", "--corpus", corpus, *options, code=2)
    (store.backend.root / manifest_key(first["id"])).unlink()
    again = thrice_json("ratchet", "--resume", "latest", code=2)
    assert [(it["id"], it["complete"], it["verdicts"]) for it in (first, again)] == [
        (first["id"], True, {"unsupported": 1})
    ] * 2
    assert again["repos"][0]["reason"] == "the subject file has no [gate] table"
