"""findings.json: conclusions drawn from facts, such as cycles and broken rules."""

from __future__ import annotations

from hashlib import sha256

from msgspec import Struct


class WitnessStep(Struct, frozen=True, kw_only=True):
    """One edge of a witness, and the import that makes it."""

    source: str
    target: str
    file: str
    line: int


class Finding(Struct, frozen=True, kw_only=True, omit_defaults=True):
    id: str
    kind: str
    members: tuple[str, ...]
    witness: tuple[WitnessStep, ...]
    # The declared rule that it breaches, if any, and that rule's reason.
    rule: str | None = None
    reason: str | None = None


class Findings(Struct, frozen=True, kw_only=True):
    schema_version: int
    findings: tuple[Finding, ...]


def finding_id(kind: str, *parts: str) -> str:
    return f"{kind}:{sha256(chr(0).join(parts).encode()).hexdigest()[:16]}"
