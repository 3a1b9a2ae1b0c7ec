"""Two builds back to back in each repository's slot, stored as a sweep each."""

from thrice.checks.three_runs import ThreeRuns
from thrice.cluster.options import Options
from thrice.cluster.sweep.events import Observer, ignore
from thrice.cluster.sweep.session import open_session
from thrice.results.records.sweep import Sweep


def run_ab(
    a: str, b: str, options: Options, observe: Observer = ignore, *, rounds: int, profile: bool
) -> tuple[Sweep, Sweep]:
    with open_session(options, observe) as session:
        check = ThreeRuns(rounds=rounds, profile=profile)
        first, second = session.run(check, command="ab", subjects=[a, b])
        return first, second
