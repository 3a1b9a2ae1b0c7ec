"""For each kind of check, its table. Its grader is in `results/graders/kinds.py`."""

from collections.abc import Callable, Iterable, Mapping

from thrice.cli.output import Block
from thrice.cli.views.architecture import architecture_blocks
from thrice.cli.views.contracts import contracts_blocks
from thrice.cli.views.coverage import coverage_blocks
from thrice.cli.views.ratchet import ratchet_blocks
from thrice.cli.views.tokens import tokens_blocks
from thrice.cli.views.variance import variance_blocks
from thrice.results.sweep import JobKind, Sweep

TABLES: Mapping[JobKind, Callable[[Sweep], Iterable[Block]]] = {
    JobKind.RATCHET: ratchet_blocks,
    JobKind.ARCH: architecture_blocks,
    JobKind.COVERAGE: coverage_blocks,
    JobKind.TOKENS: tokens_blocks,
    JobKind.CONTRACTS: contracts_blocks,
    JobKind.VARIANCE: variance_blocks,
}
