"""`thrice release` on two tiny repositories, in plain processes. One Ray runs it all."""

import shlex
import shutil
from pathlib import Path

import pytest

from tests.support.expectations import row
from tests.support.inside import thrice_inside
from tests.support.machine import document, write
from thrice.cli.commands.release import parse_duration
from thrice.results.store.sweeps import open_store

STEADY = "cat facts"
# One fact fewer, and another that holds through a job's three runs but not from job to job.
FICKLE = "[ -e own ] || date +%N >own; head -n 1 facts; cat own"
CONTRACTS = """
[[case]]
name = "alone"
corpus = false
step = [{ run = ["true"] }]
[[case]]
name = "in a repository"
step = [{ run = ["true"] }]
"""
CHECKS = ("ratchet", "arch", "coverage", "contracts")


def subject(script):
    index = f'command = ["sh", "-c", "{script}"]\ncwd = "{{repo}}"\noutputs = ["{{stdout}}"]'
    return f'name = "tool"\n[index]\n{index}\n[facts]\nfile = "{{stdout}}"\n'


FILES = {
    "thrice.toml": 'subject = "tool.toml"\ncorpus = "corpus.toml"\nsandbox = "process"\n'
    "slots = 1\nprobe = false\n",
    "tool.toml": subject(STEADY),
    "corpus.toml": "".join(f'[[repo]]\nname = "{it}"\npath = "content"\n' for it in ("a", "b")),
    "content/facts": '{"kind": "route"}\n' * 2,
    "rows.toml": row("a") + row("absent"),
    "contracts.toml": CONTRACTS,
}


def verdicts(release):
    return {step["name"]: step["verdict"] for step in release["steps"]}


def release(*arguments, code):
    return document(thrice_inside("release", "--json", *arguments), code)


@pytest.fixture(scope="module")
def history(ray_starts, tmp_path_factory):
    """A first release, stopped in a sweep, in the contracts and in the gap, and then ended."""
    folder = write(tmp_path_factory.mktemp("release"), FILES)
    files = ("--expectations", "rows.toml", "--contracts", "contracts.toml")
    resume = ("release", "--json", "--resume", "latest")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setenv("THRICE_STORE", "store")
        runs = [thrice_inside("release", *files, stop_at=": ok (1/2")]
        runs.append(thrice_inside(*resume, *files, stop_at=": ok (2/3"))
        runs.append(thrice_inside(*resume, stop_at="Waiting out the gap"))
        shutil.copytree("store", "in-the-gap")
        runs.append(thrice_inside(*resume, "--gap", "1s"))
    return folder, runs, len(ray_starts)


@pytest.fixture
def here(history, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(history[0], tmp_path / "here"))
    monkeypatch.setenv("THRICE_STORE", "store")
    return tmp_path / "here"


def test_it_resumes_from_anywhere_and_repeats_no_job(history):
    folder, runs, ray_starts = history
    assert ([run.returncode for run in runs], ray_starts) == ([130, 130, 130, 2], len(runs))
    jobs = [run.stderr.count(": ok (") for run in runs]
    assert jobs == [1, 1 + 2 + 1 + 2, 1, 2]
    store = open_store(folder / "store")
    (release_id,) = store.release_ids()
    assert all(f"thrice release --resume {release_id} " in run.stderr for run in runs[:-1])
    sweeps = [store.sweep(sweep_id) for sweep_id in store.sweep_ids()]
    assert [it.plan.command for it in sweeps if it.complete] == ["sweep", *CHECKS[:2], "sweep"]
    assert (sweeps[-1].plan.started_at - sweeps[0].finished_at).total_seconds() >= 1


def test_a_first_release_says_what_it_lacks_and_its_advice_mends_that(history, here):
    first = document(history[1][-1], 2)
    assert [(it["name"], it["verdict"], it["summary"]) for it in first["steps"]] == [
        ("first_sweep", "pass", "2 pass"),
        ("second_sweep", "pass", "2 pass"),
        ("drift", "pass", "2 pass"),
        ("ceilings", "not_graded", "not run: no ceilings file was given"),
        ("comparison", "not_applicable", "there is nothing earlier to compare with"),
        ("ratchet", "unsupported", "2 unsupported"),
        ("arch", "unsupported", "1 unsupported; the corpus lacks the repositories of 1 row"),
        ("coverage", "not_applicable", "the corpus lacks the repositories of every cluster"),
        ("contracts", "pass", "3 pass; run on a, b"),
    ]
    assert first["id"] in Path(first["report"]).read_text()
    assert "no earlier release of tool" in first["advice"][-1]
    pin, again = (shlex.split(it)[1:] for it in first["advice"] if it.startswith("  thrice"))
    assert thrice_inside(*pin).returncode == 0
    graded = document(thrice_inside(*again, "--json"))
    assert (graded["verdict"], verdicts(graded)["ceilings"]) == ("partial", "pass")
    assert release("--resume", "latest", "--skip", "drift", code=2)["verdict"] == "error"


def test_the_next_release_meets_the_last_that_passed(history, here):
    thrice_inside("ceilings", "pin", "latest")
    passed = release("--resume", "latest", code=0)
    write(here, {"tool.toml": subject(FICKLE), "broken.toml": 'pip = ["./gone"]\n' + CONTRACTS})
    flags = ("--gap", "0", "--repos", "a", "--skip", "ratchet", "--contracts", "broken.toml")
    worse = release(*flags, code=1)
    assert (worse["against"], worse["complete"]) == (passed["steps"][1]["sweeps"][0], False)
    assert verdicts(worse) == {
        "first_sweep": "pass",
        "second_sweep": "pass",
        "drift": "fail",
        "ceilings": "not_comparable",
        "comparison": "fail",
        "ratchet": "not_graded",
        "arch": "not_applicable",
        "coverage": "not_applicable",
        "contracts": "error",
    }
    write(here, {"accept.toml": '[[accept]]\nkind = "route"\nreason = "Meant."\n'})
    again = release("--resume", "latest", "--accept", "accept.toml", "--skip", "contracts", code=1)
    assert (verdicts(again)["comparison"], again["complete"]) == ("pass", True)


@pytest.mark.parametrize(
    ("files", "arguments", "message"),
    [
        ({"tool.toml": subject(FICKLE)}, "--subject tool.toml", "cannot continue with another"),
        ({"content/more": ""}, "--corpus corpus.toml", "other repositories or pins: a, b"),
        ({}, "--repos a", "other repositories or pins: b"),
        ({}, "--memory 1GiB", "began with another --memory"),
        ({"rows.toml": row("b")}, "--expectations rows.toml", "another --expectations"),
        ({}, "--against latest", "makes no cold and warm runs"),
        ({}, "--out content", "is not an earlier report"),
        ({}, "--ceilings gone.toml", "gone.toml: cannot be read"),
    ],
)
def test_a_resume_refuses_what_would_make_it_another_release(here, files, arguments, message):
    store = open_store(write(here, files) / "in-the-gap")
    before = store.sweep_ids(), store.load_release("latest")
    said = release("--store", "in-the-gap", "--resume", "latest", *arguments.split(), code=2)
    assert message in said["error"]
    assert (store.sweep_ids(), store.load_release("latest")) == before


def test_a_gap_has_a_unit_or_is_seconds():
    assert [*map(parse_duration, ("0", "90", "90s", "40m", "1.5 h"))] == [0, 90, 90, 2400, 5400]
    for text in ("", "-1", "nan", "1d", "1h30m"):
        with pytest.raises(ValueError, match="is not a time"):
            parse_duration(text)
