"""Two builds on one corpus, with a job for each build and repository."""

from thrice.checks import find_subject
from thrice.checks.three_runs import ThreeRuns
from thrice.cluster.options import Options
from thrice.cluster.sweep.events import Observer, ignore
from thrice.cluster.sweep.request import Diff
from thrice.cluster.sweep.session import open_session
from thrice.results.errors import ThriceError
from thrice.results.records.accepted import Rules
from thrice.results.records.sweep import Sweep
from thrice.results.records.verdict import NotComparableError


def run_diff(
    a: str,
    b: str,
    options: Options,
    rules: Rules,
    observe: Observer = ignore,
    *,
    reuse: bool = True,
) -> tuple[Sweep, Sweep]:
    """The old build's sweep and the new one's."""
    require_comparable(a, b, options)
    with open_session(options, observe) as session:
        old, new = session.run(
            ThreeRuns(), command="diff", subjects=[a, b], diff=Diff(rules=rules, reuse=reuse)
        )
        return old, new


def require_comparable(a: str, b: str, options: Options) -> None:
    """Said now, and not after every job has run."""
    if options.address and not options.store:
        raise ThriceError("Comparing on a cluster needs a --store that this machine reaches too.")
    names = [find_subject(it).read().name for it in (a, b)]
    if names[0] != names[1]:
        raise NotComparableError(
            f"These are two tools, {' and '.join(names)}. Give both builds the same name."
        )
