from contextlib import ExitStack, nullcontext

import pytest

from thrice.cluster.ray import executors
from thrice.cluster.ray.private import private_ray


@pytest.fixture(scope="module")
def ray_starts():
    """Commands that run in this process share one Ray. The list grows whenever one asks for it."""
    asked, started = [], []

    def shared(*size):
        if not asked:
            started.append(held.enter_context(private_ray(*size)))
        asked.append(size)
        return nullcontext(started[0])

    with pytest.MonkeyPatch.context() as patch, ExitStack() as held:
        patch.setattr(executors, "private_ray", shared)
        yield asked
