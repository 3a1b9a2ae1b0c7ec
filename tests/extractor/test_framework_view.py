"""Frameworks' readers see the calls, annotations and texts of every language in one form."""

from pathlib import Path

import pytest

from tests.extractor.wiring import calls_of
from thrice.extractor.model.language import language_of
from thrice.extractor.reading import code
from thrice.extractor.reading.frameworks.calls import Invocation
from thrice.extractor.reading.frameworks.http import HttpClient, verbs
from thrice.extractor.reading.frameworks.scan import Scan

# Where statements go in each language.
FRAMES = {
    "a.py": "def f():\n  %s",
    "a.ts": "function f() { %s }",
    "a.go": "package a\nfunc f() { %s }",
    "a.rs": "fn f() { %s; }",
    "a.rb": "def f\n%s\nend",
    "a.php": "<?php function f() { %s; }",
    "A.java": "class A { void f() { %s; } }",
    "a.kt": "fun f() {\n%s\n}",
    "a.cs": "class A { void f() { %s; } }",
}


def scan_of(name: str, source: str) -> Scan:
    scans, language = [], language_of(name)
    assert language is not None
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(code, "read_wiring", lambda *given: scans.append(Scan(*given)))
        code.read(source.encode(), language)
    return scans[0]


def scan_of_statement(name: str, statement: str) -> Scan:
    if name == "a.php":
        statement = statement.replace("app.", "$app.").replace(").", ")->").replace("p.", "p->")
    return scan_of(name, FRAMES[name] % statement)


def arguments(scan: Scan, call: Invocation) -> tuple[list[str | None], dict[str, str | None]]:
    named = {name: scan.literal(it) for name, it in call.named.items()}
    return [scan.literal(it) for it in call.arguments], named


@pytest.mark.parametrize("name", FRAMES)
def test_a_call_has_the_same_parts_and_neighbours(name: str) -> None:
    scan = scan_of_statement(name, 'app.group("/a").send("/b", "send(c)").done()')
    (call,) = scan.calls(b"send")
    assert arguments(scan, call) == (["/b", "send(c)"], {})
    assert [it.name for it in scan.chain(call.node)] == ["group", "send"]
    assert scan.string(scan.chain(call.node)[0].receiver).lstrip("$") == "app"
    assert [it.name for it in scan.chained(call)] == ["done"]
    assert scan.call_taking(call.arguments[0]) == call


@pytest.mark.parametrize(
    ("name", "sign"), [("a.py", "="), ("a.rb", ": "), ("a.php", ": "), ("a.cs", ": ")]
)
def test_an_argument_is_found_by_name_or_by_position(name: str, sign: str) -> None:
    scan = scan_of_statement(name, f'app.send("GET", url{sign}"/b")')
    (call,) = scan.calls(b"send")
    assert arguments(scan, call) == (["GET"], {"url": "/b"})
    found = [call.argument(0, "method"), call.argument(1, "url"), call.argument(None, "body")]
    assert list(map(scan.string, found)) == ['"GET"', '"/b"', ""]


@pytest.mark.parametrize(
    ("name", "source", "named"),
    [
        ("a.py", '@Get("/a", by="b")\n@other\ndef show(): pass', {"by": "b"}),
        ("a.ts", 'class A { @Get("/a") @Other() show() {} }', {}),
        ("A.java", 'class A { @x.Get("/a") @Other void show() {} }', {}),
        ("a.kt", 'class A {\n@Get("/a", by = "b") fun show() {}\n}', {"by": "b"}),
        ("a.cs", 'class A { [X.GetAttribute("/a", by = "b"), Y] void show() {} }', {"by": "b"}),
    ],
)
def test_an_annotation_comes_with_its_target(name: str, source: str, named: dict[str, str]) -> None:
    scan = scan_of(name, source)
    ((annotation, target),) = scan.annotations(b"Get")
    assert (annotation.name, arguments(scan, annotation)) == ("Get", (["/a"], named))
    assert scan.declared.drafts[scan.number_of(target)].name == "show"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.py", '"/a/{}".format("b").rstrip("/")'),
        ("a.ts", '["/a", "b"].join("/").trim()'),
        ("a.go", 'strings.TrimSuffix(fmt.Sprintf("/a/%s", "b"), "/")'),
        ("a.rs", 'format!("/a/{}", "b").as_str()'),
        ("a.rb", 'format("/a/%s", "b").freeze'),
        ("a.php", 'trim(sprintf("/a/%s", "b"))'),
        ("A.java", 'URI.create(String.format("/a/%s", "b"))'),
        ("a.kt", '"/a/%s".format("b").trim()'),
        ("a.cs", 'string.Format("/a/{0}", "b").Trim()'),
    ],
)
def test_calls_that_build_text_are_read(name: str, text: str) -> None:
    scan = scan_of_statement(name, f"app.send({text})")
    (call,) = scan.calls(b"send")
    assert arguments(scan, call) == (["/a/b"], {})


@pytest.mark.parametrize("name", FRAMES)
def test_one_table_describes_a_client_in_every_language(name: str) -> None:
    scan = scan_of_statement(name, 'app.head("/a").request("PUT", "/b").head().post("/c")')
    client = HttpClient(verbs("head post") | {"request": 0})
    client.read(scan, lambda _, call: None if call.name == "post" else ("mine", None))
    assert [(it.framework, it.method, it.url) for it in scan.wiring.calls] == [
        ("mine", ("HEAD",), ("/a",)),
        ("mine", ("PUT",), ("/b",)),
    ]


def test_a_method_of_an_http_client_is_no_grpc_call(tmp_path: Path) -> None:
    source = """
        import grpc, requests, shop_pb2_grpc
        session = requests.Session()
        session.Custom()
        session.get("https://example.com/a")
    """
    assert calls_of(tmp_path, {"a.py": source}) == ["GET https://example.com/a -> external"]
