"""Swift: targets, visibility, extensions, and what a name means."""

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


def manifest(*declared: str) -> str:
    return f"import PackageDescription\nlet package = Package(targets: [{', '.join(declared)}])"


ABC = {"Package.swift": manifest(*(f'.target(name: "{name}")' for name in "ABC"))}


def packages(repo: Path, files: dict[str, str]) -> dict[str, tuple[str, str]]:
    modules = [fact for fact in facts_of(repo, files) if fact["kind"] == "module"]
    return {it["file"]: (it["name"], it["package"]) for it in modules if it["name"] != "Package"}


def test_a_file_belongs_to_the_target_that_holds_it(tmp_path: Path) -> None:
    expected = {
        "Code/a.swift": ("my_kit", "Code"),
        "Code/Tool/b.swift": ("Tool", "Code"),
        "Sources/Computed/Deep/c.swift": ("Computed", "Sources/Computed"),
        "Tests/Checks/Deep/d.swift": ("Checks", "Tests/Checks"),
    }
    text = manifest(
        '/* .target(name: "Old", path: "Code") */ .target(name: "my-kit", path: "./Code/",'
        ' dependencies: [.target(name: "Tool")], exclude: ["Tool"])',
        '.executableTarget(name: "Tool", path: "Code", sources: ["Tool"])',
        '.testTarget(name: "Checks")',
    )
    assert packages(tmp_path, {"Package.swift": text, **dict.fromkeys(expected, "")}) == expected


def test_an_import_reaches_another_package_only_by_a_path(tmp_path: Path) -> None:
    files = {
        "kit/Package.swift": manifest('.target(name: "Kit")'),
        "kit/Sources/Kit/k.swift": "",
        "far/Package.swift": manifest('.target(name: "A")'),
        "far/Sources/A/a.swift": "import Kit",
        "near/Package.swift": manifest('.target(name: "A")') + '\n[.package(path: "../kit")]',
        "near/Sources/A/a.swift": "import Kit",
    }
    assert imports_of(tmp_path, files, "far/Sources/A/a.swift") == {"Kit": "external"}
    assert imports_of(tmp_path, files, "near/Sources/A/a.swift") == {"Kit": "kit/Sources/Kit"}


def test_the_folders_of_an_xcode_project_are_its_modules(tmp_path: Path) -> None:
    files = {
        "ios/App.xcodeproj/project.pbxproj": "",
        "ios/Shared/s.swift": "func shared() {}",
        "ios/My App/Views/a.swift": "func run() { shared() }",
        "ios/AppTests/t.swift": "@testable import My_App\nrun()",
        "other/o.swift": "shared()",
    }
    assert uses_of(tmp_path, files, "ios/Shared/s.swift:shared") == [
        "ios/My App/Views/a.swift:1 call"
    ]
    assert imports_of(tmp_path, files, "ios/AppTests/t.swift") == {"My_App": "ios/My App"}


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("", []),
        ("import A", ["shown", "Box"]),
        ("import B", ["shown", "Box"]),
        ("import func A.shown", ["shown"]),
        ("@testable import A", ["shown", "inner", "Box"]),
    ],
)
def test_what_an_import_shows(tmp_path: Path, header: str, expected: list[str]) -> None:
    files = ABC | {
        "Sources/A/a.swift": "public func shown() {}\nfunc inner() {}\nprivate func own() {}\n"
        "open class Box {}",
        "Sources/B/b.swift": "@_exported import A",
        "Sources/C/c.swift": f"{header}\nshown()\ninner()\nown()\nBox()",
    }
    facts = facts_of(tmp_path, files)
    assert [it["name"] for it in facts if it["kind"] in ("call", "construction")] == expected


def test_targets_that_import_each_other_are_a_package_cycle(tmp_path: Path) -> None:
    files = ABC | {"Sources/A/X/a.swift": "import B", "Sources/B/Y/b.swift": "import A"}
    facts_of(tmp_path, files)
    findings = json.loads(outputs(tmp_path)[1])["findings"]
    assert [it["members"] for it in findings] == [["Sources/A", "Sources/B"]]


def test_extensions_add_members_types_and_bases_from_any_file(tmp_path: Path) -> None:
    files = {
        "a.swift": "extension Box.Lid { func open() {} }\nextension Box: P {}",
        "b.swift": "extension Box: Q { struct Lid {} }",
        "c.swift": "class Box {}\nprotocol P { func p() }\nprotocol Q {}\n"
        "extension Q { func q() {} }",
        "d.swift": "func f(box: Box, lid: Box.Lid) {\nbox.p()\nbox.q()\nlid.open() }",
    }
    expected = ["2 c.swift:P.p", "3 c.swift:Q.q", "4 a.swift:Box.Lid.open"]
    assert targets(tmp_path, files, "d.swift") == expected


def test_an_extension_of_an_external_type_is_found_by_that_type_alone(tmp_path: Path) -> None:
    files = {
        "a.swift": "extension View { func pad() {} }\nprivate extension View { func own() {} }",
        "b.swift": "struct S: View { func f(n: Int) {\npad()\nn.pad()\nown() } }",
        "c.swift": "private extension View { func own() {} }\nfunc f(v: View) { v.own() }",
    }
    assert targets(tmp_path, files, "b.swift") == ["2 a.swift:View.pad"]
    assert targets(tmp_path, files, "c.swift") == ["2 c.swift:View.own"]


def test_only_tests_see_what_tests_add_to_an_external_type(tmp_path: Path) -> None:
    use = "func f(d: Data) {\nd.a()\nd.t() }"
    files = {
        "App/a.swift": use + "\nextension Data { func a() {} }",
        "AppTests/t.swift": "extension Data { func t() {} }",
        "AppTests/u.swift": use,
    }
    assert targets(tmp_path, files, "App/a.swift") == ["2 App/a.swift:Data.a"]
    expected = ["2 App/a.swift:Data.a", "3 AppTests/t.swift:Data.t"]
    assert targets(tmp_path, files, "AppTests/u.swift") == expected


def test_a_bare_name_is_a_member_before_it_is_a_global(tmp_path: Path) -> None:
    files = {
        "a.swift": "func f() {}\nfunc g() {}\nextension C { func f() {} }",
        "b.swift": "class C: NSObject { func m() {\nf()\ng() } }",
    }
    assert targets(tmp_path, files, "b.swift") == ["2 a.swift:C.f", "3 a.swift:g"]


@pytest.mark.parametrize(
    "code",
    [
        "let e: E = .a",
        "take(.a)",
        "take(x, other: [.a])",
        "if x == .a {}",
        "switch x { case .b, .a: break }",
        "return flag ? .b : .a",
        "switch Other.a { case .a: return .a }",
    ],
)
def test_a_leading_dot_takes_the_expected_type(tmp_path: Path, code: str) -> None:
    files = {
        "a.swift": "enum E { case a, b }\nenum Other { case a }\nfunc take(_ e: E, other: [E]) {}",
        "b.swift": f"func f(x: E) -> E {{\n{code}\nunknown(.a) }}",
    }
    assert uses_of(tmp_path, files, "a.swift:E.a") == ["b.swift:2 value_use"]


@pytest.mark.parametrize(
    "code",
    [
        "func g(x: Int) { x }",
        "let x = 1; x",
        "if let x = y { x }",
        "guard let x = y else { return }; x",
        "let (x, y) = z; x",
        "for (x, y) in z { x }",
        "for x in z { x }",
        "z.map { x in x }",
        "switch z { case let .a(x): x }",
        "if case .a(let x) = z { x }",
        'g(x: "x") // x',
        '", ".x; [1].x',
    ],
)
def test_locals_labels_and_text_are_no_uses(tmp_path: Path, code: str) -> None:
    files = {"a.swift": f"var x = 1\nfunc f() {{ {code}\n}}\nfunc h() {{ x }}"}
    assert uses_of(tmp_path, files, "a.swift:x") == ["a.swift:4 value_use"]


@pytest.mark.parametrize(
    "code",
    [
        "let c = try await make(); c?.m()",
        "if let c = make() { c.m() }",
        "(x as? C)?.m()",
        "[C]().first!.m()",
        "with { c in c.m() }",
        "with(1) { $0.m() }",
        'print("\\(C().m())")',
        "func g<T: C>(t: T) { t.m() }",
    ],
)
def test_a_receiver_is_typed(tmp_path: Path, code: str) -> None:
    files = {
        "a.swift": "class C { func m() {} }\nfunc make() -> C? {}\nfunc with(_ f: (C) -> Void) {}",
        "b.swift": f"func f() {{ {code} }}",
    }
    assert uses_of(tmp_path, files, "a.swift:C.m") == ["b.swift:1 call"]


def test_newer_syntax_is_no_error(tmp_path: Path) -> None:
    source = "class C {\n#if A\nfunc f() throws(E) { g((), 1,) }\n#endif\n}"
    assert census_of(write(tmp_path, {"a.swift": source})) == {"a.swift": "parsed"}


def test_a_syntax_error_costs_only_its_statement(tmp_path: Path) -> None:
    files = {"a.swift": "func a() {}\nclass Broken { func m( {\nfunc b() {\na() }\n"}
    assert uses_of(tmp_path, files, "a.swift:a") == ["a.swift:4 call"]


@pytest.mark.parametrize("opening", ["struct S {\n", "f {\n", "f(\n"])
def test_deep_nesting_leaves_the_rest_of_the_file(tmp_path: Path, opening: str) -> None:
    source = "func first() {}\n" + opening * DEEP + (")" if "(" in opening else "}") * DEEP
    assert "a.swift:first" in [it.get("id") for it in facts_of(tmp_path, {"a.swift": source})]
