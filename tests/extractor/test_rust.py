"""Rust: what resolves, and what must not."""

import random
from pathlib import Path

import pytest

from tests.extractor.support import census_of, facts_of, fixture_files, imports_of, uses_of, write

PACKAGE = {"Cargo.toml": '[package]\nname = "p"\n[dependencies]\nserde = "1"\n'}
STORE = "pub struct Store;\nimpl Store { pub fn get(&self) {} pub fn open() -> Self { Store } }\n"


def calls_of_get(repo: Path, code: str) -> list[str]:
    """The lines of `code` that use `Store::get`."""
    files = {"lib.rs": "mod a; mod store;", "store.rs": STORE}
    uses = uses_of(
        repo, {**files, "a.rs": f"use crate::store::Store; {code}"}, "store.rs:Store.get"
    )
    return [use.removeprefix("a.rs:") for use in uses]


@pytest.mark.parametrize(
    "code",
    [
        "fn f(s: &mut Store) { s.get() }",
        "fn f() { let s = Store::open(); s.get() }",
        "fn f(s: Arc<Mutex<Store>>) { s.lock().unwrap().get() }",
        "fn f(s: Option<Store>) { if let Some(s) = s { s.get() } }",
        "fn f(s: io::Result<Store>) { s?.get() }",
        "fn f(all: &[Store]) { for s in all.iter() { s.get() } }",
        "fn f(all: Vec<Store>) { all.iter().for_each(|s| s.get()) }",
        "fn f(all: HashMap<u8, Store>) { all[&1].get() }",
        "type Shop = Store; fn f(s: Shop) { s.get() }",
        "struct W(Store); fn f(w: W) { w.0.get() }",
        "struct W { s: Store } fn f(W { s }: W) { s.get() }",
        "struct W; impl Deref for W { type Target = Store; } fn f(w: W) { w.get() }",
        "impl Store { fn f(&self) { self.get() } }",
        "fn f(s: Store) { let s = s; { let s = s.get(); } }",
        "fn f(s: Store) { assert_eq!(vec![s.get()], []); }",
        "fn two() -> (u8, Store) {} fn f() { let (_, s) = two(); s.get() }",
        "enum E { V(u8, Store) } fn f(e: E) { match e { E::V(_, s) => s.get() } }",
        "wrap! { fn f(s: Store) { s.get() } }",
    ],
)
def test_a_method_is_found_through_the_type_of_its_receiver(tmp_path: Path, code: str) -> None:
    assert calls_of_get(tmp_path, code) == ["1 call"]


@pytest.mark.parametrize(
    "code",
    [
        "fn f(all: Vec<Store>) { all.get(0); }",
        "fn f(all: HashMap<u8, Store>) { all.get(&1); }",
        "fn f() { unknown().get() }",
        "fn f<Store>(s: Store) { s.get() }",
        "fn f(s: Store) { let s = unknown(); s.get() }",
        "fn f(s: Store) { match unknown() { Some(s) => s.get() } }",
        "fn f(s: Store) { run(|s| s.get()) }",
        "fn f(s: Store) { quote!(s.get()); }",
        "mod inner { fn f(s: Store) { s.get() } }",
    ],
)
def test_sharing_a_name_is_no_evidence(tmp_path: Path, code: str) -> None:
    assert calls_of_get(tmp_path, code) == []


def test_an_if_let_does_not_shadow_in_its_else(tmp_path: Path) -> None:
    code = "fn f(s: Store) { if let Some(s) = g() {\ns.get() } else {\ns.get() } }"
    assert calls_of_get(tmp_path, code) == ["3 call"]


def test_aliases_and_re_exports_lead_to_the_original(tmp_path: Path) -> None:
    files = {
        "lib.rs": "mod a; mod b; mod run;\npub use run::run as go;",
        "run.rs": "pub fn run() {}",
        "a.rs": "pub use crate::*;",
        "b.rs": "use crate::run as m;\nuse crate::a::go as g;\nfn f(run: u8){m::run();\ng(); run}",
    }
    assert uses_of(tmp_path, files, "run.rs:run") == [
        "b.rs:2 import_use",
        "b.rs:3 call",
        "b.rs:4 call",
        "lib.rs:2 import_use",
    ]


def test_a_glob_brings_no_private_name(tmp_path: Path) -> None:
    files = {
        "lib.rs": "mod a; mod b; pub struct Result;",
        "a.rs": "use crate::Result;",
        "b.rs": "use crate::a::*; fn f(r: Result) {}",
    }
    assert uses_of(tmp_path, files, "lib.rs:Result") == ["a.rs:1 import_use"]


def test_a_mock_under_cfg_test_gives_way(tmp_path: Path) -> None:
    code = """mod mock { pub struct A; } mod real { pub struct A; }
        #[cfg(test)] use mock::A;
        #[cfg(not(test))] use real::A;
        fn f(a: A) {}"""
    uses = uses_of(tmp_path, {"lib.rs": code}, "lib.rs:real.A")
    assert uses == ["lib.rs:3 import_use", "lib.rs:4 type_use"]


def test_a_field_and_a_method_may_share_a_name(tmp_path: Path) -> None:
    files = {"lib.rs": "struct A { n: u8 }\nimpl A { fn n(&self) {\nself.n;\nself.n() } }"}
    assert uses_of(tmp_path, files, "lib.rs:A.n") == ["lib.rs:3 value_use"]
    assert uses_of(tmp_path, files, "lib.rs:A.n#2") == ["lib.rs:4 call"]


def test_a_bound_gives_its_methods(tmp_path: Path) -> None:
    code = """trait T { fn go(&self); }
        fn a<X: Send + T>(x: X) { x.go() }
        fn b<X>(x: X) where X: T { x.go() }
        fn c(x: Box<dyn T + Send>) { x.go() }
        fn d(x: impl T) { x.go() }
        trait U: T { fn e(&self) { self.go() } }"""
    uses = uses_of(tmp_path, {"lib.rs": code}, "lib.rs:T.go")
    assert uses == [f"lib.rs:{line} call" for line in range(2, 7)]


def test_modules_are_found_where_rustc_looks(tmp_path: Path) -> None:
    files = {
        **PACKAGE,
        "src/lib.rs": "mod a;",
        "src/a.rs": 'mod b; mod c; mod i { mod d; } #[path = "x.rs"] mod e; mod gone;\n'
        "cfg_io! { mod f; } use serde::X; use std::fmt; use crate::lost::Y;",
        **dict.fromkeys(["src/a/b.rs", "src/a/c/mod.rs", "src/a/i/d.rs", "src/a/f.rs"], ""),
        **dict.fromkeys(["src/x.rs", "src/gone.rs"], ""),
    }
    assert imports_of(tmp_path, files, "src/a.rs") == {
        "self::b": "src/a/b.rs",
        "self::c": "src/a/c/mod.rs",
        "self::i::d": "src/a/i/d.rs",
        "self::e": "src/x.rs",
        "self::gone": "unresolved",
        "self::f": "src/a/f.rs",
        "serde": "external",
        "std": "external",
        "crate::lost": "unresolved",
    }


def test_only_a_path_dependency_is_the_repositorys_crate(tmp_path: Path) -> None:
    files = {
        "a/Cargo.toml": '[package]\nname = "a"\n[dependencies]\nc = "1"\n'
        'other = { package = "b", path = "../b" }',
        "a/src/main.rs": "use other::X; use c::Y;",
        "b/Cargo.toml": '[package]\nname = "b"\n[lib]\npath = "b.rs"',
        "b/b.rs": "pub struct X;",
        "c/Cargo.toml": '[package]\nname = "c"',
        "c/src/lib.rs": "pub struct Y;",
    }
    assert imports_of(tmp_path, files, "a/src/main.rs") == {"other": "b/b.rs", "c": "external"}


def test_an_exported_macro_is_found_from_another_crate(tmp_path: Path) -> None:
    files = {
        **PACKAGE,
        "src/lib.rs": "mod m;",
        "src/m.rs": "#[macro_export]\nmacro_rules! say { () => {} }",
        "src/main.rs": "use p::say as tell;\nfn f() { tell!();\np::say!();\nserde::say!(); }",
    }
    assert uses_of(tmp_path, files, "src/m.rs:say") == ["src/main.rs:2 call", "src/main.rs:3 call"]


def test_encodings_and_a_syntax_error_cost_no_facts(tmp_path: Path) -> None:
    code = 'fn é() {}\nfn f() { println!("ü{}", é()); }\n'
    expected = facts_of(tmp_path / "clean", {"lib.rs": code})
    for name in ("utf-16", "utf-8-sig", "latin-1"):
        content = code.replace("\n", "\r\n").encode(name)
        assert facts_of(tmp_path / name, {"lib.rs": content}) == expected
    broken = {"lib.rs": "fn a( {\n" + code}
    assert uses_of(tmp_path / "broken", broken, "lib.rs:é") == ["lib.rs:3 call"]


def test_hostile_sources_do_not_break_the_reader(tmp_path: Path) -> None:
    chance = random.Random(1)
    files = fixture_files("rust")
    sources = [content for name, content in files.items() if name.endswith(".rs")]
    for number in range(150):
        content = bytearray(chance.choice(sources))
        for _ in range(3):
            at = chance.randrange(len(content) + 1)
            content[at : at + chance.randrange(9)] = chance.choice([b"", b"{", b"::", b"!(", b"<"])
        files[f"m{number}/lib.rs"] = bytes(content)
    files["braces.rs"] = b"fn f() " + b"{\n" * 16_000 + b"}" * 16_000
    files["macros.rs"] = b"fn f() {" + b"m!(\n" * 500 + b")" * 500 + b"}"
    files["loop/lib.rs"] = b'#[path = "lib.rs"] mod a; use b::c; use c::b; use b::*; type T = T;'
    assert "internal_error" not in census_of(write(tmp_path, files)).values()


def test_tests_inside_a_source_file_are_marked(tmp_path: Path) -> None:
    source = "fn f() {}\n#[cfg(test)]\nmod t {\n  fn g() { super::f() }\n}\nfn h() { f() }\n"
    facts = facts_of(tmp_path, {"lib.rs": source})
    assert [(it["kind"], it["name"]) for it in facts if it.get("test")] == [
        ("symbol", "t"),
        ("symbol", "g"),
        ("call", "f"),
    ]
