"""The shell steps of the manual's workflow, run as GitHub runs them, on a stand-in pull request."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from tests.support.inside import thrice_inside
from tests.support.machine import ROOT, THRICE, commit, git, lacking, write

(WORKFLOW,) = re.findall(
    r"```yaml\n(.*?)```", (ROOT / "docs/guides/pull-request.md").read_text(), re.S
)
TOOL = """\
import json
for kind in {}:
    print(json.dumps({{"kind": kind, "language": "python"}}))
"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A tool that `thrice init` has set up, with empty stand-ins for its repositories."""
    folder = write(tmp_path / "project", {"src/routes/find.py": TOOL.format(["symbol", "route"])})
    repos = [write(tmp_path / name, {"a.py": ""}) for name in ("flask", "requests")]
    monkeypatch.chdir(folder)
    done = thrice_inside(
        "init",
        "--no-try",
        "--facts",
        "--script=src/routes/find.py",
        *(f"--repo={it}" for it in repos),
    )
    assert done.returncode == 0
    commit(folder, {})
    return folder


def run_workflow(project, changes):
    """The exit code of each shell step, and the summary page."""
    git(project, "checkout", "--quiet", "-b", "change")
    commit(project, changes)
    git(project, "checkout", "--quiet", "-")
    git(project, "merge", "--quiet", "--no-ff", "--no-edit", "--no-gpg-sign", "change")
    runner = write(project.with_name("runner"), {"env": "", "summary": ""})
    git(runner, "clone", "--quiet", "--depth=2", project.as_uri(), "work")
    environment = {
        **os.environ,
        "PATH": f"{Path(THRICE).parent}:{os.environ['PATH']}",
        "GITHUB_ENV": str(runner / "env"),
        "GITHUB_STEP_SUMMARY": str(runner / "summary"),
        # In place of the URL. It is installed already, so pip needs no index.
        "PACKAGE": "thrice",
        "PIP_NO_INDEX": "1",
        "THRICE_SANDBOX": "process",
        "THRICE_STORE": str(runner / "store"),
    }
    codes = []
    for step in yaml.safe_load(WORKFLOW)["jobs"]["diff"]["steps"]:
        if "run" in step:
            handed_on = dict(it.split("=", 1) for it in (runner / "env").read_text().splitlines())
            shell = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
            done = subprocess.run(shell, cwd=runner / "work", env=environment | handed_on)
            codes.append(done.returncode)
    return codes, (runner / "summary").read_text()


def test_a_change_that_loses_facts_fails_on_its_own_repositories(project):
    codes, summary = run_workflow(project, {"src/routes/find.py": TOOL.format(["symbol"])})
    assert codes == [0, 0, 1]
    assert ("| route | 0 | 1 | 0 | 1 |" in summary, "requests" in summary) == (True, False), summary


def test_a_change_to_the_docs_runs_nothing(project):
    said = "No repository is affected, so thrice did not run.\n"
    assert run_workflow(project, {"docs/a b.txt": "", "README.md": ""}) == ([0, 0, 0], said)


def test_it_uses_nothing_that_a_forks_pull_request_lacks():
    assert re.findall(r"\$\{\{ *(.*?) *\}\}", WORKFLOW) == ["hashFiles('corpus.toml')"]


def test_actionlint_passes_it():
    path = f"{ROOT / 'build/actionlint/bin'}:{os.environ['PATH']}"
    program = shutil.which("actionlint", path=path) or lacking("actionlint is not installed.")
    done = subprocess.run(
        [program, "-"], input=WORKFLOW, env={"PATH": path}, capture_output=True, text=True
    )
    assert (done.returncode, done.stdout) == (0, "")
