"""The program that a submitted sweep runs on the head node."""

import os
import sys
from contextlib import ExitStack

from thrice.cluster.options import Access
from thrice.cluster.ray.executors import ClusterExecutor
from thrice.cluster.ray.upload import unpack
from thrice.cluster.sweep.driver import drive
from thrice.cluster.sweep.events import EVENT_PREFIX, Event, Failed, Notice
from thrice.cluster.sweep.request import Request
from thrice.corpus.groups import Group
from thrice.corpus.sources import pinned
from thrice.images.recipe import BuildError
from thrice.results.errors import ThriceError, explained


def _print(event: Event) -> None:
    sys.stdout.write(f"\n{EVENT_PREFIX}{event.model_dump_json()}\n")
    sys.stdout.flush()


def main() -> int:
    try:
        with explained(), ExitStack() as held:
            request = unpack(held)
            own = {"access": with_own_settings(request.access), "groups": _pinned(request)}
            request = request.model_copy(update=own)
            executor = ClusterExecutor(request, held, lambda text: _print(Notice(text=text)))
            drive(request, executor, _print)
    except ThriceError as error:
        _print(Failed(message=str(error), unbuildable=isinstance(error, BuildError)))
        return 2
    return 0


def with_own_settings(access: Access) -> Access:
    """What the submitter left open comes from the head node's environment."""
    names = ("store", "base_image", "registry")
    own = {
        name: getattr(access, name) or os.environ.get(f"THRICE_{name.upper()}") for name in names
    }
    return access.model_copy(update=own)


def _pinned(request: Request) -> tuple[Group, ...]:
    """A submitter that is not on Debian has left the Debian packages without a pin."""
    return tuple(
        group.model_copy(
            update={"repos": tuple(pinned(it) if it.apt else it for it in group.repos)}
        )
        for group in request.groups
    )


if __name__ == "__main__":
    sys.exit(main())
