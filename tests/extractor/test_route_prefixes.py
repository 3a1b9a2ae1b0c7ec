"""A route has its whole prefix or is marked, and none is invented, however the prefix is given.

Each case ends with the routes that its framework serves. `?` marks one whose prefix cannot be told
without running the code, and `~` one of several that a condition chooses among.
"""

import random
import re
from collections.abc import Iterator
from pathlib import Path

import pytest

from tests.extractor.support import FIXTURES, write
from tests.extractor.wiring import facts_in
from thrice.extractor.indexing.index import index
from thrice.extractor.model import limits


def _read(file: Path) -> Iterator[tuple[str, tuple[dict[str, str], list[str]]]]:
    """`=== name`, then `--- path` before each file, then `>>> route` for each route."""
    for text in f"\n{file.read_text(encoding='utf-8')}".split("\n=== ")[1:]:
        sources, *routes = text.split("\n>>> ")
        name, *parts = sources.split("\n--- ")
        files = {path: f"{content}\n" for path, _, content in (it.partition("\n") for it in parts)}
        yield f"{file.stem}: {name}", (files, sorted(map(str.strip, routes)))


CASES = dict(case for it in sorted((FIXTURES / "routes").glob("*.txt")) for case in _read(it))


def listed(repo: Path, files: dict[str, str]) -> list[str]:
    found = {
        f"{it['method']} {it['path']}" + " ?" * ("partial" in it) + " ~" * ("possible" in it)
        for it in facts_in(repo, files, "route")
    }
    assert "framework_failures" not in (repo / ".thrice/receipt.json").read_text(encoding="utf-8")
    return sorted(found)


@pytest.mark.parametrize("name", CASES)
def test_case(tmp_path: Path, name: str) -> None:
    files, expected = CASES[name]
    assert listed(tmp_path, files) == expected


def damaged(seed: int) -> dict[str, str]:
    """Every case's files, each with some of its tokens dropped, doubled or exchanged."""
    chance, found = random.Random(seed), {}
    for number, (files, _) in enumerate(CASES.values()):
        for path, content in files.items():
            tokens = re.findall(r"\w+|\s+|.", content)
            for _ in range(chance.randrange(4)):
                at, other = chance.randrange(len(tokens)), chance.choice(tokens)
                tokens[at : at + chance.randrange(4)] = [other] * chance.randrange(2)
            found[f"{number}/{path}"] = "".join(tokens)
    return found


@pytest.mark.parametrize("seed", range(2))
def test_damaged_code_crashes_no_reader(tmp_path: Path, seed: int) -> None:
    receipt = index(str(write(tmp_path, damaged(seed))), cpus=1)
    assert receipt.framework_failures == ()
    assert [it.file for it in receipt.census if it.reason == "internal_error"] == []


def test_a_table_with_too_many_rows_gives_a_marked_route(tmp_path: Path) -> None:
    rows = ", ".join(f'"/{it}"' for it in range(limits.LOOP_TURNS + 1))
    source = f"""const app = require("express")();
        for (const at of [{rows}]) app.get(at + "/a", h);"""
    assert listed(tmp_path, {"a.js": source}) == ["GET /{?}/a ?"]


# A file's name, start and end, an assignment, an addition, a route, and a branch's start and end.
_SPELLINGS = [
    (
        "a.js",
        'const express = require("express");\nconst app = express();\nlet p = "/0";\n',
        "",
        ('p = "%s";', 'p += "%s";', 'app.get(p + "%s", (q, s) => 1);', "if (c) {", "}"),
    ),
    (
        "a.py",
        'from flask import Flask\napp = Flask("a")\np = "/0"\n',
        "",
        ('p = "%s"', 'p += "%s"', 'app.add_url_rule(p + "%s", view_func=f)', "if c:", ""),
    ),
    (
        "a.go",
        'package a\nimport "github.com/gin-gonic/gin"\nfunc f() {\nr := gin.New()\np := "/0"\n',
        "}\n",
        ('p = "%s"', 'p += "%s"', 'r.GET(p + "%s", h)', "if c {", "}"),
    ),
    (
        "a.cs",
        'var app = WebApplication.Create();\nvar p = "/0";\n',
        "",
        ('p = "%s";', 'p += "%s";', 'app.MapGet(p + "%s", () => 1);', "if (c) {", "}"),
    ),
    (
        "routes/web.php",
        '<?php\n$p = "/0";\n',
        "",
        ('$p = "%s";', '$p .= "%s";', 'Route::get($p . "%s", "A@b");', "if ($c) {", "}"),
    ),
    (
        "src/main.rs",
        'use axum::{routing::get, Router};\nfn f() {\nlet mut p = "/0".to_string();\n',
        "}\n",
        (
            'p = "%s".to_string();',
            'p += "%s";',
            'Router::new().route(&(p.clone() + "%s"), get(h));',
            "if c {",
            "}",
        ),
    ),
]


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("spelling", _SPELLINGS, ids=lambda it: it[0])
def test_a_prefix_is_what_running_the_assignments_gives(
    tmp_path: Path, spelling: tuple[str, str, str, tuple[str, ...]], seed: int
) -> None:
    name, start, end, (assign, add, route, opening, closing) = spelling
    chance, lines, expected = random.Random(seed), list[str](), set[str]()
    held = {"/0"}
    for step in (f"/{it}" for it in range(1, 14)):
        kind = chance.choice(["assign", "add", "route", "route", "branch"])
        if kind == "route":
            lines.append(route % step)
            expected |= {f"GET {it}{step}" + " ~" * (len(held) > 1) for it in held}
        elif kind == "branch":
            lines += [opening, f"    {assign % step}", closing]
            held = held | {step}
        else:
            lines.append((assign if kind == "assign" else add) % step)
            held = {step} if kind == "assign" else {it + step for it in held}
    source = start + "\n".join(lines) + "\n" + end
    assert listed(tmp_path, {name: source}) == sorted(expected)
