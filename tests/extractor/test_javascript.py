"""JavaScript's and TypeScript's names and imports mean what their toolchains take them to mean."""

import json
from pathlib import Path

import pytest

from tests.extractor.support import imports_of, uses_of


@pytest.mark.parametrize("suffix", ["js", "ts", "tsx"])
@pytest.mark.parametrize(
    ("source", "lines"),
    [
        ("function g(f) { f() }", []),
        ("function g({ a: [f = 1] }, ...rest) { f() }", []),
        ("const g = f => f()", []),
        ("function g() { f(); { var f } }", []),
        ("function g() { f(); function f() {} }", []),
        ("for (const f of x) f()\nf()", [3]),
        ("try {} catch (f) { f() }\nf()", [3]),
        ("{ let f; f() }\nf()", [3]),
        ("x(function f() { f() })", []),
        ("class K { f() {}\n g() { f() } }", [3]),
        ("x({ f() {}, g: 1 }); x.f(); x({ f: 1 })", []),
        ("x({ f })", [2]),
        ("'é日本 f()'; f() // f()", [2]),
        ("`f() ${\nf()}`", [3]),
    ],
)
def test_scopes(tmp_path: Path, suffix: str, source: str, lines: list[int]) -> None:
    name = f"a.{suffix}"
    found = uses_of(tmp_path, {name: f"function f() {{}}\n{source}"}, f"{name}:f")
    assert [use.split()[0] for use in found] == [f"{name}:{line}" for line in lines]


@pytest.mark.parametrize(
    ("library", "user"),
    [
        ("export { X as Y } from './x'", "import { Y } from './lib';\nY()"),
        ("import { X } from './x'; export { X as Y }", "import { Y as Z } from './lib';\nZ()"),
        ("export * from './lib'; export * from './x'", "import * as all from './lib';\nall.X()"),
        ("export * as x from './x'", "import { x } from './lib';\nx.X()"),
        ("export { X as default } from './x'", "import Y from './lib';\nY()"),
        ("import { X } from './x'; export default { X }", "import api from './lib';\napi.X()"),
        ("import { X } from './x'; export = X", "import Y = require('./lib');\nY()"),
        ("module.exports = require('./x').X", "const Y = require('./lib');\nY()"),
        ("module.exports = { x: require('./x') }", "const { x } = require('./lib');\nx.X()"),
        ("exports.Y = require('./x').X", "import lib from './lib';\nlib.Y()"),
        ("export * from './x'", "const lib = await import('./lib');\nlib.X()"),
    ],
)
def test_a_reexport_leads_to_the_definition(tmp_path: Path, library: str, user: str) -> None:
    files = {"x.ts": "export function X() {}", "lib.ts": library, "main.ts": user}
    assert uses_of(tmp_path, files, "x.ts:X")[-1] == "main.ts:2 call"


def test_export_star_passes_neither_the_default_nor_a_local_name(tmp_path: Path) -> None:
    files = {
        "x.ts": "export default function X() {}\nexport { X }",
        "lib.ts": "export * from './x';\nX()",
        "main.ts": "import Y from './lib';\nY()",
    }
    assert uses_of(tmp_path, files, "x.ts:X") == ["x.ts:2 value_use"]


@pytest.mark.parametrize(
    ("source", "is_used"),
    [
        ("new C().get()", True),
        ("function g(c?: C | null) { c?.get() }", True),
        ("function g<T extends C>(c: T) { c.get() }", True),
        ("function g(cs: readonly C[]) { cs[0].get() }", True),
        ("function g(cs: Record<string, C>) { cs[k].get() }", True),
        ("declare function g(): Promise<C>; (await g()).get()", True),
        ("const g = () => new C(); g().get()", True),
        ("function g(x) { (x as C).get() }", True),
        ("x(() => { let c; y(() => { c = new C() }); y(() => c.get()) })", True),
        ("class D { constructor(private c: C) {} g() { this.c.get() } }", True),
        ("class D extends C { g() { x(() => this.get()) } }", True),
        ("class D extends C { g() { x(function () { this.get() }) } }", False),
        ("new Map().get(1)", False),
        ("function g(c) { c.get() }", False),
        ("function g<C>(c: C) { c.get() }", False),
        ("type A = B; type B = A; function g(a: A) { a.get() }", False),
    ],
)
def test_a_method_needs_its_receiver(tmp_path: Path, source: str, is_used: bool) -> None:
    found = uses_of(tmp_path, {"a.ts": f"class C {{ get() {{}} }}\n{source}"}, "a.ts:C.get")
    assert found == ["a.ts:2 call"] * is_used


def test_a_class_is_used_in_each_way(tmp_path: Path) -> None:
    source = "class C {}\nx instanceof C\nlet a: Array<C>\nlet b: typeof C\nC.make()\nnew C()"
    kinds = ["value_use", "type_use", "type_use", "value_use", "construction"]
    expected = [f"a.ts:{line} {kind}" for line, kind in enumerate(kinds, 2)]
    assert uses_of(tmp_path, {"a.ts": source}, "a.ts:C") == expected


def resolutions(repo: Path, files: dict[str, str], file: str, expected: dict[str, str]) -> object:
    targets = {path: "" for path in expected.values() if path not in ("external", "unresolved")}
    source = "".join(f"import '{specifier}'\n" for specifier in expected)
    return imports_of(repo, {**targets, **files, file: source}, file)


def test_relative_specifiers_try_suffixes_and_folders(tmp_path: Path) -> None:
    expected = {
        "./both": "src/both.ts",
        "./both/": "src/both/index.tsx",
        "./both.js": "src/both.ts",
        "./esm.mjs": "src/esm.mts",
        "./types": "src/types.d.ts",
        "./a.service": "src/a.service.ts",
        "./logo.svg?url": "src/logo.svg",
        "..": "entry.js",
        "../../out": "unresolved",
        "node:fs": "external",
    }
    files = {"src/both.js": "", "out.ts": "", "package.json": '{"main": "entry"}'}
    assert resolutions(tmp_path, files, "src/main.ts", expected) == expected


def test_tsconfig_paths_are_inherited_and_the_longest_prefix_wins(tmp_path: Path) -> None:
    paths = {"@/*": ["missing/*", "*"], "@/ui/*": ["widgets/*"], "exact": ["one.ts"]}
    files = {
        "base.json": json.dumps({"compilerOptions": {"paths": paths}, "extends": "./base.json"}),
        "web/tsconfig.json": '{"references": [{"path": "./tsconfig.app.json"}]}',
        "web/tsconfig.app.json": '\ufeff{"extends": ["../base"], /* "a": 1 */\r\n'
        '"compilerOptions": {"baseUrl": "src",},}',
        "web/src/ui/button.ts": "",
    }
    expected = {
        "@/util": "web/src/util.ts",
        "@/ui/button": "web/src/widgets/button.ts",
        "exact": "web/src/one.ts",
        "util": "web/src/util.ts",
        "@/gone": "unresolved",
        "react": "external",
    }
    assert resolutions(tmp_path, files, "web/src/main.ts", expected) == expected


@pytest.mark.parametrize(
    "workspace",
    [
        {"package.json": '{"workspaces": ["libs/**", "!libs/fake"]}'},
        {"package.json": '{"workspaces": {"packages": ["libs/a", "libs/b"]}}'},
        {"pnpm-workspace.yaml": "packages:\r\n  # ours\r\n  - 'libs/*'\r\n  - \"!libs/fake\""},
        {"lerna.json": '{"packages": ["libs/[ab]"]}'},
    ],
)
def test_workspace_packages_lead_to_sources(tmp_path: Path, workspace: dict[str, str]) -> None:
    exports = {".": {"types": "./dist/main.d.ts"}, "./x/*": "./dist/esm/parts/*.js"}
    files = {
        **workspace,
        "libs/a/package.json": json.dumps({"name": "@s/a", "exports": exports}),
        "libs/b/package.json": '{"name": "b", "main": "lib/index.js"}',
        "libs/fake/package.json": '{"name": "react"}',
        "libs/fake/index.js": "",
        "broken/package.json": "{",
    }
    expected = {
        "@s/a": "libs/a/src/main.ts",
        "@s/a/x/y": "libs/a/src/parts/y.ts",
        "b": "libs/b/src/index.ts",
        "b/extra": "libs/b/extra.js",
        "b/gone": "unresolved",
        "react": "external",
    }
    assert resolutions(tmp_path, files, "main.ts", expected) == expected


def test_another_file_can_add_to_a_prototype(tmp_path: Path) -> None:
    files = {
        "view.js": "module.exports = class View { draw() { this.paint() } }",
        "paint.js": "const View = require('./view')\nView.prototype.paint = function () {}",
    }
    assert uses_of(tmp_path, files, "paint.js:View.paint") == ["view.js:1 call"]


def test_a_function_assigned_to_a_member_of_a_member_is_defined(tmp_path: Path) -> None:
    source = "var a = { b: {} }\na.b.f = function () {}\nx.y.g = function () {\na.b.f() }"
    assert uses_of(tmp_path, {"a.js": source}, "a.js:a.b.f") == ["a.js:4 call"]
    assert uses_of(tmp_path, {}, "a.js:x.y.g") == []


def test_a_class_without_a_name_has_methods_and_its_own_this(tmp_path: Path) -> None:
    source = "class A { b() {}\n a() { use(class {\n b() {}\n c() { this.b() } }) } }"
    assert uses_of(tmp_path, {"a.js": source}, "a.js:A.a.<anonymous>.b") == ["a.js:4 call"]
    assert uses_of(tmp_path, {}, "a.js:A.b") == []


def test_a_broken_literal_among_arguments_costs_no_other_fact(tmp_path: Path) -> None:
    files = {"a.ts": "function f() {}\nf(( a } , ));\nf();\n"}
    assert "a.ts:3 call" in uses_of(tmp_path, files, "a.ts:f")
