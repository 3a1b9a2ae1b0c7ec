"""thrice works where it is installed, with no checkout in reach."""

import json
import os
import subprocess
import sys
import sysconfig

import pytest

from tests.support.machine import ROOT, commit, git, write

TOOL = "for line in range({}): print(f'a.py:{{line + 1}}: X1 found')\n"
SUBJECT = """\
name = "lint"
files = ["lint.py"]
index = { command = ["python3", "{subject}/lint.py"], outputs = ["{stdout}"] }
diagnostics = { file = "{stdout}" }
"""


def install(origin, folder):
    """Into a new environment, which borrows only the dependencies from that of the tests."""
    names = git(ROOT, "ls-files", ":!tests", ":!docs").splitlines()
    commit(source := folder / "source", {name: (ROOT / name).read_bytes() for name in names})
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder / "venv"], check=True)
    pip = [sys.executable, "-m", "pip", "--quiet", "--python", folder / "venv/bin/python"]
    package = f"git+{source.as_uri()}"
    if origin == "wheel":
        subprocess.run([*pip, "wheel", "--no-deps", "-w", folder, source], check=True)
        (package,) = folder.glob("*.whl")
    subprocess.run([*pip, "install", "--no-deps", package], check=True)
    source.rename(folder / "gone")
    (packages,) = folder.glob("venv/lib/*/site-packages")
    write(packages, {"dependencies.pth": sysconfig.get_path("purelib")})
    return folder / "venv/bin/thrice"


@pytest.mark.docs
@pytest.mark.parametrize("origin", ["wheel", pytest.param("git", marks=pytest.mark.thorough)])
def test_sweep_and_diff_run(origin, engine, store, tmp_path):
    program = install(origin, tmp_path)
    corpus = '[[repo]]\nname = "a"\npath = "repo"\n'
    files = {"lint.toml": SUBJECT, "corpus.toml": corpus, "repo/a.py": "def f(): f()\n"}
    commit(work := tmp_path / "work", files | {"lint.py": TOOL.format(1)})
    write(work, {"lint.py": TOOL.format(2)})

    def run(*words):
        command = [program, *words, "--corpus", "corpus.toml", "--json"]
        environment = {name: it for name, it in os.environ.items() if name != "PYTHONPATH"}
        done = subprocess.run(command, cwd=work, env=environment, stdout=subprocess.PIPE)
        return done.returncode, json.loads(done.stdout)["repos"][0]

    code, swept = run("sweep")
    assert (code, swept["status"]) == (0, "ok")
    code, compared = run("diff", "lint.toml@HEAD", "lint.toml")
    assert (code, compared["added"], compared["removed"]) == (1, 1, 0)
