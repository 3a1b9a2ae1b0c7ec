"""For each kind of check, its grader and its table."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from thrice.cli.output import Block
from thrice.cli.views.ratchet import ratchet_blocks
from thrice.results.graders.ratchet import grade_ratchet
from thrice.results.graders.verdict import Graded
from thrice.results.records import JobRecord
from thrice.results.sweep import JobKind, Sweep


@dataclass(frozen=True, kw_only=True)
class Check:
    grade: Callable[[JobRecord], Graded]
    blocks: Callable[[Sweep], Iterable[Block]]


CHECKS: Mapping[JobKind, Check] = {
    JobKind.RATCHET: Check(grade=grade_ratchet, blocks=ratchet_blocks),
}
