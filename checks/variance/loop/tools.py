"""What the model can do without any graph: list, read and search, inside the repository."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

LIST, READ, SEARCH = "list_folder", "read_file", "search"
LINES_READ, MOST_MATCHES, LONGEST_LINE = 300, 200, 200


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    schema: dict[str, Any]
    call: Callable[[dict[str, Any]], str]

    def declaration(self) -> dict[str, object]:
        function = {"name": self.name, "description": self.description, "parameters": self.schema}
        return {"type": "function", "function": function}


def file_tools(*, with_search: bool) -> list[Tool]:
    tools = [
        _tool(LIST, "List a folder of the repository.", _list, path="string"),
        _tool(
            READ,
            f"Read {LINES_READ} lines of a file, from line `start`.",
            _read,
            path="string",
            start="integer",
        ),
        _tool(
            SEARCH,
            "Find the lines that match a regular expression, in all files or below `path`.",
            _search,
            pattern="string",
            path="string",
        ),
    ]
    return [tool for tool in tools if with_search or tool.name != SEARCH]


def _tool(name: str, description: str, function: Callable[..., str], **types: str) -> Tool:
    """Only the first parameter is required."""
    properties = {key: {"type": kind} for key, kind in types.items()}
    schema = {"type": "object", "properties": properties, "required": list(types)[:1]}
    return Tool(name, description, schema, lambda arguments: function(**arguments))


def _inside(path: str) -> Path:
    real, root = Path(path).resolve(), Path.cwd()
    if not real.is_relative_to(root):
        raise ValueError(f"{path} is outside the repository")
    if not real.exists():
        raise ValueError(f"{path} does not exist")
    return real.relative_to(root)


def _list(path: str = ".") -> str:
    entries = sorted(it for it in _inside(path).iterdir() if not it.name.startswith("."))
    return "\n".join(it.name + "/" * it.is_dir() for it in entries)


def _read(path: str, start: int = 1) -> str:
    lines, first = _lines(_inside(path)), max(int(start), 1)
    shown = [f"{number}: {line}" for number, line in lines[first - 1 : first - 1 + LINES_READ]]
    left = len(lines) - (first - 1) - len(shown)
    return "\n".join(shown + [f"[{left} more lines]"] * (left > 0))


def _search(pattern: str, path: str = ".") -> str:
    wanted = re.compile(pattern)
    matches = (
        f"{file}:{number}: {line.strip()[:LONGEST_LINE]}"
        for file in _files(_inside(path))
        for number, line in _lines(file)
        if wanted.search(line)
    )
    shown = list(islice(matches, MOST_MATCHES))
    left = sum(1 for _ in matches)
    return "\n".join(shown + [f"[{left} more matches]"] * (left > 0)) or "No match."


def _files(top: Path) -> Iterator[Path]:
    """Hidden ones are left out, as ripgrep does, and with them a tool's index."""
    if top.is_file():
        yield top
    for folder, folders, names in os.walk(top):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        paths = (Path(folder, name) for name in sorted(names) if not name.startswith("."))
        yield from (path for path in paths if not path.is_symlink())


def _lines(file: Path) -> list[tuple[int, str]]:
    raw = file.read_bytes()
    lines = [] if b"\0" in raw else raw.splitlines()
    return [(number, line.decode(errors="replace")) for number, line in enumerate(lines, 1)]
