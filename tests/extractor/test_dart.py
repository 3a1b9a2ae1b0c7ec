"""Dart: packages, libraries, exports, and what a name means."""

import json
from pathlib import Path

import pytest

from tests.extractor.support import (
    census_of,
    facts_of,
    imports_of,
    outputs,
    targets,
    uses_of,
    write,
)

DEEP = 16_000


def test_where_uris_lead(tmp_path: Path) -> None:
    expected = {
        "dart:io": "external",
        "package:http/http.dart": "external",
        "package:app/b.dart": "app/lib/b.dart",
        "package:app/b.g.dart": "unresolved",
        "package:kit/kit.dart": "vendor/kit/lib/kit.dart",
        "../b.dart": "app/lib/b.dart",
        "/b.dart": "app/lib/b.dart",
    }
    files = {
        "app/pubspec.yaml": "name: app\ndependencies:\n  kit:\n    path: ../vendor/kit\n",
        "app/lib/src/a.dart": "".join(f"import '{uri}';\n" for uri in expected),
        "app/lib/b.dart": "",
        **{f"{it}/kit/pubspec.yaml": "name: 'kit'" for it in ("app", "vendor")},
        **{f"{it}/kit/lib/kit.dart": "" for it in ("app", "vendor")},
    }
    assert imports_of(tmp_path, files, "app/lib/src/a.dart") == expected


def test_each_branch_of_a_conditional_import_is_a_fact(tmp_path: Path) -> None:
    files = {"a.dart": "import 'b.dart' if (x.y == 'z') 'c.dart';", "b.dart": "", "c.dart": ""}
    assert imports_of(tmp_path, files, "a.dart") == {"b.dart": "b.dart", "c.dart": "c.dart"}


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("import 'all.dart';", ["2 a.dart:f", "3 b.dart:g"]),
        ("import 'all.dart' show g;", ["3 b.dart:g"]),
        ("import 'all.dart' hide g;", ["2 a.dart:f"]),
        ("import 'all.dart' as p;", ["4 b.dart:g"]),
        ("import 'b.dart' as p hide g; import 'a.dart' as p;", ["4 a.dart:g"]),
    ],
)
def test_what_an_import_shows(tmp_path: Path, header: str, expected: list[str]) -> None:
    files = {
        "a.dart": "export 'all.dart'; f() {} g() {} _h() {}",
        "b.dart": "import 'c.dart'; f() {} g() {}",
        "c.dart": "k() {}",
        "some.dart": "export 'a.dart' hide g;",
        "all.dart": "export 'some.dart'; export 'b.dart' show g;",
        "main.dart": f"{header} main() {{\nf();\ng();\np.g();\n_h(); k(); }}",
    }
    assert targets(tmp_path, files, "main.dart") == expected


def test_parts_share_their_library_and_make_no_cycle(tmp_path: Path) -> None:
    files = {
        "a.dart": "import 'x.dart' as x; part 'b.dart'; part 'c.dart';",
        "b.dart": "part of 'a.dart'; _b() {}",
        "c.dart": "part of old.name; c() {\n_b();\nx.f(); }",
        "x.dart": "f() {}",
    }
    assert targets(tmp_path, files, "c.dart") == ["2 b.dart:_b", "3 x.dart:f"]
    assert json.loads(outputs(tmp_path)[1])["findings"] == []


def test_own_members_outrank_globals_which_outrank_inherited_ones(tmp_path: Path) -> None:
    source = (
        "f() {} g() {} class B { g() {} h() {} k() {} } mixin M { k() {} }\n"
        "class C extends B with M { m() {\nf();\ng();\nh();\nsuper.k(); } f() {} k() {} }"
    )
    expected = ["3 a.dart:C.f", "4 a.dart:g", "5 a.dart:B.h", "6 a.dart:M.k"]
    assert targets(tmp_path, {"a.dart": source}, "a.dart") == expected


def test_a_named_constructor_hides_no_other_name(tmp_path: Path) -> None:
    source = "f() {} class C { C.int(); C.f();\nint m(int n) => f();\nn() => C.int(); }"
    assert targets(tmp_path, {"a.dart": source}, "a.dart") == ["2 a.dart:f", "3 a.dart:C.int"]
    assert targets(tmp_path, {"a.dart": source}, "a.dart", "type_use") == []


def test_each_package_has_its_own_extensions_of_an_external_type(tmp_path: Path) -> None:
    package = {
        "pubspec.yaml": "name: app",
        "x.dart": "extension X on Context { m() {} }",
        "y.dart": "import 'x.dart'; f(Context c, int n) {\nc.m();\nn.m(); }",
    }
    files = {f"{it}/{name}": text for it in "ab" for name, text in package.items()}
    assert uses_of(tmp_path, files, "b/x.dart:X.m") == ["b/y.dart:2 call"]


@pytest.mark.parametrize(
    "code",
    [
        "final c = await make(); c?.m();",
        "C.named().m();",
        "const C<int>().m();",
        "new C()..n = 1..m();",
        "final c = C()..n = 1; c.m();",
        "(x as C).m();",
        "var c = g(); if (c is C) { c.m(); }\nelse { c.m(); }",
        "<C>[].first.m();",
        "List<C> cs; cs.where(g).forEach((c) => c.m());",
        "Map<int, C> cs; cs[0]!.m();",
        "try {} on C catch (e) { e.m(); }",
        "switch (x) { case C c: c.m(); }",
        "'${C().m()}';",
    ],
)
def test_a_receiver_is_typed(tmp_path: Path, code: str) -> None:
    source = f"class C {{ C.named(); m() {{}} }} Future<C?> make();\nf() async {{ {code} }}"
    assert uses_of(tmp_path, {"a.dart": source}, "a.dart:C.m") == ["a.dart:2 call"]


@pytest.mark.parametrize(
    "code",
    [
        "g({int x = 1}) => x;",
        "var y = 1, x = 2; x;",
        "final (x, y) = z; x;",
        "for (final (x, y) in z) x;",
        "[for (var x in z) x];",
        "z.map((x) => '$x');",
        "switch (z) { case A(:final x): x; }",
        "void Function(int x) g;",
        "g(x: r'$x'); // x",
        "', '.x; [1].x;",
    ],
)
def test_locals_labels_and_text_are_no_uses(tmp_path: Path, code: str) -> None:
    files = {"a.dart": f"var x = 1;\nf() {{ {code}\n}}\nh() => x;"}
    assert uses_of(tmp_path, files, "a.dart:x") == ["a.dart:4 value_use"]


def test_newer_syntax_is_no_error(tmp_path: Path) -> None:
    source = "@A()\nlibrary;\n\nimport 'b.dart';\n"
    source += "f() => switch (x) { A() || B() => [\n  ?y], _ => z ? C() : 1 };"
    assert census_of(write(tmp_path, {"a.dart": source})) == {"a.dart": "parsed"}


def test_a_syntax_error_costs_only_its_statement(tmp_path: Path) -> None:
    files = {"a.dart": "void a() {}\nclass Broken { m( {\nvoid b() {\n  a(); }\n"}
    calls = [it for it in facts_of(tmp_path, files) if it["kind"] == "call"]
    assert [(it["source"], it["target"]) for it in calls] == [("a.dart:b", "a.dart:a")]


@pytest.mark.parametrize("opening", ["{\n", "g() {\n"])
def test_deep_nesting_leaves_the_rest_of_the_file(tmp_path: Path, opening: str) -> None:
    source = "first() {}\nf() " + opening * DEEP + "}" * DEEP
    assert "a.dart:first" in [it.get("id") for it in facts_of(tmp_path, {"a.dart": source})]


def test_a_field_may_be_called_set_and_a_record_may_follow_override(tmp_path: Path) -> None:
    source = """\
class Part {}
class Update {
  @override
  List<Part> set;
  int get = 1;
  @override
  (Part, int) split() => (set.first, get);
}
"""
    files = {"a.dart": source}
    assert uses_of(tmp_path, files, "a.dart:Part") == ["a.dart:4 type_use", "a.dart:7 type_use"]
    assert uses_of(tmp_path, files, "a.dart:Update.set") == ["a.dart:7 value_use"]
    assert census_of(tmp_path) == {"a.dart": "parsed"}


def test_a_type_parameter_hides_a_class_that_was_named_before(tmp_path: Path) -> None:
    source = """\
class Item { void use() {} }
void one(Item it) { it.use(); }
void two<Item>(Item it) { it.use(); }
void three(Item it) { it.use(); }
"""
    found = uses_of(tmp_path, {"a.dart": source}, "a.dart:Item.use")
    assert found == ["a.dart:2 call", "a.dart:4 call"]
