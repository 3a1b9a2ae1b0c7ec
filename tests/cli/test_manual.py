"""The commands of the pages for look-up, run as they are typed. The guides have their own tests.

The ordinary tests run those that start no job. `make test-docs` runs them all.
"""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support import manual
from tests.support.guides import GUIDES
from tests.support.inside import thrice_inside
from tests.support.machine import ROOT, THRICE, write
from thrice.corpus import files
from thrice.results.store.sweeps import open_store

LINES = {
    str(page.relative_to(ROOT)): manual.lines_of(page)
    for page in manual.PAGES
    if page not in GUIDES and page.name != "commands.md"
}
GRAPH = str(Path(THRICE).with_name("thrice-graph"))
NO_JOBS = {"list", "show", "logs", "verify", "archive", "ceilings", "compare", "report"}

# A pattern for the page and the line, and why such a line is not run.
LEFT_OUT = {
    r"docs/reference/clusters\.md: ": "It needs a cluster. `make test-cluster` has one.",
    r".*: thrice variance": "It calls a paid model, or an agent that does.",
}


def is_left_out(page, line):
    return any(re.match(pattern, f"{page}: {line.text}") for pattern in LEFT_OUT)


def is_quick(line):
    program, command, *_ = line.words
    return program == "thrice-graph" or (command in NO_JOBS and "s3://" not in line.text)


def pages_with(wanted):
    chosen = {
        page: [line for line in lines if not is_left_out(page, line)]
        for page, lines in LINES.items()
    }
    return [pytest.param(it, id=page) for page, it in chosen.items() if any(map(wanted, it))]


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    shipped = manual.write_shipped(tmp_path_factory.mktemp("shipped"))
    project = manual.write_project(tmp_path_factory.mktemp("project"), shipped)
    manual.store_sweeps(open_store(project / "store"))
    pin = ("ceilings", "pin", "latest", "--file", project / "ceilings.toml")
    assert thrice_inside(*pin, "--store", project / "store").returncode == 0
    for repo in (project, project / "requests"):
        assert graph("baseline", "pin", repo).returncode == 0
    return shipped, project


@pytest.fixture
def here(prepared, tmp_path, monkeypatch):
    shipped, project = prepared
    monkeypatch.chdir(shutil.copytree(project, tmp_path / "project"))
    monkeypatch.setattr(files, "SHIPPED", shipped)
    monkeypatch.setattr("thrice.checks.arch.SHIPPED", shipped / "architecture.toml")
    monkeypatch.setattr("thrice.checks.coverage.SHIPPED", shipped / "clusters.toml")
    for name, value in {"STORE": tmp_path / "project/store", "GAP": 0, "ROUNDS": 2}.items():
        monkeypatch.setenv(f"THRICE_{name}", str(value))
    monkeypatch.setenv("THRICE_MIRROR", f"https://github.com/={shipped}/forge/{{name}}")


def graph(*words):
    return subprocess.run([GRAPH, *words], input="", capture_output=True, text=True)


def run_all(lines):
    """Each may give any verdict on the stand-ins, but must be understood and do its work."""
    problems = []
    for line in lines:
        program, *words = line.words
        run = graph if program == "thrice-graph" else thrice_inside
        with pytest.MonkeyPatch.context() as patch:
            for name, value in line.environment.items():
                patch.setenv(name, value)
            done = run(*words)
        if done.returncode not in (0, 1, 3) or "Traceback" in done.stderr:
            problems.append(f"{line.text}\n{done.stdout[-1000:]}{done.stderr[-1000:]}")
        if line.optional_flags:
            said = run(*words, "--help").stdout
            problems += [f"{line.text}\nno {it}" for it in line.optional_flags if it not in said]
    assert not problems, "\n\n".join(problems)


@pytest.mark.parametrize("lines", pages_with(is_quick))
def test_the_commands_that_start_no_job_work(here, lines):
    run_all(filter(is_quick, lines))


@pytest.mark.docs
@pytest.mark.thorough
@pytest.mark.parametrize("lines", pages_with(lambda line: not is_quick(line)))
def test_all_commands_work(here, lines, engine, s3, ray_starts):
    if not any(it["Name"] == "bucket" for it in s3.client.list_buckets()["Buckets"]):
        s3.client.create_bucket(Bucket="bucket")
        assert thrice_inside("archive", "latest", "s3://bucket/thrice").returncode == 0
    write(Path.cwd(), manual.OWN_FILES.get(lines[0].page.name, {}))
    run_all(lines)


def test_each_reason_to_leave_a_line_out_is_needed():
    named = [f"{page}: {line.text}" for page, lines in LINES.items() for line in lines]
    assert [it for it in LEFT_OUT if not any(re.match(it, line) for line in named)] == []


def test_a_synopsis_is_run_with_what_it_requires(tmp_path):
    text = (
        "thrice is a tool.\n\n    $ A=b thrice-graph hook start|stop REPO [--x N]... > out\n"
        "      [--json]\n\n```sh\nthrice list # all\n```\n\n```yaml\n    thrice show\n```\n"
    )
    (page := tmp_path / "page.md").write_text(text)
    assert [(it.environment, it.words, it.optional_flags) for it in manual.lines_of(page)] == [
        ({"A": "b"}, ["thrice-graph", "hook", "start", "requests"], ["--x", "--json"]),
        ({}, ["thrice", "list"], []),
    ]
