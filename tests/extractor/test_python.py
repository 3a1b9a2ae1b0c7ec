"""Python's names and imports mean what the interpreter takes them to mean."""

from pathlib import Path

import pytest

from tests.extractor.support import facts_of, imports_of, uses_of

LIBRARY = """\
def f(): ...
def get(): ...
def join(): ...
class C:
    def get(self): ...
    def join(self): ...
    def method(self): ...
"""


@pytest.mark.parametrize(
    ("source", "symbol", "expected"),
    [
        ("from pkg import mod as m\nm.f()", "f", ["2 call"]),
        ("import pkg.mod\npkg.mod.f()", "f", ["2 call"]),
        ("import pkg.mod as m\nm.f()", "f", ["2 call"]),
        ("from pkg.mod import f as g\ng()", "f", ["1 import_use", "2 call"]),
        ("from pkg.mod import (\n    f,\n)", "f", ["2 import_use"]),
        ("from pkg.mod import *\ndef g():\n    f()\n    f()", "f", ["3 call", "4 call"]),
        ("from pkg.mod import *\n'é日本'; f()", "f", ["2 call"]),
        ("from pkg.mod import *\nf'{f()} f()'  # f()", "f", ["2 call"]),
        ("from pkg.mod import *\n@f\ndef g(): ...", "f", ["2 value_use"]),
        ("from pkg.mod import *\nd = {}\nd.get(1)", "get", []),
        ("from pkg.mod import *\ndef g(d):\n    d.get(1)", "C.get", []),
        ("from pkg.mod import *\n', '.join([])", "join", []),
        ("from pkg.mod import *\n', '.join([])", "C.join", []),
        ("from pkg.mod import *\ndict(f=1)", "f", []),
        ("f()", "f", []),
        ("from pkg.mod import *\nisinstance(1, C)", "C", ["2 value_use"]),
        ("from pkg.mod import *\nx: 'list[C]'", "C", ["2 type_use"]),
        ("from pkg import mod\nx: list['mod.C']", "C", ["2 type_use"]),
        ("from pkg.mod import *\nx: Annotated[int, 'C']", "C", []),
        ("from pkg.mod import *\nC.method(1)", "C", ["2 value_use"]),
        ("from pkg.mod import *\nclass D(C[int]): ...", "C", ["2 inheritance"]),
    ],
)
def test_uses(tmp_path: Path, source: str, symbol: str, expected: list[str]) -> None:
    files = {"pkg/__init__.py": "", "pkg/mod.py": LIBRARY, "main.py": source}
    found = uses_of(tmp_path, files, f"pkg/mod.py:{symbol}")
    assert found == [f"main.py:{use}" for use in expected]


@pytest.mark.parametrize(
    ("source", "lines"),
    [
        ("def g(f):\n    f()", []),
        ("def g(*f, **k):\n    f()", []),
        ("def g():\n    f()\n    f = 1", []),
        ("def g():\n    a, (b, *f) = 1\n    f()", []),
        ("def g():\n    for f in x: f()", []),
        ("def g():\n    with x as (a, f): f()", []),
        ("def g():\n    try: ...\n    except E as f: f()", []),
        ("def g():\n    [(f := 1) for _ in x]\n    f()", []),
        ("def g():\n    import f\n    f()", []),
        ("def g():\n    f = 1\n    def h(): f()", []),
        ("lambda f: f()", []),
        ("[f() for f in x]\nf()", [3]),
        ("[f for f in\n    f()]", [3]),
        ("def g(f=f):\n    f()", [2]),
        ("def g():\n    global f\n    f = 1\n    f()", [3, 4, 5]),
        ("class K:\n    f = 1\n    def g(self): f()", [4]),
        ("class K:\n    f = f\n    g = f", [3]),
    ],
)
def test_an_inner_name_shadows_the_modules(tmp_path: Path, source: str, lines: list[int]) -> None:
    found = uses_of(tmp_path, {"a.py": f"def f(): ...\n{source}"}, "a.py:f")
    assert [use.split()[0] for use in found] == [f"a.py:{line}" for line in lines]


@pytest.mark.parametrize(
    "source",
    [
        "C().m()",
        "def g():\n    c = C()\n    c.m()",
        "def g(c: C): c.m()",
        "def g(c: 'C | None' = None): c.m()",
        "def g(c: Optional[C]): c.m()",
        "def g(c: type[C]): c().m()",
        "def g(cs: dict[str, C]): cs['a'].m()",
        "def g(cs: Iterable[C]):\n    for c in cs: c.m()",
        "def g() -> C: ...\ng().m()",
        "async def g():\n    return C()\nasync def h(): (await g()).m()",
        "def g(x): cast(C, x).m()",
        "try: ...\nexcept C as error: error.m()",
        "Alias = C\ndef g(c: Alias): c.m()",
        "class D(C):\n    def g(self): self.m()",
        "class D(dict, C):\n    def m(self): super().m()",
        "class D(C):\n    @classmethod\n    def g(cls): cls().m()",
        "class D:\n    def g(self): self.c = C()\n    def h(self): self.c.m()",
        "class D:\n    def __getitem__(self, key) -> C: ...\nD()[0].m()",
        "class B:\n    def __enter__(self): return self\nclass D(B, C): ...\nwith D() as d: d.m()",
    ],
)
def test_a_method_is_reached_through_its_receiver(tmp_path: Path, source: str) -> None:
    text = f"class C:\n    def m(self): ...\n{source}"
    assert uses_of(tmp_path, {"a.py": text}, "a.py:C.m") == [f"a.py:{len(text.splitlines())} call"]


@pytest.mark.parametrize(
    "source",
    [
        "def g(c): c.m()",
        "def g(x):\n    c = C()\n    c = x\n    c.m()",
        "class D(C):\n    @staticmethod\n    def g(self): self.m()",
        "class L(C): ...\nclass R(C):\n    def m(self): ...\nclass D(L, R): ...\nD().m()",
        "class A(B): ...\nclass B(A): ...\nA().m()",
        "a = b\nb = a\ndef g(): return g()\na.m(); g().m()",
    ],
)
def test_sharing_a_methods_name_is_no_evidence(tmp_path: Path, source: str) -> None:
    text = f"class C:\n    def m(self): ...\n{source}"
    assert uses_of(tmp_path, {"a.py": text}, "a.py:C.m") == []


@pytest.mark.parametrize("fallback", ["f = None", "def f(): ..."])
def test_a_fallback_does_not_hide_an_import(tmp_path: Path, fallback: str) -> None:
    files = {
        "a.py": "def f(): ...",
        "compat.py": f"try:\n    from a import f\nexcept ImportError:\n    {fallback}",
        "main.py": "import compat\ncompat.f()",
    }
    assert uses_of(tmp_path, files, "a.py:f") == ["compat.py:2 import_use", "main.py:2 call"]


def test_star_imports_that_form_a_loop_still_resolve(tmp_path: Path) -> None:
    files = {
        "a.py": "from b import *\nf()",
        "b.py": "from a import *\nfrom c import *",
        "c.py": "__all__ = ['g']\n__all__ += ['f']\ndef f(): ...",
    }
    assert uses_of(tmp_path, files, "c.py:f") == ["a.py:2 call"]


def test_imports_follow_source_roots(tmp_path: Path) -> None:
    expected = {
        "core.db": "libs/core/src/core/db.py",
        "core.gone": "unresolved",
        "renamed.x": "odd/x.py",
        "space.part": "space/part.py",
        "app.logging": "services/app/logging.py",
        "logging": "external",
        "sibling": "external",
        "redis.client": "external",
    }
    files = {
        "pyproject.toml": '[tool.setuptools.package-dir]\nrenamed = "odd"',
        "libs/core/pyproject.toml": "not = = toml, packages",
        "services/app/main.py": "".join(f"import {name}\n" for name in expected),
    }
    empty = (
        "libs/core/src/core/__init__.py libs/core/src/core/db.py odd/x.py space/part.py"
        " services/app/__init__.py services/app/logging.py services/app/sibling.py redis/run.py"
    )
    files |= dict.fromkeys(empty.split(), "")
    assert imports_of(tmp_path, files, "services/app/main.py") == expected


def test_relative_imports_stay_inside_the_repository(tmp_path: Path) -> None:
    source = "from .. import top\nfrom ..top import x\nfrom ....top import y"
    files = {"p/__init__.py": "", "p/top.py": "", "top.py": "", "p/q/a.py": source}
    expected = {"..": "p/top.py", "..top": "p/top.py", "....top": "unresolved"}
    assert imports_of(tmp_path, files, "p/q/a.py") == expected


def test_test_files_are_marked(tmp_path: Path) -> None:
    tests = ["a/conftest.py", "a/test_b.py", "a/tests.py", "a/tests/c.py", "d_test.py"]
    facts = facts_of(tmp_path, dict.fromkeys([*tests, "contest.py", "web/test/client.py"], ""))
    assert [fact["file"] for fact in facts if fact.get("test")] == tests


def test_a_fallback_for_a_dependency_is_used(tmp_path: Path) -> None:
    source = "try:\n    from fast import f\nexcept ImportError:\n    def f(): ...\nf()"
    assert uses_of(tmp_path, {"a.py": source}, "a.py:f") == ["a.py:5 call"]
