"""The commands of `thrice-graph`. Each module has `EXAMPLE`, `add_arguments` and `run`."""

from typing import Final

# By name, with the line that the help shows. A run imports only the module of its own command.
COMMANDS: Final = {
    "index": "write facts, findings and a receipt to REPO/.thrice",
    "arch": "name the architecture, and list what breaks its layer order",
    "references": "list every use of a symbol",
    "impact": "list what depends on a symbol, by distance",
    "rename-plan": "list every place to edit when a symbol is renamed",
    "serve": "offer the queries, routes and the check to an agent, over MCP",
    "baseline": "pin the facts and findings that `check` compares with",
    "check": "report what has changed since the baseline",
    "constraints": "hold the code against the rules that the repository declares, or lint them",
    "plan": "before an edit: its rules, what depends on it, and the verdict that a diff would get",
    "routes": "list the routes that a repository serves",
    "coverage": "link the calls between the services of a cluster, and say what is missing",
    "endpoint": "follow a method and URL to its handler, its tables and its callers",
    "history": "record snapshots, compare any two, and find when something first appeared",
    "install": "offer the graph to coding agents: rules, the MCP server and hooks",
    "uninstall": "take out what `install` wrote",
    "hook": "what an agent runs when a session starts and when a turn ends",
}
