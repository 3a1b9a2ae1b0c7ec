"""The sandbox for a machine without Docker: a process, which is not isolated."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path

from thrice.jobs.leases import try_lock
from thrice.jobs.sandbox import BOOTSTRAP, Sandbox
from thrice.jobs.slot import Slot
from thrice.results.support.disk import private_tmp, sha256_of

NOT_ISOLATED = (
    "Jobs run as plain processes and are not isolated: the subject can reach your files and "
    "the network, and memory is watched, not limited. This is a different shape from Docker's."
)


@contextmanager
def open_process(build: str, slot: Slot, *, repo: str) -> Iterator[Sandbox]:
    with ExitStack() as held:
        root = _free_root(repo, held)
        agent = subprocess.Popen(
            [sys.executable, "-IBc", BOOTSTRAP, root],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            cwd="/",
            env={"PATH": os.environ.get("PATH", os.defpath), "LC_ALL": "C.UTF-8"},
            start_new_session=True,
        )
        orders, answers = agent.stdin, agent.stdout
        assert orders and answers

        def send(data: bytes) -> None:
            orders.write(data)
            orders.flush()

        try:
            yield Sandbox(
                send,
                answers,
                root=str(root),
                build=build,
                pin_to=slot.cpus,
                watch_memory=slot.memory_bytes,
            )
        finally:
            with suppress(BrokenPipeError):
                orders.close()
            answers.close()
            agent.wait()
            with suppress(OSError):
                root.rmdir()


def _free_root(repo: str, held: ExitStack) -> Path:
    """The same folder in every sweep, unless another is running this repository right now.

    It is outside the home folder, so a tool that looks upward finds none of the user's settings.
    """
    names = (f"job-{sha256_of(f'{os.getuid()} {repo} {n}'.encode())[:8]}" for n in count())
    root = private_tmp().resolve() / next(name for name in names if try_lock(name, held))
    root.mkdir(exist_ok=True)
    return root
