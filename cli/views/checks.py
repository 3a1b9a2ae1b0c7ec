"""For each kind of check, its grader and its table."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from thrice.cli.output import Block
from thrice.cli.views.architecture import architecture_blocks
from thrice.cli.views.coverage import coverage_blocks
from thrice.cli.views.ratchet import ratchet_blocks
from thrice.results.graders.architecture import grade_architecture
from thrice.results.graders.coverage import grade_coverage
from thrice.results.graders.ratchet import grade_ratchet
from thrice.results.graders.verdict import Graded
from thrice.results.records import JobRecord
from thrice.results.sweep import JobKind, Plan, Sweep


@dataclass(frozen=True, kw_only=True)
class Check:
    grade: Callable[[JobRecord, Plan], Graded]
    blocks: Callable[[Sweep], Iterable[Block]]


CHECKS: Mapping[JobKind, Check] = {
    JobKind.RATCHET: Check(grade=lambda record, _: grade_ratchet(record), blocks=ratchet_blocks),
    JobKind.ARCH: Check(grade=grade_architecture, blocks=architecture_blocks),
    JobKind.COVERAGE: Check(grade=grade_coverage, blocks=coverage_blocks),
}
