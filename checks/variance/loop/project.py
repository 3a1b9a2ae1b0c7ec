"""What a repository tells a coding agent: rules, MCP servers and hooks, in Claude Code's files."""

from __future__ import annotations

import json
import os
import re
import subprocess
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Any

from . import AgentError
from .tools import Tool

READS = "claude"
RULES, SERVERS, SETTINGS = Path("CLAUDE.md"), Path(".mcp.json"), Path(".claude/settings.json")
PROTOCOL = "2025-06-18"
HOOK_TIMEOUT_S, BLOCKING_EXIT = 60, 2


def rules() -> str:
    return RULES.read_text("utf-8", "replace") if RULES.is_file() else ""


def servers(held: ExitStack) -> list[Server]:
    return [Server(name, entry, held) for name, entry in _table(SERVERS, "mcpServers").items()]


def _table(file: Path, key: str) -> dict[str, Any]:
    return json.loads(file.read_bytes()).get(key, {}) if file.is_file() else {}


class Server:
    """An MCP server on its standard streams."""

    def __init__(self, name: str, entry: dict[str, Any], held: ExitStack) -> None:
        self._name, self._asked = name, 0
        command = [entry["command"], *entry.get("args", ())]
        try:
            self._process = held.enter_context(
                subprocess.Popen(
                    command,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    env={**os.environ, **entry.get("env", {})},
                )
            )
        except OSError as error:
            raise AgentError(f"the MCP server {name} does not start: {error}") from error
        held.callback(self._process.kill)
        client = {"name": "thrice", "version": "1"}
        hello = self._ask(
            "initialize", protocolVersion=PROTOCOL, capabilities={}, clientInfo=client
        )
        self.instructions: str = hello.get("instructions") or ""
        self._send(method="notifications/initialized")

    def tools(self) -> list[Tool]:
        page = self._ask("tools/list")
        listed = page["tools"]
        while page.get("nextCursor"):
            page = self._ask("tools/list", cursor=page["nextCursor"])
            listed += page["tools"]
        return [
            Tool(
                re.sub(r"[^\w-]", "_", f"mcp__{self._name}__{it['name']}"),
                it.get("description") or "",
                it["inputSchema"],
                partial(self._call, it["name"]),
            )
            for it in listed
        ]

    def _call(self, name: str, arguments: dict[str, Any]) -> str:
        result = self._ask("tools/call", name=name, arguments=arguments)
        return "\n".join(part["text"] for part in result.get("content", ()) if "text" in part)

    def _send(self, **message: object) -> None:
        assert self._process.stdin
        with suppress(BrokenPipeError):  # the reader finds it gone
            line = json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n"
            os.write(self._process.stdin.fileno(), line)

    def _ask(self, method: str, **params: object) -> dict[str, Any]:
        assert self._process.stdout
        self._asked += 1
        self._send(id=self._asked, method=method, params=params)
        for message in map(_object, self._process.stdout):
            if message.get("id") == self._asked and "method" not in message:
                if "error" in message:
                    raise ValueError(message["error"].get("message"))
                return dict(message["result"])
        raise AgentError(f"the MCP server {self._name} ended during {method}")


def start_hooks() -> str:
    """What they add to the context."""
    added = []
    for done in _run_hooks("SessionStart", source="startup"):
        said = _object(done.stdout)
        context = said.get("hookSpecificOutput", {}).get("additionalContext", "")
        added += [context if said else done.stdout.strip()] * (done.returncode == 0)
    return "\n".join(added)


def stop_hooks(*, again: bool) -> str:
    """Why the agent may not stop yet, if any of them objects."""
    objections = []
    for done in _run_hooks("Stop", stop_hook_active=again):
        said = _object(done.stdout)
        if done.returncode == BLOCKING_EXIT:
            objections.append(done.stderr.strip())
        elif said.get("decision") == "block":
            objections.append(said.get("reason", ""))
    return "\n".join(objections)


def _run_hooks(event: str, **details: object) -> list[subprocess.CompletedProcess[str]]:
    told = {"hook_event_name": event, "session_id": "trial", "cwd": os.getcwd(), **details}
    done = []
    for group in _table(SETTINGS, "hooks").get(event, ()):
        matcher = group.get("matcher", "").replace("*", ".*")
        if "source" in details and not re.search(matcher, str(details["source"])):
            continue
        for hook in group["hooks"]:
            with suppress(subprocess.TimeoutExpired):
                done.append(
                    subprocess.run(
                        hook["command"],
                        shell=True,
                        input=json.dumps(told),
                        capture_output=True,
                        errors="replace",
                        env={**os.environ, "CLAUDE_PROJECT_DIR": os.getcwd()},
                        timeout=hook.get("timeout", HOOK_TIMEOUT_S),
                    )
                )
    return done


def _object(text: str | bytes) -> dict[str, Any]:
    with suppress(ValueError):
        if isinstance(found := json.loads(text), dict):
            return found
    return {}
