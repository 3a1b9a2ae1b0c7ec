"""C#: what resolves, and what must not."""

import random
from pathlib import Path

import pytest

from tests.extractor.support import (
    census_of,
    facts_of,
    fixture_files,
    imports_of,
    uses_of,
    view_of,
    write,
)
from thrice.extractor.queries.references import symbol_in

STORE = """namespace Lib.Data;
public class Store { public void Get() {} public static Store Open() => null; }"""


def calls_of_get(repo: Path, code: str) -> list[str]:
    return uses_of(repo, {"Store.cs": STORE, "A.cs": code}, "Store.cs:Store.Get")


@pytest.mark.parametrize(
    "members",
    [
        "void F(Store? s) { s?.Get(); }",
        "void F() { var s = Store.Open(); s.Get(); }",
        "void F() { s.Get(); } Store s;",
        "Store Store { get; } void F() { this.Store.Get(); }",
        "Store Store { set { value.Get(); } }",
        "async void F(Task<Store> t) { (await t.ConfigureAwait(false)).Get(); }",
        "void F(Lazy<Store> s) { s.Value.Get(); }",
        "void F(Store[] all) { foreach (var s in all) s.Get(); }",
        "void F(List<Store> all) { all.Where(s => true).First().Get(); }",
        "void F(List<Store> all) { all.ForEach(s => s.Get()); }",
        "void F(List<Store> all) { var q = from s in all select s.Get(); }",
        "void F(Dictionary<int, Store> all) { all[1].Get(); }",
        "void F(object o) { if (o is Store s) s.Get(); }",
        "void F(object o) { ((Store)o).Get(); }",
        "void F(IServiceProvider p) { p.GetRequiredService<Store>().Get(); }",
        "void F<T>(T s) where T : Store { s.Get(); }",
        "class B(Store s) { void F() => s.Get(); }",
        "record B(Store S); void F(B b) => b.S.Get();",
        "class B : Store { void F() => Get(); }",
        "class B : Store { new void Get() => base.Get(); }",
    ],
)
def test_a_method_is_found_through_the_type_of_its_receiver(tmp_path: Path, members: str) -> None:
    assert calls_of_get(tmp_path, f"using Lib.Data; class A {{ {members} }}") == ["A.cs:1 call"]


@pytest.mark.parametrize(
    "code",
    [
        "namespace Lib.Data.Deep; class A { void F(Store s) => s.Get(); }",
        "namespace Lib { class A { void F(Data.Store s) => s.Get(); } }",
        "namespace Lib { using Data; class A { void F(Store s) => s.Get(); } }",
        "class A { void F(global::Lib.Data.Store s) => s.Get(); }",
        "using S = Lib.Data.Store; class A { void F(S s) => s.Get(); }",
        "using D = Lib.Data; class A { void F() => D.Store.Open().Get(); }",
        "using static Lib.Data.Store; class A { void F() => Open().Get(); }",
    ],
)
def test_a_type_is_found_through_namespaces_and_usings(tmp_path: Path, code: str) -> None:
    assert calls_of_get(tmp_path, code) == ["A.cs:1 call"]


@pytest.mark.parametrize(
    "code",
    [
        "class A { void F(Store s) => s.Get(); }",
        "using Lib; class A { void F(Store s) => s.Get(); }",
        "using Lib.Data; class A { void F(Store<int> s) => s.Get(); }",
        "using Lib.Data; class A { void F(List<Store> s) => s.Get(); }",
        "using Lib.Data; class A { void F(Task<Store> s) => s.Get(); }",
        "using Lib.Data; class A { void F<Store>(Store s) => s.Get(); }",
        "using Lib.Data; class A { Store s; void F(Other s) => s.Get(); }",
        "using Lib.Data; class A { Store s; void F() => Run(s => s.Get()); }",
        "using Lib.Data; class A : Store { void F(Action Get) => Get(); }",
        "using Lib.Data; class A : Store { void F() => Run(Get: 1, new Other { Get = 1 }); }",
    ],
)
def test_sharing_a_name_is_no_evidence(tmp_path: Path, code: str) -> None:
    assert calls_of_get(tmp_path, code) == []


def test_a_project_sees_what_it_references_and_its_own_global_usings(tmp_path: Path) -> None:
    user = "class U { Store s; }"
    files = {
        "lib/lib.csproj": "<Project/>",
        "lib/Store.cs": STORE,
        "a/a.csproj": r'<ProjectReference Include="..\lib\lib.csproj" />',
        "a/Usings.cs": "global using Lib.Data;",
        "a/U.cs": user,
        "b/b.csproj": '<ProjectReference Include="../a/a.csproj" />',
        "b/U.cs": user,
        "b/V.cs": f"using Lib.Data; {user}",
        "c/c.csproj": '<!-- <ProjectReference Include="../a/a.csproj" /> -->',
        "c/U.cs": f"using Lib.Data; {user}",
        "d/d.csproj": '<Compile Include="../lib/**/*.cs" />',
        "d/Usings.cs": "global using Shop = Lib.Data.Store;",
        "d/U.cs": "class U { Shop s; }",
    }
    assert uses_of(tmp_path, files, "lib/Store.cs:Store") == [
        "a/U.cs:1 type_use",
        "b/V.cs:1 type_use",
        "d/U.cs:1 type_use",
        "d/Usings.cs:1 import_use",
        "lib/Store.cs:2 type_use",
    ]
    assert imports_of(tmp_path, files, "b/V.cs") == {"Lib.Data": "lib"}
    assert imports_of(tmp_path, files, "c/U.cs") == {"Lib.Data": "external"}


def test_the_parts_of_a_partial_class_see_one_another(tmp_path: Path) -> None:
    files = {
        "A.cs": "partial class P { void A() => C(); }",
        "B.cs": "partial class P { void B() => C(); }",
        "C.cs": "partial class P { public void C() => A(); }",
        "U.cs": "class U { void F(P p) => p.C(); }",
    }
    assert uses_of(tmp_path, files, "C.cs:P.C") == ["A.cs:1 call", "B.cs:1 call", "U.cs:1 call"]


def test_an_extension_of_a_librarys_type_needs_that_type_and_its_namespace(tmp_path: Path) -> None:
    files = {
        "E.cs": "namespace X; static class E { public static int Cut(this string s, int n) => 0; }",
        "A.cs": "using X; class A { void F(string s, Uri u) {\ns.Cut(1);\nu.Cut(1);\ns.Cut(); } }",
        "B.cs": "class B { void F(string s) => s.Cut(1); }",
    }
    assert uses_of(tmp_path, files, "E.cs:E.Cut") == ["A.cs:2 call"]


def test_an_initializer_sets_the_members_of_what_it_makes(tmp_path: Path) -> None:
    code = """class In { public int N; } class Out { public In One; public List<In> All; }
        class A { int N; A One; Out F() => new() {
        One = new() { N = 1 },
        All = [new() { N = 2 }] }; }"""
    uses = uses_of(tmp_path, {"A.cs": code}, "A.cs:In.N")
    assert uses == ["A.cs:3 value_use", "A.cs:4 value_use"]


def test_each_way_to_name_a_class_is_a_use(tmp_path: Path) -> None:
    code = """class MarkAttribute { public const int N = 1; }
        [Mark] class A : MarkAttribute {
        object a = typeof(MarkAttribute);
        object b = nameof(MarkAttribute);
        int c = MarkAttribute.N;
        bool d = a is MarkAttribute; }"""
    assert uses_of(tmp_path, {"A.cs": code}, "A.cs:MarkAttribute") == [
        "A.cs:2 construction",
        "A.cs:2 inheritance",
        "A.cs:3 type_use",
        "A.cs:4 value_use",
        "A.cs:5 value_use",
        "A.cs:6 type_use",
    ]


def test_several_namespaces_in_a_file_keep_their_names(tmp_path: Path) -> None:
    facts = facts_of(tmp_path, {"A.cs": "namespace M { class A {} }\nnamespace N { class B {} }"})
    names = [fact["qualified_name"] for fact in facts if fact["kind"] == "symbol"]
    assert names == ["global.M", "global.M.A", "global.N", "global.N.B"]


def test_encodings_and_a_syntax_error_cost_no_facts(tmp_path: Path) -> None:
    code = 'class É {}\nclass B { string s = "ü"; É e; }\n'
    expected = facts_of(tmp_path / "clean", {"A.cs": code})
    for name in ("utf-16", "utf-8-sig", "latin-1"):
        content = code.replace("\n", "\r\n").encode(name)
        assert facts_of(tmp_path / name, {"A.cs": content}) == expected
    broken = {"A.cs": "class X { void F( {\n" + code}
    assert uses_of(tmp_path / "broken", broken, "A.cs:É") == ["A.cs:3 type_use"]


def test_hostile_sources_do_not_break_the_reader(tmp_path: Path) -> None:
    chance = random.Random(1)
    files = fixture_files("csharp")
    sources = [content for name, content in files.items() if name.endswith(".cs")]
    for number in range(150):
        content = bytearray(chance.choice(sources))
        for _ in range(3):
            at = chance.randrange(len(content) + 1)
            content[at : at + chance.randrange(9)] = chance.choice([b"", b"{", b".", b"(", b"<"])
        files[f"M{number}.cs"] = bytes(content)
    files["Braces.cs"] = b"void F() " + b"{\n" * 16_000 + b"}" * 16_000
    files["Loop.cs"] = b"using X = Y; using Y = X; class A : B { X x; } class B : A {}"
    assert "internal_error" not in census_of(write(tmp_path, files)).values()


def test_a_name_means_the_type_and_not_its_constructor(tmp_path: Path) -> None:
    write(tmp_path, {"Cart.cs": "class Cart { public Cart() {} }"})
    graph = view_of(tmp_path).graph
    found = [symbol_in(graph, name).symbol_kind for name in ("Cart", "Cart.Cart")]
    assert found == ["class", "constructor"]
