"""What an agent is told. It costs tokens in every conversation, so it stays short."""

from typing import Final

NAME: Final = "thrice-graph"

RULES: Final = """\
## Code graph
For questions about this code's structure, ask the graph before you search or read files:
- `{command} references SYMBOL`: every use
- `{command} impact SYMBOL`: what depends on it, before you change it
- `{command} rename-plan SYMBOL`: every site to edit
- `{command} routes .`: HTTP routes and their handlers
- `{command} check .`: new cycles and layer breaches since the pinned baseline

SYMBOL is a name, `Class.method` or `path:name`. Run these at the root, or use the MCP tools
`references`, `impact`, `rename_plan`, `routes` and `check`. Answers are always current.
If one counts unresolved uses, search the text for those.
"""


def rules(command: str) -> str:
    return RULES.format(command=command)
