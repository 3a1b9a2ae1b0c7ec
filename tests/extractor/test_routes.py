"""What routes have in common, whatever the framework."""

import json
import subprocess
import sys
from pathlib import Path
from typing import get_args

import pytest
from msgspec.structs import replace

from tests.extractor.support import outputs, write
from tests.extractor.test_docs import words_in
from tests.extractor.wiring import facts_in, routes_of
from thrice.extractor.clusters.coverage import CallRow, Coverage, Link, ServiceRow, Target
from thrice.extractor.clusters.file import Service
from thrice.extractor.clusters.members import BlindSpot
from thrice.extractor.commands.cli import main
from thrice.extractor.indexing.index import index
from thrice.extractor.model import limits
from thrice.extractor.model.language import language_of
from thrice.extractor.model.service_facts import Reason, RouteFact, ServiceCallFact, TableFact
from thrice.extractor.reading import code
from thrice.extractor.reading.frameworks.records import REGEX, RESULT
from thrice.extractor.reading.frameworks.scan import Scan
from thrice.extractor.services.matching import Match, Matcher, Offer, address_of
from thrice.extractor.services.paths import spell

APP = 'import flask\napp = flask.Flask("a")\n@app.get("/a/<id>")\ndef show(id): ...\n'


@pytest.mark.parametrize(
    ("written", "spelled"),
    [
        ("/a/:id/b/:from-:to?", "/a/{id}/b/{from}-{to}"),
        (r"/a/:id(\d+)/:rest*", "/a/{id}/{*rest}"),
        ("/v1/{name}:cancel/jobs:list", "/v1/{name}:cancel/jobs:list"),
        ("/{id:[0-9]{2}}/{n:int=1}/{opt?}", "/{id}/{n}/{opt}"),
        ("/<int(min=1):id>/<path:rest>", "/{id}/{*rest}"),
        ("/<a>/<b..>", "/{a}/{*b}"),
        ("/{**a}/{b...}/*c/*", "/{*a}/{*b}/{*c}/{*path}"),
        ("/a/{$}", "/a/"),
    ],
)
def test_parameters_have_one_spelling(written: str, spelled: str) -> None:
    assert spell(written, 0) == spelled


def test_a_regular_expression_reads_as_a_path() -> None:
    assert spell(r"^a/(?P<id>(?:[^/)]|x)+)/(?:(\d+)/)?\.b/(?P<rest>.*)$", REGEX) == (
        "a/{id}/{param}/.b/{*rest}"
    )


@pytest.mark.parametrize(
    ("method", "url", "expected"),
    [
        ("GET", "/api/users/me", "/api/users/me exact"),
        ("GET", "/api/users/{?}/", "/api/users/{id} exact"),
        ("HEAD", "http://users/api/users/7#top", "/api/users/{id} exact"),
        ("GET", "/api/users/me{?}", "/api/users/{id} exact"),
        ("GET", "{?}/api/tags{?}", "/api/tags exact"),
        ("GET", "{?}/users/me", "/api/users/me suffix"),
        ("GET", "/users/me", "no_route"),
        ("GET", "/api/{?}", "no_route"),
        ("GET", "/files/a/b", "/files/{rest} exact"),
        ("PUT", "/api/tags", "wrong_method"),
        ("GET", "{?}/tags", "ambiguous"),
        ("GET", "{?}/{?}", "dynamic_url"),
        ("GET", "/", "/ exact"),
    ],
)
def test_the_most_specific_route_wins(method: str, url: str, expected: str) -> None:
    paths = ("/", "/{all}", "/api/users/{id}", "/api/users/me", "/api/tags", "/old/tags")
    routes = [
        RouteFact("route", "", "", 1, "GET", it, "http", "", None, it.endswith(("all}", "rest}")))
        for it in (*paths, "/files/{rest}")
    ]
    found = Matcher(Offer("", it) for it in routes).find("http", method, url, lambda _: True)
    shown = f"{found.offer.route.path} {found.how}" if isinstance(found, Match) else found
    assert shown == expected


def test_only_a_public_host_is_external() -> None:
    hosts = "localhost:80 users 10.0.0.1 a.b.svc.cluster.local {?} {?}:80 a.com {?}.a.com a.com{?}"
    public = [host for host in hosts.split() if address_of(f"https://{host}/x").is_public]
    assert public == ["a.com", "{?}.a.com", "a.com{?}"]


def test_cycles_and_doubling_mounts_are_bounded(tmp_path: Path) -> None:
    lines = ["from fastapi import APIRouter", "r0 = APIRouter()", '@r0.get("/x")', "def x(): ..."]
    for n in range(1, 100):
        lines += [f"r{n} = APIRouter()"]
        lines += [f'r{n}.include_router(r{n - 1}, prefix="/{side}")' for side in "ab"]
    lines += ["r0.include_router(r5)"]
    routes = routes_of(tmp_path, {"a.py": "\n".join(lines)})
    assert len(routes) == limits.ROUTER_PREFIXES
    assert {route.split()[-1] for route in routes} == {"partial"}


def test_a_text_that_doubles_or_needs_itself_is_a_hole(tmp_path: Path) -> None:
    doubling = [f'c{n + 1} = c{n} + "/" + c{n}' for n in range(60)]
    lines = ["import requests", 'c0 = c60 + "/"', *doubling, "def f():"]
    lines += [*(f"    {line}" for line in doubling), "    requests.get(c60)", "requests.get(c60)"]
    calls = facts_in(tmp_path, {"a.py": "\n".join(lines)}, "service_call")
    assert [call["reason"] for call in calls] == ["dynamic_url"] * 2


def test_a_file_past_the_depth_limit_is_not_searched(tmp_path: Path) -> None:
    nested = "requests.get(\n" * limits.TREE_DEPTH + ")" * limits.TREE_DEPTH
    assert facts_in(tmp_path, {"a.py": f"import requests\n{nested}"}, "service_call") == []


BODIES = {
    "a.py": 'def f(a, b):\n  c = g()\n  d = "/d"\n  sink(b, c, d + "/e")\n  return c',
    "a.ts": 'function f(a, b: B): C { const c = g(), d = "/d"; sink(b, c, `${d}/e`); return c }',
    "a.go": 'package a\nfunc f(a, b B) C { c := g(); d := "/d"; sink(b, &c, d+"/e"); return c }',
    "A.java": 'class A { C f(A a, B b) { C c = g(); S d = "/d"; sink(b, c, d+"/e"); return c; } }',
    "a.kt": 'fun f(a: A, b: B): C {\nval c = g()\nval d = "/d"\nsink(b, c, "${d}/e")\nreturn c\n}',
    "a.cs": 'class A { C f(A a, B b) { C c = g(); S d = "/d"; sink(b, c, $"{d}/e"); return c; } }',
    "a.rs": 'fn f(a: A, b: B) -> C { let c = g(); let d = "/d"; sink(b, c, d + "/e"); return c; }',
    "a.rb": 'def f(a, b)\nc = g()\nd = "/d"\nsink(b, c, "#{d}/e")\nreturn c\nend',
    "a.php": '<?php function f($a, B $b) { $c = g(); $d = "/d"; sink($b, $c, "$d/e"); return $c; }',
}


@pytest.mark.parametrize("name", BODIES)
def test_a_scan_reads_every_grammar_alike(name: str, monkeypatch: pytest.MonkeyPatch) -> None:
    scans, language = [], language_of(name)
    assert language is not None
    monkeypatch.setattr(code, "read_wiring", lambda *given: scans.append(Scan(*given)))
    code.read(BODIES[name].encode(), replace(language, adapter_in=None))
    (scan,) = scans
    (word,) = scan.words(rb"(sink)\(")
    listed = word.next_named_sibling
    assert listed is not None
    parameter, local, text = (
        listed.named_children[0] if listed.type == "call_suffix" else listed
    ).named_children
    made = scan.router(local)
    assert (scan.router(parameter).slot, scan.text(parameter)) == ("#1", (-2,))
    assert scan.literal(text) == "/d/e"
    wiring = scan.run(lambda it: it.router(local))
    assert {(one.slot, other) for one, other in wiring.same} == {(RESULT, made)}


def test_the_routes_command(tmp_path: Path, capsys: pytest.CaptureFixture[str]) -> None:
    repo = str(write(tmp_path, {"app.py": APP, "test_app.py": APP}))
    assert main(["routes", repo]) == 0
    assert capsys.readouterr().out == (
        "GET  /a/{id}  app.py:3  app.py:show\nroutes: 1, left out in tests: 1\n"
    )
    assert main(["routes", repo, "--json", "--tests"]) == 0
    route = {"language": "python", "line": 3, "method": "GET", "path": "/a/{id}"}
    route |= {"protocol": "http", "framework": "flask"}
    route |= dict.fromkeys(("catch_all", "partial", "schema", "possible"), False)
    assert json.loads(capsys.readouterr().out) == [
        {**route, "file": "app.py", "handler": "app.py:show", "test": False},
        {**route, "file": "test_app.py", "handler": "test_app.py:show", "test": True},
    ]


def test_every_field_and_reason_is_described() -> None:
    records = (RouteFact, ServiceCallFact, TableFact)
    assert {it for record in records for it in record.__struct_fields__} <= words_in("facts.md")
    shown = (Coverage, ServiceRow, Link, CallRow, Target, BlindSpot, Service)
    keys = {it for record in shown for it in record.__struct_encode_fields__}
    assert keys | set(get_args(Reason)) <= words_in("routes.md")


def imported_by_a_run(repo: Path) -> set[str]:
    script = "import sys; from thrice.extractor.indexing.index import index; index(sys.argv[1])"
    command = [sys.executable, "-c", f"{script}; print(*sys.modules)", str(repo)]
    return set(subprocess.check_output(command, text=True).split())


def test_no_framework_imports_no_framework_code(tmp_path: Path) -> None:
    modules = imported_by_a_run(write(tmp_path, {"a.py": 'A = "a"\nprint({}.get(A))\n'}))
    assert {it for it in modules if ".services." in it or ".frameworks" in it} == {
        "thrice.extractor.reading.frameworks",
        "thrice.extractor.reading.frameworks.detect",
        "thrice.extractor.services.link",
    }


def test_a_warm_run_gives_the_same_routes_without_the_parser(tmp_path: Path) -> None:
    index(str(write(tmp_path, {"app.py": APP})), cpus=1)
    cold = outputs(tmp_path)
    assert "tree_sitter" not in imported_by_a_run(tmp_path)
    assert outputs(tmp_path) == cold
