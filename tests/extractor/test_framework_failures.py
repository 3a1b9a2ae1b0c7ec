"""A framework's crash costs only its own findings, and the receipt accounts for it."""

import json
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

import pytest

from tests.extractor.support import outputs, write
from tests.extractor.wiring import routes_of, tables_of
from thrice.extractor.commands.cli import main

FILES = {
    "app.py": """
        from flask import Flask
        app = Flask("a")
        class Cat(Base):
            __tablename__ = "cats"
        @app.get("/cats")
        def cats(): ...
    """,
    "app.js": 'const app = require("express")();\napp.get("/dogs", (req, res) => 1);\n',
}


def crash_after(monkeypatch: pytest.MonkeyPatch, module: str, name: str) -> None:
    """The function does all its work first, so that there is something to take back."""
    holder = import_module(f"thrice.extractor.{module}")
    whole: Callable[..., object] = getattr(holder, name)

    def crashing(*given: object) -> None:
        whole(*given)
        raise ZeroDivisionError

    monkeypatch.setattr(holder, name, crashing)


def receipt_of(repo: Path) -> Any:
    return json.loads((repo / ".thrice/receipt.json").read_bytes())


def test_a_reader_that_crashes(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch, capsys: pytest.CaptureFixture[str]
) -> None:
    crash_after(monkeypatch, "languages.python.frameworks.web", "read")
    assert routes_of(tmp_path, FILES) == ["GET /dogs -"]
    cold = outputs(tmp_path)
    assert b'"id":"app.py:cats"' in cold[0]
    assert "app.py: the reader of flask failed with ZeroDivisionError" in capsys.readouterr().err
    assert tables_of(tmp_path, FILES) == {"Cat": "cats"}
    receipt = receipt_of(tmp_path)
    assert (receipt["cache"]["read"], outputs(tmp_path)) == (0, cold)
    assert receipt["framework_failures"] == [
        {"framework": "flask", "stage": "read", "file": "app.py", "error": "ZeroDivisionError"}
    ]
    assert {it["file"]: (it["status"], it.get("reason")) for it in receipt["census"]} == {
        "app.js": ("parsed", None),
        "app.py": ("parsed_with_errors", "framework_error"),
    }


def test_a_link_hook_that_crashes(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    crash_after(monkeypatch, "languages.python.frameworks.web_link", "link")
    assert routes_of(tmp_path, FILES) == ["GET /cats cats partial", "GET /dogs -"]
    assert receipt_of(tmp_path)["framework_failures"] == [
        {"framework": "flask", "stage": "link", "error": "ZeroDivisionError"}
    ]


def test_what_a_hook_did_before_it_crashed_is_taken_back(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    def destructive(network: Any) -> None:
        network.endpoints.clear()
        raise ValueError

    monkeypatch.setattr("thrice.extractor.languages.python.frameworks.web_link.link", destructive)
    assert "GET /dogs -" in routes_of(tmp_path, FILES)


def test_a_crash_in_what_frameworks_share(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    crash_after(monkeypatch, "services.emit", "Mounts")
    assert routes_of(tmp_path, FILES) == []
    assert b'"id":"app.py:cats"' in outputs(tmp_path)[0]
    assert receipt_of(tmp_path)["framework_failures"] == [
        {"framework": "services", "stage": "link", "error": "ZeroDivisionError"}
    ]


def test_routes_says_that_its_answer_may_lack_some(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch, capsys: pytest.CaptureFixture[str]
) -> None:
    crash_after(monkeypatch, "languages.javascript.frameworks.web", "read")
    repo = str(write(tmp_path, {"app.js": FILES["app.js"]}))
    for _ in ("cold", "stored"):
        assert main(["routes", repo]) == 0
        assert capsys.readouterr().err.count("the reader of express failed") == 1
