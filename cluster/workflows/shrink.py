"""Reducing one failing repository to the files that matter."""

import io
import tarfile
from pathlib import Path

from thrice.checks.three_runs import ThreeRuns
from thrice.cluster.options import Options
from thrice.cluster.sweep.events import Observer, ignore
from thrice.cluster.sweep.session import open_session
from thrice.corpus.tree import safe_path
from thrice.results.errors import ThriceError
from thrice.results.records.job import Shrunk
from thrice.results.records.sweep import Sweep
from thrice.results.store.sweeps import Store, open_store


def run_shrink(
    options: Options, out: Path, observe: Observer = ignore, *, budget_s: float
) -> Sweep:
    """The files that are left are written to `out`."""
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise ThriceError(f"{out} is in the way. Choose a new or empty folder with --out.")
    with open_session(options, observe) as session:
        if len(session.groups(ThreeRuns())) != 1:
            raise ThriceError("shrink works on one repository. Name it with --repos.")
        (done,) = session.run(ThreeRuns(shrink_s=budget_s), command="shrink")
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
