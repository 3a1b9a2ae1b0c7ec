"""Scala's names and imports mean what its compiler takes them to mean."""

import random
from pathlib import Path

import pytest

from tests.extractor.support import (
    census_of,
    facts_of,
    fixture_files,
    imports_of,
    targets,
    uses_of,
    write,
)

LIBRARY = """\
package org.lib
class Box(val size: Int, secret: Int) {
  def open(wide: Boolean = true): Box = this
  def next: Box = this
  def get(index: Int): Int = 1
  def +:(other: Int): Box = this
}
object Box {
  def apply(): Box = new Box(1, 2)
  def make = new Box(1, 2)
  class Lid
}
case class Pair(left: Box, right: Box)
trait Packing { def pack(): Unit = () }
object Tools extends Packing { def wrap(): Unit = () }
object Opener { def apply(size: Int): Box = Box() }
object Syntax { implicit class Rich(box: Box) { def shake: Int = 1 } }
extension (box: Box) def spin: Int = 1
"""
ALL = "import org.lib._\n"


@pytest.mark.parametrize(
    ("source", "symbol", "expected"),
    [
        ("package org.lib\nval a: Box = null", "Box", ["2 type_use"]),
        ("package org.lib.inner\nval a: Box = null", "Box", []),
        ("package org.lib\npackage inner\nval a: Box = null", "Box", ["3 type_use"]),
        ("package org {\n package lib {\n class A extends Box } }", "Box", ["3 inheritance"]),
        ("package org\nval a = new lib.Box(1, 2)", "Box", ["2 construction"]),
        ("val org = 1\nval a = _root_.org.lib.Box.make", "Box.make", ["2 call"]),
        ("def f(org: Any) = org.lib.Box.make", "Box.make", []),
        ("import org.lib\nimport lib.Box._\nval a = make", "Box.make", ["3 call"]),
        ("import org.lib.Box.{make => m}\nval a = m", "Box.make", ["1 import_use", "2 call"]),
        ("import org.lib.Box as B\nval a = B.make", "Box.make", ["2 call"]),
        ("import org.lib.{Box => _, _}\nval a: Box = null", "Box", []),
        ("import org.lib.given\nval a: Box = null", "Box", []),
        ("object A { import org.lib._ }\nval a: Box = null", "Box", []),
        ("import org.lib.Tools.*\nval a = pack()", "Packing.pack", ["2 call"]),
        (ALL + "def f(b: Box) = { import b._\n next }", "Box.next", ["3 call"]),
        (
            ALL + "object A { export Tools.wrap }\nval a = A.wrap()",
            "Tools.wrap",
            ["2 import_use", "3 call"],
        ),
        (ALL + "val a = Box()", "Box", ["2 construction"]),
        (ALL + "val a = Box()", "Box.apply", ["2 call"]),
        (ALL + "val a = Opener(1).size", "Box.size", ["2 value_use"]),
        (ALL + "val a = Pair(null, null).copy(left = null).left.next", "Box.next", ["2 call"]),
        (ALL + "def f(b: Box) = b.next.open().size", "Box.size", ["2 value_use"]),
        (ALL + "def f(b: Box) = b get 1", "Box.get", ["2 call"]),
        (ALL + "def f(b: Box) = 1 +: b", "Box.+:", ["2 call"]),
        (ALL + "def f(m: Map[Int, Box]) = m.get(1)", "Box.get", []),
        (ALL + "def f(m: Map[Int, Box]) = m.get(1).map(_.next)", "Box.next", ["2 call"]),
        (ALL + "def f(b: List[Box]) = b.map { x => x.next }", "Box.next", ["2 call"]),
        (ALL + "def f[F[_]](b: F[Box]) = for (x <- b) yield x.next", "Box.next", ["2 call"]),
        (ALL + "def f(a: Any) = a match { case b: Box => b.next }", "Box.next", ["2 call"]),
        (ALL + "def f(a: Any) = a match { case Pair(_, _) => }", "Pair", ["2 value_use"]),
        (ALL + "def f[Box](b: Box) = 1", "Box", []),
        (ALL + "def f[T <: Box](b: T) = b.next", "Box.next", ["2 call"]),
        (ALL + "type Crate = Box\ndef f(c: Crate) = c.next", "Box.next", ["3 call"]),
        (ALL + "def f(b: Box) = b.spin\ndef g(s: String) = s.spin", "spin", ["2 call"]),
        (ALL + "import Syntax._\ndef f(b: Box) = b.shake", "Syntax.Rich.shake", ["3 call"]),
        (ALL + "given Box = null\nval a = summon[Box].next", "Box.next", ["3 call"]),
        (
            ALL + "trait A { self: Packing =>\n pack()\n self.pack() }",
            "Packing.pack",
            ["3 call", "4 call"],
        ),
        (ALL + "val a = new Packing { pack() }", "Packing.pack", ["2 call"]),
        (ALL + "class A extends Packing { def f(pack: () => Unit) = pack() }", "Packing.pack", []),
        (ALL + "class A extends Box(1, 2) { f(size = 1) }", "Box.size", []),
        (ALL + "class A extends Box(1, 2) { f { case size => size } }", "Box.size", []),
        (ALL + "class A extends Box(1, 2) { def get() = get(1) }", "Box.get", ["2 call"]),
        (ALL + 'class A extends Box(1, 2) { s"é $size" }', "Box.size", ["2 value_use"]),
    ],
)
def test_uses(tmp_path: Path, source: str, symbol: str, expected: list[str]) -> None:
    files = {"Box.scala": LIBRARY, "Main.scala": source + "\n"}
    found = uses_of(tmp_path, files, f"Box.scala:{symbol}")
    assert [it.removeprefix("Main.scala:") for it in found if it.startswith("Main")] == expected


def test_imports_are_relative_to_open_and_imported_packages(tmp_path: Path) -> None:
    imports = "lib.Box", "org.lib", "Box.Lid", "org.lib.Gone", "org.other.X", "_root_.org.lib.Pair"
    source = "package org\n" + "".join(f"import {it}\n" for it in imports)
    files = {"lib/Box.scala": LIBRARY, "Main.scala": source}
    assert imports_of(tmp_path, files, "Main.scala") == {
        "lib.Box": "lib/Box.scala",
        "org.lib": "lib",
        "Box.Lid": "lib/Box.scala",
        "org.lib.Gone": "unresolved",
        "org.other.X": "external",
        "_root_.org.lib.Pair": "lib/Box.scala",
    }


def test_a_wildcard_may_start_at_an_imported_package(tmp_path: Path) -> None:
    source = "import org.{lib => l}\nimport l._\nimport Box._\nimport l.extras\n"
    assert imports_of(tmp_path, {"lib/Box.scala": LIBRARY, "Main.scala": source}, "Main.scala") == {
        "org.lib": "lib",
        "l": "lib",
        "Box": "lib/Box.scala",
        "l.extras": "external",
    }


def test_a_type_and_its_companion_may_be_in_different_files(tmp_path: Path) -> None:
    files = {
        "package.scala": "package object p { type Id = String }\n",
        "Id.scala": "package p\nobject Id\n",
        "Main.scala": "import p.Id\nval a: Id =\n  Id\n",
    }
    assert targets(tmp_path, files, "Main.scala", "type_use") == ["2 package.scala:p.Id"]
    assert targets(tmp_path, files, "Main.scala", "value_use") == ["3 Id.scala:Id"]


def test_shared_code_uses_each_build_and_no_test(tmp_path: Path) -> None:
    builds = ("js/src/main/scala", "jvm/src/main/scala", "shared/src/test/scala")
    files = {f"{it}/Os.scala": "package p\nobject Os { def f() = 1 }\n" for it in builds}
    shared, jvm = "shared/src/main/scala/A.scala", "jvm/src/main/scala/B.scala"
    files |= {shared: "package p\nval a = Os.f()\n", jvm: "package p\nval b = Os.f()\n"}
    assert targets(tmp_path, files, shared) == [f"2 {it}/Os.scala:Os.f" for it in builds[:2]]
    assert targets(tmp_path, files, jvm) == [f"2 {builds[1]}/Os.scala:Os.f"]


@pytest.mark.parametrize(
    "source",
    [
        "def f(extension: A) = {\n  extension.g()\n}\n",
        "val a = f() { implicit b: B.C[D] =>\n  import b._\n  g(b)\n}\n",
    ],
)
def test_code_that_the_grammar_rejects_is_respelled(tmp_path: Path, source: str) -> None:
    assert census_of(write(tmp_path, {"A.scala": source})) == {"A.scala": "parsed"}


def test_a_script_keeps_its_names(tmp_path: Path) -> None:
    files = {"a.sc": "def f() = 1\nf()\n", "b.sc": "f()\n"}
    assert uses_of(tmp_path, files, "a.sc:f") == ["a.sc:2 call"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1"])
def test_encodings_give_the_same_facts(tmp_path: Path, encoding: str) -> None:
    source = "class Café:\n  def thé: Café = thé\n"
    other = source.replace("\n", "\r\n").encode(encoding)
    expected = facts_of(tmp_path / "plain", {"A.scala": source})
    assert facts_of(tmp_path / "other", {"A.scala": other}) == expected


def test_deep_and_mutated_sources_are_read(tmp_path: Path) -> None:
    chance = random.Random(1)
    files = {
        "Blocks.scala": b"val a = " + b"f {" * 3000 + b"}" * 3000,
        "Classes.scala": b"class A extends A {\n" * 500 + b"}\n" * 500,
        "Chain.scala": b"val a = f()" + b"\n.f()" * 1500 + b"\n",
        "Imports.scala": b"import a._\n" * 300 + b"import a.a\n" * 300 + b"val b = a\n",
    }
    sources = [it for name, it in fixture_files("scala").items() if name.endswith(".scala")]
    for number, source in enumerate(sources * 30):
        start = chance.randrange(len(source))
        files[f"M{number}.scala"] = source[:start] + source[start + chance.randrange(30) :]
    assert set(census_of(write(tmp_path, files)).values()) == {"parsed", "syntax_error", "too_deep"}


def test_classes_that_derive_from_each_other_see_all_their_bases(tmp_path: Path) -> None:
    files = {
        "Coder.scala": "trait Coder extends Deflate { def encode = 1 }\n",
        "Deflate.scala": "trait Deflate { def level = 1 }\nobject Deflate extends Coder\n",
        "Use.scala": "object Use {\n  def a(it: Coder) = it.level\n  def b = Deflate.encode\n}\n",
    }
    assert uses_of(tmp_path, files, "Deflate.scala:Deflate.level") == ["Use.scala:2 call"]
    assert uses_of(tmp_path, files, "Coder.scala:Coder.encode") == ["Use.scala:3 call"]


def test_a_method_of_the_last_of_many_self_types_is_found(tmp_path: Path) -> None:
    names = [f"Service{number}" for number in range(64)]
    files = {
        "Services.scala": "".join(f"trait {it} {{ def run{it}(n: Int) = n }}\n" for it in names),
        "Page.scala": f"trait Page {{ self: {' with '.join(names)} =>\n  runService63(1)\n}}\n",
    }
    assert targets(tmp_path, files, "Page.scala") == ["2 Services.scala:Service63.runService63"]
