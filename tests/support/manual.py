"""The manual's command lines, and a folder that holds stand-ins for all that they name."""

import re
import shlex
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from tests.support.expectations import cluster, row, service
from tests.support.machine import ROOT, commit, git, write
from tests.support.sweeps import job, plan_for
from thrice.results.store.sweeps import plan_key, record_key

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]

_COMMAND = re.compile(r"(?:\$ )?((?:[A-Z_]+=\S+ )*thrice(?:-graph)? +[a-z-].*(?:\n +\[.*)*)")
_CODE = re.compile(r"^```(\w*)\n(.*?)^```|((?:^ {4}[^\n]*\n)+)", re.M | re.S)
# Set off from a synopsis by a run of spaces.
_REMARK = re.compile(r" {2,}[a-z]+ .*")
# For the capitals in a synopsis.
_VALUES = {
    "REPO": "requests",
    "SYMBOL": "Session.send",
    "CLUSTER_FILE": "cluster.toml",
    "PATH": "domain/cart.py",
    "FILE": "change.patch",
    "METHOD": "GET",
    "URL": "/items/7",
    "A": "latest",
    "WORD": "sessions.py",
}


@dataclass(frozen=True)
class Documented:
    page: Path
    text: str

    @property
    def _required(self):
        """Without what a synopsis marks as optional, and with the first of each choice."""
        text = re.sub(r"\[([A-Z]+)\|[A-Z| .]+\]", r"\1", self.text)
        words = shlex.split(re.sub(r" \[[^]]*\]| ?\.\.\.", "", text), comments=True)
        words = takewhile(lambda word: word not in (">", ">>", "|"), words)
        return [re.sub(r"^([\w-]+)(\|[\w-]+)+$", r"\1", word) for word in words]

    @property
    def environment(self):
        return dict(it.split("=", 1) for it in takewhile(lambda it: "=" in it, self._required))

    @property
    def words(self):
        return [_VALUES.get(word, word) for word in self._required[len(self.environment) :]]

    @property
    def optional_flags(self):
        return re.findall(r"\[(--[\w-]+)", self.text)


def lines_of(page):
    """Those in indented and in shell blocks, in order."""
    blocks = (
        indented or fenced
        for language, fenced, indented in _CODE.findall(page.read_text().replace("\\\n", ""))
        if language in ("", "sh", "bash", "console")
    )
    return [
        Documented(page, " ".join(_REMARK.sub("", found).split()))
        for block in blocks
        for found in re.findall(rf"^ *{_COMMAND.pattern}", block, re.M)
    ]


_FLASK = 'from flask import Flask\napp = Flask("a")\n@app.get("/items/<id>")\ndef item(id): ...\n'
_SESSIONS = """\
class Session:
    def send(self): ...
    def request(self):
        return self.send()
"""
_CONSTRAINTS = """\
version = 1
component = [{ name = "web", paths = ["web"] }, { name = "domain", paths = ["domain"] }]
rule = [{ name = "inward", layers = ["web", "domain"], reason = "It runs without a server." }]
"""
_REPO = {
    "sessions.py": _SESSIONS,
    "domain/cart.py": "def total(): ...\n",
    "web/views.py": "from domain.cart import total\n" + _FLASK,
    "thrice-graph.toml": _CONSTRAINTS,
    "AGENTS.md": "# Rules\n",
    # Enough of Django for an architecture to be named.
    "manage.py": "import django\n",
    "users/__init__.py": "",
    "users/models.py": "from django.db import models\n",
    "users/views.py": "from django import http\nfrom users import models\ndef everyone(r): ...\n",
    "users/urls.py": "from django.urls import path\nfrom users import views\n"
    "urlpatterns = [path('all/', views.everyone)]\n",
}
# For a page on which a name means something else.
OWN_FILES = {
    "contracts.md": {"mine.toml": '[[case]]\nname = "a new cycle"\nstep = [{ run = ["true"] }]\n'}
}
# As the manual's first subject file describes it.
_TOOL = """\
import json, pathlib, sys
out = pathlib.Path(sys.argv[1], ".mytool")
kinds = {kinds} + ["extra"] * ({drifts} and out.exists())
out.mkdir(exist_ok=True)
(out / "facts.jsonl").write_text("".join(json.dumps({{"kind": it}}) + "\\n" for it in kinds))
"""
_PATCH = "--- /dev/null\n+++ b/new.py\n@@ -0,0 +1 @@\n+import sessions\n"
_CLUSTER = cluster(
    "petclinic", service("one", "isolated", "requests"), service("two", "isolated", "flask")
)
_ROWS = row("flask", expect="nothing") + row("lobsters", expect="nothing")


def _corpus(folder, *names):
    return "".join(f'[[repo]]\nname = "{it}"\npath = "{folder}/stand-in"\n' for it in names)


def write_shipped(folder):
    """In place of the shipped corpora and expectations, under the names that the manual uses."""
    write(folder / "stand-in", _REPO)
    commit(folder / "forge/flask", _REPO)
    git(folder / "forge/flask", "tag", "--no-sign", "3.1.2")
    files = {
        "quick.toml": _corpus(folder, "requests", "flask", "jupyterlab-git"),
        "tokens.toml": _corpus(folder, "requests"),
        "full.toml": _corpus(folder, "requests", "flask", "cobra", "lobsters", "spring-petclinic"),
        "architecture.toml": _ROWS,
        "clusters.toml": _CLUSTER,
    }
    return write(folder, files)


def write_project(folder, shipped):
    """A tool's repository with some history, and beside its files, those that examples name."""
    subjects = re.findall(
        r"```toml\n(.*?)```", (ROOT / "docs/reference/subjects.md").read_text(), re.S
    )
    files = {
        **_REPO,
        "mytool.toml": subjects[0],
        "corpus.toml": _corpus(shipped, "requests", "mine"),
        "mine.toml": _corpus(shipped, "flask", "lobsters"),
        "rows.toml": _ROWS,
        "clusters.toml": _CLUSTER,
        "cluster.toml": 'version = 1\nservice = [{ repo = "requests" }, { repo = "tutorial" }]\n',
        "accepted.toml": '[[accept]]\nkind = "route"\nreason = "Meant."\n',
        "change.patch": _PATCH,
        ".gitignore": "/requests\n/tutorial\n/lobsters\n/store\n",
    }
    history = (
        (["v1.2", "1.0", "1.1"], ["symbol", "route"], False),
        (["1.2", "1.3"], ["symbol", "route"], True),
        ([], ["symbol"], False),
    )
    for tags, kinds, drifts in history:
        commit(folder, files | {"tool.py": _TOOL.format(kinds=kinds, drifts=drifts)})
        for tag in tags:
            git(folder, "tag", "--no-sign", tag)
    git(folder, "branch", "-M", "main")
    for name in ("requests", "tutorial", "lobsters"):
        commit(folder / name, _REPO)
    return folder


def store_sweeps(store):
    """With the ids that the manual's examples abbreviate."""
    for hour in (10, 11, 12):
        record = job(store, "requests")
        plan = plan_for([record]).model_copy(update={"id": f"20260105-{hour}0000-0000000"})
        store.backend.create(plan_key(plan.id), plan.encode())
        store.backend.create(record_key(plan.id, record.name), record.encode())
        store.seal(plan.id)
