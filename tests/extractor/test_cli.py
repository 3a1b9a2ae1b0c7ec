"""`thrice-graph` as a user meets it: output, errors and exit codes."""

import json
import re
from hashlib import sha256
from pathlib import Path

import pytest

from tests.extractor.support import outputs, store_of, write
from thrice.extractor.commands import COMMANDS
from thrice.extractor.commands.cli import main

Capture = pytest.CaptureFixture[str]


@pytest.fixture
def repo(tmp_path: Path) -> Path:
    files = {
        "pkg/__init__.py": "",
        "pkg/a.py": "def run(): ...\nclass Job:\n    def run(self): ...\ndef only(): ...\n",
        "pkg/b.py": "from .a import run\ndef go(x):\n    run(run)\n    x.run()\n    print()\n",
        "web/c.ts": "export class Job { #run() {} }\n1 + ) 2;\n",
    }
    return write(tmp_path, files)


def test_index_writes_a_receipt(repo: Path, capsys: Capture) -> None:
    assert main(["index", str(repo), "--json"]) == 0
    receipt = json.loads(capsys.readouterr().out)
    assert receipt == json.loads((repo / ".thrice/receipt.json").read_bytes())
    digests = [receipt.pop(key) for key in ("snapshot_id", "extractor_version", "source_digest")]
    assert [len(digest) for digest in digests] == [64, 64, 64]
    facts, findings, _ = outputs(repo)
    parsed = {"status": "parsed", "language": "python"}
    broken = {"status": "parsed_with_errors", "language": "typescript", "reason": "syntax_error"}
    assert receipt == {
        "schema_version": 1,
        "outputs": {
            "facts.jsonl": sha256(facts).hexdigest(),
            "findings.json": sha256(findings).hexdigest(),
        },
        "facts": facts.count(b"\n"),
        "findings": 0,
        "files": {"parsed": 3, "parsed_with_errors": 1, "skipped": 0},
        "imports": {"resolved": 1, "external": 0, "unresolved": 0},
        "references": {"resolved": 3, "external": 1, "unresolved": 1},
        "cache": {"reused": 0, "read": 4},
        "census": [
            {"file": "pkg/__init__.py", **parsed},
            {"file": "pkg/a.py", **parsed},
            {"file": "pkg/b.py", **parsed},
            {"file": "web/c.ts", **broken, "line": 2},
        ],
    }


def test_an_empty_repository_has_empty_facts(tmp_path: Path) -> None:
    assert main(["index", str(tmp_path)]) == 0
    assert outputs(tmp_path)[0] == b""


def test_references_are_listed_by_file_and_line(repo: Path, capsys: Capture) -> None:
    assert main(["references", "pkg.a.run", "--repo", str(repo)]) == 0
    assert capsys.readouterr().out == (
        "pkg/a.py:run (function, line 1)\n"
        "pkg/b.py: 1 go:3\n"
        "total=2 shown=2 truncated=false over_budget=false cut_short=false unresolved=1\n"
    )


def test_a_limit_keeps_the_true_total(repo: Path, capsys: Capture) -> None:
    assert main(["references", "pkg/a.py:run", "--repo", str(repo), "--limit", "1", "--json"]) == 0
    symbol = {"id": "pkg/a.py:run", "qualified_name": "pkg.a.run", "symbol_kind": "function"}
    row = {"file": "pkg/b.py", "line": 1, "kinds": ["import_use"], "source": "pkg/b.py"}
    assert json.loads(capsys.readouterr().out) == {
        "symbol": {**symbol, "file": "pkg/a.py", "line": 1},
        "total_count": 2,
        "shown_count": 1,
        "truncated": True,
        "over_budget": False,
        "cut_short": False,
        "unresolved_count": 1,
        "caveats": [],
        "possible_count": 0,
        "possible": [],
        "references": [{**row, "test": False}],
    }


@pytest.mark.parametrize(
    ("wanted", "found"),
    [
        ("only", "pkg/a.py:only"),
        ("Job.run", "pkg/a.py:Job.run"),
        ("a.Job", "pkg/a.py:Job"),
        ("a.py:run", "pkg/a.py:run"),
        ("./web/c.ts:Job", "web/c.ts:Job"),
        ("web/c.Job", "web/c.ts:Job"),
        ("#run", "web/c.ts:Job.#run"),
    ],
)
def test_a_symbol_has_many_spellings(repo: Path, capsys: Capture, wanted: str, found: str) -> None:
    assert main(["references", wanted, "--repo", str(repo), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["symbol"]["id"] == found


def test_an_ambiguous_name_lists_the_candidates(repo: Path, capsys: Capture) -> None:
    assert main(["references", "Job", "--repo", str(repo)]) == 2
    assert capsys.readouterr() == (
        "",
        'thrice-graph: "Job": 2 symbols have this name. Ask for one by its id.\n'
        "  pkg/a.py:Job  (class, line 2)\n"
        "  web/c.ts:Job  (class, line 1)\n",
    )


def test_an_unknown_name_is_an_error(repo: Path, capsys: Capture) -> None:
    assert main(["references", "nope", "--repo", str(repo), "--json"]) == 2
    assert json.loads(capsys.readouterr().out) == {
        "error": '"nope": no symbol has this name. Check the spelling, or give less of its path.',
        "candidates": [],
    }


@pytest.mark.parametrize("spoiled", ["pkg/b.py", ".thrice/facts.jsonl", ".thrice/receipt.json"])
def test_a_stale_index_is_refreshed(repo: Path, capsys: Capture, spoiled: str) -> None:
    main(["index", str(repo)])
    write(repo, {spoiled: "from .a import run"})
    capsys.readouterr()
    assert main(["references", "pkg.a.run", "--repo", str(repo), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["total_count"] == (1 if ".py" in spoiled else 2)


def test_a_missing_repository_is_an_error(tmp_path: Path, capsys: Capture) -> None:
    assert main(["index", f"{tmp_path}/gone"]) == 2
    assert capsys.readouterr().err == (
        f"thrice-graph: {tmp_path}/gone: no such folder. Name the root folder of a repository.\n"
    )


def test_a_file_in_the_output_folders_place_is_left_alone(repo: Path, capsys: Capture) -> None:
    write(repo, {".thrice": "mine"})
    assert main(["index", str(repo)]) == 2
    assert capsys.readouterr().err == (
        f"thrice-graph: {repo}/.thrice: a file or link has the name of the output folder."
        " Move it away.\n"
    )
    assert (repo / ".thrice").read_text() == "mine"


def test_a_link_among_the_outputs_is_replaced_not_followed(repo: Path) -> None:
    (repo / ".thrice").mkdir()
    for name in ("facts.jsonl", "facts.jsonl.partial"):
        (repo / ".thrice" / name).symlink_to(repo / "pkg/__init__.py")
    assert main(["index", str(repo)]) == 0
    assert (repo / "pkg/__init__.py").read_text() == ""
    assert sorted(path.name for path in (repo / ".thrice").iterdir()) == [
        ".gitignore",
        "facts.jsonl",
        "findings.json",
        store_of(repo).name,
        "receipt.json",
    ]


def test_a_component_is_asked_for_by_the_name_of_its_file(tmp_path: Path, capsys: Capture) -> None:
    page = "<script setup>\nimport Cart from './Cart.vue'\n</script>\n<template><Cart/></template>"
    write(tmp_path, {"Cart.vue": "<template/>", "Page.vue": page})
    assert main(["references", "Cart", "--repo", str(tmp_path), "--json"]) == 0
    answer = json.loads(capsys.readouterr().out)
    assert answer["symbol"]["id"] == "Cart.vue:default"
    assert [it["line"] for it in answer["references"]] == [2, 4]


@pytest.mark.parametrize("command", COMMANDS)
def test_every_commands_help_has_an_example(command: str, capsys: Capture) -> None:
    with pytest.raises(SystemExit):
        main([command, "--help"])
    assert re.search(rf"(?is)example.*thrice-graph {command}\b", capsys.readouterr().out)
