"""What a subject's gate said of a repository in each of the ratchet's states."""

from enum import StrEnum

from thrice.checks.parts import Payload
from thrice.results.records.base import Record


class State(StrEnum):
    UNCHANGED = "unchanged"
    LEAF = "leaf"
    CYCLE = "cycle"
    REVERTED = "reverted"


class GateAnswer(Record):
    state: State
    failed: bool
    facts_added: int
    facts_removed: int
    regressions: int
    old_regressions: int
    """Those that name no injected module."""
    old_example: str | None = None


class LeafFacts(Record):
    """How the index with the leaf differs from the one without, whatever the gate says."""

    own: int
    """Facts added in the leaf's files and folders, or in no file."""
    other_files: int
    """Files whose facts changed, though they did not."""
    other_examples: tuple[str, ...] = ()


class Ratchet(Record):
    language: str
    cycle: str
    """What the two injected modules are: files, packages or namespaces."""
    policy: str | None
    files: dict[State, tuple[str, ...]]
    """What each state added."""
    findings: int | None = None
    gated_findings: int | None = None
    """Those of the repository's own findings that the policy covers."""
    answers: tuple[GateAnswer, ...] = ()
    leaf_facts: LeafFacts | None = None


RATCHET = Payload("ratchet", Ratchet)
