"""The tools that `serve` offers: their arguments, their schemas, and the text that each returns."""

from __future__ import annotations

import io
from collections.abc import Mapping, Sequence
from contextlib import redirect_stderr, redirect_stdout
from typing import Annotated, Final

import msgspec
from msgspec import Meta, Struct

from thrice.extractor.commands.cli import parser_for
from thrice.extractor.commands.common import COULD_NOT_BE_DONE
from thrice.extractor.gate.policies import POLICIES
from thrice.extractor.model.errors import GraphError
from thrice.extractor.model.facts import SymbolFact
from thrice.extractor.queries.answers import Answer
from thrice.extractor.queries.budget import CHARACTERS_PER_TOKEN, DEFAULT_TOKENS, TEXT, shortened
from thrice.extractor.queries.impact import DEFAULT_DEPTH, impact_of
from thrice.extractor.queries.references import SymbolError, references_to, symbol_in
from thrice.extractor.queries.rename import plan_rename
from thrice.extractor.queries.view import View, with_view
from thrice.extractor.support.console import as_text, printable

_Count = Annotated[int, Meta(ge=0)]
# Room for the line that says how many others were left out.
_NOTE_CHARACTERS = 60


class _Tool(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A subclass holds the arguments of one call. Its docstring is what the agent is told."""

    def run(self, repo: str) -> str:
        raise NotImplementedError


class _Query(_Tool, frozen=True, kw_only=True):
    symbol: str
    limit: _Count | None = None
    budget: _Count = DEFAULT_TOKENS

    def ask(self, view: View, symbol: SymbolFact) -> Answer:
        raise NotImplementedError

    def run(self, repo: str) -> str:
        try:
            whole = with_view(repo, lambda it: self.ask(it, symbol_in(it.graph, self.symbol)))
        except SymbolError as error:
            lines = [str(error), *(it.describe() for it in error.candidates)]
            raise GraphError(*_within(self.budget, lines)) from error
        return TEXT.render(shortened(whole, self.limit, self.budget, TEXT))


class _References(_Query, frozen=True, kw_only=True):
    """Every use of a symbol (name, Class.name or path:name), as `path: line function:line
    Class{method:line}`. budget is in tokens; 0 is none."""

    def ask(self, view: View, symbol: SymbolFact) -> Answer:
        return references_to(view, symbol)


class _Impact(_Query, frozen=True, kw_only=True):
    """What depends on a symbol, transitively, by distance."""

    depth: Annotated[int, Meta(ge=1)] = DEFAULT_DEPTH

    def ask(self, view: View, symbol: SymbolFact) -> Answer:
        return impact_of(view, symbol, self.depth)


class _RenamePlan(_Query, frozen=True, kw_only=True):
    """Lines to edit to rename a symbol, then other mentions. 12@5: only at column 5. 12?: read
    the line first. [a => b]: put b for a."""

    def ask(self, view: View, symbol: SymbolFact) -> Answer:
        return plan_rename(view.graph, view.texts, symbol)


class _Routes(_Tool, frozen=True, kw_only=True):
    """Routes that the repository serves, with their handlers."""

    containing: str = ""
    tests: bool = False

    def run(self, repo: str) -> str:
        every = with_view(repo, lambda it: it.graph.routes())
        lines = [
            f"{it.method} {it.path}{' ?' * it.partial} {it.file}:{it.line}"
            f" {(it.handler or '').removeprefix(f'{it.file}:')}".rstrip()
            for it in sorted(every, key=lambda it: (it.test, it.path, it.method))
            if self.tests or not it.test
        ]
        lines = [line for line in lines if self.containing in line]
        return as_text(_within(DEFAULT_TOKENS, lines, [f"total={len(lines)}"]))


class _Check(_Tool, frozen=True, kw_only=True):
    """What has regressed in the architecture since the pinned baseline."""

    fail_on: tuple[str, ...] = ()

    def run(self, repo: str) -> str:
        if unknown := [it for it in self.fail_on if it not in POLICIES]:
            raise GraphError(f'"{unknown[0]}" is not a policy. Choose from {", ".join(POLICIES)}.')
        arguments = ["check", *(f"--fail-on={it}" for it in self.fail_on), "--", repo]
        options = parser_for(arguments).parse_args(arguments)
        printed = io.BytesIO()
        stream = io.TextIOWrapper(printed, "utf-8", "backslashreplace", write_through=True)
        with redirect_stdout(stream), redirect_stderr(stream):
            status = options.run(options)
        lines = printed.getvalue().decode().splitlines()
        # The counts and the verdict come last.
        lines = _within(DEFAULT_TOKENS, lines[:-3], lines[-3:])
        if status >= COULD_NOT_BE_DONE:
            raise GraphError(*lines)
        return as_text(lines)


_TOOLS: Final[Mapping[str, type[_Tool]]] = {
    "references": _References,
    "impact": _Impact,
    "rename_plan": _RenamePlan,
    "routes": _Routes,
    "check": _Check,
}


def call(repo: str, name: str, arguments: Mapping[str, object]) -> str:
    if name not in _TOOLS:
        raise GraphError(f'"{name}" is not a tool. Choose from {", ".join(_TOOLS)}.')
    # Models send null for an argument that they mean to leave out, and numbers in quotes.
    given = {key: value for key, value in arguments.items() if value is not None}
    try:
        tool = msgspec.convert(given, _TOOLS[name], strict=False)
    except msgspec.ValidationError as error:
        known = ", ".join(_TOOLS[name].__struct_fields__)
        raise GraphError(f"{name}: {error}. Its arguments are {known}.") from error
    return tool.run(repo)


def schemas() -> list[dict[str, object]]:
    """The tools as MCP lists them. Each character is paid for in every conversation."""
    return [
        {
            "name": name,
            "description": " ".join((tool.__doc__ or "").split()),
            "inputSchema": _schema(tool),
        }
        for name, tool in _TOOLS.items()
    ]


def _schema(tool: type[_Tool]) -> dict[str, object]:
    types = {"symbol": "string", "containing": "string", "tests": "boolean"}
    properties: dict[str, object] = {
        field: {"type": "array", "items": {"type": "string", "enum": list(POLICIES)}}
        if field == "fail_on"
        else {"type": types.get(field, "integer")}
        for field in tool.__struct_fields__
    }
    required = {"required": ["symbol"]} if "symbol" in properties else {}
    return {"type": "object", "properties": properties, **required}


def _within(budget: int, lines: Sequence[str], last: Sequence[str] = ()) -> list[str]:
    """As many of the lines as fit the budget, and the last ones in any case."""
    room = budget * CHARACTERS_PER_TOKEN - _NOTE_CHARACTERS - sum(len(it) + 1 for it in last)
    for count, line in enumerate(lines):
        room -= len(printable(line)) + 1
        if budget and count and room < 0:
            note = f"Over the token budget: {len(lines) - count} more lines are left out."
            return [*lines[:count], note, *last]
    return [*lines, *last]
