"""One job of a check in a process sandbox, with no Ray and no Docker."""

import io
import tarfile
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tests.support.machine import write
from tests.support.subjects import recipe_of
from thrice.corpus.tree import list_tree
from thrice.images.build import Build
from thrice.images.system import this_system
from thrice.jobs.observed import Observed
from thrice.jobs.process import open_process
from thrice.jobs.slot import Slot
from thrice.jobs.tree import Tree
from thrice.jobs.workspace import Workspace
from thrice.results.records.blobs import BlobFolder
from thrice.results.support.text import GIB


def observe(check, folder, subject, files):
    """Returns what the check observed, and its workspace, whose blobs can still be read."""
    room = Path(tempfile.mkdtemp(dir=folder))
    write(room, {"subject.toml": subject})
    with tarfile.open(room / "repo.tar", "w") as tar:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    build = Build(recipe=recipe_of(room / "subject.toml", room), system=this_system(), root="/none")
    observed = Observed()
    with _workspace(build, room, observed) as workspace, observed.until_a_run_fails():
        check.examine(workspace, observed)
    return observed, workspace


@contextmanager
def _workspace(build, room, observed):
    with ExitStack() as held:
        tar = held.enter_context((room / "repo.tar").open("rb"))
        slot = Slot(cpus=(), memory_bytes=GIB)
        yield Workspace(
            sandbox=held.enter_context(open_process("build", slot, repo="repo")),
            build=build,
            name="repo",
            trees=[Tree(name="repo", files=list_tree(room / "repo.tar"), tar=tar.fileno())],
            blobs=BlobFolder(write(room / "blobs", {})),
            memory_bytes=GIB,
            timeout_s=60,
            announce=lambda _: None,
            notes=observed.notes,
            fact_counts=observed.counted,
        )
