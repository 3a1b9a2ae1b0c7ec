"""The built-in loop, agents' transcripts and the proofs of an arm, with no container."""

import io
import json
import subprocess
import sys
import tomllib
from contextlib import ExitStack

import pytest

from tests.support.endpoint import calling, saying, scripted
from tests.support.machine import write
from thrice.checks import CHECKS, check_of, find_subject
from thrice.checks.variance.agents import Agent
from thrice.checks.variance.loop import AgentError, endpoint, project
from thrice.checks.variance.loop.main import converse
from thrice.checks.variance.loop.tools import file_tools
from thrice.checks.variance.offering import marking, why_not_offered
from thrice.checks.variance.records import Arm, Conversation
from thrice.checks.variance.servers import ATTACH, attach_command, with_prefix
from thrice.checks.variance.transcript import read_conversation
from thrice.jobs.sandbox import Sandbox
from thrice.results.records.blobs import CHUNK
from thrice.results.records.sweep import CheckChoice

AGENT = Agent(name="coder", reads="claude", command=["{prompt}"], price={"input": 1, "output": 10})


@pytest.fixture
def talk(tmp_path, monkeypatch):
    """Runs the loop against these replies, and returns the requests that it made."""
    files = {
        "repo/a.py": "one\ntwo\n",
        "repo/.index/a": "two",
        "repo/b.bin": b"two\0",
        "key": "two",
    }
    monkeypatch.chdir(write(tmp_path, files) / "repo")
    (tmp_path / "repo/link").symlink_to("../key")
    monkeypatch.setattr(endpoint, "PAUSES_S", (0, 0))

    def run(*replies, turns=20):
        requests = []

        def script(request, _):
            requests.append(request)
            return replies[len(requests) - 1]

        with scripted(script) as url:
            converse(
                endpoint.Endpoint(url, "m", None), file_tools(with_search=True), "", "?", turns
            )
        return requests

    return run


def said_by(role, request):
    return [it["content"] for it in request["messages"] if it["role"] == role]


def test_tools_stay_in_the_repository_and_mistakes_go_back_to_the_model(talk):
    exchanges = [
        (calling("list_folder", path="."), "a.py\nb.bin\nlink"),
        (calling("search", pattern="tw."), "a.py:2: two"),
        (calling("read_file", path="a.py", start=2), "2: two"),
        (calling("read_file", path="../key"), "Error: ../key is outside the repository"),
        (calling("read_file", path="link"), "Error: link is outside the repository"),
        (calling("search", pattern="x", path="lib"), "Error: lib does not exist"),
        (calling("search", pattern="*"), "Error: nothing to repeat at position 0"),
        (calling("shell", line="ls"), "Error: there is no tool shell."),
    ]
    requests = talk(*(call for call, _ in exchanges), saying("done"))
    assert said_by("tool", requests[-1]) == [result for _, result in exchanges]


def test_the_last_turn_must_answer(talk):
    requests = talk(*[calling("list_folder", path=".")] * 9, turns=3)
    assert [it.get("tool_choice") for it in requests] == [None, None, "none"]


def test_a_busy_endpoint_is_asked_again_but_not_for_ever(talk):
    assert len(talk((429, {}), (503, {}), saying("done"))) == 3
    with pytest.raises(AgentError, match='answered 429: "slow down"'):
        talk(*[(429, "slow down")] * 3)


def test_hooks_add_context_and_can_hold_the_agent_back(talk, tmp_path):
    def group(command, **more):
        return {"hooks": [{"type": "command", "command": command}], **more}

    hooks = {
        "SessionStart": [
            group("echo a"),
            group("echo b; exit 1"),
            group("echo c", matcher="clear"),
        ],
        "Stop": [group("grep -q 'active\": true' || { echo mend it >&2; exit 2; }")],
    }
    write(tmp_path / "repo", {".claude/settings.json": json.dumps({"hooks": hooks})})
    assert project.start_hooks() == "a"
    assert said_by("user", talk(saying("done"), saying("mended"))[-1]) == ["?", "mend it"]


def test_a_server_that_dies_ends_the_conversation():
    with ExitStack() as held, pytest.raises(AgentError, match="graph ended during initialize"):
        project.Server("graph", {"command": sys.executable, "args": ["-Sc", ""]}, held)


@pytest.mark.parametrize(
    ("command", "code", "fired"), [("cat # it's ours", 0, True), ("cat; false || exit 1", 1, False)]
)
def test_a_marked_hook_behaves_as_before_and_marks_only_success(tmp_path, command, code, fired):
    hooks, marker = [{"hooks": [{"command": command}]}], tmp_path / "a marker"
    assert marking(hooks, str(marker)) == 1
    line = hooks[0]["hooks"][0]["command"]
    done = subprocess.run(line, shell=True, input=b"event", capture_output=True)
    assert (done.returncode, done.stdout, marker.exists()) == (code, b"event", fired)


def test_a_transcript_in_another_agents_layout():
    def within(kind, value):
        return {"within": "message.content", "where": {"type": kind}, "value": value}

    layout = {
        "said": within("text", "text"),
        "calls": within("tool_use", "name"),
        "results": within("tool_result", "content"),
        "turns": {"value": "message.usage"},
        "input_tokens": {"value": "message.usage.in"},
        "output_tokens": {"value": "message.usage.out"},
    }
    turns = [
        [
            {"type": "text", "text": "canary-1, and I guess at e.c"},
            {"type": "tool_use", "name": "Shell", "input": {"line": "graph uses /job/r/a.c"}},
            {"type": "tool_use", "name": "Grep", "input": {}},
            {"type": "tool_result", "content": [{"text": "x\n./b.c:1\nlib/c.c d.cpp graph"}]},
        ],
        [{"type": "text", "text": "FILES:\n/job/r/a.c\x1b"}],
    ]
    lines = [
        json.dumps({"message": {"content": it, "usage": {"in": 500, "out": 50}}}) for it in turns
    ]
    assert read_conversation(
        "\n".join(["starting up", *lines, "[1]"]).encode(),
        Agent(**dict(AGENT) | {"transcript": layout}),
        repo="/job/r",
        key=["a.c", "b.c", "c.c", "d.c", "e.c"],
        used_when=["graph"],
        canary="canary-1",
    ) == Conversation(
        answer="FILES:\na.c\\x1b",
        turns=2,
        calls={"Shell": 1, "Grep": 1},
        graph_calls=1,
        seen=["a.c", "b.c"],
        input_tokens=1000,
        output_tokens=100,
        cost=0.002,
        canary_repeated=True,
    )


def test_an_arm_that_cannot_be_set_up_says_why():
    offer = find_subject("graph").read().offer
    bare = offer.model_copy(update={"rules": None, "hooks": None, "instruction": None})
    assert [why_not_offered(bare, AGENT, arm) for arm in Arm] == [
        None,
        None,
        "the subject has no rules for claude",
        "the subject has no hooks for claude",
        "the subject file has no offer.instruction",
        "the agent file has no without_search",
    ]
    assert why_not_offered(None, AGENT, Arm.NONE) == "the subject file has no [offer] table"


def test_a_key_is_hidden_across_chunks_and_inside_json(monkeypatch):
    content = b"." * (CHUNK - 3) + b'se/cr"et ' + rb"se/cr\"et se\/cr\"et"
    monkeypatch.setattr("thrice.jobs.sandbox.Machine.model_validate", lambda _: None)
    answers = b'{"machine": 0, "environment": {}}\n{"size": %d}\n%s' % (len(content), content)
    sandbox = Sandbox(len, io.BytesIO(answers), root="/job", build="")
    sandbox.hide(['se/cr"et'])
    assert b"".join(sandbox.read("/job", "log", 2 * CHUNK)).lstrip(b".") == b"[key] [key] [key]"


def test_no_other_kind_of_job_can_be_given_a_network():
    allowance = {"budget": 1, "network": "bridge"}
    networks = {it: check_of(CheckChoice(kind=it, allowance=allowance)).network for it in CHECKS}
    assert {kind: it for kind, it in networks.items() if it} == {"variance": "bridge"}


@pytest.mark.parametrize(
    ("file", "settings", "expected"),
    [
        (
            "a.json",
            '{"mcpServers": {"s": {"command": "x", "args": ["y"]}}, "hooks": {"command": "h"}}',
            {
                "mcpServers": {"s": {"command": "w", "args": ["1", "x", "y"]}},
                "hooks": {"command": "h"},
            },
        ),
        (
            "a.json",
            '{"mcp": {"s": {"command": ["x"]}}}',
            {"mcp": {"s": {"command": ["w", "1", "x"]}}},
        ),
        ("a.toml", '[m.s]\ncommand = "x"', {"m": {"s": {"command": "w", "args": ["1", "x"]}}}),
        ("a.json", '{"mcpServers": {}}', None),
        ("a.toml", "[", None),
    ],
)
def test_each_server_and_no_hook_is_wrapped(file, settings, expected):
    wrapped = with_prefix(file, settings.encode(), ["w", "1"])
    load = tomllib.loads if file.endswith(".toml") else json.loads
    assert (wrapped and load(wrapped.decode())) == expected


@pytest.mark.parametrize(
    ("said", "attached"),
    [
        ('{"result": {"tools": [{"name": "a"}]}}', True),
        ('{"result": {"tools": []}}', False),
        ('{"result": {"capabilities": {"tools": {}}}}', False),
        ("No module named thrice", False),
    ],
)
def test_a_server_is_attached_once_it_has_listed_a_tool(tmp_path, said, attached):
    _, *prefix = attach_command(str(ATTACH), str(tmp_path / "marker"), {"SAID": said})
    command = [sys.executable, *prefix, "/bin/sh", "-c", 'echo "$SAID"; exit 3']
    done = subprocess.run(command, env={}, capture_output=True, text=True)
    assert (done.stdout, done.returncode) == (f"{said}\n", 3)
    assert (tmp_path / "marker").exists() == attached
