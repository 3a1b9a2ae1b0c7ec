"""The MCP server that `serve` starts, and its tools."""
