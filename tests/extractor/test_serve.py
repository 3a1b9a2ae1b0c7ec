"""`thrice-graph serve`, driven by the SDK's client, and the freshness of what it keeps."""

import json
import os
import sys
from pathlib import Path

import anyio
import pytest
from mcp import Client, StdioServerParameters

from tests.extractor.support import settle, write
from thrice.extractor.commands.cli import main
from thrice.extractor.commands.mcp import tools
from thrice.extractor.model.errors import GraphError
from thrice.extractor.sources import stamps

FILES = {
    "lib.py": "def run(): ...\n",
    "app.py": (
        "from flask import Flask\nfrom lib import run\napp = Flask('a')\n"
        "@app.get('/go')\ndef go(): run()\n"
    ),
    "sub/other.py": "",
    "hidden/.gitignore": "*\n",
    "hidden/user.py": "from lib import run\n",
}
WHOLE = "truncated=false over_budget=false cut_short=false unresolved=0"


@pytest.fixture
def repo(tmp_path: Path) -> Path:
    return write(tmp_path, FILES)


def test_a_client_drives_every_tool(repo: Path, capsys: pytest.CaptureFixture[str]) -> None:
    main(["serve", "--schemas"])
    schemas = json.loads(capsys.readouterr().out)
    command = ["-m", "thrice.extractor", "serve", "--repo", str(repo)]
    server = StdioServerParameters(command=sys.executable, args=command, env=dict(os.environ))
    head = "lib.py:run (function, line 1)\n"

    async def converse() -> None:
        async with Client(server) as client:

            async def call(name: str, **arguments: object) -> tuple[bool, str]:
                result = await client.call_tool(name, arguments)
                return result.is_error, result.content[0].text

            listed = (await client.list_tools()).tools
            assert [it.model_dump(by_alias=True, exclude_none=True) for it in listed] == schemas
            assert await call("references", symbol="nope") == (
                True,
                '"nope": no symbol has this name. Check the spelling, or give less of its path.',
            )
            assert await call("references", symbol="run") == (
                False,
                f"{head}app.py: 2 go:5\ntotal=2 shown=2 {WHOLE}",
            )
            assert await call("impact", symbol="run", depth=1) == (
                False,
                f"{head}distance 1 (2):\napp.py: 2 go:5\n"
                f"total=2 shown=2 {WHOLE} depth=1 beyond_depth=false",
            )
            assert await call("routes") == (False, "GET /go app.py:4 go\ntotal=1")
            failed, text = await call("check")
            assert (failed, "baseline pin" in text) == (True, True)

            main(["baseline", "pin", str(repo)])
            write(repo, {"lib.py": "def run(): ...\nimport app\nrun()\n"})
            assert await call("rename_plan", symbol="run") == (
                False,
                f"{head}app.py: 2 go:5\nlib.py: 3 run:1\n"
                f"total=4 shown=4 {WHOLE} mentions=0 mentions_shown=0",
            )
            capsys.readouterr()
            assert main(["check", str(repo), "--fail-on", "cycles"]) == 1
            printed = capsys.readouterr().out.rstrip()
            assert await call("check", fail_on=["cycles"]) == (False, printed)

    anyio.run(converse)


@pytest.mark.parametrize(
    ("name", "arguments", "error"),
    [
        ("grep", {}, '"grep" is not a tool. Choose from references, impact, rename_plan, routes'),
        ("references", {}, "references: Object missing required field `symbol`. Its arguments"),
        ("impact", {"symbol": "run", "depth": 0}, "impact: Expected `int` >= 1 - at `$.depth`."),
        ("routes", {"path": "/"}, "routes: Object contains unknown field `path`. Its arguments"),
        ("check", {"fail_on": ["all"]}, '"all" is not a policy. Choose from cycles'),
    ],
)
def test_a_bad_call_says_what_to_send(repo: Path, name: str, arguments: dict, error: str) -> None:
    with pytest.raises(GraphError) as raised:
        tools.call(str(repo), name, arguments)
    assert str(raised.value)[: len(error)] == error


def test_many_candidates_keep_to_the_budget(tmp_path: Path) -> None:
    write(tmp_path, {f"m{number}.py": "def run(): ..." for number in range(9)})
    with pytest.raises(GraphError) as raised:
        tools.call(str(tmp_path), "impact", {"symbol": "run", "budget": "40"})
    assert str(raised.value).splitlines() == [
        '"run": 9 symbols have this name. Ask for one by its id.',
        "m0.py:run (function, line 1)",
        "Over the token budget: 8 more lines are left out.",
    ]


def test_a_missing_repository_prints_nothing_on_stdout(
    tmp_path: Path, capsys: pytest.CaptureFixture[str]
) -> None:
    assert main(["serve", "--repo", f"{tmp_path}/gone"]) == 2
    assert capsys.readouterr().out == ""


def same_size_and_time(repo: Path) -> None:
    before = (repo / "app.py").stat()
    (repo / "app.py").write_text(FILES["app.py"].replace("run()", "nur()"))
    os.utime(repo / "app.py", ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize(
    ("change", "total"),
    [
        (same_size_and_time, 1),
        (lambda repo: write(repo, {"sub/new.py": "from lib import run"}), 3),
        (lambda repo: write(repo, {"hidden/.gitignore": ""}), 3),
        (lambda repo: write(repo, {".gitignore": "app.py"}), 0),
        (lambda repo: (repo / "app.py").unlink(), 0),
    ],
)
def test_any_change_is_seen_by_the_next_call(repo: Path, change, total: int) -> None:
    settle(repo)
    change(repo)
    last = tools.call(str(repo), "references", {"symbol": "run"}).splitlines()[-1]
    assert last == f"total={total} shown={total} {WHOLE}"


def test_a_file_changed_in_the_tick_of_its_reading_gets_no_stamp(repo: Path) -> None:
    changed = (repo / "lib.py").stat().st_ctime_ns
    status = (repo / "lib.py").stat()
    found = [stamps.take_stamps(bytes(repo), [b"lib.py"], it) for it in (changed, changed + 1)]
    assert found == [[stamps.UNSURE], [stamps.stamp_of(status)]]


def test_a_server_that_starts_below_the_root_serves_the_whole_repository(repo: Path) -> None:
    main(["install", str(repo), "--agent=codex", "--yes"])
    command = ["-m", "thrice.extractor", "serve", "--repo", "."]
    server = StdioServerParameters(
        command=sys.executable, args=command, env=dict(os.environ), cwd=repo / "sub"
    )

    async def converse() -> str:
        async with Client(server) as client:
            return (await client.call_tool("references", {"symbol": "run"})).content[0].text

    assert "app.py: 2 go:5" in anyio.run(converse)
    assert [it.parent for it in repo.rglob(".thrice")] == [repo]
