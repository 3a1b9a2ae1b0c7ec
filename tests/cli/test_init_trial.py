"""What `thrice init` learns from one run of a tool, and the subject file that it then writes."""

import json
import tomllib

import pytest

from tests.support.inside import thrice_inside
from tests.support.jobs import observe
from tests.support.machine import NOBODY_LISTENS, write
from thrice.checks.three_runs import ThreeRuns
from thrice.checks.trial import Trial
from thrice.checks.trial.records import Tried
from thrice.cluster.workflows.trial import Findings, exit_codes
from thrice.images.starter import Tool, subject_text
from thrice.results.formats.diagnostics import OutputKind
from thrice.results.records.shape import HeapProbe

FILES = {"a.py": b"one\n"}
ENTRY = {"code": "E1", "filename": "a.py", "message": "bad"}
REPORT = json.dumps({"errors": [], "results": [ENTRY]})
PATHS = {"rule": "code", "path": "filename", "message": "message"}


def attempt(folder, command, **known):
    outputs, probe = ("{stdout}",), HeapProbe.NONE
    tool = Tool(name="tool", command=tuple(command), outputs=outputs, probe=probe, **known)
    return tool, observe(Trial(), folder, subject_text(tool), FILES)[0]


def written(folder, command, **known):
    """The subject file, once its three runs have passed."""
    tool, observed = attempt(folder, command, **known)
    text = subject_text(
        Findings(tried={"repo": Tried(**observed.payload["tried"])}).applied_to(tool)
    )
    assert observe(ThreeRuns(), folder, text, FILES)[0].status == "ok"
    return tomllib.loads(text)


@pytest.mark.parametrize(
    ("script", "output", "codes", "keys"),
    [
        ("echo a.py:1: E1 bad; exit 1", "{stdout}", [0, 1], {"format": "text"}),
        (
            f"echo '{REPORT}'; exit 2",
            "{stdout}",
            [0, 2],
            {"format": "json", "key": "results", **PATHS},
        ),
        ("echo Checking a.py; echo a.py:1: E1 bad >&2", "{stderr}", [0, 1], {"format": "text"}),
        ("echo All checks passed", "{stdout}", [0, 1], {}),
        (
            """echo '{"errors": [], "results": []}'""",
            "{stdout}",
            [0, 1],
            {"format": "json", "key": "results"},
        ),
        ("echo ONE > a.py", "{tree}", [0], None),
        ("echo 1 file left unchanged >&2", "{tree}", [0], None),
    ],
)
def test_the_output_its_format_and_the_exit_codes_are_found(tmp_path, script, output, codes, keys):
    subject = written(tmp_path, ["sh", "-c", script])
    assert (subject["index"]["outputs"], subject["index"]["exit_codes"]) == ([output], codes)
    assert subject.get("diagnostics") == (None if keys is None else {"file": output, **keys})


@pytest.mark.parametrize(
    ("script", "keys"),
    [
        ("""echo '{"type": "f", "name": "x"}'""", {"format": "json-lines", "kind": "type"}),
        ("echo any text", {}),
    ],
)
def test_facts_keep_the_paths_that_were_given(tmp_path, script, keys):
    given = {"kind": keys["kind"]} if keys else {}
    subject = written(tmp_path, ["sh", "-c", script], kind=OutputKind.FACTS, keys=given)
    assert subject["facts"] == {"file": "{stdout}", **keys}


@pytest.mark.parametrize(
    ("command", "added"),
    [(["true"], ["{args}", "{paths}"]), (["true", "a.py"], []), (["test", "-n", "x"], [])],
)
def test_a_command_gets_the_paths_if_it_names_none_and_takes_them(tmp_path, command, added):
    assert written(tmp_path, command)["index"]["command"] == [*command, *added]


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("echo no settings here >&2; exit 1", "exited with 1: no settings here"),
        ("echo ONE > a.py; exit 123", "exited with 123"),
        ("echo something else", 'does not fit its format in line 1: "something else"'),
    ],
)
def test_a_tool_that_fails_teaches_nothing(tmp_path, script, reason):
    _, observed = attempt(tmp_path, ["sh", "-c", script])
    assert observed.payload == {}
    assert reason in observed.reason


@pytest.mark.parametrize(
    ("code", "count", "allowed", "refused"), [(7, 7, 200, -9), (20, 9, 30, 1), (3, 9, 3, 1)]
)
def test_an_exit_code_may_count_findings_or_hold_flags(code, count, allowed, refused):
    kind = OutputKind.DIAGNOSTICS
    seen = Tried(command=(), exit_code=code, kind=kind, file="", keys={}, count=count, examples=())
    codes = exit_codes(kind, [seen])
    assert (allowed in codes, refused in codes) == (True, False)


@pytest.fixture
def here(tmp_path, monkeypatch):
    write(tmp_path / "repo", {"a.py": "one\n"})
    monkeypatch.chdir(write(tmp_path / "project", {"lint.sh": "echo $1/a.py:1: E1 bad; exit 1"}))
    return tmp_path / "project"


def test_init_shows_the_first_diagnostics(here):
    done = thrice_inside("init", "--repo=../repo", "--sandbox=process", "--heap=none")
    assert done.returncode == 0
    assert "gave 1 diagnostic.\n  a.py:1: bad [E1]\n" in done.stdout
    assert tomllib.loads((here / "subject.toml").read_text())["diagnostics"]["format"] == "text"


def test_without_docker_the_files_are_still_written(here, monkeypatch):
    monkeypatch.setenv("DOCKER_HOST", f"tcp://{NOBODY_LISTENS}")
    done = thrice_inside("init", "--repo=../repo")
    assert (done.returncode, "It could not be tried" in done.stdout) == (0, True)
    assert tomllib.loads((here / "subject.toml").read_text())["diagnostics"] == {"file": "{stdout}"}
