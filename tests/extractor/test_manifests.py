"""Manifests are read as their formats define them, and a broken one keeps what it can."""

from pathlib import Path

import pytest

from tests.extractor.support import imports_of, targets
from thrice.extractor.languages.javascript.manifests import parse_object

REFERENCE = """<ProjectReference Condition="'$(V)' > '1'" Include="..\\b&amp;c\\b.csproj" />"""


@pytest.mark.parametrize(
    "project",
    [
        f'<Project xmlns="urn:msbuild"><ItemGroup>{REFERENCE}</ItemGroup></Project>',
        f'<?xml version="1.0" encoding="utf-16"?><Project>{REFERENCE}</Project>'.encode("utf-16"),
        f"\n<?xml version='1.0'?><Project>{REFERENCE}<Broken></Project>",
    ],
)
def test_a_project_file_is_xml(tmp_path: Path, project: str | bytes) -> None:
    files = {
        "a/a.csproj": project,
        "a/A.cs": "class A { void F() { B.G(); } }",
        "b&c/b.csproj": "<Project/>",
        "b&c/B.cs": "class B { public static void G() {} }",
    }
    assert targets(tmp_path, files, "a/A.cs") == ["1 b&c/B.cs:B.G"]


def test_a_pnpm_workspace_is_yaml(tmp_path: Path) -> None:
    files = {
        "pnpm-workspace.yaml": "packages: [apps/*, 'libs/*']",
        "apps/a/main.js": "import 'b'",
        "libs/b/package.json": '{"name": "b"}',
        "libs/b/index.js": "",
    }
    assert imports_of(tmp_path, files, "apps/a/main.js") == {"b": "libs/b/index.js"}


def test_the_root_of_setup_cfg_need_not_come_first(tmp_path: Path) -> None:
    files = {
        "setup.cfg": "[options]\npackage_dir =\n  other = elsewhere\n  = code\n",
        "code/shop/__init__.py": "",
        "tools/run.py": "import shop",
    }
    assert imports_of(tmp_path, files, "tools/run.py") == {"shop": "code/shop/__init__.py"}


@pytest.mark.parametrize("content", [b'{"a": "\\U99999999"}', b"[" * 100_000, b'{"a": 1', b"[1,]"])
def test_broken_json_is_an_empty_manifest(content: bytes) -> None:
    assert parse_object(content) == {}
