"""What a trial found out about a tool on one repository."""

from thrice.checks.parts import Payload
from thrice.results.formats.diagnostics import OutputKind
from thrice.results.records.base import Record


class Tried(Record):
    command: tuple[str, ...]
    exit_code: int
    kind: OutputKind
    file: str
    keys: dict[str, str]
    """Those of the table that reads `file`."""
    count: int
    examples: tuple[str, ...]


TRIED = Payload("tried", Tried)
