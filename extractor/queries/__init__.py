"""Questions about one symbol, answered within a budget: from the command line and over MCP."""
