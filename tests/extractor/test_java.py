"""Java's names and imports mean what javac takes them to mean."""

from pathlib import Path

import pytest

from tests.extractor.support import census_of, facts_of, imports_of, uses_of, write

LIBRARY = """\
package lib;
public class Box {
  public static int LIMIT;
  public Box size;
  public int size() { return 0; }
  public static Box make() { return null; }
  public Box get(int index) { return this; }
  public void open() {}
  public static class Lid { public void lift() {} }
  public class Inner {}
  public enum Side { TOP }
}
"""


def uses_in(repo: Path, source: str, symbol: str) -> list[str]:
    files = {"lib/Box.java": LIBRARY, "Main.java": source}
    found = uses_of(repo, files, f"lib/Box.java:{symbol}")
    return [use.removeprefix("Main.java:") for use in found if use.startswith("Main.java")]


@pytest.mark.parametrize(
    ("source", "symbol", "expected"),
    [
        ("package lib;\nclass A { Box b; }", "Box", ["2 type_use"]),
        ("package other;\nclass A { Box b; }", "Box", []),
        ("import lib.Box;\nclass A extends Box {}", "Box", ["1 import_use", "2 inheritance"]),
        ("import lib.*;\nclass A { Object b = new Box(); }", "Box", ["2 construction"]),
        ("import lib.*; import other.Box;\nclass A { Box b; }", "Box", []),
        ("import lib.*;\nclass A<Box> { Box b; }", "Box", []),
        ("import lib.*;\nclass A { Box b; class Box {} }", "Box", []),
        ("import lib.*; class A { int Box;\nBox b; }", "Box", ["2 type_use"]),
        ("class A { lib.Box b; }", "Box", ["1 type_use"]),
        ("class A { Object b = lib.Box.make(); }", "Box.make", ["1 call"]),
        ("import lib.Box.Lid;\nclass A { Lid l; }", "Box.Lid", ["1 import_use", "2 type_use"]),
        ("import lib.Box.*;\nclass A { Lid l; }", "Box.Lid", ["2 type_use"]),
        ("class A extends lib.Box { Lid l; }", "Box.Lid", ["1 type_use"]),
        (
            "import static lib.Box.make; class A {{ make(); }}",
            "Box.make",
            ["1 import_use", "1 call"],
        ),
        ("import static lib.Box.*;\nclass A { int n = LIMIT; }", "Box.LIMIT", ["2 value_use"]),
        ("import static lib.Box.*;\nclass A { void make() { make(); } }", "Box.make", []),
        ("class A extends lib.Box { class B extends X {{ open(); }} }", "Box.open", ["1 call"]),
        ("class A extends lib.Box { void open(int n) { open(); } }", "Box.open", ["1 call"]),
        ("class A extends lib.Box { int open; void f(A a) { a.open(); } }", "Box.open", ["1 call"]),
        (
            "class A extends lib.Box { void open() { super.open();\nopen(); } }",
            "Box.open",
            ["1 call"],
        ),
        ("class A extends lib.Box { class B {{ A.this.open(); }} }", "Box.open", ["1 call"]),
        ("class A extends lib.Box {{ size = null;\nsize(); }}", "Box.size", ["1 value_use"]),
        ("class A extends lib.Box {{ size = null;\nsize(); }}", "Box.size#2", ["2 call"]),
        ("class A extends lib.Box { int f(int size) { return size; } }", "Box.size", []),
        ("class A<T extends lib.Box> { void f(T t) { t.open(); } }", "Box.open", ["1 call"]),
        ("@lib.Box.Lid class A {}", "Box", ["1 type_use"]),
        ("import lib.*; class A { int Box;\nObject o = new Box(); }", "Box", ["2 construction"]),
        ("module m { uses lib.Box; exports lib; }", "Box", ["1 type_use"]),
    ],
)
def test_names(tmp_path: Path, source: str, symbol: str, expected: list[str]) -> None:
    assert uses_in(tmp_path, source, symbol) == expected


@pytest.mark.parametrize(
    ("body", "symbol", "expected"),
    [
        ("box.open();\nbox.open();", "Box.open", ["1 call", "2 call"]),
        ('String s = "é日本"; box.open(); // box.open()', "Box.open", ["1 call"]),
        ("box.get(/* first */ 0).size.open();", "Box.open", ["1 call"]),
        ("var b = Box.make(); b.open();", "Box.open", ["1 call"]),
        ("((Box) any).open();", "Box.open", ["1 call"]),
        ("if (any instanceof Box b) b.open();", "Box.open", ["1 call"]),
        ("switch (any) { case Box b -> b.open(); }", "Box.open", ["1 call"]),
        ("try (Box b = null) { b.open(); }", "Box.open", ["1 call"]),
        ("for (var b : list) b.open();", "Box.open", ["1 call"]),
        ("rest[0].open();", "Box.open", ["1 call"]),
        ("list.get(0).open();", "Box.open", ["1 call"]),
        ("list.stream().filter(null).forEach(b -> b.open());", "Box.open", ["1 call"]),
        ("run(Box::open);", "Box.open", ["1 value_use"]),
        ("new Box() { void g() { open(); } };", "Box.open", ["1 call"]),
        ("run(box -> box.open());", "Box.open", []),
        ("{ Thread box; box.open(); }\nbox.open();", "Box.open", ["2 call"]),
        ("list.get(0); unknown().get(0);", "Box.get", []),
        ("box.new Inner();", "Box.Inner", ["1 construction"]),
        ("run(Box.Lid::new);", "Box.Lid", ["1 construction"]),
        ("run(Box.Lid.class);", "Box.Lid", ["1 type_use"]),
        ("Box.Side s; switch (s) { case TOP: }", "Box.Side.TOP", ["1 value_use"]),
        ("int = ;\nbox.open();", "Box.open", ["2 call"]),
    ],
)
def test_values(tmp_path: Path, body: str, symbol: str, expected: list[str]) -> None:
    head = "import lib.Box; class A { void f(Box box, Object any, List<Box> list, Box... rest) {"
    assert uses_in(tmp_path, f"{head}{body}\n}}}}", symbol) == expected


def test_a_class_named_like_a_container_is_still_itself(tmp_path: Path) -> None:
    files = {
        "Stack.java": "class Stack<T> { T pop() { return null; } }",
        "A.java": "class A { void f(Stack<A> own) { own.pop(); } }",
        "B.java": "import java.util.Stack; class B { void f(Stack<A> other) { other.pop(); } }",
    }
    assert uses_of(tmp_path, files, "Stack.java:Stack.pop") == ["A.java:1 call"]


def test_imports_follow_declared_packages(tmp_path: Path) -> None:
    names = "lib.Box lib.Box.Lid lib.* lib.Missing lib.vendor.Tool java.util.List lib.BoxTest"
    files = {
        "anywhere/Box.java": LIBRARY,
        "src/test/java/BoxTest.java": "package lib; class BoxTest {}",
        "Main.java": "".join(f"import {name};\n" for name in names.split()),
    }
    assert imports_of(tmp_path, files, "Main.java") == {
        "lib.Box": "anywhere/Box.java",
        "lib.Box.Lid": "anywhere/Box.java",
        "lib": "anywhere",
        "lib.Missing": "unresolved",
        "lib.vendor.Tool": "external",
        "java.util.List": "external",
        "lib.BoxTest": "unresolved",
    }


POM = """<project xmlns="http://maven.apache.org/POM/4.0.0">
<parent><artifactId>all</artifactId></parent><artifactId>{}</artifactId>
<dependencies><dependency><artifactId>{}</artifactId></dependency></dependencies></project>"""


@pytest.mark.parametrize(
    ("name", "build", "expected"),
    [
        ("pom.xml", POM.format("app", "two"), "new-two"),
        ("build.gradle", "implementation project(':new-two')", "new-two"),
        ("build.gradle.kts", "implementation(projects.newTwo)", "new-two"),
        ("build.gradle", "", None),
    ],
)
def test_a_dependency_decides_between_modules(
    tmp_path: Path, name: str, build: str, expected: str | None
) -> None:
    files = {
        "one/src/main/java/Box.java": LIBRARY,
        "new-two/src/main/java/Box.java": LIBRARY,
        "new-two/pom.xml": POM.format("two", "junit"),
        f"app/{name}": build,
        "app/src/main/java/A.java": "import lib.Box;",
    }
    target = f"{expected}/src/main/java/Box.java" if expected else "unresolved"
    assert imports_of(tmp_path, files, "app/src/main/java/A.java") == {"lib.Box": target}


def test_a_test_sees_its_own_module_first(tmp_path: Path) -> None:
    files = {
        "one/src/main/java/Box.java": LIBRARY,
        "two/src/main/java/Box.java": LIBRARY,
        "two/src/test/java/A.java": "package lib; class A { Lid a; Box.Lid b; }",
    }
    uses = uses_of(tmp_path, files, "two/src/main/java/Box.java:Box.Lid")
    assert uses == ["two/src/test/java/A.java:1 type_use"]


def test_tests_are_told_by_their_source_set(tmp_path: Path) -> None:
    tests = ["a/src/androidTest/A.java", "javatests/A.java", "src/test/java/A.java", "test/A.java"]
    others = ["src/main/java/test/A.java", "src/latest/A.java", "LoadTest.java"]
    facts = facts_of(tmp_path, dict.fromkeys(tests + others, ""))
    assert [fact["file"] for fact in facts if fact.get("test")] == tests


def test_deep_sources_are_read(tmp_path: Path) -> None:
    files = {
        "Braces.java": b"class A {" + b"{\n" * 16_000 + b"}\n" * 16_001,
        "Classes.java": b"class A extends A {\n" * 500 + b"}\n" * 500,
        "Chain.java": b"class A { A f() { return f()" + b"\n.f()" * 1500 + b"; } }",
    }
    assert set(census_of(write(tmp_path, files)).values()) <= {"parsed", "too_deep"}
