"""C++'s namespaces, classes and templates. What it shares with C is in test_c.py."""

from pathlib import Path

import pytest

from tests.extractor.support import facts_of, uses_of


def test_a_header_is_read_by_what_it_holds(tmp_path: Path) -> None:
    files = {"a.h": "// a class b;\nint new;\n", "b.h": "class B {};\n"}
    modules = [fact for fact in facts_of(tmp_path, files) if fact["kind"] == "module"]
    assert [fact["language"] for fact in modules] == ["c", "cpp"]


@pytest.mark.parametrize(
    ("source", "is_a_use"),
    [
        ("void g() { a::b::f(); }", True),
        ("void g() { ::a::b::f(); }", True),
        ("namespace a { void g() { b::f(); } }", True),
        ("namespace a::b::c { void g() { f(); } }", True),
        ("using namespace a::b; void g() { f(); }", True),
        ("namespace z = a::b; void g() { z::f(); }", True),
        ("namespace z { using a::b::f; } void g() { z::f(); }", True),
        ("void g() { f(); }", False),
        ("namespace a::b { void g() { std::f(); } }", False),
        ("namespace a::b { struct S { void g() { f(); } void f() {} }; }", False),
        ("namespace a::b { auto g = [](auto f) { f(); }; }", False),
    ],
)
def test_a_name_is_looked_up_through_scopes(tmp_path: Path, source: str, is_a_use: bool) -> None:
    files = {
        "f.hpp": "namespace a::b { void f(); }\n",
        "f.cc": '#include "f.hpp"\nvoid a::b::f() {}\n',
        "g.cc": f'#include "f.hpp"\n{source}\n',
    }
    calls = [it for it in uses_of(tmp_path, files, "f.cc:a.b.f") if it.endswith("call")]
    assert calls == ["g.cc:2 call"] * is_a_use


@pytest.mark.parametrize(
    ("source", "is_a_use"),
    [
        ("void g(const D& d) { d.get(); }", True),
        ("void D::run() { get(); }", True),
        ("void D::run() { this->get(); }", True),
        ("void D::run() { B::get(); }", True),
        ("void D::run() { next->get(); }", True),
        ("void g() { auto d = new D(); d->get(); }", True),
        ("void g() { std::make_unique<D>()->get(); }", True),
        ("void g(void* p) { static_cast<D*>(p)->get(); }", True),
        ("void g(std::vector<D*> all) { for (auto d : all) d->get(); }", True),
        ("void g(std::map<int, D> all) { all[0].get(); }", True),
        ("TEST_F(D, Works) { get(); }", True),
        ("void g(std::unique_ptr<D> d) { d.get(); }", False),
        ("void g(std::vector<D>* all) { all->get(); }", False),
        ("template <class B> void g(B b) { b.get(); }", False),
    ],
)
def test_a_method_is_found_by_the_receivers_type(
    tmp_path: Path, source: str, is_a_use: bool
) -> None:
    files = {
        "b.hpp": "namespace n { struct B {int get();}; struct D : B {void run(); D* next;}; }\n",
        "b.cc": '#include "b.hpp"\nusing namespace n;\nint B::get() { return 0; }\n',
        "g.cc": f'#include "b.hpp"\nusing namespace n;\n{source}\n',
    }
    expected = ["b.hpp:1 import_use"] + ["g.cc:3 call"] * is_a_use
    assert uses_of(tmp_path, files, "b.cc:B.get") == expected


def test_a_namespace_that_a_macro_opens_can_be_named(tmp_path: Path) -> None:
    source = "#define OPEN namespace lib {\nOPEN\nvoid f() {}\nCLOSE\nvoid g() { lib::f(); }\n"
    assert uses_of(tmp_path, {"a.cc": source}, "a.cc:f") == ["a.cc:5 call"]


def test_an_unnamed_namespace_is_not_linked_to(tmp_path: Path) -> None:
    files = {"a.cc": "namespace { void f() {} }\n", "b.cc": "void f();\nvoid g() { f(); }\n"}
    assert uses_of(tmp_path, files, "a.cc:f") == []


def test_cpp_uses_a_c_header(tmp_path: Path) -> None:
    files = {
        "a.h": "struct s { int x; };\n",
        "b.cc": '#include "a.h"\nint g(s* p) { return p->x; }\n',
    }
    assert uses_of(tmp_path, files, "a.h:s.x") == ["b.cc:2 value_use"]
