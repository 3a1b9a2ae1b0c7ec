"""The conversation. Each thing that happens in it is a line of JSON on standard output."""

from __future__ import annotations

import argparse
import json
import os
import re
import sys
from contextlib import ExitStack
from typing import Any

from . import AgentError, project
from .endpoint import Endpoint
from .tools import LIST, Tool, file_tools

SYSTEM = "You are a coding agent in a repository. Use the tools to answer the user's question."
LAST_TURN = "You have no turns left. Give your answer now."
LONGEST_RESULT = 40_000


def emit(kind: str, **fields: object) -> None:
    print(json.dumps({"type": kind, **fields}), flush=True)


def converse(endpoint: Endpoint, tools: list[Tool], system: str, prompt: str, turns: int) -> None:
    messages: list[dict[str, Any]] = []

    def tell(role: str, text: str) -> None:
        emit(role, text=text)
        messages.append({"role": role, "content": text})

    tell("system", system)
    tell("user", prompt)
    declared, held_back = [tool.declaration() for tool in tools], False
    for turn in range(1, turns + 1):
        if turn == turns > 1:
            tell("user", LAST_TURN)
        choice = {"tool_choice": "none"} if turn == turns else {}
        message, usage = endpoint.complete(messages=messages, tools=declared, **choice)
        emit(
            "turn",
            input_tokens=usage.get("prompt_tokens"),
            output_tokens=usage.get("completion_tokens"),
        )
        emit("said", text=message.get("content"))
        messages.append({key: value for key, value in message.items() if value not in (None, [])})
        if turn < turns and message.get("tool_calls"):
            messages += [_obey(call, tools) for call in message["tool_calls"]]
        elif (objection := project.stop_hooks(again=held_back)) and turn < turns:
            held_back = True
            tell("user", objection)
        else:
            return


def _obey(call: dict[str, Any], tools: list[Tool]) -> dict[str, object]:
    """A model's mistake goes back to it as the result."""
    name, arguments = call["function"]["name"], call["function"].get("arguments") or "{}"
    if tool := next((tool for tool in tools if tool.name == name), None):
        emit("call", tool=name, arguments=arguments)
        try:
            text = tool.call(json.loads(arguments) if isinstance(arguments, str) else arguments)
        except (ValueError, TypeError, OSError, re.error) as error:
            text = f"Error: {error}"
    else:
        text = f"Error: there is no tool {name}."
    if len(text) > LONGEST_RESULT:
        text = f"{text[:LONGEST_RESULT]}\n[cut short]"
    # A name in a listing is no sighting of what the file holds.
    emit("listing" if name == LIST else "result", text=text)
    return {"role": "tool", "tool_call_id": call.get("id"), "content": text}


def main() -> None:
    parser = argparse.ArgumentParser()
    for name in ("endpoint", "model", "key-env", "prompt"):
        parser.add_argument(f"--{name}")
    parser.add_argument("--turns", type=int)
    parser.add_argument("--no-search", action="store_true")
    given = parser.parse_args()
    # Taken out, so that no hook or server inherits it.
    key = os.environ.pop(given.key_env) if given.key_env else None
    try:
        with ExitStack() as held:
            servers = project.servers(held)
            tools = file_tools(with_search=not given.no_search)
            tools += [tool for server in servers for tool in server.tools()]
            notes = [server.instructions for server in servers]
            parts = (SYSTEM, *notes, project.rules(), project.start_hooks())
            system = "\n\n".join(filter(None, parts))
            endpoint = Endpoint(given.endpoint, given.model, key)
            converse(endpoint, tools, system, given.prompt, given.turns)
    except AgentError as error:
        sys.exit(str(error))
