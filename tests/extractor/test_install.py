"""`install`, `uninstall` and the hooks, on scratch folders."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import threading
import tomllib
from pathlib import Path
from typing import Any

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.extractor.support import write
from thrice.extractor.agents import jsonc
from thrice.extractor.agents.known import AGENTS
from thrice.extractor.agents.root import enclosing_root
from thrice.extractor.agents.rules import rules
from thrice.extractor.agents.session import Session
from thrice.extractor.agents.setup import Parts, agents_in, draft_install, draft_uninstall
from thrice.extractor.commands.cli import main
from thrice.extractor.indexing.output import locked_folder
from thrice.extractor.model.errors import GraphError

EVERYTHING = Parts(rules=True, mcp=True, hooks=True)
SERVER = {"command": "thrice-graph", "args": ["serve", "--repo", "."]}
Capture = pytest.CaptureFixture[str]


def tree(repo: Path) -> dict[str, bytes | None]:
    return {
        str(it.relative_to(repo)): it.read_bytes() if it.is_file() else None
        for it in repo.rglob("*")
    }


def install(repo: Path, parts: Parts = EVERYTHING, command: str = "thrice-graph") -> None:
    draft_install(str(repo), list(AGENTS), parts, command).apply()


def uninstall(repo: Path) -> None:
    draft_uninstall(str(repo), list(AGENTS)).apply()


def test_what_claude_gets(tmp_path: Path) -> None:
    assert main(["install", str(tmp_path), "--agent", "claude", "--hooks", "--yes"]) == 0

    def group(moment: str) -> list[object]:
        line = f'thrice-graph hook {moment} --agent claude --repo "${{CLAUDE_PROJECT_DIR:-.}}"'
        return [{"hooks": [{"type": "command", "command": f"{line} || exit 1", "timeout": 300}]}]

    files = {name: content.decode() for name, content in tree(tmp_path).items() if content}
    assert files.pop("CLAUDE.md").splitlines()[1:-1] == rules("thrice-graph").splitlines()
    assert {name: json.loads(text) for name, text in files.items()} == {
        ".mcp.json": {"mcpServers": {"thrice-graph": SERVER}},
        ".claude/settings.json": {"hooks": {"SessionStart": group("start"), "Stop": group("stop")}},
    }


def test_a_preview_writes_nothing(tmp_path: Path, capsys: Capture) -> None:
    before = tree(write(tmp_path, {"GEMINI.md": "Mine.\n"}))
    assert main(["install", str(tmp_path), "--no-mcp"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert lines[:2] == ["--- a/GEMINI.md", "+++ b/GEMINI.md"]
    assert lines[-1] == "nothing was written. Add --yes to make these changes."
    assert tree(tmp_path) == before


def test_agents_are_told_by_their_signs(tmp_path: Path) -> None:
    assert agents_in(str(tmp_path)) == ["agents-md"]
    assert agents_in(str(write(tmp_path, {".cursorrules": "", "CLAUDE.md": ""}))) == [
        "claude",
        "cursor",
    ]


THEIRS = {"type": "command", "command": "lint hook stop --agent claude"}
EVENT = st.lists(st.sampled_from([THEIRS, {"hooks": [THEIRS]}]), max_size=2)
EVENTS = dict.fromkeys(("Stop", "stop", "SessionStart", "sessionStart", "AfterAgent"), EVENT)
DOCUMENTS = st.fixed_dictionaries(
    {},
    optional={
        "version": st.just(1),
        "mcpServers": st.sampled_from([{}, {"é": {"url": "http://x/*"}}]),
        "hooks": st.fixed_dictionaries({}, optional=EVENTS),
    },
)


@st.composite
def json_files(draw: st.DrawFn) -> str:
    text = json.dumps(draw(DOCUMENTS), indent=draw(st.sampled_from([None, 0, 2, 4, "\t"])))
    for old, new in draw(
        st.sets(st.sampled_from([("{", "{ // a, {\n"), ("]", "/* b */]"), ("{}", "{\n}")])).map(
            sorted
        )
    ):
        text = text.replace(old, new, draw(st.integers(1, 3)))
    return text + draw(st.sampled_from(["", "\n", "\n// end"]))


TOML = ["", "# mine", 'model = "x"\n', '[mcp_servers.a]\ncommand = "a"', "[mcp_servers]\n\n\n"]
TEXTS = {
    "json": json_files(),
    "toml": st.sampled_from(TOML),
    "md": st.text("a é#\n\r", max_size=6),
}
FILES = sorted(
    {it for a in AGENTS.values() for it in (a.rules, a.servers, a.hooks and a.hooks.file) if it}
)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.fixed_dictionaries(
        {}, optional={it: TEXTS[it.rpartition(".")[2].removesuffix("c")] for it in FILES}
    ),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["", "\ufeff"]),
    st.lists(st.builds(Parts), max_size=2),
)
def test_uninstall_restores_every_byte(
    files: dict[str, str], newline: str, mark: str, earlier: list[Parts]
) -> None:
    with tempfile.TemporaryDirectory() as folder:
        saved = {name: mark + text.replace("\n", newline) for name, text in files.items()}
        repo = write(Path(folder), saved)
        before = tree(repo)
        for parts in earlier:
            install(repo, parts, "python3 -m 'my tool'")
        install(repo)
        installed = tree(repo)
        gemini = (repo / ".gemini/settings.json").read_text()
        assert jsonc.get(gemini, ("mcpServers", "thrice-graph")) == SERVER
        codex = tomllib.loads((repo / ".codex/config.toml").read_text("utf-8-sig"))
        assert codex["mcp_servers"]["thrice-graph"] == SERVER
        assert [name for name, it in installed.items() if it and b"my tool" in it] == []
        install(repo)
        assert tree(repo) == installed
        shutil.rmtree(repo / ".thrice", ignore_errors=True)
        uninstall(repo)
        assert tree(repo) == before


def test_line_endings_modes_links_and_empty_folders_are_kept(tmp_path: Path) -> None:
    repo = write(tmp_path, {"AGENTS.md": b"caf\xe9\r\n", ".mcp.json": '{\r\n\t"a": 1\r\n}'})
    (repo / "CLAUDE.md").symlink_to("AGENTS.md")
    (repo / ".mcp.json").chmod(0o600)
    (repo / ".claude").mkdir()
    before = tree(repo)
    install(repo)
    for name in ("AGENTS.md", ".mcp.json"):
        assert b"\n" not in (repo / name).read_bytes().replace(b"\r\n", b"")
    assert (repo / "AGENTS.md").read_bytes().count(b":begin") == 1
    uninstall(repo)
    assert tree(repo) == before
    assert ((repo / "CLAUDE.md").is_symlink(), (repo / ".mcp.json").stat().st_mode & 0o777) == (
        True,
        0o600,
    )


def test_later_edits_survive(tmp_path: Path) -> None:
    repo = write(tmp_path, {"CLAUDE.md": "Before."})
    install(repo)

    def edit(name: str, old: str, new: str) -> None:
        (repo / name).write_text((repo / name).read_text().replace(old, new))

    edit("CLAUDE.md", "SYMBOL is", "Inside.\nSYMBOL is")
    edit("CLAUDE.md", "end -->\n", "end -->\nAfter.\n")
    edit(".codex/config.toml", '"."]\n', '"."]\n# Why.\n[features]\nhooks = true\n')
    edit(".mcp.json", '"mcpServers": {', '"mcpServers": {\n    "a": {}, // Mine.')
    settings = json.loads((repo / ".claude/settings.json").read_text())
    settings["hooks"]["Stop"][0]["hooks"].append(THEIRS)
    (repo / ".claude/settings.json").write_text(json.dumps(settings, indent=1, sort_keys=True))
    uninstall(repo)
    left = {name: content.decode() for name, content in tree(repo).items() if content}
    assert json.loads(left.pop(".claude/settings.json")) == {
        "hooks": {"Stop": [{"hooks": [THEIRS]}]}
    }
    assert " ".join(left.pop(".mcp.json").split()) == '{ "mcpServers": { "a": {} // Mine. } }'
    assert left == {
        "CLAUDE.md": "Before.\nInside.\nAfter.\n",
        ".codex/config.toml": "# Why.\n[features]\nhooks = true\n",
    }


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        (".mcp.json", '{\n"a": 1 "b"', "line 2: expected , or }"),
        (".mcp.json", "", "line 1: expected a value"),
        (".mcp.json", '{"mcpServers": []}', 'line 1: expected an object for "mcpServers"'),
        (".mcp.json", '{"mcpServers": {"thrice-graph": {}}}', 'has a server "thrice-graph" of'),
        (".cursor/hooks.json", '{"hooks": {}, "hooks": {}}', 'line 1: "hooks" is there twice'),
        (".codex/config.toml", "a = ", "Invalid value"),
        (".codex/config.toml", "mcp_servers = {}", "`mcp_servers` is written in a way"),
        ("GEMINI.md", "a\n<!-- thrice-graph:end -->\n", "line 2: the thrice-graph markers"),
        ("GEMINI.md", "a".encode("utf-16"), "is binary or UTF-16"),
    ],
)
def test_a_file_that_cannot_be_edited_stops_everything(
    tmp_path: Path, capsys: Capture, name: str, content: str | bytes, cause: str
) -> None:
    before = tree(write(tmp_path, {name: content}))
    assert main(["install", str(tmp_path), *(f"--agent={it}" for it in AGENTS), "--hooks"]) == 2
    assert capsys.readouterr().err.startswith(f"thrice-graph: {name}: {cause}")
    assert tree(tmp_path) == before


def test_nothing_is_written_outside(tmp_path: Path, capsys: Capture) -> None:
    write(tmp_path, {"home/settings.json": "{}", "repo/a": ""})
    (tmp_path / "repo/.claude").symlink_to("../home")
    before = tree(tmp_path)
    assert main(["install", str(tmp_path / "repo"), "--hooks", "--yes"]) == 2
    assert "outside the repository's files" in capsys.readouterr().err
    assert tree(tmp_path) == before


def test_an_edit_during_the_preview_undoes_all_writes(tmp_path: Path) -> None:
    draft = draft_install(str(tmp_path), list(AGENTS), EVERYTHING, "thrice-graph")
    write(tmp_path, {"GEMINI.md": "Mine."})
    with pytest.raises(GraphError, match=r"GEMINI\.md: was edited meanwhile"):
        draft.apply()
    assert tree(tmp_path) == {"GEMINI.md": b"Mine."}


def fire(repo: Path, agent: str, event: str, **payload: object) -> Any:
    """Run an installed hook as its agent does, here from a folder below the root."""
    hooks = AGENTS[agent].hooks
    assert hooks
    [item] = json.loads((repo / hooks.file).read_text())["hooks"][event]
    answer = subprocess.check_output(
        item.get("hooks", [item])[0]["command"],
        shell=True,
        cwd=repo / "p",
        input=json.dumps(payload).encode(),
        env={**os.environ, "CLAUDE_PROJECT_DIR": str(repo)},
    )
    return json.loads(answer)


def test_the_stop_hook_tells_of_a_new_cycle_once(tmp_path: Path) -> None:
    repo = write(tmp_path, {"a.py": "import b\n", "b.py": "", "p/c.txt": ""})
    write(repo, {".thrice/baseline.json": "the user's"})
    install(repo, command=f"{shlex.quote(sys.executable)} -m thrice.extractor")
    started = fire(repo, "claude", "SessionStart", session_id="1")["hookSpecificOutput"]
    assert "-m thrice.extractor references|impact" in started["additionalContext"]
    assert list(fire(repo, "cursor", "sessionStart", conversation_id="2")) == ["additional_context"]
    write(repo, {"b.py": "import a\n"})
    fire(repo, "claude", "SessionStart", session_id="1", source="compact")
    reason = (
        "thrice-graph: regressions since this session began: 1\n"
        "Import cycle between files: a.py, b.py.\n  b.py:1 imports a.py\n  a.py:1 imports b.py\n"
        "Fix them, or tell the user why they should stay."
    )
    assert fire(repo, "claude", "Stop", session_id="1") == {"decision": "block", "reason": reason}
    assert fire(repo, "claude", "Stop", session_id="1") == {}
    assert fire(repo, "cursor", "stop", conversation_id="2") == {"followup_message": reason}
    write(repo, {"b.py": "import a, d\n", "d.py": "import a\n"})
    assert list(fire(repo, "claude", "Stop", session_id="1", stop_hook_active=True)) == [
        "systemMessage"
    ]
    assert list(fire(repo, "codex", "Stop", session_id="never started")) == ["systemMessage"]
    assert (repo / ".thrice/baseline.json").read_text() == "the user's"


def test_the_stop_hook_tells_the_user_of_a_loosened_rule(tmp_path: Path) -> None:
    config = (
        'version = 1\n[[component]]\nname = "p"\npaths = ["p"]\n'
        '[[component]]\nname = "b"\npaths = ["b.py"]\n'
        '[[rule]]\nname = "alone"\nfrom = ["p"]\nreason = "It moves out."\nallow_only = [%s]\n'
    )
    repo = write(tmp_path, {"p/a.py": "", "b.py": "", "thrice-graph.toml": config % ""})
    install(repo, command=f"{shlex.quote(sys.executable)} -m thrice.extractor")
    fire(repo, "claude", "SessionStart", session_id="1")
    write(repo, {"p/a.py": "import b\n", "thrice-graph.toml": config % '"b"'})
    told = 'thrice-graph: rule "alone" was changed in this session.'
    assert fire(repo, "claude", "Stop", session_id="1") == {"systemMessage": told}


ASIDE = ".claude/rules/thrice-graph.md"


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"AGENTS.md": "Ours."}, ASIDE),
        ({"../AGENTS.md": "Ours."}, ASIDE),
        ({"web/AGENTS.md": "Ours."}, ASIDE),
        ({"AGENTS.md": "Ours.", "CLAUDE.md": "@AGENTS.md"}, "CLAUDE.md"),
        ({}, "CLAUDE.md"),
    ],
)
def test_claude_goes_on_reading_the_projects_instructions(
    tmp_path: Path, files: dict[str, str], expected: str
) -> None:
    repo = write(tmp_path / "repo", files)
    before = tree(repo)
    for _ in range(2):
        assert main(["install", str(repo), "--agent=claude", "--no-mcp", "--yes"]) == 0
        assert [name for name, it in tree(repo).items() if it != before.get(name)] == [expected]
    uninstall(repo)
    assert tree(repo) == before


def test_a_file_of_ours_that_hides_the_projects_instructions_goes(tmp_path: Path) -> None:
    words = ["install", str(tmp_path), "--agent=claude", "--no-mcp", "--yes"]
    main(words)
    write(tmp_path, {"AGENTS.md": "Ours."})
    main(words)
    assert sorted(name for name, it in tree(tmp_path).items() if it) == [ASIDE, "AGENTS.md"]


@pytest.mark.parametrize("start", ["before the prompt", "after the edit", "never"])
def test_cursors_baseline_is_from_before_its_edits(tmp_path: Path, start: str) -> None:
    repo = write(tmp_path, {"a.py": "import b\n", "b.py": "", "p/c.txt": ""})
    install(repo, command=f"{shlex.quote(sys.executable)} -m thrice.extractor")
    if start == "before the prompt":
        fire(repo, "cursor", "sessionStart", session_id="1")
    assert fire(repo, "cursor", "beforeSubmitPrompt", conversation_id="1") == {"continue": True}
    write(repo, {"b.py": "import a\n"})
    if start == "after the edit":
        fire(repo, "cursor", "sessionStart", session_id="1")
    else:
        fire(repo, "cursor", "beforeSubmitPrompt", conversation_id="1")
    assert "a.py, b.py" in fire(repo, "cursor", "stop", conversation_id="1")["followup_message"]


def test_a_prompt_waits_for_a_start_that_is_under_way(tmp_path: Path) -> None:
    sessions = write(tmp_path / ".thrice/sessions", {})
    session = Session(str(tmp_path), "1")
    prompt = threading.Thread(target=session.pin)
    with locked_folder(str(sessions)):
        prompt.start()
        prompt.join(0.3)
        assert prompt.is_alive()
    prompt.join()
    assert session.report().regressions == ()


@pytest.mark.parametrize(
    ("files", "root"),
    [
        ({"home/a/.git/HEAD": ""}, "home/a"),
        ({"home/a/.mcp.json": "thrice-graph"}, "home/a"),
        ({"home/a/.git": "", "home/a/b/.codex/config.toml": "thrice-graph"}, "home/a/b"),
        ({"home/a/b/.git": "", "home/a/.mcp.json": "thrice-graph"}, "home/a/b"),
        ({"home/a/.git": "", "home/a/b/.mcp.json": "{}", "home/a/b/c/.thrice/x": ""}, "home/a"),
        ({"home/a/thrice-graph.toml": ""}, "home/a"),
        ({"home/.codex/config.toml": "thrice-graph", "home/.git/HEAD": ""}, "home/a/b/c"),
    ],
)
def test_the_root_is_found_from_a_folder_below(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch, files: dict[str, str], root: str
) -> None:
    monkeypatch.chdir(write(write(tmp_path, files) / "home/a/b/c", {}))
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    assert Path(enclosing_root()).resolve() == (tmp_path / root).resolve()


def test_git_sees_nothing_of_ours_but_baselines(tmp_path: Path) -> None:
    repo = write(tmp_path, {"a.py": ""})
    subprocess.run(["git", "init", "-q"], cwd=repo, check=True)
    named = ["--baseline", str(repo / ".thrice/main.json")]
    for words in (["history", "record"], ["baseline", "pin"], ["baseline", "pin", *named]):
        assert main([*words, str(repo)]) == 0
    Session(str(repo), "1").pin()
    listed = ["git", "ls-files", "--others", "--exclude-per-directory=.gitignore"]
    untracked = subprocess.check_output(listed, cwd=repo, text=True).split()
    assert untracked == [".thrice/baseline.json", ".thrice/main.json", "a.py"]
