"""One real sweep in each sandbox, of a subject that misbehaves in every way at once."""

import json

import psutil
import pytest

from tests.support.corpora import MOODY, by_name, corpus_of, statuses
from tests.support.machine import document, thrice, thrice_json

MIB = 1 << 20
EXPECTED = {
    "fine": "ok",
    "cache-drift": "drift",
    "findings-drift": "drift",
    "snapshot-drift": "drift",
    "order-drift": "drift",
    "leftovers": "drift",
    "glutton": "out_of_memory",
    "child-glutton": "out_of_memory",
    "hang": "timeout",
    "crash": "crashed",
    "killed": "crashed",
    "silent": "no_output",
    "link": "no_output",
    "linked-folder": "no_output",
    "pipe": "no_output",
    "huge": "no_output",
    "document": "no_output",
    "indented": "no_output",
    "apology": "no_output",
    "hoards": "out_of_disk",
    "hoards-unseen": "out_of_disk",
    "banner": "ok",
    "wide": "ok",
    "maps": "ok",
    "flood": "ok",
    "lazy": "ok",
    "holds": "ok",
    "spike": "ok",
    "child-holds": "ok",
    "forks-in-turn": "ok",
    "forks-together": "ok",
    "escapes": "ok",
    "slow-to-exec": "ok",
    "daemon": "ok",
    "looks": "ok",
}


@pytest.fixture(scope="module", params=["docker", "process"])
def swept(request, tmp_path_factory):
    folder, env = tmp_path_factory.mktemp("moods"), {"HOST_SECRET": "x", "THRICE_DISK": "50MiB"}
    if request.param == "docker":
        request.getfixturevalue("engine")
    else:
        env["THRICE_SANDBOX"] = "process"
    more = {name: "timeout = 60" for name in EXPECTED if name != "hang"}
    more["forks-together"] += '\nmemory = "600MiB"'
    corpus = corpus_of(folder, EXPECTED, more)
    with corpus.open("a") as stream:
        stream.write('[[repo]]\nname = "gone"\npath = "nowhere"\n')
    options = ("--corpus", corpus, "--subject", MOODY, "--memory", "300MiB", "--timeout", 2)
    done = thrice("sweep", *options, "--json", env=env)
    return {**document(done, code=1), "progress": done.stderr, "sandbox": request.param}


def test_each_misbehaviour_gets_its_status_and_the_rest_finish(swept):
    assert statuses(swept) == EXPECTED | {"gone": "source_unavailable"}
    assert swept["complete"]
    assert {repo["attempts"] for repo in swept["repos"]} == {1}


def test_a_sweep_says_when_it_is_not_isolated(swept):
    assert swept["shape"]["sandbox"] == swept["sandbox"]
    assert ("not isolated" in swept["progress"]) == (swept["sandbox"] == "process")


def test_a_good_job_has_three_runs_and_counted_facts(swept):
    fine = by_name(swept)["fine"]
    assert [run["kind"] for run in fine["runs"]] == ["cold", "warm", "warm"]
    assert (fine["facts"], fine["fact_counts"]) == (24, {".txt": {"line": 24}})
    assert all(run["cpu_s"] > 0 and run["allocations"] > 1000 for run in fine["runs"])


def test_facts_are_counted_behind_a_banner_and_in_utf_16_and_never_in_a_document(swept):
    repos = by_name(swept)
    assert [repos[it]["fact_counts"] for it in ("banner", "wide")] == [{".txt": {"line": 24}}] * 2
    for name in ("document", "indented"):
        assert (repos[name]["facts"], "one JSON document" in repos[name]["reason"]) == (None, True)
    assert "the licence has expired" in repos["apology"]["reason"]


def test_memory_that_bypasses_malloc_is_measured_as_anonymous(swept):
    for run in by_name(swept)["maps"]["runs"]:
        assert (run["heap_methods"], run["allocations"]) == (["anonymous"], None)
        assert run["peak_heap_bytes"] == pytest.approx(200 * MIB, rel=0.1)


def test_a_job_that_takes_too_much_disk_is_told_its_limit(swept):
    assert by_name(swept)["hoards"]["reason"] == "the cold run needed over 50.0 MiB of disk"


def test_drift_says_which_runs_and_which_output(swept):
    found = {
        name: [(d["cause"], d["output"], d["order_only"]) for d in repo["drift"]]
        for name, repo in by_name(swept).items()
        if repo["drift"]
    }
    facts = ".out/facts.jsonl"
    assert found == {
        "cache-drift": [("cold_against_warm", facts, False)],
        "findings-drift": [("cold_against_warm", ".out/findings.json", False)],
        "snapshot-drift": [("cold_against_warm", "snapshot id", False)],
        "order-drift": [("cold_against_warm", facts, True)],
        "leftovers": [("cold_against_warm", facts, False), ("warm_against_warm", facts, False)],
    }
    (lost,) = by_name(swept)["cache-drift"]["drift"][0]["removed_lines"]
    assert json.loads(lost)["name"] == "l two"


@pytest.mark.parametrize(
    ("name", "held"),
    [
        ("holds", 200),
        ("spike", 200),
        ("child-holds", 200),
        ("forks-in-turn", 200),
        ("forks-together", 400),
        ("slow-to-exec", 200),
    ],
)
def test_a_known_heap_is_measured_within_five_percent(swept, name, held):
    repos = by_name(swept)
    interpreter = repos["fine"]["runs"][0]["peak_rss_bytes"]
    for run in repos[name]["runs"]:
        assert run["peak_heap_bytes"] == pytest.approx(held * MIB, rel=0.05)
        assert held * MIB <= run["peak_rss_bytes"] <= held * MIB * 1.05 + 3 * interpreter


def test_a_child_that_does_not_load_the_probe_is_measured_too(swept):
    for run in by_name(swept)["escapes"]["runs"]:
        assert (run["heap_methods"][0], run["allocations"]) == ("anonymous", None)
        assert run["peak_heap_bytes"] == pytest.approx(200 * MIB, rel=0.1)


def test_an_output_that_was_not_rewritten_is_reported(swept):
    runs = by_name(swept)["lazy"]["runs"]
    assert [run["outputs"][0]["rewritten"] for run in runs] == [True, False, False]


def test_a_flood_is_cut_to_its_ends(swept):
    assert by_name(swept)["flood"]["runs"][0]["stdout"]["size"] < 300_000


def test_a_job_sees_a_private_copy_and_nothing_of_the_host(swept):
    seen = json.loads(thrice_json("logs", swept["id"], "looks")["runs"][0]["stdout"])
    assert (seen["home"], seen["cwd"], seen["secret"]) == ([], [], None)
    assert seen["repo"].endswith("/src/looks")
    assert seen["uid"] == 10001 or swept["sandbox"] == "process"


def test_a_subjects_text_cannot_drive_the_terminal(swept):
    for command in (("show", swept["id"]), ("logs", swept["id"], "crash")):
        shown = thrice(*command).stdout
        assert "no luck" in shown
        assert not {"\x1b", "\x07"} & set(shown)


def test_nothing_is_left_running(swept):
    commands = [process.info["cmdline"] for process in psutil.process_iter(["cmdline"])]
    assert ["sleep", "3599"] not in commands


def test_the_stored_sweep_is_the_one_that_was_reported(swept):
    stored = thrice_json("show", swept["id"])
    assert (stored["repos"], stored["shape"]) == (swept["repos"], swept["shape"])
    assert thrice_json("verify", swept["id"])["problems"] == []
