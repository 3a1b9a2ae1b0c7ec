"""The cluster file, which lists services."""

from __future__ import annotations

import os
import re
import tomllib
from collections.abc import Sequence
from typing import Final

from msgspec import Struct, ValidationError, convert
from msgspec.structs import replace

from thrice.extractor.model.errors import GraphError
from thrice.extractor.reading.decoding import to_utf8

CLUSTER_VERSION: Final = 1

_EXAMPLE = 'Write `version = 1`, then a `[[service]]` table with `repo = "PATH"` for each service.'


class Service(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    repo: str
    name: str = ""
    # The part of the repository that is this service.
    folder: str = ""
    hosts: tuple[str, ...] = ()
    base_urls: tuple[str, ...] = ()


class _Cluster(Struct, frozen=True, forbid_unknown_fields=True):
    version: int
    service: tuple[Service, ...] = ()


def load_cluster(path: str) -> list[Service]:
    """The services, each with a name and a path that can be opened."""
    try:
        with open(path, "rb") as stream:
            text = (to_utf8(stream.read()) or b"").decode()
    except OSError as error:
        raise GraphError(f"{path}: {error.strerror}. Name a cluster file.") from error
    listed = _from_yaml(path, text) if path.endswith((".yaml", ".yml")) else _from_toml(path, text)
    if not listed:
        raise GraphError(f"{path}: it lists no service. {_EXAMPLE}")
    services: dict[str, Service] = {}
    places: dict[tuple[str, str], str] = {}
    for service in (_located(path, it) for it in listed):
        if service.name in services:
            raise GraphError(
                f'{path}: two services are called "{service.name}". Give one another `name`.'
            )
        other = places.setdefault((service.repo, service.folder), service.name)
        if other != service.name:
            raise GraphError(
                f'{path}: "{other}" and "{service.name}" are the same folder. Remove one.'
            )
        services[service.name] = service
    return list(services.values())


def owner_of(services: Sequence[Service], repo: str, file: str) -> Service | None:
    """The service with the nearest folder above a file."""
    above = (it for it in services if it.repo == repo and file.startswith(it.folder))
    return max(above, key=lambda it: len(it.folder), default=None)


def _from_toml(path: str, text: str) -> tuple[Service, ...]:
    try:
        document = tomllib.loads(text)
        version = document.get("version")
        if isinstance(version, int) and version != CLUSTER_VERSION:
            raise GraphError(
                f"{path}: version {version} is not one that this thrice-graph reads."
                f" Write `version = {CLUSTER_VERSION}`, or upgrade."
            )
        return convert(document, _Cluster).service
    except (tomllib.TOMLDecodeError, ValidationError, RecursionError) as error:
        raise GraphError(f"{path}: {error}. {_EXAMPLE}") from error


def _from_yaml(path: str, text: str) -> tuple[Service, ...]:
    """Only `repos:` and a list of paths, in brackets or with dashes."""
    text = re.sub(r"(?m)(?:^|(?<=\s))#.*", "", text)
    found = re.search(r"""(?m)^["']?repos["']? *:(?:\s*+\[([^\]]*)\]|((?:\s*+- .*)+))""", text)
    if found is None:
        raise GraphError(f"{path}: it has no `repos` list. Write `repos: [PATH, PATH]`.")
    items = re.findall(r"(?m)^[ \t]*+- (.*)", found[2]) if found[2] else found[1].split(",")
    return tuple(Service(repo=it.strip().strip("\"'")) for it in items if it.strip())


def _located(path: str, service: Service) -> Service:
    written = os.path.expanduser(service.repo.replace("\\", "/"))
    repo = os.path.realpath(os.path.join(os.path.dirname(path), written))
    folder = os.path.normpath(service.folder.replace("\\", "/"))
    name = service.name or os.path.basename(os.path.normpath(os.path.join(repo, folder)))
    where = f'{path}, service "{name}"'
    if not service.repo or not os.path.isdir(repo):
        raise GraphError(
            f'{where}: "{service.repo}" is not a folder. Paths start at the cluster file\'s folder.'
        )
    is_outside = os.path.isabs(folder) or folder.split("/")[0] == ".."
    if is_outside or not os.path.isdir(os.path.join(repo, folder)):
        raise GraphError(
            f'{where}: "{service.folder}" is not a folder of {service.repo}. Check `folder`.'
        )
    for host in service.hosts:
        if not host.strip() or "/" in host:
            raise GraphError(f'{where}: "{host}" is not a host name. Put a URL in `base_urls`.')
    return replace(service, repo=repo, name=name, folder="" if folder == "." else f"{folder}/")
