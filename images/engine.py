"""The Docker engine, and the images of ours that it holds."""

import os
import tarfile
import tempfile
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import docker
import requests
from docker.credentials import StoreError
from docker.errors import ContainerError, DockerException, ImageNotFound
from docker.models.images import Image

from thrice.images.recipe import BuildError
from thrice.results.errors import ThriceError
from thrice.results.support.cache import Cache
from thrice.results.support.disk import sha256_of
from thrice.results.support.programs import last_lines

ENGINE_ERRORS = (DockerException, requests.RequestException)

Notify = Callable[[str], None]
T = TypeVar("T")


class NoEngineError(ThriceError):
    pass


def connect(timeout_s: int = 600) -> docker.DockerClient:
    try:
        client = docker.from_env(timeout=5)
        client.ping()
    except (*ENGINE_ERRORS, OSError) as error:
        where = os.environ.get("DOCKER_HOST") or "its usual socket"
        cause = "refused this user" if "Permission denied" in str(error) else "did not answer"
        raise NoEngineError(f"The Docker engine at {where} {cause}.") from error
    client.api.timeout = timeout_s
    # Before a build, docker-py asks every credential helper for all its logins, and fails if one
    # is gone. Our builds start from images that are here already, and need none.
    client.api._set_auth_headers = lambda headers: None  # type: ignore[attr-defined]
    return client


def with_login(call: Callable[[dict[str, str] | None], T]) -> T:
    """Call with the user's registry login, or with none if the helper that keeps it is broken."""
    try:
        with warnings.catch_warnings(action="ignore"):  # of the same helper
            return call(None)
    except DockerException as error:
        if not isinstance(error.__cause__, StoreError):
            raise
        return call({})


def find_image(client: docker.DockerClient, name: str) -> Image | None:
    try:
        return client.images.get(name)
    except ImageNotFound:
        return None


def find_system_image(client: docker.DockerClient) -> str | None:
    """Any image that a job could start from."""
    ids: list[Any] = client.api.images(tag_of("system-*"), quiet=True)
    return str(ids[0]) if ids else None


def image_cache() -> Cache:
    """The engine holds the images. These entries say when each was last used, and by whom."""
    return Cache.named("images")


def tag_of(key: str) -> str:
    return f"thrice:{key}"


def _key_of(stage: str, content: Iterable[object]) -> str:
    return f"{stage}-{sha256_of(repr(list(content)).encode())[:20]}"


def has_cached_image(client: docker.DockerClient, stage: str, content: Iterable[object]) -> bool:
    return find_image(client, tag_of(_key_of(stage, content))) is not None


@contextmanager
def cached_image(
    client: docker.DockerClient, stage: str, content: Iterable[object], make: Callable[[str], None]
) -> Iterator[Image]:
    """The image for this content. `make` is given a tag and called only if there is none."""
    key = _key_of(stage, content)

    def exists(_: Path) -> bool:
        return find_image(client, tag_of(key)) is not None

    def fill(entry: Path) -> None:
        if not exists(entry):
            make(tag_of(key))

    with image_cache().use(key, fill, exists):
        yield client.images.get(tag_of(key))


def build_image(client: docker.DockerClient, tag: str, steps: list[str], context: Path) -> None:
    """Build from Dockerfile lines. The host's network is used, so apt works where it does."""
    (context / "Dockerfile").write_text("\n".join(steps))
    output: list[str] = []
    with tempfile.TemporaryFile() as packed:
        with tarfile.open(fileobj=packed, mode="w") as tar:
            tar.add(context, ".", filter=readable_by_all)
        packed.seek(0)
        for event in client.api.build(
            fileobj=packed,
            custom_context=True,
            tag=tag,
            network_mode="host",
            rm=True,
            forcerm=True,
            decode=True,
        ):
            output.append(event.get("stream", ""))
            if "error" in event:
                raise BuildError(last_lines("".join(output) + event["error"], 15))


def readable_by_all(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.mode = 0o755 if member.isdir() or member.mode & 0o100 else 0o644
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    return member


def output_of(client: docker.DockerClient, image: Image | str, network: str, *command: str) -> str:
    """The log is read once the command has ended. Following it can lose a brief one's output."""
    container = client.containers.create(
        image,
        list(command[1:]),
        entrypoint=command[0],
        user="0",
        network_mode=network,
        # The engine's default driver may keep no log.
        log_config=docker.types.LogConfig(type="json-file"),
    )
    try:
        container.start()
        if code := container.wait()["StatusCode"]:
            errors = container.logs(stdout=False).decode(errors="replace")
            raise ContainerError(container, code, list(command), str(image), errors)
        return container.logs(stderr=False).decode(errors="replace")
    finally:
        container.remove(force=True, v=True)
