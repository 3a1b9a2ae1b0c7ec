"""Clusters: the file, the links between services, and each service's class."""

import json
from pathlib import Path
from typing import Any

import pytest

from tests.extractor.support import Files, write
from thrice.extractor.commands.cli import main


def serving(path: str) -> str:
    return f'import flask\napp = flask.Flask("a")\n@app.get("{path}")\ndef show(): ...\n'


def calling(*urls: str) -> str:
    return "import requests\n" + "".join(f"requests.get(f'{url}')\n" for url in urls)


def listing(*services: str) -> str:
    return "version = 1\n" + "".join(f"[[service]]\n{service}\n" for service in services)


def coverage(folder: Path, files: Files, capsys: pytest.CaptureFixture[str]) -> dict[str, Any]:
    name = next(name for name in files if name.startswith("cluster."))
    assert main(["coverage", str(write(folder, files) / name), "--json"]) == 0
    document: dict[str, Any] = json.loads(capsys.readouterr().out)
    return document


def test_calls_go_to_the_service_that_is_addressed(
    tmp_path: Path, capsys: pytest.CaptureFixture[str]
) -> None:
    urls = (
        "http://users:8000/items/1",
        "https://api.shop.com/items/1",
        "http://gateway/v1/stock/items/{n}",
        "{base}/items/1",
        "http://users/gone",
        "https://example.com/items/1",
    )
    files = {
        "cluster.toml": listing(
            'repo = "web"',
            'repo = "back"\nfolder = "users"',
            'repo = "back"\nfolder = "stock"\nhosts = ["api.shop.com"]\nbase_urls = ["/v1/stock"]',
        ),
        "web/a.py": calling(*urls),
        "web/test_a.py": calling("/only/in/tests"),
        "back/users/app.py": serving("/items/<id>"),
        "back/stock/app.py": serving("/items/<id>"),
    }
    document = coverage(tmp_path, files, capsys)
    assert document["links"] == [
        {"source": "web", "target": "stock", "protocol": "http", "calls": 2},
        {"source": "web", "target": "users", "protocol": "http", "calls": 1},
    ]
    assert document["resolved"][0]["route"] == {
        "service": "users",
        "method": "GET",
        "path": "/items/{id}",
        "file": "users/app.py",
        "line": 3,
        "handler": "users/app.py:show",
        "match": "exact",
    }
    assert main(["coverage", str(tmp_path / "cluster.toml")]) == 0
    assert capsys.readouterr().out == (
        "service  class      routes  detected  resolved  external  unresolved\n"
        "web      connected  0       6         3         1         2\n"
        "users    isolated   1       0         0         0         0\n"
        "stock    isolated   1       0         0         0         0\n"
        "\nlinks\n"
        "  web -> stock  http  calls: 2\n"
        "  web -> users  http  calls: 1\n"
        "\nunresolved calls\n"
        "  web  a.py:5  ambiguous  GET {?}/items/1\n"
        "  web  a.py:6  no_route   GET http://users/gone\n"
    )


def test_could_not_tell_never_looks_like_depends_on_nothing(
    tmp_path: Path, capsys: pytest.CaptureFixture[str]
) -> None:
    files = {
        "alone/a.py": calling("https://example.com/"),
        "lost/a.py": calling("{url}"),
        "foreign/a.erl": "-module(a).\n",
        "queue/a.py": "from urllib import request\nimport pika\n",
        "silent/a.py": "import requests\nsend = requests.get\n",
        "empty/notes.txt": "",
    }
    names = ", ".join(name.partition("/")[0] for name in files)
    services = coverage(tmp_path, {"cluster.yaml": f"repos: [{names}]\n", **files}, capsys)
    assert {
        it["name"]: [
            it["class"],
            *(f"{spot['reason']} {spot['name']}" for spot in it["blind_spots"]),
        ]
        for it in services["services"]
    } == {
        "alone": ["isolated"],
        "lost": ["coverage_gap"],
        "foreign": ["coverage_gap", "unread_language .erl"],
        "queue": ["coverage_gap", "unread_client pika", "unread_client urllib.request"],
        "silent": ["coverage_gap", "silent_client requests"],
        "empty": ["coverage_gap", "no_code "],
    }


def test_the_joined_graph_links_a_call_to_another_service(tmp_path: Path) -> None:
    files = {"web/a.py": calling("/x"), "api/a.py": serving("/x")}
    write(tmp_path, {"cluster.toml": listing('repo = "web"', 'repo = "api"'), **files})
    joined = tmp_path / "joined.jsonl"
    assert main(["coverage", str(tmp_path / "cluster.toml"), "--facts", str(joined)]) == 0
    facts = [json.loads(line) for line in joined.read_bytes().splitlines()]
    assert [it["service"] for it in facts if it["kind"] == "module"] == ["web", "api"]
    call = {"kind": "service_call", "language": "python", "file": "a.py", "line": 2}
    call |= {"method": "GET", "url": "/x", "protocol": "http", "framework": "requests"}
    call |= {"caller": "a.py", "resolution": "resolved", "route": "GET /x", "route_file": "a.py"}
    call |= {"handler": "a.py:show", "match": "exact", "route_service": "api", "service": "web"}
    assert [it for it in facts if it["kind"] == "service_call"] == [call]


def test_yaml_may_list_with_dashes(tmp_path: Path, capsys: pytest.CaptureFixture[str]) -> None:
    text = '\ufeff# ours\r\nrepos:\r\n  - a  # first\r\n\r\n  - "./b/"\r\nother: [c]\r\n'
    document = coverage(tmp_path, {"cluster.yml": text, "a/a.py": "", "b/b.py": ""}, capsys)
    assert [service["name"] for service in document["services"]] == ["a", "b"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("version = 2", "version 2 is not one that this thrice-graph reads"),
        ("version = 1", "it lists no service"),
        ('[[service]]\nrepo = "a"', "missing required field `version`"),
        ("version =", "line 1"),
        (listing('repo = "a"\nhost = "x"'), "unknown field `host`"),
        (listing('repo = "b"'), 'service "b": "b" is not a folder'),
        (listing('repo = "a"\nfolder = ".."'), '".." is not a folder of a'),
        (listing('repo = "a"', 'repo = "a/"'), 'two services are called "a"'),
        (listing('repo = "a"', 'repo = "a"\nname = "b"'), "are the same folder"),
        (listing('repo = "a"\nhosts = ["http://a"]'), "Put a URL in `base_urls`"),
    ],
)
def test_a_bad_cluster_file_is_explained(
    tmp_path: Path, capsys: pytest.CaptureFixture[str], text: str, message: str
) -> None:
    write(tmp_path, {"cluster.toml": f"{text}\n", "a/a.py": ""})
    assert main(["coverage", str(tmp_path / "cluster.toml")]) == 2
    assert message in capsys.readouterr().err
