"""C's includes, linkage, macros and types."""

from pathlib import Path

import pytest

from tests.extractor.support import census_of, imports_of, uses_of, write


def test_an_include_is_looked_for_from_near_to_far(tmp_path: Path) -> None:
    expected = {
        "near.h": "src/a/near.h",
        "../up.h": "src/up.h",
        "<lib/api.h>": "include/lib/api.h",
        "far.h": "deps/x/far.h",
        "table.def": "src/a/table.def",
        "twice.h": "unresolved",
        "generated.h": "unresolved",
        "<time.h>": "external",
        "gtest/gtest.h": "external",
    }
    others = ("include/near.h", "src/a/time.h", "deps/x/twice.h", "deps/y/twice.h")
    files = dict.fromkeys((*others, *(it for it in expected.values() if "/" in it)), "")
    written = (it if it[0] == "<" else f'"{it}"' for it in expected)
    files["src/a/a.c"] = "".join(f"#include {it} /* why */\n" for it in written)
    assert imports_of(tmp_path, files, "src/a/a.c") == expected


def test_a_prototype_leads_to_the_definition_that_is_not_static(tmp_path: Path) -> None:
    files = {
        "f.h": "int f(void);\n",
        "all.h": '#include "f.h"\n#include "all.h"\n',
        "f.c": "int f(void) { return 1; }\n",
        "own.c": "static int f(void);\nint g(void) { return f(); }\nint f(void) { return 2; }\n",
        "undeclared.c": "int h(void) { return f(); }\n",
        "user.c": '#include "all.h"\nint main(void) {\n f();\n return f();\n}\n',
    }
    assert uses_of(tmp_path, files, "f.c:f") == [
        "f.h:1 import_use",
        "user.c:3 call",
        "user.c:4 call",
    ]
    assert uses_of(tmp_path, files, "own.c:f") == ["own.c:1 import_use", "own.c:2 call"]


def test_a_call_leads_to_the_nearest_platform_or_else_to_each(tmp_path: Path) -> None:
    call = "void f(void);\nvoid g(void) { f(); }\n"
    files = {"main.c": call, "unix/g.c": call}
    files |= dict.fromkeys(("unix/f.c", "win/f.c", "tests/fake.c"), "void f(void) {}\n")
    shared = ["main.c:1 import_use", "main.c:2 call"]
    near = ["unix/g.c:1 import_use", "unix/g.c:2 call"]
    assert uses_of(tmp_path, files, "unix/f.c:f") == shared + near
    assert uses_of(tmp_path, files, "win/f.c:f") == shared
    assert uses_of(tmp_path, files, "tests/fake.c:f") == []


@pytest.mark.parametrize(
    ("source", "count"),
    [
        ("int g(int f) { return f; }", 0),
        ("int g(void) { int f = 1; return f; }", 0),
        ("int g(void) { { int f; } return f; }", 1),
        ("int g(int (*h)(int f)) { return f; }", 1),
        ("int g(void) { for (int f = 0; f; ) {} }", 0),
        ("int g(struct f *s) { return s->f; }", 0),
        ('char *g = "f"; /* f */', 0),
        ("#define M (f + 1)", 1),
        ("#define M(f) f", 0),
        ("#define M(s) s->f + s.f + a##f + f##a /* f */", 0),
        ("#if 0\nint g = f;\n#endif", 0),
    ],
)
def test_only_what_means_the_global_is_a_use(tmp_path: Path, source: str, count: int) -> None:
    assert len(uses_of(tmp_path, {"a.c": f"int f;\n{source}\n"}, "a.c:f")) == count


@pytest.mark.parametrize(
    ("body", "is_a_use"),
    [
        ("struct a v; v.x;", True),
        ("a_p v; v->x;", True),
        ("a_t *v[2]; (*v[0]).x;", True),
        ("((a_t *)0)->x;", True),
        ("make()->x;", True),
        ("struct b v; v.inner.x;", True),
        ("struct b v[] = {{.inner = {.x = 1}}};", True),
        ("use((a_t){.x = 1});", True),
        ("struct b v; v.x;", False),
        ("struct tm *v; v->x;", False),
    ],
)
def test_a_field_is_found_by_its_holders_type(tmp_path: Path, body: str, is_a_use: bool) -> None:
    files = {
        "a.h": "typedef struct a { int x; } a_t, *a_p;\nstruct b { a_t inner; int x; };\n"
        "static a_t *make(void) { return 0; }\n",
        "a.c": f'#include "a.h"\nvoid g(void) {{ {body} }}\n',
    }
    assert uses_of(tmp_path, files, "a.h:a.x") == ["a.c:2 value_use"] * is_a_use


def test_a_header_sees_what_its_includers_do(tmp_path: Path) -> None:
    files = {
        "size.h": "#define SIZE 1\n",
        "other/size.h": "#define SIZE 2\n",
        "part.h": "static int table[SIZE];\n",
        "a.c": '#include "size.h"\n#include "part.h"\n',
    }
    assert uses_of(tmp_path, files, "size.h:SIZE") == ["part.h:1 value_use"]
    assert uses_of(tmp_path, files, "other/size.h:SIZE") == []


@pytest.mark.parametrize(
    "source",
    [
        "API int f(void) { return 0; }",
        "int WINAPI f(void) { return 0; }",
        "BEGIN_DECLS\nDECLARE(x)\nint f(void) NO_RETURN;\nint f(void) { return 0; }",
        '#ifdef __cplusplus\nextern "C" {\n#endif\nint f() {}\n#ifdef __cplusplus\n}\n#endif',
        "#if A\nint f(int a) {\n#else\nint f(long a) {\n#endif\n}",
        "#define A \n#define B 1 /* a\n b */ + \\\n 2\nint f(void) { return 0; }",
    ],
)
def test_the_preprocessor_does_not_break_the_parse(tmp_path: Path, source: str) -> None:
    files = {"a.c": f"{source}\nint g(void) {{ return f(); }}\n"}
    assert uses_of(tmp_path, files, "a.c:f")[-1] == f"a.c:{source.count(chr(10)) + 2} call"
    assert census_of(tmp_path) == {"a.c": "parsed"}


def test_a_syntax_error_costs_only_its_own_definition(tmp_path: Path) -> None:
    files = {"a.c": "int f() {}\nint g( {{ [\nint h() {\n f();\n}\n"}
    assert uses_of(tmp_path, files, "a.c:f") == ["a.c:4 call"]


@pytest.mark.parametrize("suffix", ["c", "cc"])
@pytest.mark.parametrize("opening", ["{", "struct {", "namespace a {", "#if A", "(", "/*", "A_B("])
def test_deep_nesting_is_no_internal_error(tmp_path: Path, suffix: str, opening: str) -> None:
    write(tmp_path, {f"a.{suffix}": "void g() " + f"{opening}\n" * 2500 + "};\n" * 2500})
    assert "internal_error" not in census_of(tmp_path).values()
