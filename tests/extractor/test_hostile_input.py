"""No file, however it was saved or built, crashes the extractor or goes unaccounted for."""

import codecs
import os
import random
from pathlib import Path

import pytest

from tests.extractor.support import census_of, facts_of, uses_of, write
from thrice.extractor.languages.python.syntax import SYNTAX
from thrice.extractor.model import limits

SOURCES = {
    "a.py": "# déjà vu\ndef café(): ...\n\n'üñï'; café()\n",
    "a.ts": "// déjà vu\nfunction café() {}\n\n'üñï'; café()\n",
    "a.js": "// déjà vu\nfunction café() {}\n\n'üñï'; café()\n",
}
DEEP = 16_000


@pytest.mark.parametrize("name", SOURCES)
@pytest.mark.parametrize(
    ("encoding", "mark", "newline"),
    [
        ("utf-8", codecs.BOM_UTF8, "\n"),
        ("utf-8", b"", "\r\n"),
        ("utf-8", b"", "\r"),
        ("latin-1", b"", "\n"),
        ("utf-16-le", codecs.BOM_UTF16_LE, "\r\n"),
        ("utf-16-be", codecs.BOM_UTF16_BE, "\n"),
        ("utf-16-le", b"", "\n"),
        ("utf-32-le", codecs.BOM_UTF32_LE, "\n"),
    ],
)
def test_any_encoding_gives_the_facts_of_utf8(
    tmp_path: Path, name: str, encoding: str, mark: bytes, newline: str
) -> None:
    saved = {name: mark + SOURCES[name].replace("\n", newline).encode(encoding)}
    clean = {name: SOURCES[name]}
    assert facts_of(tmp_path / "saved", saved) == facts_of(tmp_path / "clean", clean)
    assert uses_of(tmp_path / "saved", saved, f"{name}:café") == [f"{name}:4 call"]


# In GBK, the first character of the second name is also valid UTF-8.
@pytest.mark.parametrize(("encoding", "name"), [("cp1251", "имя"), ("gbk", "目的")])
def test_a_declared_encoding_is_honoured(tmp_path: Path, encoding: str, name: str) -> None:
    source = f"# coding: {encoding}\ndef {name}(): ...\n{name}()\n".encode(encoding)
    assert uses_of(tmp_path, {"a.py": source}, f"a.py:{name}") == ["a.py:3 call"]


@pytest.mark.parametrize("name", SOURCES)
@pytest.mark.parametrize("byte", [b"\xff", b"\0"])
def test_one_invalid_byte_costs_nothing(tmp_path: Path, name: str, byte: bytes) -> None:
    source = SOURCES[name].encode().replace(b"vu", byte)
    assert uses_of(tmp_path, {name: source}, f"{name}:café") == [f"{name}:4 call"]


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.py", "def before(): ...\nx = broken(1, [\ndef after():\n    before()\n"),
        ("a.py", "def before(): ...\ndef broken(:\ndef after():\n    before()\n"),
        ("a.ts", "function before() {}\nclass Broken { m( {\nfunction after() {\nbefore() }\n"),
        ("a.js", "function before() {}\nif (x) { y(\nfunction after() {\nbefore() }\n"),
    ],
)
def test_a_syntax_error_costs_only_its_statement(tmp_path: Path, name: str, source: str) -> None:
    calls = [fact for fact in facts_of(tmp_path, {name: source}) if fact["kind"] == "call"]
    assert [(it["source"], it["target"]) for it in calls] == [(f"{name}:after", f"{name}:before")]
    assert census_of(tmp_path) == {name: "syntax_error"}


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.js", "{\n" * DEEP + "}\n" * DEEP),
        ("a.ts", "x = " + "{a:\n" * DEEP + "1" + "}" * DEEP),
        ("a.ts", "x = " + "() =>\n" * DEEP + "1"),
        ("a.ts", "let " + "[\n" * DEEP + "a" + "]" * DEEP + " = b"),
        ("a.ts", "let a: " + "A<\n" * DEEP + "B" + ">" * DEEP),
        ("a.js", "a" + ".b()\n" * DEEP),
        ("a.js", "a.b =\n" * DEEP + "1"),
        ("a.js", "{\n" * DEEP),
        ("a.py", "x = " + "{\n" * DEEP + "}" * DEEP),
        ("a.py", "x = " + "f(\n" * DEEP + ")" * DEEP),
        ("a.py", "x: " + "A[\n" * DEEP + "'B'" + "]" * DEEP),
        ("a.py", "".join(f"x{n} = x{n + 1}\n" for n in range(DEEP)) + "x0.a"),
        ("a.py", "def f():\n" + " x = x.a\n" * DEEP),
        ("a.py", "".join(f"class C{n}(C{n + 1}): a = C{n}.b\n" for n in range(2000))),
    ],
    ids=lambda value: repr(value[:12]),
)
def test_deep_nesting_leaves_the_rest_of_the_file(tmp_path: Path, name: str, source: str) -> None:
    first = "def first(): ...\n" if name.endswith(".py") else "function first() {}\n"
    facts = facts_of(tmp_path, {name: first + source})
    assert f"{name}:first" in [fact.get("id") for fact in facts]


def test_the_receipt_names_all_that_was_left_out(tmp_path: Path) -> None:
    files: dict[str, str | bytes] = {
        "binary.py": random.Random(0).randbytes(5000) + bytes(100),
        "deep.js": "{\n" * DEEP + "}\n" * DEEP,
        "empty.py": "",
        "huge.js": "",
        "env/pyvenv.cfg": "",
        "node_modules/x/index.js": "",
        "notes.txt": "",
        "package.json": "{}",
        "small.min.js": "a();" * limits.MINIFIED_BYTES,
        "sub/.thrice/left.py": "",
        ".git/hook.py": "",
    }
    write(tmp_path, files)
    os.truncate(tmp_path / "huge.js", 50_000_000)
    os.mkfifo(tmp_path / "pipe.py")
    os.mkfifo(tmp_path / ".gitignore")
    (tmp_path / "loop").symlink_to(".")
    (tmp_path / "self.py").symlink_to("self.py")
    (tmp_path / os.fsdecode(b"caf\xe9.py")).touch()
    assert census_of(tmp_path) == {
        ".gitignore": "special_file",
        "binary.py": "binary",
        "caf\\xe9.py": "name_not_utf8",
        "deep.js": "too_deep",
        "empty.py": "parsed",
        "env/": "dependencies",
        "huge.js": "too_large",
        "loop": "symbolic_link",
        "node_modules/": "dependencies",
        "notes.txt": "no_language",
        "package.json": "manifest",
        "pipe.py": "special_file",
        "self.py": "symbolic_link",
        "small.min.js": "minified",
    }


def test_a_spent_budget_skips_one_file(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(limits, "PARSE_STEPS_BASE", 20)
    monkeypatch.setattr(limits, "PARSE_BYTES_PER_STEP", 10**9)
    files = {"a.py": "x = f(1)\n" * 2000, "b.py": "def f(): ...\nf()"}
    assert uses_of(tmp_path, files, "b.py:f") == ["b.py:2 call"]
    assert census_of(tmp_path) == {"a.py": "parse_budget", "b.py": "parsed"}


def test_input_that_would_take_quadratic_time_is_cut_short(tmp_path: Path) -> None:
    files = {
        "comments.py": "def f():\n  x\n" + "  # c\n" * DEEP,
        "nested.js": "(\n" * 70_000 + "a" + ")" * 70_000,
        "unclosed.js": "{\n" * 200_000,
    }
    assert census_of(write(tmp_path, files)) == {
        "comments.py": "parse_budget",
        "nested.js": "too_deep",
        "unclosed.js": "too_deep",
    }


def test_a_defect_in_a_rule_costs_one_file(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.delitem(SYNTAX.hooks, "import")
    files = {"a.py": "import b", "b.py": ""}
    assert census_of(write(tmp_path, files)) == {"a.py": "internal_error", "b.py": "parsed"}


def test_a_chain_of_choices_across_files_ends_at_our_limit_on_depth(tmp_path: Path) -> None:
    def link(number: int) -> str:
        return (
            f"from m{number + 1} import make as one, other\n"
            "def make(): return (one if x else other)()\ndef other(): return make()\n"
        )

    files = {f"m{number}.py": link(number) for number in range(2 * limits.LINK_DEPTH)}
    files["a.py"] = "from m0 import make\nmake().run()\n"
    assert "a.py:2 call" in uses_of(tmp_path, files, "m0.py:make")
