"""What runs on a worker node."""

import os
import queue
import socket
import threading
import traceback
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import partial

import docker

from thrice.cluster.ray.image_server import obtain_image
from thrice.cluster.ray.keeper import HeadKeeper
from thrice.cluster.ray.upload import arrived, assemble
from thrice.cluster.version import harness_version
from thrice.images.engine import ENGINE_ERRORS, NoEngineError, connect
from thrice.images.on_host import build_on_host
from thrice.jobs.cpus import Capacity, capacity
from thrice.jobs.errors import SandboxLostError, UnfitNodeError
from thrice.jobs.job import Say, run_job
from thrice.jobs.spec import Activity, JobSpec, Message
from thrice.results.errors import ThriceError, is_full_disk
from thrice.results.support.locations import parse_mirrors


@dataclass(frozen=True, kw_only=True)
class Trouble:
    reason: str
    stops_the_sweep: bool


@dataclass(frozen=True, kw_only=True)
class NodeReport:
    name: str
    problem: str | None = None
    capacity: Capacity | None = None


def inspect_node(version: str, needs_docker: bool) -> NodeReport:
    with ExitStack() as held:
        try:
            found = capacity(_checked(version, needs_docker, held))
        except UnfitNodeError as error:
            return NodeReport(name=socket.gethostname(), problem=str(error))
        return NodeReport(name=socket.gethostname(), capacity=found)


def job_task(spec: JobSpec, version: str, image_server: object) -> Iterator[Message | Trouble]:
    """Streams the job's messages. The queue is short, so a slow head slows the sending."""
    outbox: queue.Queue[Message | Trouble | None] = queue.Queue(maxsize=2)

    def work() -> None:
        try:
            _work(spec, version, image_server, outbox.put)
        except Exception as error:
            outbox.put(_trouble(error))
        outbox.put(None)

    threading.Thread(target=work, daemon=True).start()
    # Not `yield from`: Ray sends values into the generator, which a plain iterator cannot take.
    while message := outbox.get():
        yield message


def _work(spec: JobSpec, version: str, image_server: object, say: Say) -> None:
    with ExitStack() as held:
        engine = _checked(version, bool(spec.sides[0].build.image), held)
        if spec.shipped:
            assemble()
        sides = []
        for side in spec.sides:
            if engine and image_server and side.build.image:
                receiving = partial(say, Activity(slot=None, doing="receiving the image"))
                here = held.enter_context(
                    obtain_image(engine, side.build.image, image_server, receiving)
                )
                side = replace(side, build=side.build.model_copy(update={"image": here}))
            elif not engine:
                recipe = arrived(side.build.recipe, held) if spec.shipped else side.build.recipe
                build = held.enter_context(build_on_host(recipe, lambda _: None))
                if (build.system.base, build.packages) != (
                    side.build.system.base,
                    side.build.packages,
                ):
                    raise UnfitNodeError("Its system or packages differ from the head node's.")
                side = replace(side, build=build)
            sides.append(side)
        if spec.shipped:  # on a cluster, a node's own mirrors come before the submitter's
            own = parse_mirrors(os.environ.get("THRICE_MIRROR", "").split())
            spec = replace(spec, mirrors=spec.mirrors | own)
        keeper = HeadKeeper(image_server) if image_server else None
        run_job(replace(spec, sides=tuple(sides)), engine, say, keeper)


def _checked(version: str, needs_docker: bool, held: ExitStack) -> docker.DockerClient | None:
    # A private Ray starts its workers in a home of its own; git, pip and Docker need the user's.
    if home := os.environ.get("THRICE_REAL_HOME"):
        os.environ["HOME"] = home
    if harness_version() != version:
        raise UnfitNodeError(
            f"It has thrice {harness_version()} and the head node has {version}. "
            "Install the same on all nodes."
        )
    try:
        return held.enter_context(closing(connect())) if needs_docker else None
    except NoEngineError as error:
        raise UnfitNodeError(f"{error} Start Docker there, or mount its socket.") from error


def _trouble(error: Exception) -> Trouble:
    node = f"Node {socket.gethostname()}"
    if is_full_disk(error):
        reason = f"{node}: the disk is full ({error}). Free some space; `thrice clean` may help."
        return Trouble(reason=reason, stops_the_sweep=True)
    if isinstance(error, (SandboxLostError, *ENGINE_ERRORS)):
        return Trouble(reason=str(error), stops_the_sweep=False)
    if isinstance(error, ThriceError):
        return Trouble(reason=f"{node}: {error}", stops_the_sweep=True)
    where = traceback.extract_tb(error.__traceback__)[-1]
    reason = f"{error!r} at {os.path.basename(where.filename)}:{where.lineno}"
    return Trouble(reason=reason, stops_the_sweep=False)
