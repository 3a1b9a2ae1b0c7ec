"""Reducing one failing repository to the files that matter."""

import io
import tarfile
from collections.abc import Mapping
from pathlib import Path

from thrice.checks.three_runs import ThreeRuns
from thrice.cluster.options import Options
from thrice.cluster.sweep.events import Observer, ignore
from thrice.cluster.sweep.session import open_session
from thrice.cluster.workflows.diff import require_comparable
from thrice.corpus.tree import safe_path
from thrice.results.errors import ThriceError
from thrice.results.records.changes import Change
from thrice.results.records.job import Shrunk
from thrice.results.records.sweep import Sweep
from thrice.results.store.sweeps import Store, open_store


def run_shrink(
    options: Options,
    out: Path,
    observe: Observer = ignore,
    *,
    budget_s: float,
    against: str | None = None,
    changes: Mapping[Change, str] | None = None,
) -> Sweep:
    """The files that are left are written to `out`.

    With `against`, an older build, the symptom is one of these kinds of change, and not a failure.
    """
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise ThriceError(f"{out} already exists. Choose a new or empty folder with --out.")
    subjects = [against, options.subject] if against else [options.subject]
    if against:
        require_comparable(against, options.subject, options)
    check = ThreeRuns(shrink_s=budget_s, shrink_to=dict(changes) if changes else None)
    with open_session(options, observe) as session:
        if len(session.groups(check)) != 1:
            raise ThriceError("shrink works on one repository. Name it with --repos.")
        *older, done = session.run(check, command="shrink", subjects=subjects)
        for record in (it.records[0] for it in older):
            if not record.status.ran_to_the_end:
                raise ThriceError(f"{against} is {record.status}: {record.reason}")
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
