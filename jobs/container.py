"""A job's Docker container.

Nothing is mounted from the node: content travels over the container's standard streams. That
works the same with a remote engine, with Docker Desktop, and on a node that is itself a container.
"""

import io
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import docker
from docker.errors import APIError, NotFound
from docker.utils import socket as frames

from thrice.images.engine import ENGINE_ERRORS
from thrice.images.in_docker import JOB_ROOT, JOB_USER
from thrice.jobs.errors import SandboxLostError, UnfitNodeError
from thrice.jobs.sandbox import BOOTSTRAP, Sandbox
from thrice.jobs.slot import MOST_PROCESSES, Slot, limits_not_taken
from thrice.results.errors import suggestion
from thrice.results.records.blobs import CHUNK

SWEEP_LABEL = "thrice.sweep"
REPO_LABEL = "thrice.repo"
# A container is started within moments of being made, unless its worker died in between.
NEVER_STARTED_S = 120


class _Output(io.RawIOBase):
    """The container's standard output and error, out of Docker's frames."""

    def __init__(self, connection: Any) -> None:
        self._connection, self._left = connection, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not self._left:
            _, self._left = frames.next_frame_header(self._connection)
        if self._left < 0:
            return 0
        data: bytes = frames.read(self._connection, min(len(buffer), self._left))
        buffer[: len(data)] = data
        self._left -= len(data)
        return len(data)


@contextmanager
def open_container(
    client: docker.DockerClient,
    image: str,
    slot: Slot,
    *,
    sweep_id: str,
    repo: str,
    network: str | None = None,
) -> Iterator[Sandbox]:
    """It has no network, unless one of Docker's is named."""
    # Named by us, since a create call can time out and still have made the container.
    name = f"thrice-{secrets.token_hex(6)}"
    connection = None
    try:
        try:
            # A worker that was killed between making a container and starting it leaves one.
            remove_containers_of(client, sweep_id, repo)
            for stale in stale_containers(client):
                remove_container(client, stale)
            if network:
                _require_network(client, network)
            _create(client, name, image, slot, {SWEEP_LABEL: sweep_id, REPO_LABEL: repo}, network)
            streams = {"stdin": 1, "stdout": 1, "stderr": 1, "stream": 1}
            attached: Any = client.api.attach_socket(name, params=streams)
            connection = getattr(attached, "_sock", attached)
            client.api.start(name)
            running = client.api.inspect_container(name)["Image"]
        except ENGINE_ERRORS as error:
            raise SandboxLostError(f"Docker could not start a container: {error}") from error
        answers = io.BufferedReader(_Output(connection), CHUNK)
        sandbox = Sandbox(connection.sendall, answers, root=JOB_ROOT, build=running)
        allowed = {"has_network": False} if network else {}
        if faults := limits_not_taken(slot, sandbox.machine.model_copy(update=allowed)):
            raise UnfitNodeError(
                f"Docker did not apply a job's limits: {'; '.join(faults)}. A rootless engine "
                "needs cgroup v2 with the memory, cpuset and pids controllers delegated. "
                "--sandbox process runs without isolation."
            )
        yield sandbox
    finally:
        remove_container(client, name)
        if connection:
            connection.close()


def _require_network(client: docker.DockerClient, network: str) -> None:
    known = [row["Name"] for row in client.api.networks()]
    if network not in known:
        raise UnfitNodeError(f'Docker has no network "{network}". {suggestion(network, known)}')


def _create(
    client: docker.DockerClient,
    name: str,
    image: str,
    slot: Slot,
    labels: dict[str, str],
    network: str | None,
) -> None:
    limits = client.api.create_host_config(
        mem_limit=slot.memory_bytes,
        memswap_limit=slot.memory_bytes,
        # It stops swap on a cgroup v1 that does not count it. On v2, crun refuses the setting.
        mem_swappiness=0 if str(client.info().get("CgroupVersion", 1)) == "1" else None,
        cpuset_cpus=",".join(map(str, slot.cpus)),
        pids_limit=MOST_PROCESSES,
        network_mode=network or "none",
        read_only=True,
        cap_drop=["ALL"],
        # The job is not root, so it holds none. From Docker 23 this lifts the filter on one call.
        cap_add=["PERFMON"] if slot.may_count else None,
        security_opt=["no-new-privileges"],
        ulimits=[docker.types.Ulimit(name="core", soft=0, hard=0)],
        log_config=docker.types.LogConfig(type="none"),
        init=False,
        auto_remove=True,
    )
    client.api.create_container(
        image,
        ["python3", "-ISBc", BOOTSTRAP, JOB_ROOT],
        name=name,
        hostname="thrice",
        user=JOB_USER,
        labels=labels,
        # The input closes when our connection does, the agent exits, and Docker removes the rest.
        stdin_open=True,
        # Volumes, since a tmpfs would count against the subject's memory.
        volumes=[JOB_ROOT, "/tmp"],
        environment={"LC_ALL": "C.UTF-8"},
        healthcheck={"test": ["NONE"]},
        use_config_proxy=False,
        host_config=limits,
    )


def remove_container(client: docker.DockerClient, name: str) -> None:
    """Returns once the container is gone, whoever removed it."""
    with suppress(*ENGINE_ERRORS):
        try:
            client.api.remove_container(name, force=True, v=True)
        except NotFound:
            pass
        except APIError:  # its own removal is under way
            client.api.wait(name, timeout=30, condition="removed")


def remove_containers_of(
    client: docker.DockerClient, sweep_id: str, repo: str | None = None
) -> None:
    labels = [f"{SWEEP_LABEL}={sweep_id}", *([f"{REPO_LABEL}={repo}"] if repo else [])]
    with suppress(*ENGINE_ERRORS):
        for row in client.api.containers(all=True, filters={"label": labels}):
            remove_container(client, row["Id"])


def stale_containers(client: docker.DockerClient) -> list[str]:
    """Ours that are not running and never will. A running one ends itself if its job is gone."""
    return [
        row["Id"]
        for row in client.api.containers(all=True, filters={"label": SWEEP_LABEL})
        if row["State"] in ("exited", "dead")
        or (row["State"] == "created" and time.time() - row["Created"] > NEVER_STARTED_S)
    ]
