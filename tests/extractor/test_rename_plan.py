"""`rename-plan`: a plan is right if the program still works once it is carried out."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from msgspec import to_builtins

from tests.extractor.renaming import apply_plan, nameless_graph
from tests.extractor.support import view_of, write
from thrice.extractor.commands.cli import main
from thrice.extractor.queries.lexing import find_words
from thrice.extractor.queries.references import symbol_in
from thrice.extractor.queries.rename import plan_rename

Capture = pytest.CaptureFixture[str]

# Each § is the function `load`, and each ¶ the method `area`. Those spelled out are not.
PROGRAM = {
    "shop/__init__.py": """\
from .core import (
    Shape,
    §,
)
from .core import § as fetch
__all__ = [
    "Shape",  # (not load)
    "§",
]
""",
    "shop/star.py": 'from shop import *\n__all__ = ["§"]\n',
    "shop/core.py": '''\
import json
__all__ = ["Shape"] + []
__all__ += ["§"]
def §(load=1):
    """Call load, which
    is not json's load."""
    return load
class Shape:
    def ¶(self): return §("load")  # load
    def twice(self, area=1): return [self.¶(), self.¶(), area]
class Mixin:
    def ¶(self): return "mixin"
class Square(Shape):
    @property
    def side(self): return json.load
    def ¶(self): return f"é area {super().¶()} {§(load=2)}"
class Both(Mixin, Shape): ...
class Plot:
    def area(self): return "plot"
''',
    "own.py": 'from shop import § as _load\n__all__ = ["load"]\ndef load(): return _load("load")\n',
    "main.py": """\
import own, shop
from shop import fetch
from shop.star import *
from shop.core import Both, Plot, Square
print(fetch("load"))
print(§(), shop.§(3), fetch("load"), own.load(), §.__call__())
print(Square().twice(), Both().twice(), Square().¶(), Plot().area())
""",
}


def spelled(files: dict[str, str], one: str, other: str = "area") -> dict[str, str]:
    return {path: text.replace("§", one).replace("¶", other) for path, text in files.items()}


def plan_of(repo: Path, symbol: str, capsys: Capture) -> dict:
    assert main(["rename-plan", symbol, "--repo", str(repo), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_a_program_does_the_same_once_its_plans_are_applied(
    tmp_path: Path, capsys: Capture
) -> None:
    repo = write(tmp_path, spelled(PROGRAM, "load"))

    def run() -> bytes:
        environment = os.environ | {"PYTHONUTF8": "1"}
        return subprocess.check_output([sys.executable, "-B", "main.py"], cwd=repo, env=environment)

    printed, graph = run(), nameless_graph(repo)
    apply_plan(repo, plan_of(repo, "shop/core.py:load", capsys), "read_all")
    apply_plan(repo, plan_of(repo, "Square.area", capsys), "size")
    texts = {path: (repo / path).read_text(encoding="utf-8") for path in PROGRAM}
    assert texts == spelled(PROGRAM, "read_all", "size")
    assert (run(), nameless_graph(repo)) == (printed, graph)


@pytest.mark.parametrize(
    ("symbol", "files"),
    [
        (
            "a.py:Item",
            {
                "a.py": "class §: ...\ndef f(x: '§', y='Item') -> list['§']: return §\n",
                "Item.py": "from a import § as §\n",
                "b.py": "from Item import §\nprint({§: §}, dict(Item=§))\n",
            },
        ),
        (
            "A.x",
            {
                "a.py": "class A:\n  def __init__(self, x):\n    self.§ = x\n"
                "  def f(self, b: 'B', c):\n    b.x = self.§\n    return c.x, self.§\n"
                "class B:\n  x = 1\n"
            },
        ),
        (
            "a.ts:run",
            {
                "a.ts": "export function §() {}\n/* run\n run */ const o = {run: §}\n",
                "b.ts": "export { § } from './a'\nimport { § as go } from './a'\ngo('run')\n",
                "c.ts": "import { § } from './b'\nconst run$ = `run ${§()}`\n",
            },
        ),
        (
            "Shape.Area",
            {
                "go.mod": "module m\n",
                "a.go": "package m\ntype Shape interface { §() int }\ntype Box struct{}\n"
                "func Sum(s Shape) int { return s.§() }\n",
                "b.go": "package m\nfunc (b Box) §() int { return 1 }\nfunc Area() {}\n",
            },
        ),
        (
            "T.go",
            {"lib.rs": "trait T { fn §(&self); }\nstruct R;\nimpl T for R { fn §(&self) {} }\n"},
        ),
        ("R.n", {"lib.rs": "struct R { §: i32 }\nfn f<'a>(n: i32) -> R { R { §: n + 1 } }\n"}),
        ("Job", {"A.java": "class § {\n  §() {}\n  § make() { return new §(); }\n}\n"}),
        (
            "a.cs:Job",
            {
                "a.cs": "namespace N;\npartial class § {\n  public §() {}\n  ~§() {}\n}\n",
                "b.cs": "namespace N;\npartial class § {}\nclass B {\n  public § Job { get; }\n}\n",
            },
        ),
        (
            "k.h:K",
            {"k.h": "class § {\npublic:\n  §();\n};\n", "k.cpp": '#include "k.h"\n§::§() {}'},
        ),
        ("a.rb:Shop", {"a.rb": "module §\nend\n", "b.rb": "module §\nend\n§.name\n"}),
    ],
)
def test_a_plan_edits_the_symbol_and_nothing_else(
    tmp_path: Path, capsys: Capture, symbol: str, files: dict[str, str]
) -> None:
    name = symbol.replace(":", ".").rpartition(".")[2]
    repo = write(tmp_path, spelled(files, name))
    plan = plan_of(repo, symbol, capsys)
    view = view_of(repo)
    served = plan_rename(view.graph, view.texts, symbol_in(view.graph, symbol))
    assert json.loads(json.dumps(to_builtins(served))) == plan
    apply_plan(repo, plan, "§")
    assert {path: (repo / path).read_text(encoding="utf-8") for path in files} == files


MENTIONED = {
    "a.py": "def run(): ...\nrun('run')\nrun(job.run)  # run\n",
    "b.py": "def f(x):\n    x.run()\n",
    "c.py": "def g(run): return run\n",
    "docs/use.rst": "Use run, not running.\r\nrun\r\n",
    "logo.png": b"\0" * 50 + b" run ",
}


def test_mentions_are_listed_apart(tmp_path: Path, capsys: Capture) -> None:
    assert main(["rename-plan", "run", "--repo", str(write(tmp_path, MENTIONED))]) == 0
    assert capsys.readouterr().out.splitlines() == [
        "a.py:run (function, line 1)",
        "a.py: 2@1,3@1 run:1",
        "same name in code, not resolved:",
        "a.py: 3",
        "b.py: 2",
        "mentions in strings, comments and docs:",
        "a.py: 2,3",
        "docs/use.rst: 1,2",
        "total=3 shown=3 truncated=false over_budget=false cut_short=false unresolved=2"
        " mentions=6 mentions_shown=6",
    ]
    mentions = plan_of(tmp_path, "run", capsys)["mentions"]
    assert [(it["file"], it["line"], it["columns"], it["context"]) for it in mentions] == [
        ("a.py", 2, [6], "string"),
        ("a.py", 3, [9], "code"),
        ("a.py", 3, [17], "comment"),
        ("b.py", 2, [7], "code"),
        ("docs/use.rst", 1, [5], "doc"),
        ("docs/use.rst", 2, [1], "doc"),
    ]


def test_mentions_do_not_fill_the_budget(tmp_path: Path, capsys: Capture) -> None:
    write(tmp_path, {"a.py": "def run(): ...\n", "notes.txt": "run\n" * 500})
    assert main(["rename-plan", "run", "--repo", str(tmp_path), "--budget", "200"]) == 0
    assert capsys.readouterr().out.splitlines()[-1] == (
        "total=1 shown=1 truncated=false over_budget=true cut_short=false unresolved=0"
        " mentions=500 mentions_shown=19"
    )


def test_a_long_line_is_not_copied_for_each_word() -> None:
    words = find_words("\n" + "run," * 1000 + "\n", "run", None, (), any_case=False)
    assert [(it.line, it.column) for it in words] == [(2, at) for at in range(1, 4000, 4)]
    assert max(len(it.before + it.after) for it in words) == 400


def test_a_language_that_ignores_case_has_sites_in_any_case(tmp_path: Path) -> None:
    sql = "CREATE TABLE users (id int);\nCREATE VIEW v AS SELECT id FROM USERS;\n"
    view = view_of(write(tmp_path, {"a.sql": sql}))
    plan = plan_rename(view.graph, view.texts, symbol_in(view.graph, "users"))
    assert [(it.line, it.columns) for it in plan.sites] == [(1, (14,)), (2, (33,))]


@pytest.mark.parametrize("symbol", ["a.js:default", "Cart.vue:default", "J.java:J.<init>"])
def test_a_symbol_with_no_name_is_refused(tmp_path: Path, capsys: Capture, symbol: str) -> None:
    files = {
        "a.js": "export default () => 1",
        "Cart.vue": "<template/>",
        "J.java": "class J{J(){}}",
    }
    assert main(["rename-plan", symbol, "--repo", str(write(tmp_path, files))]) == 2
    assert capsys.readouterr().err == (
        f"thrice-graph: {symbol}: its definition does not spell a name of its own, so there is"
        " none to replace. Ask for its references instead.\n"
    )


def test_the_definition_of_an_operator_function_is_ambiguous(tmp_path: Path) -> None:
    source = "class Sack\noperator fun <T>\n  Sack.times(by: T) = this\nfun Sack.scaled() = this\n"
    view = view_of(write(tmp_path, {"a.kt": source}))
    symbols = [symbol_in(view.graph, it) for it in ("times", "scaled")]
    plans = [plan_rename(view.graph, view.texts, it) for it in symbols]
    found = [[(site.line, site.ambiguous) for site in it.sites] for it in plans]
    assert found == [[(3, True)], [(4, False)]]
