"""Three runs of linters and formatters: what agrees, what drifts, and what is no result."""

import json

import msgspec
import pytest
import tomlkit

from tests.support.jobs import observe
from thrice.checks.three_runs import ThreeRuns
from thrice.jobs.rewritten import NOT_UTF8
from thrice.results.formats.diagnostics import Diagnostic, RewrittenFile
from thrice.results.formats.facts import FactLayout
from thrice.results.graders.readable import readable
from thrice.results.records.blobs import lines_of

FILES = {"a.py": b"one\ntwo\nthree\n", "b.py": b"caf\xe9\n"}
LINTER = {"diagnostics": {"file": "{stdout}"}}
# Each run has its own hash seed: 1, 2 and 3.
RUN = "$PYTHONHASHSEED"
SHUFFLED = f"(echo a.py:1: E1 x; echo b.py:1: E2 y) | sort $([ {RUN} = 1 ] || echo -r)"


@pytest.fixture
def sweep(tmp_path):
    def run(script, tables=LINTER, check=None, **index):
        index = {"command": ["sh", "-c", script], "outputs": ["{stdout}"], "cwd": "{repo}"} | index
        subject = {"name": "tool", "index": index, "heap": {"probe": "none"}, **tables}
        return observe(check or ThreeRuns(), tmp_path, tomlkit.dumps(subject), FILES)

    return run


def read(observed, workspace, as_type):
    blob, _ = readable(workspace.build.summary(), observed.runs[0])
    return [msgspec.json.decode(it, type=as_type) for it in lines_of(workspace.blobs.open, blob)]


def test_order_times_and_the_place_of_the_job_are_no_drift(sweep):
    script = f'{SHUFFLED}; echo "$PWD/a.py:2:3: see $PWD/b.py [r]"; echo Found 3 errors in {RUN} s'
    observed, workspace = sweep(f"{script}; exit 1", check=ThreeRuns(vary=True), exit_codes=[0, 1])
    assert (observed.status, observed.notes) == ("ok", [])
    assert len({run.outputs[0].sha256 for run in observed.runs}) == 3
    assert len({run.result for run in (*observed.runs, *observed.trials)}) == 1
    assert read(observed, workspace, Diagnostic) == [
        Diagnostic(file="a.py", line=1, kind="E1", name="x"),
        Diagnostic(file="a.py", line=2, column=3, kind="r", name="see b.py"),
        Diagnostic(file="b.py", line=1, kind="E2", name="y"),
    ]
    counts = observed.counted[observed.runs[0].outputs[0].sha256]
    assert counts == {"(none)": {"E1": 1, "E2": 1, "r": 1}}


def test_order_counts_if_the_subject_says_so(sweep):
    observed, _ = sweep(SHUFFLED, {"diagnostics": {"file": "{stdout}", "ordered": True}})
    (drift,) = observed.drift
    assert observed.runs[0].result != observed.runs[1].result
    assert (drift.order_only, drift.removed_lines, drift.added_lines) == (
        True,
        ("a.py:1: x [E1]",),
        ("b.py:1: y [E2]",),
    )


def test_a_drift_reads_as_diagnostics_unless_its_field_is_ignored(sweep):
    script = f"echo a.py:1:{RUN}: error: bad [r]; echo a.py:1: note: why"
    drift = sweep(script)[0].drift[0]
    assert (drift.removed_lines, drift.added_lines) == (
        ("a.py:1:1: error: bad [r] | note: why",),
        ("a.py:1:2: error: bad [r] | note: why",),
    )
    lenient = {"diagnostics": {"file": "{stdout}", "ignore": ["column"]}}
    assert sweep(script, lenient)[0].status == "ok"


@pytest.mark.parametrize("script", ["true", f"echo 'Success: no issues found in {RUN} files'"])
def test_a_clean_project_is_a_good_result(sweep, script):
    observed, workspace = sweep(script, exit_codes=[0, 1])
    assert (observed.status, read(observed, workspace, Diagnostic)) == ("ok", [])


def test_stderr_can_be_the_output(sweep):
    script = "echo Checking a.py ...; echo a.py:1: E1 x >&2"
    observed, workspace = sweep(script, {"diagnostics": {"file": "{stderr}"}}, outputs=["{stderr}"])
    assert read(observed, workspace, Diagnostic) == [
        Diagnostic(file="a.py", line=1, kind="E1", name="x")
    ]


@pytest.mark.parametrize(
    ("script", "status", "reason"),
    [
        (
            "echo no config >&2; exit 1",
            "crashed",
            "exited with 1 and gave no diagnostic: no config",
        ),
        ("echo 'usage: tool FILE' >&2", "crashed", "{stderr} says that the tool failed, in line 1"),
        (
            "echo a.py:1: E1 x; echo 'Traceback (most recent call last):' >&2; exit 1",
            "crashed",
            'failed, in line 1: "Traceback',
        ),
        ("echo a.py:1: E1 x >&2", "no_output", 'Make "{stderr}" an output'),
        ("echo; echo something else", "no_output", 'in line 2: "something else". Text is read as'),
    ],
)
def test_a_tool_that_failed_is_not_a_clean_one(sweep, script, status, reason):
    observed, _ = sweep(script, exit_codes=["0-1"])
    assert (observed.status, observed.runs[0].outputs) == (status, ())
    assert reason in observed.reason


def test_facts_are_compared_byte_for_byte_until_a_key_asks_for_parsing(sweep):
    fact = json.dumps({"type": "f", "at": {"file": "./a.py"}, "time": "@", "calls": ["g"]})
    script = f"echo '{fact}' | sed s/@/{RUN}/"
    table = {"file": "{stdout}", "kind": "type", "path": "at.file"}
    observed, workspace = sweep(script, {"facts": table})
    output = observed.runs[0].outputs[0]
    assert (observed.status, output.parsed) == ("drift", None)
    assert readable(workspace.build.summary(), observed.runs[0]) == (output, FactLayout(**table))
    observed, workspace = sweep(script, {"facts": table | {"ignore": ["time"]}})
    assert observed.status == "ok"
    assert read(observed, workspace, dict) == [
        {"kind": "f", "file": "a.py", "type": "f", "at": {}, "calls": ["g"]}
    ]


def test_an_empty_list_of_facts_is_no_output(sweep):
    observed, _ = sweep("echo []", {"facts": {"file": "{stdout}", "format": "json"}})
    assert observed.status == "no_output"


def test_a_formatter_gives_the_files_that_it_changed_and_no_cache(sweep):
    script = (
        f"mkdir -p .tool out; echo {RUN} | tee .tool/x out/x out/CACHEDIR.TAG; "
        "printf 'ONE\\n' > a.py; printf 'caf\\350\\n' > b.py; echo > new.py"
    )
    observed, workspace = sweep(script, {}, outputs=["{tree}"])
    assert observed.status == "ok"
    assert read(observed, workspace, RewrittenFile) == [
        RewrittenFile(file="a.py", before="one\ntwo\nthree\n", after="ONE\n"),
        RewrittenFile(file="b.py", before=f"café\n{NOT_UTF8}", after=f"cafè\n{NOT_UTF8}"),
        RewrittenFile(file="new.py", before=None, after="\n"),
    ]
    assert observed.counted[observed.runs[0].outputs[0].sha256] == {"(none)": {"rewritten": 3}}


def test_a_formatter_may_change_nothing_but_may_not_fail_at_that(sweep):
    assert sweep("true", {}, outputs=["{tree}"])[0].status == "ok"
    assert sweep("exit 1", {}, outputs=["{tree}"], exit_codes=[0, 1])[0].status == "crashed"


def test_a_formatter_that_changes_more_when_warm_drifts(sweep):
    script = f"[ {RUN} = 1 ] || printf 'one\\nTWO\\nthree\\n' > a.py"
    observed, _ = sweep(script, {}, outputs=["{tree}"])
    (drift,) = observed.drift
    assert observed.reason == "a second run changes what the first had formatted ({tree})"
    assert (drift.removed_lines, drift.added_lines) == (("a.py:2: two",), ("a.py:2: TWO",))
