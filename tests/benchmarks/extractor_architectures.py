"""How often `thrice-graph` and Enola name the architecture that an application states."""

import json
import os
import re
import subprocess
import sys
import tarfile
import tomllib
from hashlib import sha256
from pathlib import Path

from tests.benchmarks.sources import mirrors
from thrice.corpus.files import Repo
from thrice.corpus.sources import open_source

KEY = tomllib.loads(Path(__file__).with_name("architectures.toml").read_text())
_ENOLA = tomllib.loads((Path(__file__).parents[2] / "images/subjects/enola.toml").read_text())


def halves():
    """The rows that rules may be written on, and those that are set aside."""
    rows = sorted(
        KEY["row"],
        key=lambda it: (it["group"], sha256(f"{KEY['seed']} {it['repo']}".encode()).digest()),
    )
    return rows[0::2], rows[1::2]


def is_right(row, labels):
    accepted = set(row["accept"])
    if not accepted:
        return not labels
    return bool(accepted & labels) and labels <= accepted | set(KEY["not_graded"])


def unpack(row, folder):
    name = row["repo"].replace("/", "-")
    repo = Repo(name=name, git=f"https://github.com/{row['repo']}", commit=row["commit"])
    with open_source(repo, mirrors()) as source, tarfile.open(source.tar) as tar:
        tar.extractall(folder / name, [it for it in tar if it.isfile()], filter="data")
    return folder / name


def ask_graph(repo):
    command = [sys.executable, "-m", "thrice.extractor", "arch", repo, "--json"]
    answer = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    return {it["pattern"] for it in answer["architectures"]}


def install_enola(folder):
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    wanted = [it.format(version=_ENOLA["version"]) for it in _ENOLA["pip"]]
    subprocess.run([folder / "bin/pip", "install", "--quiet", *wanted], check=True)
    return folder


def ask_enola(home, repo):
    environment = {**os.environ, **_ENOLA["env"], "HOME": str(home)}
    command = [home / "bin/enola", "--generate", repo]
    subprocess.run(command, cwd=home, env=environment, capture_output=True, check=True)
    question = _ENOLA["architecture"]
    titles = (it["title"] for it in json.loads((repo / question["file"]).read_text()) or ())
    return {found[1] for it in titles if (found := re.search(question["named"]["match"], it))}


def _score(rows, folder):
    enola = install_enola(folder / "enola")
    wrong = {"graph": [], "Enola": []}
    for row in rows:
        repo = unpack(row, folder)
        for tool, labels in (("graph", ask_graph(repo)), ("Enola", ask_enola(enola, repo))):
            if not is_right(row, labels):
                wrong[tool].append(row)
                yield f"{tool} on {row['repo']}", " and ".join(sorted(labels)) or "nothing", None
    applications = sum(bool(it["accept"]) for it in rows)
    missed = {tool: sum(bool(it["accept"]) for it in wrong[tool]) for tool in wrong}
    yield "applications", applications, None
    yield "libraries", len(rows) - applications, None
    yield "applications that graph gets wrong", missed["graph"], int(0.15 * applications)
    yield "applications that Enola gets wrong", missed["Enola"], None
    yield "libraries that graph names", len(wrong["graph"]) - missed["graph"], 0
    yield "libraries that Enola names", len(wrong["Enola"]) - missed["Enola"], None
    yield "graph's wrong applications less Enola's", missed["graph"] - missed["Enola"], -1


def in_view(folder):
    return _score(halves()[0], folder)


def set_aside(folder):
    return _score(halves()[1], folder)
