"""Running a sweep, and resuming one, from Python."""

from thrice.checks.base import Check
from thrice.checks.three_runs import ThreeRuns
from thrice.cluster.options import Options
from thrice.cluster.ray.remote import Cluster
from thrice.cluster.sweep.events import Observer, ignore
from thrice.cluster.sweep.session import open_session
from thrice.results.errors import ThriceError
from thrice.results.records.sweep import Sweep
from thrice.results.store.sweeps import open_store


def sweep(options: Options, observe: Observer = ignore, check: Check | None = None) -> Sweep:
    """Run a job on each repository, and store the records. By default: cold, warm and warm."""
    with open_session(options, observe) as session:
        return session.run(check or ThreeRuns())[0]


def resume(
    reference: str, options: Options, observe: Observer = ignore, check: Check | None = None
) -> Sweep:
    """Run the jobs that have no record. Options that were not set come from the sweep itself."""
    check = check or ThreeRuns()
    try:
        stored = open_store(options.store).load(reference)
    except ThriceError as error:
        if not options.address:
            raise
        # Only the head node needs to reach the store.
        with open_session(options, observe) as session:
            session.notify(f"{error}\nLeaving it to the head node, with the options as given.")
            return session.run(check, resume=Cluster(options.address).resolve(reference))[0]
    if stored.complete:
        return stored
    if stored.plan.command != check.command():
        raise ThriceError(f"{stored.id} is part of `thrice {stored.plan.command}`. Run that again.")
    chosen = {name: getattr(check, name) for name in check.model_dump(exclude_defaults=True)}
    check = check.of(stored.plan.checks).model_copy(update=chosen)
    with open_session(options, observe, stored.plan) as session:
        return session.run(check, resume=stored.id)[0]
