"""What a history is made of: facts as the gate compares them, without their lines, and findings."""

from __future__ import annotations

import io
from collections import Counter
from typing import Any, Final

from msgspec import Struct, json

from thrice.extractor.gate.snapshot import around_line_number
from thrice.extractor.indexing.index import Index, ask

FINDING: Final = b'{"kind":"finding"'

# Lines of JSON, and how often each is there. In a difference, a count is negative if it went.
Entries = Counter[bytes]


class State(Struct, frozen=True, kw_only=True):
    snapshot_id: str
    entries: Entries


def current_state(repo: str) -> State:
    return ask(repo, _state_of)


def _state_of(index: Index) -> State:
    lines = (line for facts in index.facts() for line in io.BytesIO(facts))
    entries = Entries(b"".join(around_line_number(line)) for line in lines)
    for it in index.catalog.findings:
        entry = {"kind": "finding", "id": it.id, "finding_kind": it.kind, "members": it.members}
        entries[json.encode(entry) + b"\n"] += 1
    return State(snapshot_id=index.receipt().snapshot_id, entries=entries)


def describe(entry: dict[str, Any]) -> str:
    """One line, which is also what `first` searches."""
    match entry:
        case {"kind": "finding"}:
            words = [entry["id"], *entry["members"]]
        case {"kind": "symbol"}:
            words = [entry["id"], f"({entry['symbol_kind']})"]
        case {"method": method}:
            words = [method, entry.get("path") or entry.get("url"), f"({entry['file']})"]
        case {"source": source, "target": target}:
            words = [source, "->", target]
        case {"resolution": _, "name": name}:
            words = [entry["file"], "->", entry.get("target", name), *entry.get("names", ())]
        case _:
            words = [entry["file"], entry.get("name")]
    return " ".join(str(it) for it in (entry["kind"], *words) if it)
