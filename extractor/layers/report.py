"""What `thrice-graph arch --json` prints. It is public: docs/graph/layers.md describes it."""

from __future__ import annotations

from hashlib import sha256
from typing import Final

from msgspec import Struct

from thrice.extractor.model.findings import Finding, WitnessStep

KIND: Final = "layer_violation"


class Violation(Struct, frozen=True, kw_only=True):
    id: str
    pattern: str
    file: str
    line: int
    layer: str
    target: str
    target_layer: str
    # The specifier or symbol by which the file first reaches the target.
    name: str

    def finding(self) -> Finding:
        step = WitnessStep(source=self.file, target=self.target, file=self.file, line=self.line)
        return Finding(id=self.id, kind=KIND, members=(self.file, self.target), witness=(step,))


class Architecture(Struct, frozen=True, kw_only=True):
    pattern: str
    root: str
    evidence: tuple[str, ...]
    # How many files each layer has.
    layers: dict[str, int]
    order: tuple[tuple[str, ...], ...]
    unordered: tuple[str, ...]
    inward_count: int
    violation_count: int


class Report(Struct, frozen=True, kw_only=True):
    pattern: str | None
    architectures: tuple[Architecture, ...]
    violations: tuple[Violation, ...]


def violation_id(file: str, target: str) -> str:
    return f"{KIND}:{sha256(f'{file}{chr(0)}{target}'.encode()).hexdigest()[:16]}"
