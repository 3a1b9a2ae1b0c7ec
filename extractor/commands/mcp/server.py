"""Offer the tools over MCP, on standard input and output."""

from __future__ import annotations

import gc
import threading
from collections.abc import Mapping
from contextlib import suppress

import anyio
from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from thrice.extractor.commands.mcp import tools
from thrice.extractor.model.errors import GraphError
from thrice.extractor.queries.view import with_view
from thrice.extractor.support.console import as_text, print_traceback


class _Service:
    def __init__(self, repo: str) -> None:
        self._repo = repo
        # Calls run beside the protocol, so that it is answered during a long index, but in turn.
        self._turn = threading.Lock()

    def warm_up(self) -> None:
        # The first call meets the same error, and has somebody to tell.
        with self._turn, suppress(GraphError):
            with_view(self._repo, lambda it: (it.graph.postings, it.texts.postings))

    async def list_tools(
        self, context: ServerRequestContext[object], params: types.PaginatedRequestParams | None
    ) -> types.ListToolsResult:
        return types.ListToolsResult(tools=list(map(types.Tool.model_validate, tools.schemas())))

    async def call_tool(
        self, context: ServerRequestContext[object], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        text, failed = await anyio.to_thread.run_sync(self._call, params.name, params.arguments)
        content = types.TextContent(type="text", text=text)
        return types.CallToolResult(content=[content], is_error=failed)

    def _call(self, name: str, arguments: Mapping[str, object] | None) -> tuple[str, bool]:
        try:
            with self._turn:
                return tools.call(self._repo, name, arguments or {}), False
        except GraphError as error:
            return as_text(error.lines), True
        except Exception as error:
            print_traceback()
            return as_text([f"{name} failed with {error!r}. Please report it."]), True


def serve(repo: str) -> None:
    """Return when the client closes its end."""
    # One run has no use for the collector, but a server lives long. Its modules need no scanning.
    gc.freeze()
    gc.enable()
    anyio.run(_serve, _Service(repo))


async def _serve(service: _Service) -> None:
    server: Server[object] = Server(
        "thrice-graph", on_list_tools=service.list_tools, on_call_tool=service.call_tool
    )
    # From here on the SDK sends whatever else is printed to stderr.
    async with stdio_server() as (reader, writer):
        threading.Thread(target=service.warm_up, daemon=True).start()
        await server.run(reader, writer, server.create_initialization_options())
