"""Each way to break a contract, in a process sandbox and without Ray."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.corpora import corpus_of
from tests.support.machine import write
from tests.support.subjects import recipe_of
from tests.support.sweeps import plan_for
from thrice.checks.contracts import ContractsCheck
from thrice.checks.contracts.files import Contracts
from thrice.checks.contracts.grader import CACHE_CASE
from thrice.checks.contracts.view import junit_xml
from thrice.cluster.options import Options
from thrice.corpus.files import load_corpus
from thrice.corpus.groups import Group
from thrice.corpus.sources import open_source, pinned
from thrice.images.on_host import build_on_host
from thrice.jobs.agent.watch import compare
from thrice.jobs.job import run_job
from thrice.jobs.spec import JobSpec, Result, Side
from thrice.results.records.job import JobRecord
from thrice.results.records.sweep import Sweep

SUBJECT = "name = 'sh'\nindex = { command = ['true'], outputs = ['x'] }\nheap.probe = 'none'"
STRAY = ", which may_change does not allow"
# Each case's one step, and what is then said of it.
BROKEN = {
    "exit": (
        {"shell": "echo noise; printf 'no \\033[2Jluck' >&2; exit 4", "exit": [0, 1]},
        ["it exited with 4, not 0 or 1. Its stderr ends:\n  | no \\x1b[2Jluck"],
    ),
    "signal": ({"shell": "kill -TERM $$"}, ["it was ended by signal 15, not 0"]),
    "equals": (
        {"shell": "printf 'a\\nc'", "stdout": {"equals": "a\nb\n"}},
        ["stdout differs:\n  | --- expected\n  | +++ got\n  |  a\n  | -b\n  | +c (no newline)"],
    ),
    "phrases": (
        {"shell": "echo one", "stdout": {"has": "two", "lacks": "one", "matches": "^n"}},
        [
            'stdout lacks "two" and should not have "one" and does not match /^n/. '
            "It reads:\n  | one"
        ],
    ),
    "late phrase": (
        {"shell": "printf '%300000s' x; printf %300000s", "stdout": {"lacks": "x"}},
        [f'stdout should not have "x". It reads:\n  | {" " * 300}...'],
    ),
    "json": (
        {"shell": """echo '{"a": 1}'""", "stdout": {"json": {"a": True, "b": [], "a > `0`": True}}},
        ["stdout: a is 1, not true", "stdout: b is null, not []"],
    ),
    "not json": (
        {"shell": "echo 1 2", "stdout": {"json": {"@": 1}}},
        ["stdout is not one JSON document. It reads:\n  | 1 2"],
    ),
    "files": (
        {
            "shell": "echo >b.txt; ln -s a.txt link",
            "may_change": "*",
            "file": {
                "gone": {},
                "c.txt": {"exists": False},
                "a.txt": {"changed": True},
                "b.txt": {"changed": False},
                "link": {"has": "a one"},
            },
        },
        [
            "gone does not exist",
            "c.txt exists, and should not",
            "a.txt did not change",
            "b.txt changed, and should not have",
            "link was refused: it is a link, or lies below one",
        ],
    ),
    "strays": (
        {
            "shell": "touch ../x a.txt ~/y; chmod +x b.txt; mkdir -p d/e; mkfifo ok.log",
            "may_change": "**/*.log",
        },
        [
            f"it created {{home}}/y{STRAY}",
            f"it wrote a.txt again with the same bytes{STRAY}",
            f"it changed the permissions of b.txt{STRAY}",
            f"it created d/e{STRAY}",
            f"it created ../x{STRAY}",
        ],
    ),
    "many strays": (
        {"shell": "rm *.txt"},
        [*(f"it removed {it}.txt{STRAY}" for it in "abcdefghij"), "it made 2 more such changes"],
    ),
    "one of two": (
        {"shell": "mkdir lock 2>&-", "at_once": 2, "may_change": "lock", "exit": 9},
        None,
    ),
    "flood": ({"shell": "head -c 99000000 /dev/zero; sleep 60"}, ["it printed over 64.0 MiB"]),
}
NOT_SET_UP = {
    "setup": ({"setup": "echo why >&2; false", "shell": "true"}, "its setup exited with 1: why"),
    "blocked": (
        {"files": {"a.txt/b": ""}, "shell": "true"},
        "a.txt/b cannot be written: File exists",
    ),
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("contracts"), {"sh.toml": SUBJECT})
    repo = pinned(load_corpus(corpus_of(folder, ["one"])).repos[0])
    with build_on_host(recipe_of(str(folder / "sh.toml"), folder), print) as build:

        def run(steps):
            with open_source(repo, {}) as source:
                cases = [{"name": name, "step": [step]} for name, step in steps.items()]
                contracts = (
                    Contracts(case=cases, env={"CACHED": str(source.tar)}) if cases else None
                )
            checks, said = ContractsCheck(contracts=contracts), []
            spec = JobSpec(
                group=Group(name="one", repos=(repo,)),
                sides=(Side(sweep_id="contracts", build=build),),
                label="one",
                task=checks,
                invocation=Options(memory=1 << 29, timeout=100).invocation(),
                mirrors={},
            )
            with ThreadPoolExecutor(1) as pool:  # a job pins its thread to a core
                pool.submit(run_job, spec, None, said.append).result()
            (sent,) = [it.record for it in said if isinstance(it, Result)]
            record = JobRecord.decode(sent.encode(), "the record")
            plan = plan_for([record]).model_copy(update={"checks": checks.choice()})
            return Sweep(plan=plan, records=(record,))

        yield run


def graded(sweep):
    return ContractsCheck.of(sweep.plan.checks).grade(sweep.records[0], sweep.plan)


def as_junit(sweep):
    return junit_xml(sweep, ContractsCheck.of(sweep.plan.checks).contracts)


@pytest.fixture(scope="module")
def broken(run):
    return run({name: step for name, (step, _) in (BROKEN | NOT_SET_UP).items()})


def test_each_broken_promise_is_named(broken):
    grade = graded(broken)
    found = {it.name: (it.verdict, list(it.differences)) for it in grade.cases}
    verdict, either_order = found.pop("one of two")
    assert (verdict, sorted(it.partition(": ")[2] for it in either_order)) == (
        "fail",
        ["it exited with 0, not 9", "it exited with 1, not 9"],
    )
    assert found == {
        **{name: ("fail", said) for name, (_, said) in BROKEN.items() if said},
        **{name: ("error", [said]) for name, (_, said) in NOT_SET_UP.items()},
        CACHE_CASE: ("pass", []),
    }
    assert (grade.verdict, grade.reason) == ("fail", "12 of 15 cases failed")


def test_junit_has_each_case_and_the_totals(broken):
    root = ElementTree.fromstring(as_junit(broken))
    totals = {"tests": "15", "failures": "12", "errors": "2", "skipped": "0"}
    assert root.attrib == {"name": "contracts of tool", **totals}
    assert {key: root[0].get(key) for key in totals} == totals
    failure = root.find(".//testcase[@name='signal'][@classname='tool.one']/failure")
    said = "it was ended by signal 15, not 0"
    assert (failure.get("message"), failure.text) == (said, f"step 1: kill -TERM $$\n{said}")


def test_a_subject_without_contracts_is_unsupported_and_skipped(run):
    sweep = run({})
    (skipped,) = ElementTree.fromstring(as_junit(sweep)).findall(".//skipped")
    assert graded(sweep).verdict == "unsupported"
    assert skipped.get("message") == 'the subject file has no contracts = "FILE"'


@pytest.mark.parametrize(
    ("script", "end"),
    [
        ('echo >>"$CACHED"', "and now has sha256"),
        ('cp "$CACHED" "$CACHED.new"; mv "$CACHED.new" "$CACHED"', "and was removed or replaced"),
    ],
)
def test_a_change_to_the_cached_source_fails(run, script, end):
    grade = graded(run({"reaches out": {"shell": script}}))
    assert [(it.name, it.verdict) for it in grade.cases] == [
        ("reaches out", "pass"),
        (CACHE_CASE, "fail"),
    ]
    assert grade.verdict == "fail" and end in grade.cases[1].differences[0]


def test_a_read_only_tree_that_could_be_written_to_is_no_pass(run):
    refused = {"shell": "! touch a", "read_only": True}
    grade = graded(run({"read-only": refused, "other": {"run": [sys.executable, "-Sc", ""]}}))
    expected = ("pass", "pass") if os.getuid() else ("partial", "unsupported")
    assert (grade.verdict, grade.cases[0].verdict) == expected


STATES = st.dictionaries(
    st.sampled_from(["/a", "/b", "/c"]),
    st.tuples(st.sampled_from("xy"), st.sampled_from([0o644, 0o755]), st.booleans()),
)


@given(STATES, STATES)
def test_every_difference_between_two_surveys_is_a_change(before, after):
    differing = sorted(it for it in before | after if before.get(it) != after.get(it))
    assert [path for path, _ in compare(before, after)] == differing
