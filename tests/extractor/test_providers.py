"""Providers run only when allowed, within bounds, and add all of their facts or none."""

import json
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import psutil
import pytest

from tests.extractor.declared import CONFIG, LAYERS, Repo, config, steps
from tests.extractor.support import write
from tests.extractor.test_docs import words_in
from thrice.extractor.model.receipt import ProviderRun
from thrice.extractor.providers import process
from thrice.extractor.providers.consent import VARIABLE

PLACE = {"language": "lua", "file": "domain/x.lua", "line": 2}
OWNER = {"kind": "owners.team", **PLACE, "name": "payments"}
SYMBOL = {"kind": "symbol", **PLACE, "name": "f", "id": "domain/x.lua:f"}
SYMBOL |= {"qualified_name": "x.f", "symbol_kind": "function", "parent": "domain/x.lua"}
CALL = {"kind": "call", **PLACE, "name": "show", "source": "domain/x.lua:f"}
CALL |= {"target": "web/views.py:show"}
INDEX = "index --allow-providers"
# One child stays in its process group, and one starts a session of its own.
PARENT = (
    f"sleep 60 & echo $! > a; {sys.executable} -Sc 'import os, time; os.setsid();"
    ' os.system(f"echo {os.getpid()} $(cat a) > b; mv b pids"); time.sleep(60)\' & wait'
)


@pytest.fixture
def repo(tmp_path: Path, capsys: pytest.CaptureFixture[str]) -> Repo:
    return Repo(write(tmp_path / "repo", {"domain/x.lua": ""}), capsys)


def provider(script: str, timeout: float = 60) -> dict[str, str]:
    command = json.dumps(["sh", "-c", script])
    return config(f'{LAYERS}\n[[provider]]\nname = "p"\ncommand = {command}\ntimeout = {timeout}')


def printing(*lines: object) -> dict[str, str]:
    text = "\n".join(it if isinstance(it, str) else json.dumps(it) for it in lines)
    return provider("cat lines") | {"lines": text}


def provided(repo: Repo) -> list[dict]:
    return [it for it in repo.facts() if it["file"] == "domain/x.lua"]


def wait_for(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def have_ended(pids: Path) -> bool:
    wanted = set(map(int, pids.read_text().split()))
    return all(
        it.info["status"] == psutil.STATUS_ZOMBIE
        for it in psutil.process_iter(["status"])
        if it.pid in wanted
    )


def test_its_facts_count_in_queries_and_rules(repo: Repo) -> None:
    code, receipt = repo.run(INDEX, printing(SYMBOL, "", OWNER, CALL, OWNER))
    module = {"kind": "module", **PLACE, "line": 1, "name": "domain/x.lua", "package": "domain"}
    assert (code, receipt["providers"]) == (
        0,
        [{"name": "p", "command": ["sh", "-c", "cat lines"], "status": "ok", "facts": 3}],
    )
    assert provided(repo) == [module, *(it | {"provider": "p"} for it in (CALL, OWNER, SYMBOL))]
    assert [it["source"] for it in repo.run("references show")[1]["references"]] == [SYMBOL["id"]]
    breaches = repo.run("constraints --allow-providers")[1]["breaches"]
    assert steps(breaches) == ["domain/x.lua:2 web/views.py"]


def test_its_routes_are_listed(repo: Repo) -> None:
    route = {"kind": "route", **PLACE, "method": "GET", "path": "/a", "protocol": "http"}
    route |= {"framework": "lapis", "handler": SYMBOL["id"]}
    repo.run(INDEX, printing(route, SYMBOL))
    assert provided(repo)[1] == route | {"provider": "p"}
    assert [(it["path"], it["file"]) for it in repo.run("routes")[1]] == [("/a", "domain/x.lua")]


def test_its_imports_make_cycles(repo: Repo) -> None:
    edge = {"kind": "import", **PLACE, "name": "n", "resolution": "resolved"}
    back = edge | {"file": "tool.py", "target": "domain/x.lua"}
    repo.run(INDEX, printing(edge | {"target": "tool.py"}, back))
    findings = json.loads((repo.path / ".thrice/findings.json").read_bytes())["findings"]
    assert [it["members"] for it in findings] == [["domain/x.lua", "tool.py"], [".", "domain"]]


@pytest.mark.parametrize("value", ["", "1", ".", "{repo}/..", "{repo}-other"])
def test_nothing_runs_on_the_repositorys_word(
    repo: Repo, monkeypatch: pytest.MonkeyPatch, value: str
) -> None:
    monkeypatch.chdir(repo.path)
    monkeypatch.setenv(VARIABLE, value.format(repo=repo.path))
    code, receipt = repo.run("index", provider("touch ran"))
    assert (code, receipt["providers"][0]["status"]) == (0, "not_allowed")
    assert 'provider "p" was not run' in repo.stderr
    commands = ("baseline pin", "check", "constraints", "constraints lint", "plan web")
    assert [repo.run(it)[0] for it in commands] == [0] * 5
    assert not (repo.path / "ran").exists()


def test_the_environment_allows_a_query_but_never_a_diff(
    repo: Repo, monkeypatch: pytest.MonkeyPatch
) -> None:
    ran, diff = repo.path.parent / "ran", repo.path.parent / "a.diff"
    diff.write_text("--- /dev/null\n+++ b/a.py\n@@ -0,0 +1 @@\n+x = 1\n")
    repo.run("index", provider(f"echo $THRICE_GRAPH_PROTOCOL > {ran}"))
    monkeypatch.setenv(VARIABLE, f"/elsewhere:{repo.path}")
    assert (repo.run(f"plan --patch {diff}")[0], ran.exists()) == (0, False)
    repo.run("references total")
    assert ran.read_text() == "1\n"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("Starting...", "JSON is malformed"),
        ("[]", "Expected `object`"),
        (OWNER | {"kind": "rule"}, "`kind` is 'rule'"),
        (OWNER | {"nmae": "a"}, "has no field 'nmae'"),
        (OWNER | {"line": "1"}, "Expected `int`"),
        (OWNER | {"line": 0}, "Lines count from 1"),
        (OWNER | {"file": "../x"}, "is not a file"),
        (OWNER | {"about": "tool.py:gone"}, "the id of no file or symbol"),
        (CALL | {"source": "tool.py"}, "`source` should be"),
        (CALL | {"target": "tool.py"}, "`target` should be a symbol"),
        (SYMBOL | {"id": "f"}, "should begin with its file"),
        ({"kind": "import", **PLACE, "name": "a", "resolution": "resolved"}, "exactly if"),
    ],
)
def test_one_bad_line_voids_all(repo: Repo, line: object, cause: str) -> None:
    code, receipt = repo.run(INDEX, printing(SYMBOL, line))
    [run] = receipt["providers"]
    assert (code, run["status"], run["facts"], provided(repo)) == (2, "failed", 0, [])
    assert run["error"].startswith("line 2 of its output") and cause in run["error"]
    assert repo.stderr == f'thrice-graph: provider "p" added nothing: {run["error"]}\n'


@pytest.mark.parametrize(
    ("script", "error"),
    [
        ("cat lines; echo oops >&2; exit 4", "it exited with 4, saying 'oops'."),
        ("cat lines; kill -9 $$", "it was ended by signal 9."),
        ("yes", "it was killed for printing 1 MiB. Print fewer facts."),
    ],
)
def test_a_failure_adds_nothing_and_spares_the_others(
    repo: Repo, monkeypatch: pytest.MonkeyPatch, script: str, error: str
) -> None:
    monkeypatch.setattr(process, "MOST_OUTPUT_BYTES", 1 << 20)
    others = '[[provider]]\nname = "q"\ncommand = ["cat", "lines"]\n'
    others += '[[provider]]\nname = "r"\ncommand = ["./gone"]\n'
    code, receipt = repo.run(INDEX, printing(OWNER) | {CONFIG: provider(script)[CONFIG] + others})
    assert (code, [it.get("error") for it in receipt["providers"]]) == (
        2,
        [error, None, '"./gone" could not be started: No such file or directory. Check `command`.'],
    )
    assert [it.get("provider") for it in provided(repo)] == [None, "q"]


def test_the_deadline_kills_its_children_too(repo: Repo, monkeypatch: pytest.MonkeyPatch) -> None:
    # Time stands still until the children are there, however busy the machine.
    clock = type("Clock", (), {"monotonic": lambda: 99 * (repo.path / "pids").exists()})
    monkeypatch.setattr(process, "time", clock)
    [run] = repo.run(INDEX, provider(f"sleep 0.1; {PARENT}", timeout=5))[1]["providers"]
    assert run["error"] == "it was killed after 5 s. Raise its `timeout`."
    wait_for(lambda: have_ended(repo.path / "pids"))


def test_a_child_left_running_is_killed_and_not_waited_for(repo: Repo) -> None:
    assert repo.run(INDEX, provider("sleep 600 & echo $! > pids"))[0] == 0
    wait_for(lambda: have_ended(repo.path / "pids"))


def test_terminating_the_extractor_ends_the_provider(repo: Repo) -> None:
    write(repo.path, provider(PARENT))
    command = [sys.executable, "-m", "thrice.extractor", *INDEX.split(), repo.path]
    with subprocess.Popen(command) as extractor:
        wait_for((repo.path / "pids").exists)
        extractor.terminate()
    wait_for(lambda: have_ended(repo.path / "pids"))


def test_the_gate_compares_only_like_with_like(repo: Repo) -> None:
    assert repo.run("baseline pin --allow-providers", printing(OWNER))[0] == 0
    assert [repo.run(it)[0] for it in ("check --allow-providers", "check")] == [0, 3]
    failing = ("check --allow-providers", "baseline pin --allow-providers")
    assert [repo.run(it, {"lines": "no"})[0] for it in failing] == [2, 2]


@pytest.mark.parametrize("keys", ['command = "touch ran"', 'command = ["true"]\ntimeout = inf'])
def test_a_mistaken_provider_is_not_run(repo: Repo, keys: str) -> None:
    code, receipt = repo.run(INDEX, {CONFIG: f'version = 1\n[[provider]]\nname = "p"\n{keys}'})
    assert (code, len(receipt["mistakes"]), "providers" in receipt) == (2, 1, False)


def test_the_manual_has_every_key() -> None:
    assert set(ProviderRun.__struct_fields__) - words_in("providers.md") == set()
