"""No name in a repository drives a terminal or forges a command in a CI log, in any command."""

import ast
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import anyio
import pytest
from mcp import Client, StdioServerParameters

import thrice.extractor
from tests.extractor.support import write
from thrice.extractor.commands import COMMANDS

CONTROLS = "\x1b[31m\x07\x7f\x9b\x85\u2028\u2029\u202e\u2066\r\nFORGED"
NAMES = ("::error::x", "\u3000 ::error::x", "a##[error]x", f"a{CONTROLS}\n::error::x")
PROVIDER = "import sys; sys.exit('##[error]x\\x1b')"


def faults(text: str) -> list[str]:
    return [
        line
        for line in text.split("\n")
        if not line.isprintable() or line.lstrip().startswith(("::", "FORGED")) or "##[" in line
    ]


def sources(name: str) -> dict[str, str]:
    quoted = json.dumps(name)
    return {
        f"{name}/a.js": "import './b.js';\nexport function run() {}\nexport function twice() {}\n",
        f"{name}/b.js": "import { run } from './a.js';\nrun();\nexport function twice() {}\n",
        f"{name}/app.py": (
            "import flask, requests\napp = flask.Flask('a')\n@app.get('/go')\n"
            "def go(): requests.get('http://other/\x1b[31m##[error]')\n"
        ),
        f"{name}/manage.py": "import django\n",
        f"{name}/shop/models.py": "from django.db import models\nfrom . import views\n",
        f"{name}/shop/views.py": "import django\n",
        f"{name}/shop/urls.py": "import django\n",
        "cluster.toml": f"version = 1\n[[service]]\nrepo = '.'\nname = {quoted}\n",
    }


def config(name: str) -> str:
    name = name if name.isprintable() else NAMES[0]  # The config refuses control characters.
    return (
        "version = 1\n[[component]]\nname = 'all'\npaths = ['**/b.js']\n[[rule]]\n"
        f"name = {json.dumps(name)}\nfrom = ['all']\nallow_only = []\nreason = {json.dumps(name)}\n"
    )


def graph(repo: Path, *arguments: str) -> subprocess.CompletedProcess[bytes]:
    command = [sys.executable, "-m", "thrice.extractor", *arguments]
    return subprocess.run(command, cwd=repo, input=b"", capture_output=True)


@pytest.mark.parametrize("name", NAMES, ids=range(len(NAMES)))
def test_no_command_prints_a_name_as_it_is(tmp_path: Path, name: str) -> None:
    repo, seen, found = write(tmp_path, {"z.py": ""}), set(), {}

    def run(code: int, *arguments: str) -> None:
        done = graph(repo, *arguments)
        text = (done.stdout + done.stderr).decode()
        assert done.returncode == code, (arguments, text)
        if arguments[0] == "hook" and done.stdout != b"{}\n":
            answer = json.loads(done.stdout)
            text += answer.get("reason", "") + answer.get("systemMessage", "")
        seen.add(arguments[0])
        found[arguments] = faults(text)

    run(0, "baseline", "pin", ".")
    run(0, "history", "record")
    run(0, "hook", "start")
    write(repo, sources(name) | {"thrice-graph.toml": config(name)})
    run(0, "index", ".", "--json")
    run(1, "check", ".", "--fail-on=cycles")
    run(1, "check", ".", "--fail-on=cycles", "--json")
    run(0, "hook", "stop")
    for query in ("references", "impact", "rename-plan", "plan"):
        run(0, query, "run")
    run(2, "references", "twice")
    run(0, "arch", ".")
    run(0, "routes", ".")
    run(0, "endpoint", "GET", "/go")
    run(0, "coverage", "cluster.toml")
    run(1, "constraints")
    run(0, "history", "record")
    run(0, "history", "diff", "1")
    run(0, "history", "first", "symbol")
    write(repo, {f"{name}/rules.md": f"{name}\n", "p.diff": f"--- a/{name}\n+++ b/{name}\n"})
    (repo / "AGENTS.md").symlink_to(f"{name}/rules.md")
    run(0, "install")
    run(0, "install", "--yes")
    run(0, "uninstall")
    run(2, "plan", "--patch=p.diff")
    run(2, "index", f"{name}/\udcff", "--json")
    run(2, "serve", f"--repo={name}/absent")
    run(2, "index", ".", name)
    provider = f"[[provider]]\nname = 'p'\ncommand = {json.dumps([sys.executable, '-c', PROVIDER])}"
    write(repo, {f"{name}/x.intent.md": "", "thrice-graph.toml": config(name) + provider})
    run(1, "constraints", "lint")
    run(2, "baseline", "pin", ".", "--allow-providers")
    assert seen == set(COMMANDS)
    assert {arguments: lines for arguments, lines in found.items() if lines} == {}


def test_text_spells_a_name_out_and_json_keeps_it(tmp_path: Path) -> None:
    name = "::é\n\x1b\x7f\u202e\U000e0001##[x]"
    write(tmp_path, {f"{name}/a.py": "def run(): ...\n"})
    first = graph(tmp_path, "references", "run").stdout.decode().split("\n")[0]
    assert first == r"\x3a:é\n\x1b\x7f\u202e\U000e0001##\x5bx]/a.py:run (function, line 1)"
    printed = graph(tmp_path, "references", "run", "--json").stdout.decode()
    assert (json.loads(printed)["symbol"]["file"], faults(printed)) == (f"{name}/a.py", [])


def test_no_tool_of_the_server_returns_a_name_as_it_is(tmp_path: Path) -> None:
    graph(tmp_path, "baseline", "pin", ".")
    write(tmp_path, sources(NAMES[0]) | sources(NAMES[-1]))
    command = ["-m", "thrice.extractor", "serve", "--repo", str(tmp_path)]
    server = StdioServerParameters(command=sys.executable, args=command, env=dict(os.environ))
    symbol = {"symbol": f"{NAMES[-1]}/a.js:run"}
    calls = [(it, symbol) for it in ("references", "impact", "rename_plan")]
    calls += [("references", {"symbol": "twice"}), ("routes", {}), ("check", {})]

    async def converse() -> list[str]:
        async with Client(server) as client:
            return [(await client.call_tool(*it)).content[0].text for it in calls]

    texts = anyio.run(converse)
    assert [("FORGED" in it, faults(it)) for it in texts] == [(True, [])] * len(calls)


def test_only_the_console_prints() -> None:
    top = Path(thrice.extractor.__file__).parent
    writes = r"print|sys\.std(out|err)\.(buffer|write)|traceback\.print_\w+|warnings\.warn"
    printing = {
        path.name
        for path in top.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Name | ast.Attribute) and re.fullmatch(writes, ast.unparse(node))
    }
    assert printing == {"console.py"}
