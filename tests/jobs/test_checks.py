"""`thrice ratchet`, `arch`, `coverage` and `contracts` in containers. One Ray runs them all."""

import json
import shutil
import zipfile
from contextlib import ExitStack

import pytest

from tests.support.corpora import MOODY, by_name
from tests.support.expectations import cluster, row, service
from tests.support.machine import NOBODY_LISTENS, thrice, thrice_json, write
from tests.support.requests import request_for
from tests.support.subjects import load_clusters, load_contracts, load_expectations
from thrice.checks import report_of
from thrice.checks.arch import Arch
from thrice.checks.contracts import ContractsCheck
from thrice.checks.coverage import CoverageCheck
from thrice.checks.ratchet import RatchetCheck
from thrice.cluster.options import Options
from thrice.cluster.ray.upload import pack, unpack
from thrice.cluster.sweep.events import ignore
from thrice.cluster.sweep.session import open_session
from thrice.corpus.sources import open_source
from thrice.corpus.tree import list_tree
from thrice.results.report.terminal import show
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
QUESTIONS = """
[architecture]
command = ["cat", "{repo}/answer.json"]
named = { key = "found", label = "name", order = "tiers" }

[coverage]
command = ["python3", "-S", "{subject}/caller.py", "{cluster}"]
services = { classes = { linked = "connected" } }
unresolved = { service = "name", within = "unresolved" }

[coverage.cluster]
file = "cluster.json"
header = "["
service = '{"name": {name}, "path": {path}, "hosts": {hosts}}'
separator = ","
footer = "]"
"""
DJANGO = """
[[repo]]
name = "shop"
expect = "labels"
[[repo.architecture]]
label = "django"
order = [["views", "urls"], ["models"]]
[pinned_violations.graph]
shop = 1
"""
WEB = service("web", "connected")
USERS = service("users", "isolated", "shop", 'folder = "users"\nhosts = ["people"]')
CONTENT = {
    "python": OLD_CYCLE,
    "swift": {"Sources/App/main.swift": ""},
    "prose": {"a.txt": "one", "answer.json": "{}"},
    "web": {
        "answer.json": json.dumps({"found": [{"name": "mvc", "tiers": ["model", "view"]}]}),
        "calls.txt": "people gone",
        "a.py": "import requests\n"
        "requests.get('http://people/all/')\nrequests.get('http://people/gone')\n",
    },
    "shop": {
        "users/calls.txt": "",
        "users/__init__.py": "",
        "users/models.py": "from django.db import models\nfrom users.views import everyone\n",
        "users/views.py": "from django import http\ndef everyone(request): ...\n",
        "users/urls.py": "from django.urls import path\nfrom users import views\n"
        "urlpatterns = [path('all/', views.everyone)]\n",
        "manage.py": "import django\n",
    },
}


def files_in(folder):
    for name, files in CONTENT.items():
        write(folder / name, files)
    paths = dict.fromkeys(FAULTS, "python") | {name: name for name in (*CONTENT, "gone")}
    paths["scribbles"] = "python"
    entries = (f'[[repo]]\nname = "{name}"\npath = "{path}"\n' for name, path in paths.items())
    clusters = (
        cluster("pair", WEB, USERS),
        cluster("typo", WEB, USERS.replace('folder = "users"', 'folder = "user"')),
        cluster("lost", WEB, service("gone", "isolated")),
    )
    subject = MOODY.read_text().replace('["moody.py"]', '["moody.py", "caller.py"]')
    files = {
        "corpus.toml": "".join(entries),
        "rows.toml": row("web") + row("prose", expect="nothing") + DJANGO,
        "clusters.toml": "".join(clusters),
        "asked.toml": subject + QUESTIONS,
        "mute.toml": subject.partition("[gate]")[0],
    }
    programs = {name: MOODY.with_name(name).read_text() for name in ("moody.py", "caller.py")}
    return write(folder, files | programs)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return files_in(tmp_path_factory.mktemp("checks"))


@pytest.fixture(scope="module")
def place(folder):
    return ("--store", folder / "store")


@pytest.fixture(scope="module")
def ran(engine, folder):
    ratchet = RatchetCheck()
    arch = Arch(expectations=load_expectations(folder / "rows.toml"))
    coverage = CoverageCheck(clusters=load_clusters(folder / "clusters.toml"))
    asked, mute = str(folder / "asked.toml"), str(folder / "mute.toml")
    contracts = ContractsCheck(contracts=load_contracts(str(MOODY)))
    sweeps = {
        "contracts": (asked, contracts, ["fine", "never-fails", "scribbles"]),
        "ratchet": (asked, ratchet, [*FAULTS, "swift", "prose"]),
        "arch": (asked, arch, ["web", "prose"]),
        "coverage": (asked, coverage, []),
        "graph arch": ("graph", arch, ["shop"]),
        "graph coverage": ("graph", coverage, ["pair"]),
        "mute ratchet": (mute, RatchetCheck(language="python"), ["fine"]),
        "mute arch": (mute, arch, ["web"]),
        "mute coverage": (mute, coverage, ["pair"]),
    }
    options = Options(
        corpus=str(folder / "corpus.toml"), store=str(folder / "store"), registry=NOBODY_LISTENS
    )
    with open_session(options, ignore) as session:
        return {
            name: session.run(checks, subjects=[subject], only=only)[0]
            for name, (subject, checks, only) in sweeps.items()
        }


@pytest.fixture(scope="module")
def ids(ran):
    return {name: sweep.id for name, sweep in ran.items()}


@pytest.fixture(scope="module")
def ratchet(ids, place):
    # Resuming a complete sweep runs nothing, and reports it as its command does.
    return thrice_json("ratchet", "--resume", ids["ratchet"], *place, code=1)


def verdicts(sweep):
    return {name: (it["verdict"], it["reason"]) for name, it in by_name(sweep).items()}


def test_each_fault_of_a_gate_is_caught_and_named(ratchet):
    assert verdicts(ratchet) == {
        name: ("fail" if why else "pass", why) for name, why in FAULTS.items()
    } | {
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
    sweep = ratchet["id"]
    assert thrice_json("show", sweep, *place) == ratchet
    lines = [" ".join(line.split()) for line in thrice("show", sweep, *place).stdout.splitlines()]
    assert "Policy: --strict" in lines
    assert "fine pass python files and packages 1 1 passed +0 passed +2 failed 1 passed +0" in lines
    assert lines[-1] == "10 fail, 1 pass, 1 not_applicable, 1 unsupported"
    assert thrice_json("verify", sweep, *place)["problems"] == []
    assert "Checking..." in thrice("logs", sweep, "chatty", *place).stdout
    refused = thrice_json("compare", sweep, sweep, *place, code=2)
    assert "makes no cold and warm runs" in refused["error"]


@pytest.mark.parametrize(
    ("command", "table"), [("ratchet", "gate"), ("arch", "architecture"), ("coverage", "coverage")]
)
def test_a_subject_without_the_table_is_unsupported_also_when_resumed(ids, place, command, table):
    sweep = ids[f"mute {command}"]
    (place[1] / manifest_key(sweep)).unlink()
    again = thrice_json(command, "--resume", sweep, *place, code=2)
    assert (again["id"], again["complete"], again["verdicts"]) == (sweep, True, {"unsupported": 1})
    assert again["repos"][0]["reason"] == f"the subject file has no [{table}] table"


def test_an_inverted_order_fails_by_the_rows_that_were_stored(ids, folder, place):
    (folder / "rows.toml").unlink()
    assert verdicts(thrice_json("arch", "--resume", ids["arch"], *place, code=1)) == {
        "web": ("fail", "mvc puts view below model, not above"),
        "prose": (
            "fail",
            'no_output: after the architecture run, {stdout} has no list at "found"',
        ),
    }


def test_a_cluster_holds_its_repositories_and_its_counts_can_be_pinned(ids, folder, place):
    pin = ("--clusters", folder / "clusters.toml", "--pin")
    sweep = thrice_json("coverage", "--resume", ids["coverage"], *pin, *place, code=2)
    assert verdicts(sweep) == {
        "pair": ("pass", None),
        "typo": ("unsupported", 'shop has no folder "user". Check the service "users"'),
        "lost": ("error", f"source_unavailable: gone: {folder / 'gone'} is not a folder"),
    }
    (call,) = by_name(sweep)["pair"]["coverage"]["services"]["web"]["unresolved_calls"]
    assert (call["url"], call["reason"]) == ("gone", "no_route")
    pins = load_clusters(folder / "clusters.toml").pinned["moody"]
    assert {name: str(counts) for name, counts in pins["pair"].items()} == {
        "web": "2 detected, 1 resolved, 1 unresolved",
        "users": "0 detected, 0 resolved, 0 unresolved",
    }


def test_graphs_subject_file_asks_both_questions(ids, place):
    (shop,) = thrice_json("show", ids["graph arch"], *place)["repos"]
    assert shop["parts"] == {"labels": "pass", "order": "pass", "violations": "pass"}
    shown = thrice("show", ids["graph coverage"], *place).stdout
    lines = [" ".join(line.split()) for line in shown.splitlines()]
    assert "pair pass web connected connected pass 2 1 1 not graded" in lines
    assert "a.py:3 no_route GET http://people/gone" in lines


def test_a_broken_exit_code_and_a_stray_write_each_fail_readably(ran, capsys):
    report = report_of(ran["contracts"])
    show(report.blocks)
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert report.exit_code == 1
    assert [line for line in lines[4:] if line] == [
        "(own files) pass 5 0 0 -",
        "fine pass 3 0 0 unchanged",
        "never-fails fail 2 1 0 unchanged",
        "scribbles fail 1 2 0 unchanged",
        "fail: a new cycle fails [never-fails]",
        "step 2: check",
        "it exited with 0, not 1. Its stdout ends:",
        '| {"new": [["c", "d"]], "facts": {"added": 2, "removed": 0}}',
        *(
            line
            for case in ("check writes nothing", "a new cycle fails")
            for line in (
                f"fail: {case} [scribbles]",
                "step 2: check",
                "it created {home}/notes, which may_change does not allow",
                "it modified a.py, which may_change does not allow",
                "it removed b.py, which may_change does not allow",
            )
        ),
        "never-fails: 1 of 3 cases failed",
        "scribbles: 2 of 3 cases failed",
        "2 pass, 2 fail",
    ]


def test_contracts_leave_no_sweep_in_the_store(ids, folder):
    stored = {path.name for path in (folder / "store/sweeps").iterdir()}
    assert set(ids.values()) - stored == {ids["contracts"]}


def test_all_local_repositories_of_a_cluster_reach_a_remote_node(tmp_path, monkeypatch):
    here, there = files_in(tmp_path / "here"), tmp_path / "there"
    options = Options(corpus=str(here / "corpus.toml"))
    checks = CoverageCheck(clusters=load_clusters(here / "clusters.toml"))
    with open_session(options, ignore) as session:
        groups = session.groups(checks, ["pair"])
    request = request_for(options, checks, groups)
    with zipfile.ZipFile(pack(request, tmp_path)) as upload:
        upload.extractall(there)
    shutil.rmtree(here)
    monkeypatch.chdir(there)
    monkeypatch.setenv("THRICE_CACHE", str(there / "cache"))
    with ExitStack() as held:
        arrived = unpack(held)
        sources = [held.enter_context(open_source(it, {}, arrived.shipped)) for it in arrived.repos]
        files = [[file.path for file in list_tree(source.tar)] for source in sources]
    assert (arrived.check, arrived.groups) == (checks, groups)
    assert files == [sorted(CONTENT["web"]), sorted(CONTENT["shop"])]
