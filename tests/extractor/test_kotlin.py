"""Kotlin's names and imports mean what its compiler takes them to mean."""

from pathlib import Path

import pytest

from tests.extractor.support import census_of, facts_of, imports_of, uses_of, write

LIBRARY = """\
package lib
open class Box(val size: Int) {
  fun size() = size
  fun open(wide: Boolean = true) {}
  operator fun get(index: Int): Box = this
  infix fun onto(other: Box) {}
  class Lid
  companion object {
    fun make() = Box(1)
  }
}
typealias Crate = Box
fun pack() {}
fun String.shout() {}
fun Box.close() {}
private fun hidden() {}
"""


def uses_in(repo: Path, source: str, symbol: str, name: str = "Main.kt") -> list[str]:
    found = uses_of(repo, {"lib/Box.kt": LIBRARY, name: source + "\n"}, f"lib/Box.kt:{symbol}")
    return [use.removeprefix(f"{name}:") for use in found if use.startswith(name)]


@pytest.mark.parametrize(
    ("source", "symbol", "expected"),
    [
        ("package lib\nval a = pack()", "pack", ["2 call"]),
        ("package other\nval a = pack()", "pack", []),
        ("package lib\nval a = hidden()", "hidden", []),
        ("import lib.pack as wrap\nval a = wrap()", "pack", ["1 import_use", "2 call"]),
        ("import lib.Box as B\nval a = B(1)", "Box", ["1 import_use", "2 construction"]),
        ("import lib.*\nclass A : Box(1)", "Box", ["2 inheritance"]),
        ("import lib.*\nclass A<Box>(val b: Box)", "Box", []),
        ("import lib.*\nimport other.Box\nval a: Box", "Box", []),
        ("val a: lib.Box.Lid? = null", "Box.Lid", ["1 type_use"]),
        ("val a = lib.Box.make()", "Box.Companion.make", ["1 call"]),
        ("class A : lib.Box(1) {\nfun f() = open()\n}", "Box.open", ["2 call"]),
        ("class A : lib.Box(1) {\nfun f(size: Int) = size\n}", "Box.size", []),
        ("fun lib.Box.f() = open()", "Box.open", ["1 call"]),
        ("fun lib.Box.f() = run { this@f.open() }", "Box.open", ["1 call"]),
        ("val lib.Box.n: Int\n  get() = size", "Box.size", ["2 value_use"]),
        ("fun f(c: lib.Crate) = c.open()", "Box.open", ["1 call"]),
        ("class A(b: lib.Box) {\nval b = b\nfun f() = b.open()\n}", "Box.open", ["3 call"]),
        ("val b by lazy { lib.Box(1) }\nval a = b.open()", "Box.open", ["2 call"]),
        ("import lib.*\nfun f(pack: () -> Unit) = pack()", "pack", []),
        ("import lib.*\nfun f(s: String) = s.shout()", "shout", ["2 call"]),
        ("fun f(s: String) = s.shout()", "shout", []),
    ],
)
def test_names(tmp_path: Path, source: str, symbol: str, expected: list[str]) -> None:
    assert uses_in(tmp_path, source, symbol) == expected


@pytest.mark.parametrize(
    ("body", "symbol", "expected"),
    [
        ("box.open()\nbox?.open(wide = true)", "Box.open", ["2 call", "3 call"]),
        ('"é日本 ${box.open()}" // box.open()', "Box.open", ["2 call"]),
        ("box.size\nbox.size()", "Box.size", ["2 value_use"]),
        ("box.size\nbox.size()", "Box.size#2", ["3 call"]),
        ("list[0].size = 1\nbox[0].size", "Box.size", ["2 value_use", "3 value_use"]),
        ("val b = Box.make()!!\nb.open()", "Box.open", ["3 call"]),
        ("(any as Box).open()", "Box.open", ["2 call"]),
        ("for (b in list) b.open()", "Box.open", ["2 call"]),
        ("list.filter { true }.forEach { it.open() }", "Box.open", ["2 call"]),
        ("box.let { b -> b.open() }", "Box.open", ["2 call"]),
        ("box.apply { get(0) }\nwith(box) { get(0) }", "Box.get", ["2 call", "3 call"]),
        ("go(Box::open)", "Box.open", ["2 value_use"]),
        ("go { box -> box.open() }", "Box.open", []),
        ("list.get(0)\nunknown().get(0)", "Box.get", []),
        ("box onto box", "Box.onto", ["2 call"]),
        ("box.close()\nany.close()\nunknown().close()", "close", ["2 call"]),
        ("val n = 1 + pack()\nval m = !pack()", "pack", ["2 call", "3 call"]),
        ("go(pack = 1)", "pack", []),
        ("any is Box.Lid", "Box.Lid", ["2 type_use"]),
        ("go(1 2)\nbox.open()", "Box.open", ["3 call"]),
    ],
)
def test_values(tmp_path: Path, body: str, symbol: str, expected: list[str]) -> None:
    head = "package lib; fun f(box: Box, any: Any, list: List<Box>) {"
    assert uses_in(tmp_path, f"{head}\n{body}\n}}", symbol) == expected


@pytest.mark.parametrize(
    ("body", "symbol"),
    [
        ("box.open();", "Box.open"),
        ("box.getSize();", "Box.size"),
        ("Box.Companion.make();", "Box.Companion.make"),
        ("BoxKt.pack();", "pack"),
    ],
)
def test_java_sees_kotlin(tmp_path: Path, body: str, symbol: str) -> None:
    source = f"import lib.*; class A {{ void f(Box box) {{ {body} }} }}"
    assert uses_in(tmp_path, source, symbol, "A.java") == ["1 call"]


def test_a_function_named_like_a_class_is_no_type(tmp_path: Path) -> None:
    files = {
        "a/A.kt": "package a\nclass Item\nfun String(n: Int) = 1\n",
        "b/B.kt": "package b\nfun Item(n: Int) = 1\n",
        "a/Main.kt": "package a\nimport b.Item\nval i: Item =\n  Item(1)\nval s: String\n",
    }
    assert uses_of(tmp_path, files, "a/A.kt:Item") == ["a/Main.kt:3 type_use"]
    assert uses_of(tmp_path, files, "b/B.kt:Item") == ["a/Main.kt:2 import_use", "a/Main.kt:4 call"]
    assert uses_of(tmp_path, files, "a/A.kt:String") == []


def test_the_receiver_decides_between_extensions(tmp_path: Path) -> None:
    files = {
        "m/A.kt": "package m\nclass A\nfun A.model() = 1\n",
        "m/B.kt": "package m\nclass B\nfun B.model() = 1\n",
        "Main.kt": "import m.model\nfun f(b: m.B) = b.model()\nval x = unknown().model()\n",
    }
    assert imports_of(tmp_path, files, "Main.kt") == {"m.model": "m"}
    assert uses_of(tmp_path, files, "m/A.kt:model") == []
    assert uses_of(tmp_path, files, "m/B.kt:model") == ["Main.kt:2 call"]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("@A(1)\n@B\nannotation class C\n\n@A(1)\nclass D\n", ["C", "D"]),
        (
            "@A\n@B\nprivate fun F() {\n  g()\n}\n\n@A\n@B\nprivate fun G() {\n  g()\n}\n",
            ["F", "G"],
        ),
        ("@A(1)\n@B(2)\nopen class C {\n  val v = 1\n  fun f() {}\n}\n", ["C", "C.v", "C.f"]),
        ("class C\n@A\nconstructor(\n  x: X,\n) : D {\n  fun f() {}\n}\n", ["C", "C.f"]),
    ],
)
def test_misread_declarations_are_found(tmp_path: Path, source: str, expected: list[str]) -> None:
    facts = facts_of(tmp_path, {"A.kt": source})
    assert [fact["id"] for fact in facts if "id" in fact] == [f"A.kt:{it}" for it in expected]


def test_deep_sources_are_read(tmp_path: Path) -> None:
    files = {
        "Lambdas.kt": b"val a = " + b"f {\n" * 3000 + b"}\n" * 3000,
        "Classes.kt": b"class A : A() {\n" * 500 + b"}\n" * 500,
        "Chain.kt": b"val a = f()" + b"\n.f()" * 1500 + b"\n",
    }
    assert set(census_of(write(tmp_path, files)).values()) <= {"parsed", "too_deep"}


def test_what_an_enum_inherits_from_the_library_is_not_unresolved(tmp_path: Path) -> None:
    source = 'enum class Mode { ON }\nval mode = Mode.valueOf("ON")\n'
    assert [it for it in facts_of(tmp_path, {"a.kt": source}) if it["kind"] == "unresolved"] == []
