"""A small repository that declares rules, and a way to run commands on it."""

import json
import shlex
from pathlib import Path
from typing import Any

import pytest

from tests.extractor.support import Files, write
from thrice.extractor.commands.cli import main

CONFIG = "thrice-graph.toml"
SHOP = {
    "web/views.py": "from domain.cart import total\n\ndef show():\n    total()\n",
    "domain/cart.py": "def total(): ...\n",
    "store/db.py": "import requests\n",
    "tool.py": "",
}
COMPONENTS = """version = 1
component = [
    { name = "web", paths = "web" },
    { name = "domain", paths = "domain" },
    { name = "store", paths = "store" },
    { name = "http", external = "requests" },
]
"""
LAYERS = 'layers = ["web", "domain"]'


def config(rule: str, name: str = "r") -> dict[str, str]:
    """The rule begins at line 8, and its own keys at line 11."""
    return {CONFIG: f'{COMPONENTS}[[rule]]\nname = "{name}"\nreason = "Because."\n{rule}\n'}


class Repo:
    def __init__(self, path: Path, capsys: pytest.CaptureFixture[str]) -> None:
        self.path, self._capsys = write(path, SHOP), capsys
        self.stderr = ""

    def text(self, command: str, files: Files | None = None) -> tuple[int, str]:
        """Write these files, and run a command."""
        write(self.path, files or {})
        flag = ["--repo"] if command.startswith(("plan", "references", "impact")) else []
        code = main([*shlex.split(command), *flag, str(self.path)])
        out, self.stderr = self._capsys.readouterr()
        return code, out

    def run(self, command: str, files: Files | None = None) -> tuple[int, Any]:
        code, out = self.text(f"{command} --json", files)
        return code, json.loads(out)

    def facts(self) -> list[dict[str, Any]]:
        lines = (self.path / ".thrice/facts.jsonl").read_bytes().splitlines()
        return list(map(json.loads, lines))


def steps(findings: list[dict[str, Any]]) -> list[str]:
    return [f"{it['file']}:{it['line']} {it['target']}" for f in findings for it in f["witness"]]
