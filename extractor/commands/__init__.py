"""The commands of `thrice-graph`. Each module has `EXAMPLE`, `add_arguments` and `run`."""

from typing import Final

# By name, with the line that the help shows. A run imports only the module of its own command.
COMMANDS: Final = {
    "index": "build the code graph of a repository, in REPO/.thrice",
    "arch": "recognise the architecture, and list the violations of its layer order",
    "references": "list every use of a symbol",
    "impact": "list what depends on a symbol, directly or indirectly",
    "rename-plan": "list every place to edit when a symbol is renamed",
    "serve": "run an MCP server that offers the graph to a coding agent",
    "baseline": "save the current state, for `check` to compare with",
    "check": "report the cycles and broken rules that are new since the baseline",
    "constraints": "check the code against the rules in thrice-graph.toml",
    "plan": "show the rules and dependents of code before you edit it, or check a diff",
    "routes": "list the routes that a repository serves",
    "coverage": "match the calls between a set of services to their routes",
    "endpoint": "follow a method and URL to its handler, its tables and its callers",
    "history": "record the graph over time, and find when something first appeared",
    "install": "add the graph to a coding agent's instructions, MCP servers and hooks",
    "uninstall": "remove what `install` added",
    "hook": "answer a coding agent's event (`install --hooks` sets this up)",
}
