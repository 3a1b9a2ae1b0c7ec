"""The things that a user can run, as functions."""

import io
import tarfile
from pathlib import Path

from thrice.cluster.events import Observer, ignore
from thrice.cluster.options import Options
from thrice.cluster.remote import Cluster
from thrice.cluster.session import open_session
from thrice.corpus.tree import safe_path
from thrice.results.errors import ThriceError
from thrice.results.records import Shrunk
from thrice.results.store.sweeps import Store, open_store
from thrice.results.sweep import Checks, Plan, Sweep


def sweep(options: Options, observe: Observer = ignore, checks: Checks | None = None) -> Sweep:
    """Run a job on each repository, and store the records. By default: cold, warm and warm."""
    checks = checks or Checks()
    with open_session(options, observe) as session:
        return session.run(checks.kind.command, [options.subject], checks)[0]


def resume(
    reference: str, options: Options, observe: Observer = ignore, checks: Checks | None = None
) -> Sweep:
    """Run the jobs that have no record. Options that were not set come from the sweep itself."""
    checks = checks or Checks()
    command = checks.kind.command
    try:
        store = open_store(options.store)
        stored = store.load(reference)
    except ThriceError as error:
        if not options.address:
            raise
        # Only the head node needs to reach the store.
        with open_session(options, observe) as session:
            session.notify(f"{error}\nLeaving it to the head node, with the options as given.")
            sweep_id = Cluster(options.address).resolve(reference)
            return session.run(command, [options.subject], checks, resume=sweep_id)[0]
    if stored.complete:
        return stored
    if stored.plan.command != command:
        raise ThriceError(f"{stored.id} is part of `thrice {stored.plan.command}`. Run that again.")
    chosen = {name: getattr(checks, name) for name in checks.model_dump(exclude_defaults=True)}
    checks = stored.plan.checks.model_copy(update=chosen)
    given = options.model_dump(include=options.model_fields_set)
    options = options.model_copy(update=_options_of(stored.plan) | given)
    with open_session(options, observe) as session:
        return session.run(command, [options.subject], checks, resume=stored.id)[0]


def _options_of(plan: Plan) -> dict[str, object]:
    return {
        "corpus": plan.invocation.corpus,
        "repos": tuple(plan.conditions.repos),
        "subject": plan.invocation.subject,
        "memory": plan.conditions.memory_bytes,
        "cpus": plan.conditions.cpus,
        "slots": plan.invocation.slots,
        "timeout": plan.invocation.timeout_s,
        "disk": plan.invocation.disk_bytes or Options().disk,
        "sandbox": plan.conditions.sandbox.value,
        "probe": plan.invocation.probe,
        "vary": plan.checks.vary,
        "edits": plan.checks.edits,
    }


def ab(
    a: str, b: str, options: Options, observe: Observer = ignore, *, rounds: int, profile: bool
) -> tuple[Sweep, Sweep]:
    """Two builds back to back in each repository's slot, stored as a sweep each."""
    with open_session(options, observe) as session:
        first, second = session.run("ab", [a, b], Checks(rounds=rounds, profile=profile))
        return first, second


def shrink(options: Options, out: Path, observe: Observer = ignore, *, budget_s: float) -> Sweep:
    """Reduce one failing repository, and write the files that are left to `out`."""
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise ThriceError(f"{out} is in the way. Choose a new or empty folder with --out.")
    with open_session(options, observe) as session:
        if len(session.groups(Checks())) != 1:
            raise ThriceError("shrink works on one repository. Name it with --repos.")
        (done,) = session.run("shrink", [options.subject], Checks(shrink_s=budget_s))
        if shrunk := done.records[0].shrunk:
            _extract(open_store(options.store), shrunk, out)
        return done


def _extract(store: Store, shrunk: Shrunk, out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    with store.open_blob(shrunk.archive) as stream, tarfile.open(fileobj=stream, mode="r|") as tar:
        links = {}
        for member in tar:
            path = out / safe_path(member.name)
            path.parent.mkdir(parents=True, exist_ok=True)
            if member.issym():
                links[path] = member.linkname
            else:
                path.write_bytes((tar.extractfile(member) or io.BytesIO()).read())
                path.chmod(member.mode & 0o755)
    for path, target in links.items():
        path.symlink_to(target)
