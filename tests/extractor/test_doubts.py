"""What the graph cannot decide is shown as undecided, and an empty answer says what it is worth."""

import json
import random
import re
from pathlib import Path

import pytest

from tests.extractor.support import facts_of, write
from thrice.extractor.commands.cli import main
from thrice.extractor.model import limits

Capture = pytest.CaptureFixture[str]

SINKS = "class Disk:\n    def drain(self): ...\nclass Wire:\n    def drain(self): ...\n"
EITHER = {
    "a.py": SINKS + "def pump(sink: Disk | Wire):\n    sink.drain()\ndef main():\n    pump(1)\n"
}


def ask(repo: Path, capsys: Capture, *words: str) -> dict:
    assert main([*words, "--repo", str(repo), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def places(rows: list[dict], *keys: str) -> list[tuple]:
    return [tuple(it[key] for key in ("file", "line", *keys)) for it in rows]


def test_a_use_with_two_candidates_is_a_possible_use_of_each(tmp_path: Path) -> None:
    facts = [it for it in facts_of(tmp_path, EITHER) if it["line"] == 6]
    place = {"kind": "possible_use", "language": "python", "file": "a.py", "line": 6}
    assert facts == [
        {**place, "name": "drain", "symbol": "a.py:pump", "other": f"a.py:{it}.drain"}
        for it in ("Disk", "Wire")
    ]


def test_possible_uses_are_listed_apart(tmp_path: Path, capsys: Capture) -> None:
    assert main(["references", "Wire.drain", "--repo", str(write(tmp_path, EITHER))]) == 0
    assert capsys.readouterr().out.splitlines() == [
        "a.py:Wire.drain (method, line 4)",
        "possible uses:",
        "a.py: pump:6",
        "No use was linked. That does not show it is unused: a framework, reflection or code"
        " outside this repository may reach it.",
        "total=0 shown=0 truncated=false over_budget=false cut_short=false unresolved=1",
    ]
    dependents = ask(tmp_path, capsys, "impact", "Wire.drain")["dependents"]
    assert places(dependents, "distance", "possible") == [
        ("a.py", 6, 1, True),
        ("a.py", 8, 2, False),
    ]


@pytest.mark.parametrize("query", ["references", "impact"])
def test_an_empty_answer_lists_where_else_the_name_is(
    tmp_path: Path, capsys: Capture, query: str
) -> None:
    files = {
        "a.py": "def tidy(): ...\ndef spare(): ...\n# tidy\ndef f(tidy): return tidy\n",
        "b.py": "import a\ngetattr(a, 'tidy')()\n",
        "page.jinja": "{{ tidy() }}\n",
        "README.md": "Call tidy.\n",
    }
    answer = ask(write(tmp_path, files), capsys, query, "tidy")
    assert places(answer["possible"], "reason") == [("b.py", 2, "text"), ("page.jinja", 1, "text")]
    assert (answer["total_count"], answer["unresolved_count"], len(answer["caveats"])) == (0, 2, 1)
    answer = ask(tmp_path, capsys, query, "spare")
    assert (answer["possible"], answer["unresolved_count"], len(answer["caveats"])) == ([], 0, 1)


THROUGH_INTERFACES = {
    "a.go": "package m\ntype Book interface{ Stamp() }\ntype Paper struct{}\n"
    "func (p Paper) Stamp() { Ink() }\nfunc Board(b Book) { b.Stamp() }\nfunc Ink() {}\n",
    "a.rs": "\ntrait Book { fn Stamp(&self); }\nstruct Paper;\n"
    "impl Book for Paper { fn Stamp(&self) { Ink() } }\nfn Board(b: &dyn Book) { b.Stamp() }\n"
    "fn Ink() {}\n",
    "A.java": "\ninterface Book { void Stamp(); }\nclass Paper implements Book {\n"
    "public void Stamp() { Ink(); }\nstatic void Board(Book b) { b.Stamp(); }\nvoid Ink() {} }\n",
    "a.cs": "\ninterface Book { void Stamp(); }\nclass Paper : Book {\n"
    "public void Stamp() { Ink(); }\nstatic void Board(Book b) { b.Stamp(); }\nvoid Ink() {} }\n",
    "a.ts": "\ninterface Book { Stamp(): void }\nclass Paper implements Book {\n"
    "Stamp() { Ink() } }\nfunction Board(b: Book) { b.Stamp() }\nfunction Ink() {}\n",
    "a.py": "class Book:\n  def Stamp(self): ...\nclass Paper(Book):\n"
    "  def Stamp(self): Ink()\ndef Board(b: Book): b.Stamp()\ndef Ink(): ...\n",
}


@pytest.mark.parametrize("file", THROUGH_INTERFACES)
def test_a_call_through_an_interface_reaches_what_implements_it(
    tmp_path: Path, capsys: Capture, file: str
) -> None:
    write(tmp_path, {file: THROUGH_INTERFACES[file]})
    dependents = ask(tmp_path, capsys, "impact", "Ink")["dependents"]
    assert places(dependents, "distance", "possible") == [(file, 4, 1, False), (file, 5, 2, True)]
    answer = ask(tmp_path, capsys, "references", "Paper.Stamp")
    assert places(answer["possible"], "reason") == [(file, 5, "overridden")]


def test_a_use_of_a_declaration_is_a_use_of_its_twin(tmp_path: Path, capsys: Capture) -> None:
    files = {
        "knot.js": "export function tie() {}\n",
        "knot.d.ts": "export declare function tie(): void;\n",
        "sail.ts": "import * as knot from './knot';\nknot.tie();\n",
    }
    write(tmp_path, files)
    assert places(ask(tmp_path, capsys, "references", "knot.js:tie")["references"]) == [
        ("sail.ts", 2)
    ]
    dependents = ask(tmp_path, capsys, "impact", "knot.js:tie")["dependents"]
    assert places(dependents, "possible") == [("sail.ts", 2, False)]


@pytest.mark.parametrize(
    ("file", "text", "symbol", "is_bound"),
    [
        ("A.java", "class A extends Thread {\n@Override\npublic void run() {} }", "run", True),
        (
            "A.java",
            "class A { void go() {} }\nclass B extends A { @Override void go() {} }",
            "B.go",
            False,
        ),
        ("a.rs", "struct A;\nimpl Drop for A { fn drop(&mut self) {} }", "drop", True),
        ("a.rs", "struct A;\nimpl A { fn drop(&mut self) {} }", "drop", False),
        ("a.kt", "class A : Thread() { override fun run() {} }", "run", True),
        ("a.py", "class A:\n  def __len__(self): ...", "__len__", True),
    ],
)
def test_a_plan_says_when_the_name_is_a_librarys(
    tmp_path: Path, capsys: Capture, file: str, text: str, symbol: str, is_bound: bool
) -> None:
    plan = ask(write(tmp_path, {file: text}), capsys, "rename-plan", symbol)
    told = (plan["implements_outside"], bool(plan["caveats"]), plan["sites"][0]["ambiguous"])
    assert told == (is_bound,) * 3


def test_a_java_class_takes_its_file_along(tmp_path: Path, capsys: Capture) -> None:
    write(tmp_path, {"a/Job.java": "public class Job {}\nclass Other {}\n"})
    moves = [ask(tmp_path, capsys, "rename-plan", it)["moves"] for it in ("Job", "Other")]
    assert moves == [[{"file": "a/Job.java", "new": "a/{name}.java"}], []]


def test_a_source_that_is_too_large_for_facts_is_searched(tmp_path: Path, capsys: Capture) -> None:
    files = {"a.py": "def run(): ...\n", "b.py": "run()\n#" + "-" * limits.SOURCE_BYTES}
    plan = ask(write(tmp_path, files), capsys, "rename-plan", "run")
    assert places(plan["mentions"], "reason") == [("b.py", 1, "unlinked")]


def statements(chance: random.Random, depth: int) -> list[str]:
    lines = []
    for _ in range(chance.randint(1, 3)):
        sort = chance.choice(
            ("set", "use", "use", "if", "else", "loop", "leave")[: 7 if depth else 3]
        )
        if sort in ("set", "use"):
            lines.append(f"sink = {chance.choice('ABC')}()" if sort == "set" else "sink.drain()")
            continue
        head = "for _ in range(flip() * 2):" if sort == "loop" else "if flip():"
        body = statements(chance, depth - 1) + ["return"] * (sort == "leave")
        lines += [head, *(f"    {it}" for it in body)]
        if sort == "else":
            lines += ["else:", *(f"    {it}" for it in statements(chance, depth - 1))]
    return lines


def test_whatever_a_call_reaches_when_it_runs_is_among_its_candidates(tmp_path: Path) -> None:
    chance, lines = random.Random(0), []
    for name in "ABC":
        lines += [f"class {name}:", f"    def drain(self): note('{name}')"]
    for number in range(60):
        body = ["sink = A()", *statements(chance, 3), "sink.drain()"]
        lines += [f"def f{number}():", *(f"    {it}" for it in body)]
    text, ran = "\n".join(lines) + "\n", set()
    note = "import sys\ndef note(name): ran.add((sys._getframe(2).f_lineno, f'a.py:{name}.drain'))"
    names = {"ran": ran, "flip": lambda: chance.random() < 0.5}
    exec(note, names)
    exec(text, names)
    for number in list(range(60)) * 200:
        names[f"f{number}"]()
    facts = [it for it in facts_of(tmp_path, {"a.py": text}) if it.get("name") == "drain"]
    certain = {(it["line"], it["target"]) for it in facts if it["kind"] == "call"}
    possible = {(it["line"], it["other"]) for it in facts if it["kind"] == "possible_use"}
    assert certain <= ran <= certain | possible
    assert len(certain) > len(possible) / 2 > 10


# Each is a use of `§` that the reader of its file may or may not understand.
ODD_USES = {
    "a.rs": (
        "macro_rules! m { ($x:tt) => { $x.§ } }",
        "fn f() { odd! { a => § ; } }",
        "#[odd(§)] struct S;",
    ),
    "a.cs": (
        "class A { int F() =>\n#if X\n1\n#else\n§()\n#endif\n; }",
        "class B { void G( { §(); } }",
    ),
    "a.c": ("#define M(x) x->§", "int f(odd *s) { return s->next->§; }"),
    "a.tsx": ("const a = <Odd §={1} />;", "odd({ § });", "const b = 'é' + odd.§;"),
    "a.html.erb": ("<%= § %>",),
    "b.py": ("odd(§=1)", "odd.§", "eval('§')"),
    "a.twig": ("{{ a.§ }}",),
}


@pytest.mark.parametrize("seed", range(8))
def test_no_occurrence_is_dropped(tmp_path: Path, capsys: Capture, seed: int) -> None:
    chance, files = random.Random(seed), {"a.py": "class Job:\n    cast_off = 1\n"}
    for path, lines in ODD_USES.items():
        chosen = chance.choices(lines, k=chance.randint(1, 4))
        files[path] = "\n".join(chosen).replace("§", "cast_off") + "\n"
    plan = ask(write(tmp_path, files), capsys, "rename-plan", "Job.cast_off")
    rows = plan["sites"] + plan["mentions"]
    listed = sorted((it["file"], it["line"], at) for it in rows for at in it["columns"])
    assert listed == [
        (path, number, found.start() + 1)
        for path, text in sorted(files.items())
        for number, line in enumerate(text.split("\n"), 1)
        for found in re.finditer("cast_off", line)
    ]


@pytest.mark.parametrize("loaded_bytes", [0, 2000, 5000, limits.LOADED_BYTES])
def test_a_class_that_is_loaded_twice_is_still_one_class(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch, loaded_bytes: int
) -> None:
    """The shared base of a diamond comes last only if both its mentions are seen to be one."""
    files = {
        "a.py": "from left import Left\nfrom right import Right\n"
        "class Both(Left, Right): ...\nBoth().run()\n",
        "base.py": "class Base:\n    def run(self): ...\n",
        "left.py": "from base import Base\nclass Left(Base): ...\n",
        "right.py": "from base import Base\nclass Right(Base):\n    def run(self): ...\n",
    }
    monkeypatch.setattr(limits, "LOADED_BYTES", loaded_bytes)
    calls = [it["target"] for it in facts_of(tmp_path, files) if it["kind"] == "call"]
    assert calls == ["right.py:Right.run"]
