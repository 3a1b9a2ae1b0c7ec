"""Build small repositories, index them, and read the outputs back."""

import json
import os
import random
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import thrice.extractor
from thrice.extractor.indexing.index import Index, index
from thrice.extractor.indexing.options import Options
from thrice.extractor.indexing.output import locked_output
from thrice.extractor.indexing.store import TEMPORARY, Store
from thrice.extractor.queries.view import View

FIXTURES = Path(__file__).parent / "fixtures"

Files = Mapping[str, str | bytes]


def write(repo: Path, files: Files) -> Path:
    repo.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        path = repo / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return repo


def fixture_files(language: str) -> dict[str, bytes]:
    repo = FIXTURES / language / "repo"
    paths = sorted(path for path in repo.rglob("*") if path.is_file())
    return {path.relative_to(repo).as_posix(): path.read_bytes() for path in paths}


def outputs(repo: Path) -> tuple[bytes, bytes, str]:
    """What must be the same in every run: the facts, the findings and the snapshot id."""
    folder = repo / ".thrice"
    snapshot = json.loads((folder / "receipt.json").read_bytes())["snapshot_id"]
    return (folder / "facts.jsonl").read_bytes(), (folder / "findings.json").read_bytes(), snapshot


def view_of(repo: Path) -> View:
    """A view that lasts, because its store is its own."""
    with locked_output(str(repo)) as output:
        return View(Index(str(repo), output, Store(TEMPORARY), Options(cpus=1)))


def settle(repo: Path) -> None:
    """Index it until every stamp is trusted, which is once the file system's clock has moved."""
    index(str(repo), cpus=1)
    time.sleep(0.02)
    index(str(repo), cpus=1)


def store_of(repo: Path) -> Path:
    [path] = (repo / ".thrice").glob("index-*.sqlite")
    return path


def facts_of(repo: Path, files: Files) -> list[dict[str, Any]]:
    index(str(write(repo, files)), cpus=1)
    return [json.loads(line) for line in outputs(repo)[0].splitlines()]


def uses_of(repo: Path, files: Files, target: str) -> list[str]:
    """Each use of a symbol, as `file:line kind`."""
    facts = facts_of(repo, files)
    assert target in [fact.get("id") for fact in facts]
    return [
        f"{fact['file']}:{fact['line']} {fact['kind']}"
        for fact in facts
        if "source" in fact and fact["target"] == target
    ]


def imports_of(repo: Path, files: Files, file: str) -> dict[str, str]:
    """Where each specifier in a file leads: a path, `external` or `unresolved`."""
    return {
        fact["name"]: fact.get("target", fact["resolution"])
        for fact in facts_of(repo, files)
        if fact["kind"] == "import" and fact["file"] == file
    }


def census_of(repo: Path) -> dict[str, str]:
    """Each entry's reason, or its status if it needs none."""
    return {entry.file: entry.reason or entry.status for entry in index(str(repo), cpus=1).census}


def copy_of_the_extractor(folder: Path) -> Path:
    package = folder / "thrice/extractor"
    source = Path(thrice.extractor.__file__).parent
    shutil.copytree(source, package, ignore=shutil.ignore_patterns("__pycache__"))
    return package


def run_copy(package: Path, repo: Path, *query: str, **environment: str) -> str:
    # -S keeps an installed thrice from being found first; its dependencies are named instead.
    path = [str(package.parent.parent), *(it for it in sys.path if it.endswith("-packages"))]
    words = [*query, f"--repo={repo}", "--json"] if query else ["index", str(repo)]
    command = [sys.executable, "-S", "-m", "thrice.extractor", *words]
    environment["PYTHONPATH"] = os.pathsep.join(path)
    return subprocess.check_output(command, env=environment, cwd=repo.parent, text=True)


def targets(repo: Path, files: Files, file: str, kind: str = "call") -> list[str]:
    """What one file's references of one kind lead to, as `line target`."""
    return [
        f"{fact['line']} {fact['target']}"
        for fact in facts_of(repo, files)
        if fact["kind"] == kind and fact["file"] == file
    ]


def mutate(chance: random.Random, content: bytes) -> bytes:
    """Drop, repeat, swap or corrupt a few tokens."""
    tokens = re.findall(rb"\w+|\W", content) or [b""]
    for _ in range(chance.randint(1, 6)):
        at, other = chance.randrange(len(tokens)), chance.choice(tokens)
        tokens[at] = chance.choice((b"", other, other + tokens[at], chance.randbytes(1)))
    return b"".join(tokens)
