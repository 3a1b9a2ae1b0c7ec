"""Checking that this machine can sweep, by doing each thing for real."""

import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import closing
from enum import StrEnum

import docker

from thrice.cluster.options import Access, Options
from thrice.cluster.ray.private import private_ray
from thrice.cluster.ray.remote import Cluster
from thrice.cluster.sweep.isolation import docker_is_configured
from thrice.cluster.version import harness_version
from thrice.images.engine import NoEngineError, connect, find_system_image
from thrice.jobs.container import open_container
from thrice.jobs.cpus import capacity
from thrice.jobs.slot import Slot
from thrice.results.errors import ThriceError, explained
from thrice.results.records.base import Record
from thrice.results.store.sweeps import open_store
from thrice.results.support.disk import cache_folder
from thrice.results.support.programs import last_lines, run_program
from thrice.results.support.text import GIB, MIB, format_size, plural

CHECKUP_PREFIX = "thrice-checkup "

# Whether the engine can apply each limit, by its name in `docker info`.
_LIMITS = {"MemoryLimit": "memory", "CPUSet": "cpuset", "PidsLimit": "pids"}
_ENOUGH_DISK, _SOME_DISK = 10 * GIB, GIB


class Health(StrEnum):
    OK = "ok"
    WARNING = "warning"
    FAILED = "failed"


class Checkup(Record):
    name: str
    status: Health
    detail: str
    fix: str | None = None


def doctor(options: Options) -> Iterator[Checkup]:
    yield attempt("git", _git, "Install git.")
    try:
        with closing(connect()) as engine:
            yield Checkup(name="docker", status=Health.OK, detail=engine.version()["Version"])
            yield attempt(
                "cgroups",
                lambda: _cgroups(engine),
                "Use an engine run by root, or delegate memory, cpuset and pids on cgroup v2.",
            )
            yield _slots(options, engine)
    except NoEngineError as error:
        is_down = options.sandbox == "auto" and docker_is_configured()
        yield Checkup(
            name="docker",
            status=Health.FAILED if options.sandbox == "docker" or is_down else Health.WARNING,
            detail=f"{error} A Docker that is set up but down stops every run here. With none "
            "at all, only the shipped `graph` subject runs without --sandbox process, which "
            "neither isolates nor limits a job.",
            fix="Start Docker, join the docker group, or set DOCKER_HOST.",
        )
        yield _slots(options, None)
    yield attempt("ray", _ray, "Reinstall thrice, and check that /tmp and /dev/shm have room.")
    yield _disk()
    yield attempt("store", lambda: try_store(options), "Fix that, or choose another with --store.")
    if options.address:
        yield from _cluster(options.address, options)


def _cluster(address: str, options: Options) -> Iterator[Checkup]:
    """The head node looks at itself and at its workers."""
    asked = options.model_dump_json(include={"sandbox", "store"})
    try:
        said = Cluster(address).output_of(
            "thrice.cluster.workflows.head_doctor", harness_version(), asked
        )
    except ThriceError as error:
        fix = "Check --address and the token."
        yield Checkup(name="cluster", status=Health.FAILED, detail=str(error), fix=fix)
        return
    yield Checkup(name="cluster", status=Health.OK, detail=address)
    found = [
        Checkup.model_validate_json(line.removeprefix(CHECKUP_PREFIX))
        for line in said.splitlines()
        if line.startswith(CHECKUP_PREFIX)
    ]
    yield from found
    if not found or found[-1].name != "workers":
        yield Checkup(
            name="workers",
            status=Health.FAILED,
            detail=f"The head node could not say: {last_lines(said, 1)}",
            fix="Install this version of thrice there.",
        )


def attempt(name: str, check: Callable[[], str], fix: str) -> Checkup:
    try:
        with explained():
            return Checkup(name=name, status=Health.OK, detail=check())
    except ThriceError as error:
        return Checkup(name=name, status=Health.FAILED, detail=str(error), fix=fix)


def _git() -> str:
    return run_program(["git", "--version"]).decode().strip()


def _cgroups(engine: docker.DockerClient) -> str:
    info = engine.info()
    version = f"v{info.get('CgroupVersion', 1)}"
    if lacking := [name for key, name in _LIMITS.items() if not info.get(key)]:
        raise ThriceError(
            f"The engine has no {' or '.join(lacking)} controller (cgroup {version})."
        )
    image = find_system_image(engine)
    if not image:
        return f"{version}; the engine offers the limits, and each job will read them back"
    slot = Slot(cpus=(capacity(engine).cores[0].cpu,), memory_bytes=64 * MIB)
    with open_container(engine, image, slot, sweep_id="doctor", repo="doctor"):
        return f"{version}; limits read back from inside a container"


def _slots(options: Options, engine: docker.DockerClient | None) -> Checkup:
    node = capacity(engine)
    slots = node.slots(options.cpus, options.memory, options.slots)
    return Checkup(
        name="slots",
        status=Health.OK if slots else Health.FAILED,
        detail=f"{slots} of {plural(options.cpus, 'core')} and {format_size(options.memory)}, "
        f"from {plural(len(node.cores), 'core')} and {format_size(node.memory_bytes)}",
        fix=None if slots else "Lower --cpus or --memory.",
    )


def _ray() -> str:
    with private_ray(1, GIB) as started:
        started.join()
        import ray
        from ray.exceptions import RayError

        try:
            answer = ray.get(ray.remote(lambda: harness_version()).remote(), timeout=120)
        except RayError as error:
            raise ThriceError(f"Ray started but could not run a task: {error}") from error
        return f"{ray.__version__} ran a task of thrice {answer}"


def _disk() -> Checkup:
    folder = next(path for path in (cache_folder(), *cache_folder().parents) if path.exists())
    free = shutil.disk_usage(folder).free
    status = (
        Health.OK if free > _ENOUGH_DISK else Health.WARNING if free > _SOME_DISK else Health.FAILED
    )
    return Checkup(
        name="disk",
        status=status,
        detail=f"{format_size(free)} free for {cache_folder()}",
        fix=None if status is Health.OK else "Run `thrice clean`, or move it with THRICE_CACHE.",
    )


def try_store(access: Access) -> str:
    store, key = open_store(access.store), f"activity/doctor-{secrets.token_hex(8)}"
    store.backend.create(key, b"thrice")
    try:
        if store.read(key) != b"thrice":
            raise ThriceError(f"{store.location} did not return what was written to it.")
    finally:
        store.backend.delete(key)
    return f"{store.location} takes writes and holds {plural(len(store.sweep_ids()), 'sweep')}"
