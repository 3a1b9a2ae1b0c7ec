"""The failure that a user can mend."""


class GraphError(Exception):
    """Work that could not be done. The message names the thing, the cause and the next step."""

    def __init__(self, *lines: str) -> None:
        super().__init__(*lines)
        # Kept apart, so that a newline within a name is never taken for the end of a line.
        self.lines = list(lines)

    def __str__(self) -> str:
        return "\n".join(self.lines)
