"""Neither a credential in a URL nor a file that git ignores reaches what is stored or printed."""

import gzip
import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.extractor.support import census_of, facts_of, write
from thrice.extractor.commands.cli import main
from thrice.extractor.support.urls import redacted

PRIVATE = "def hunter2(): ...\n"
URLS = (
    "https://me:hunter2@example.com/a",
    "https://me:x@hunter2@example.com/a",
    f"https://me:{'hunter2' * 40}@example.com/a",
    "https://example.com/a?page=2&access_token=hunter2",
    "http://orders/a?X-Amz-Signature=hunter2",
)


@pytest.fixture(autouse=True)
def home(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    monkeypatch.setenv("HOME", str(write(tmp_path / "home", {})))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    for name in ("XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path / "home"


def git(folder: Path, *arguments: str) -> str:
    return subprocess.check_output(["git", *arguments], cwd=folder, text=True)


def work_tree(folder: Path, files: dict[str, str]) -> Path:
    git(write(folder, {}), "init")
    return write(folder, files)


def all_said(repo: Path, capsys: pytest.CaptureFixture[str]) -> str:
    """What the commands print and store. The cache is left out: it holds the sources' own text."""
    for command in ("baseline pin", "history record", "check", "routes --json", "index --json"):
        main([*command.split(), str(repo)])
    files = [it for it in (repo / ".thrice").rglob("*.*") if it.suffix != ".sqlite"]
    stored = (
        gzip.decompress(it.read_bytes()) if it.suffix == ".gz" else it.read_bytes() for it in files
    )
    return "".join(capsys.readouterr()) + b"".join(stored).decode()


@pytest.mark.parametrize("url", URLS, ids=range(len(URLS)))
def test_a_credential_in_a_url_goes_nowhere(
    tmp_path: Path, capsys: pytest.CaptureFixture[str], url: str
) -> None:
    files = {
        "a.py": f"import requests\nrequests.get('{url}')\n",
        "b.js": f"import '{url}';\nfetch('{url}');\n",
        "c.md": f"[a]({url})\n",
        "d.tf": f'module "m" {{\n  source = "git::{url}"\n}}\n',
        "e.yaml": f"openapi: 3.0.0\nservers:\n- url: {url}\npaths:\n  /x:\n    get: {{}}\n",
        "thrice-graph.toml": f"version = 1\n[[provider]]\nname = 'p'\ncommand = ['x', '{url}']\n",
    }
    repo = work_tree(tmp_path / "repo", files)
    git(repo, "remote", "add", "origin", url)
    said = all_said(repo, capsys)
    assert '"kind":"service_call"' in said
    assert [line for line in said.split("\n") if "hunter2" in line] == []


def test_the_rest_of_a_url_stays(tmp_path: Path) -> None:
    source = "fetch(`https://u:p@a.example/@me?page=2&key=k&token=${t}`);\n"
    urls = [it["url"] for it in facts_of(tmp_path, {"a.js": source}) if "url" in it]
    assert urls == ["https://a.example/@me?page=2&key=***&token={?}"]


@pytest.mark.parametrize("fails", [False, True])
def test_a_provider_passes_no_credential_on(
    tmp_path: Path, capsys: pytest.CaptureFixture[str], fails: bool
) -> None:
    fact = {"kind": "a.b", "language": "x", "file": "p", "line": 1, "name": "n", "value": URLS[0]}
    program = f"raise SystemExit({URLS[2]!r})" if fails else f"print({json.dumps(fact)!r})"
    config = f"version = 1\n[[provider]]\nname = 'p'\ncommand = ['{sys.executable}', 'p']\n"
    repo = write(tmp_path / "repo", {"p": program, "thrice-graph.toml": config})
    main(["index", str(repo), "--allow-providers", "--json"])
    said = "".join(capsys.readouterr()) + (repo / ".thrice/facts.jsonl").read_text()
    assert ("https://example.com/a" in said, "hunter2" in said) == (True, False)


@pytest.mark.parametrize("tracked", [False, True])
@pytest.mark.parametrize("root", [".", "apps/shop"])
@pytest.mark.parametrize(
    ("file", "rules"),
    [
        ("top/.gitignore", "/apps/shop/src/local.py"),
        ("top/.gitignore", "# padding\n" * 30_000 + "local.py"),
        ("top/apps/.gitignore", "shop/src/local.py"),
        ("top/.git/info/exclude", "local.py"),
        ("home/.config/git/ignore", "local.py"),
    ],
    ids=["top", "large", "between", "clone", "user"],
)
def test_a_file_that_git_ignores_is_not_read(
    tmp_path: Path,
    capsys: pytest.CaptureFixture[str],
    file: str,
    rules: str,
    root: str,
    tracked: bool,
) -> None:
    top = work_tree(tmp_path / "top", {"apps/shop/src/a.py": "def public(): ...\n"})
    if tracked:
        git(top, "add", ".")
    write(tmp_path, {file: rules, "top/apps/shop/src/local.py": PRIVATE})
    said = all_said(top / root, capsys)
    assert ("a.py:public" in said, "hunter2" in said) == (True, False)


def test_the_rules_above_hold_without_git(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    files = {".gitignore": "/a/b.py\n", "a/.gitignore": "/c.py\n", "a/b.py": "", "a/c.py": ""}
    top = work_tree(tmp_path / "top", files | {"a/d.py": ""})
    monkeypatch.setenv("PATH", str(tmp_path / "home"))
    assert [it for it, why in census_of(top / "a").items() if why == "ignored"] == ["b.py", "c.py"]


def test_a_users_excludes_hide_no_tracked_file(tmp_path: Path, home: Path) -> None:
    top = work_tree(tmp_path / "top", {"a.py": ""})
    git(top, "add", ".")
    write(home, {".config/git/ignore": "*.py"})
    assert census_of(top) == {"a.py": "parsed"}


@pytest.mark.parametrize("file", [".gitignore", ".git/info/exclude"])
@pytest.mark.parametrize("root", ["build", "build/x"])
def test_an_ignored_folder_can_be_indexed_by_name(tmp_path: Path, file: str, root: str) -> None:
    top = work_tree(tmp_path / "top", {file: "build\n", f"{root}/a/b.py": ""})
    assert census_of(top / root) == {"a/b.py": "parsed"}


def test_a_rule_for_everything_holds_for_untracked_files(tmp_path: Path) -> None:
    top = work_tree(tmp_path / "top", {".gitignore": "*\n!.gitignore\n", "local.py": PRIVATE})
    assert census_of(top) == {".gitignore": "no_language", "local.py": "ignored"}


def test_asking_git_runs_no_program_of_the_repository(tmp_path: Path) -> None:
    top = work_tree(tmp_path / "top", {"a.py": "", "b.py": "", ".git/info/exclude": "b.py"})
    git(top, "add", ".")
    git(top, "config", "core.fsmonitor", "touch ran; false")
    assert census_of(top) == {"a.py": "parsed", "b.py": "ignored"}
    assert not (top / "ran").exists()


def test_a_preview_shows_no_other_servers_key(
    tmp_path: Path, capsys: pytest.CaptureFixture[str]
) -> None:
    servers = {"mcpServers": {"other": {"env": {"KEY": "hunter2"}}}}
    repo = write(tmp_path / "repo", {".mcp.json": json.dumps(servers, indent=2)})
    assert main(["install", str(repo)]) == 0
    said = capsys.readouterr().out
    assert ("+++ b/.mcp.json" in said, "hunter2" in said) == (True, False)


def test_ordinary_words_that_hold_a_secrets_name_keep_their_values():
    plain = "https://a.example/?keywords=a&author=b&assignee=c"
    assert redacted(f"{plain}&authorization=d&sig=e") == f"{plain}&authorization=***&sig=***"
