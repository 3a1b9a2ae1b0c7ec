"""The program that `thrice doctor --address` runs on the head node."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import closing

import ray

from thrice.cluster.options import Options
from thrice.cluster.ray.autoscaler import why_no_worker
from thrice.cluster.ray.head import with_own_settings
from thrice.cluster.ray.nodes import inspect_cluster, launch_file, startable_kinds
from thrice.cluster.version import harness_version
from thrice.cluster.workflows.doctor import CHECKUP_PREFIX, Checkup, attempt, try_store
from thrice.images.engine import connect
from thrice.results.errors import ThriceError
from thrice.results.support.text import plural

_RELAUNCH = "Run `thrice cluster` and `ray up` again."


def checkups(version: str, options: Options) -> Iterator[Checkup]:
    needs_docker = options.sandbox != "process"
    yield attempt("head", lambda: _head(version, needs_docker), _RELAUNCH)
    yield attempt(
        "head's store",
        lambda: try_store(with_own_settings(options)),
        "The head uses its own credentials. Fix those, or choose another with --store.",
    )
    ray.init(address="auto", log_to_driver=False)
    yield attempt(
        "workers",
        lambda: _workers(needs_docker),
        "The autoscaler tries again while jobs wait, and `ray monitor` shows its whole log.",
    )


def _head(version: str, needs_docker: bool) -> str:
    if harness_version() != version:
        raise ThriceError(f"It has thrice {harness_version()} and this machine has {version}.")
    if startable_kinds(launch_file()):
        for program in ("ssh", "rsync"):
            if not shutil.which(program):
                raise ThriceError(f"Its image has no {program}, so it can set up no worker.")
    if not needs_docker:
        return f"thrice {version}"
    with closing(connect()) as engine:
        return f"thrice {version}, Docker {engine.version()['Version']}"


def _workers(needs_docker: bool) -> str:
    nodes = inspect_cluster(harness_version(), needs_docker)
    most = sum(kind.count for kind in nodes.startable)
    if not nodes.alive and not most:
        raise ThriceError("None has joined, and the cluster's file lets the autoscaler start none.")
    joined = f"{plural(len(nodes.alive), 'worker')} joined"
    if len(nodes.alive) < most and (why := why_no_worker()):
        raise ThriceError(f"{joined}, of up to {most}. {why}")
    if not most:
        return joined
    return f"{joined}; the autoscaler starts up to {most} while jobs wait, and has met no error"


if __name__ == "__main__":
    for checkup in checkups(sys.argv[1], Options.model_validate_json(sys.argv[2])):
        print(f"\n{CHECKUP_PREFIX}{checkup.model_dump_json()}", flush=True)
