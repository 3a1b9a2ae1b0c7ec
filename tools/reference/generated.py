"""Every file that `make docs` writes."""

import json

from tools.reference.commands import graph_page, harness_page
from tools.reference.files import FILES
from tools.reference.keys import keys_page
from tools.reference.schemas import schema_of


def generated() -> dict[str, str]:
    """The text of each, by its path in the repository."""
    return {
        "docs/reference/commands.md": harness_page(),
        "docs/graph/commands.md": graph_page(),
        "docs/reference/files.md": keys_page(),
        **{
            f"docs/schemas/{file.name}.json": json.dumps(schema_of(file), indent=2) + "\n"
            for file in FILES
        },
    }
