"""Go's imports, names, members and interfaces."""

from pathlib import Path

import pytest

from tests.extractor.support import Files, facts_of, imports_of, uses_of

MODULE = {"go.mod": "module x.io/m\n"}


def importing(*paths: str) -> str:
    return "package p\n" + "".join(f'import "{path}"\n' for path in paths)


def implementations(repo: Path, files: Files) -> list[str]:
    return [
        f"{fact['source'].partition(':')[2]} {fact['name']}"
        for fact in facts_of(repo, {**MODULE, **files})
        if fact["kind"] == "implementation"
    ]


def test_imports_follow_the_nearest_go_mod(tmp_path: Path) -> None:
    expected = {
        "x.io/m": ".",
        "x.io/m/a": "a",
        "x.io/m/gone": "unresolved",
        "x.io/m/apart": "external",
        "x.io/more": "external",
        "y.io/swapped/b": "forks/s/b",
        "z.io/kept": "vendor/z.io/kept",
        "fmt": "external",
    }
    folders = (".", "a", "apart", "forks/s/b", "vendor/z.io/kept", "fmt")
    files = {
        "go.mod": 'module "x.io/m" // here\nreplace (\n\ty.io/swapped v1.0.0 => ./forks/s\n)\n',
        "apart/go.mod": "module x.io/m/apart\n",
        "forks/s/go.mod": "module y.io/swapped\n",
        "c/c.go": importing(*expected),
        **{f"{folder}/f.go": "package f\n" for folder in folders},
    }
    assert imports_of(tmp_path, files, "c/c.go") == expected


def test_a_workspace_joins_only_the_modules_that_it_uses(tmp_path: Path) -> None:
    files = {"go.work": "go 1.22\nuse (\n\t./a\n\t./b\n)\n"}
    for name in "abc":
        files[f"{name}/go.mod"] = f"module x.io/{name}\n"
        files[f"{name}/f.go"] = importing("x.io/b", "x.io/c")
    assert imports_of(tmp_path, files, "a/f.go") == {"x.io/b": "b", "x.io/c": "external"}
    assert imports_of(tmp_path, files, "c/f.go") == {"x.io/b": "external", "x.io/c": "c"}


def test_a_package_is_named_by_its_clause_an_alias_or_a_dot(tmp_path: Path) -> None:
    files = {
        **MODULE,
        "lib/f.go": "package tools\nfunc F() {}\n",
        "lib/gen.go": "//go:build ignore\npackage main\nfunc F() {}\n",
        "a.go": 'package p\nimport "x.io/m/lib"\nfunc a() { tools.F() }\nfunc z() { lib.F() }\n',
        "b.go": 'package p\nimport t "x.io/m/lib"\nvar b = t.F\n',
        "c.go": 'package p\nimport . "x.io/m/lib"\nfunc c() { F() }\n',
        "d.go": "package p\nfunc d() { t.F(); tools.F(); F() }\n",
    }
    expected = ["a.go:3 call", "b.go:3 value_use", "c.go:3 call"]
    assert uses_of(tmp_path, files, "lib/f.go:F") == expected


def test_an_external_test_sees_what_the_internal_tests_export(tmp_path: Path) -> None:
    files = {
        **MODULE,
        "export_test.go": "package m\nvar Hook = 1\n",
        "m_test.go": 'package m_test\nimport "x.io/m"\nvar a = m.Hook\nvar b = Hook\n',
    }
    assert uses_of(tmp_path, files, "export_test.go:Hook") == ["m_test.go:3 value_use"]


@pytest.mark.parametrize(
    ("body", "count"),
    [
        ("f := 1; _ = f", 0),
        ("f := f(); _ = f", 1),
        ("_ = f; f := 1", 1),
        ("if f := 1; f > 0 {}", 0),
        ("if f := 1; true {}; _ = f", 1),
        ("for _, f := range x { _ = f }", 0),
        ("_ = func(f int) { _ = f }", 0),
        ("var g func(f int)", 0),
        ("switch f := x.(type) { case int: _ = f }", 0),
        ("select { case f := <-x: _ = f }", 0),
        ("_ = http.Server{f: 1}", 0),
        ("_ = map[any]int{f: 1}", 1),
        ("type M map[any]int; _ = M{f: 1}", 1),
        ("type S struct{ f int }; _ = S{f: 1}", 0),
    ],
)
def test_locals_and_keys_shadow_only_where_they_reach(
    tmp_path: Path, body: str, count: int
) -> None:
    user = f'package p\nimport "net/http"\nfunc g() {{ {body} }}\n'
    files = {"a.go": "package p\nfunc f() {}\n", "b.go": user}
    assert len(uses_of(tmp_path, files, "a.go:f")) == count


@pytest.mark.parametrize(
    ("body", "is_a_use"),
    [
        ("new(T).Get()", True),
        ("_, t := two(); t.Get()", True),
        ("t, _ := two(); t.Get()", False),
        ("make(map[int][]*T)[0][0].Get()", True),
        ("for _, t := range (List{}) { t.Get() }", True),
        ("for t := range make(chan T) { t.Get() }", True),
        ("for t := range map[http.Header]T{} { t.Get() }", False),
        ("(<-make(chan T)).Get()", True),
        ("if t, ok := x.(*T); ok { t.Get() }", True),
        ("switch t := x.(type) { case http.Header: ; case T: t.Get() }", True),
        ("switch t := x.(type) { case T: ; case http.Header: t.Get() }", False),
        ("_ = func(ts ...Alias) { ts[0].Get() }", True),
        ("(*T)(nil).Get()", True),
        ("build[int](1).Get()", True),
        ("Outer{}.Get()", True),
        ("Outer{}.Deep.Get()", False),
        ("http.Header{}.Get()", False),
        ("x.Get()", False),
    ],
)
def test_a_method_is_found_by_the_receivers_type(tmp_path: Path, body: str, is_a_use: bool) -> None:
    types = (
        'package p\nimport "net/http"\ntype T struct{}\ntype Alias = T\ntype List []T\n'
        "type Other struct{}\nfunc (Other) Get() {}\ntype Deep struct{ Other }\n"
        "type Outer struct{ Deep; T }\nfunc two() (http.Header, *T)\nfunc build[A any](A) T\n"
    )
    files = {
        "a.go": types,
        "b.go": "package p\nfunc (t *T) Get() {}\n",
        "c.go": f'package p\nimport "net/http"\nfunc g(x any) {{ {body} }}\n',
    }
    assert uses_of(tmp_path, files, "b.go:T.Get") == ["c.go:3 call"] * is_a_use


def test_a_use_leads_to_the_definitions_of_its_own_platforms(tmp_path: Path) -> None:
    files = {
        "f_windows.go": "package p\nfunc f() {}\n",
        "f_other.go": "//go:build !(windows || js)\npackage p\nfunc f() {}\n",
        "all.go": "package p\nvar a = f\n",
        "b_linux.go": "package p\nvar b = f\n",
        "c_windows_arm64.go": "package p\nvar c = f\n",
    }
    everywhere = "all.go:2 value_use"
    assert uses_of(tmp_path, files, "f_other.go:f") == [everywhere, "b_linux.go:2 value_use"]
    windows = uses_of(tmp_path, files, "f_windows.go:f")
    assert windows == [everywhere, "c_windows_arm64.go:2 value_use"]


def test_signatures_must_agree_by_type_and_not_by_spelling(tmp_path: Path) -> None:
    files = {
        "a/a.go": "package a\ntype K int\ntype I interface { M(x, y K, f func(n int)) []byte }\n"
        "type Sealed interface { seal() }\ntype Empty interface{}\n",
        "b/b.go": 'package b\nimport z "x.io/m/a"\ntype K int\ntype A = z.K\n'
        "type Yes int\nfunc (Yes) M(z.K, A, func(int)) (out []uint8)\nfunc (Yes) seal()\n"
        "type No int\nfunc (No) M(K, K, func(int)) []byte\n",
    }
    assert implementations(tmp_path, files) == ["Yes I"]


def test_embedding_satisfies_an_interface_unless_it_is_ambiguous(tmp_path: Path) -> None:
    source = (
        'package p\nimport ("io"; "net")\n'
        "type I interface { io.Closer; M() }\ntype J interface { net.Conn; M() }\n"
        "type A struct{}\nfunc (*A) M()\ntype B struct{}\nfunc (B) M()\n"
        "type Whole struct { A }\nfunc (Whole) Close() error\n"
        "type Wrapped struct { I }\ntype Defined Whole\ntype Both struct { A; B; io.Closer }\n"
        "type Line struct { net.Conn; B }\ntype Loop struct { *Loop }\n"
    )
    assert implementations(tmp_path, {"a.go": source}) == ["Whole I", "Wrapped I", "Line J"]


def test_a_syntax_error_costs_only_its_own_declaration(tmp_path: Path) -> None:
    files = {"a.go": "package p\nfunc f() {}\nfunc g( {{ [\nfunc h() {\n\tf()\n\tf()\n}\n"}
    assert uses_of(tmp_path, files, "a.go:f") == ["a.go:5 call", "a.go:6 call"]


@pytest.mark.parametrize(
    ("start", "opening", "closing"),
    [("func g() ", "{", "}"), ("var v = T", "{", "}"), ("type U ", "struct{ a ", "}")],
)
def test_deep_nesting_leaves_the_rest(
    tmp_path: Path, start: str, opening: str, closing: str
) -> None:
    deep = start + f"{opening}\n" * 3000 + closing * 3000
    files = {"a.go": f"package p\nfunc f() {{ f() }}\n{deep}\n"}
    assert uses_of(tmp_path, files, "a.go:f") == ["a.go:2 call"]
