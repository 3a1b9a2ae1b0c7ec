"""A finding stays old when its files are renamed or moved, and no new one hides behind a move."""

import random
import shutil
from pathlib import Path
from typing import Any

import pytest

from tests.extractor.support import Files
from tests.extractor.test_gate import Run, run  # noqa: F401 - a fixture


def ring(*paths: str, names: str = "abcdefgh") -> dict[str, str]:
    """Python files that each import the next, and define a function."""
    modules = [it.replace("/", ".") for it in (*paths[1:], paths[0])]
    return {
        f"{path}.py": f"import {module}\ndef do_{name}(): ...\n"
        for path, module, name in zip(paths, modules, names, strict=False)
    }


def java(name: str) -> Files:
    return {
        f"p/{name}.java": f"package p; import q.Line; public class {name} {{}}",
        "q/Line.java": f"package q; import p.{name}; public class Line {{}}",
    }


def packages(one: str, other: str, leaf: str = "") -> Files:
    """Two packages that import each other, though no files do."""
    leaf = leaf or one
    return {
        f"{one}/a.py": f"import {other}.d\ndef a1(): ...",
        f"{leaf}/b.py": "def b1(): ...",
        f"{other}/c.py": f"import {leaf}.b, {one}.e\ndef c1(): ...",
        f"{other}/d.py": "def d1(): ...",
        f"{one}/e.py": f"import {leaf}.b\ndef e1(): ...",
    }


def django(app: str) -> Files:
    return {
        f"{app}/models.py": "import django.db\nfrom .views import show\nclass Item: ...",
        f"{app}/views.py": "def show(): ...",
    }


@pytest.fixture
def changed(run: Run, tmp_path: Path) -> Any:  # noqa: F811
    def changed(before: Files, after: Files) -> tuple[list[str], list[str]]:
        shutil.rmtree(tmp_path / "repo", ignore_errors=True)
        run("baseline pin", before)
        for path in before.keys() - after.keys():
            (tmp_path / "repo" / path).unlink()
        code, report = run("check --fail-on cycles,layers", after)
        assert code == bool(report["regressions"])
        return (
            [" ".join([it["change"], *it["new_members"]]) for it in report["regressions"]],
            [" ".join(it["members"]) for it in report["mended"]],
        )

    return changed


BARE = {"a.py": "import b", "b.py": "import a"}
MOVES = {
    "one file": (ring("a", "b"), ring("z", "b")),
    "every file": (ring("a", "b", "c"), ring("z", "y", "x")),
    "a file that defines nothing": (BARE, {"z.py": "import b", "b.py": "import z", "c.py": ""}),
    "with an edit": (ring("a", "b"), ring("z", "b") | {"z.py": "import b\ndef do_a(): ...\nx = 1"}),
    "with its class": (java("Knot"), java("Hitch")),
    "into a new package": (ring("p/a", "p/b"), ring("p/a", "q/b")),
    "into an old package": (
        ring("p/a", "p/b") | {"q/c.py": ""},
        ring("p/a", "q/b") | {"q/c.py": ""},
    ),
    "its folder": (ring("p/a", "q/b"), ring("r/a", "q/b")),
    "a package": (packages("p", "q"), packages("r", "q")),
    "both packages": (packages("p", "q"), packages("x/r", "x/s")),
    "out of a package": (packages("p", "q"), packages("p", "q", "r")),
    "a layer violation": (django("shop"), django("store")),
}


@pytest.mark.parametrize("name", MOVES)
def test_a_move_is_no_regression_and_mends_nothing(changed: Any, name: str) -> None:
    assert changed({}, MOVES[name][1])[0] != []
    assert changed(*MOVES[name]) == ([], [])


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (ring("a", "b"), ring("z", "b", "c"), (["grew c.py"], [])),
        (ring("a", "b"), ring("z", "b", names="xb"), (["grew z.py"], ["a.py b.py"])),
        (ring("a", "b"), ring("x", "y", names="xy"), (["new x.py y.py"], ["a.py b.py"])),
        (ring("a", "b"), ring("z", "b") | {"b.py": "def do_b(): ..."}, ([], ["a.py b.py"])),
        (
            ring("a", "b"),
            ring("z", "b") | {"a.py": "def do_a(): ..."},
            (["grew z.py"], ["a.py b.py"]),
        ),
        (
            {"p/a.py": "import p.b", "p/b.py": "import p.c\nx = 1", "p/c.py": ""},
            {"p/a.py": "import q.b", "q/b.py": "import p.c\nx = 1", "p/c.py": ""},
            (["new p q"], []),
        ),
    ],
    ids=["and grew", "another file", "another cycle", "and mended", "a copy", "in no cycle"],
)
def test_what_a_move_does_not_excuse(
    changed: Any, before: Files, after: Files, expected: Any
) -> None:
    assert changed(before, after) == expected


def test_random_renames_change_no_verdict(changed: Any) -> None:
    chance = random.Random(0)

    def files(places: list[str], edges: list[tuple[int, int]]) -> Files:
        return {
            f"{place.replace('.', '/')}.py": f"def f{node}(): ...\n"
            + "".join(f"import {places[b]}\n" for a, b in edges if a == node)
            for node, place in enumerate(places)
        }

    for _ in range(25):
        edges = [(chance.randrange(7), chance.randrange(7)) for _ in range(10)]
        old = [f"{chance.choice('pqr')}.m{node}" for node in range(7)]
        folders = {it: it + chance.choice(("", "x")) for it in "pqr"}
        new = [folders[it[0]] + it[1:] + chance.choice(("", "y")) for it in old]
        in_place = changed(files(old, edges[:9]), files(old, edges[1:]))
        renamed = changed(files(old, edges[:9]), files(new, edges[1:]))
        assert list(map(len, renamed)) == list(map(len, in_place)), (old, new, edges)
