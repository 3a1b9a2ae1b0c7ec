"""The part of a cluster file that is the same for every provider."""

import re
import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from thrice.results.errors import ThriceError
from thrice.results.support.disk import atomic_write, sha256_of
from thrice.results.support.text import MIB

ClusterFile = dict[str, Any]

SUFFIXES = (".yaml", ".yml")
DASHBOARD_PORT = 8265
HEADING = "# Written by `thrice cluster`. docs/guides/cluster.md says how to launch it.\n"

_CONTAINER, _LABEL = "thrice-node", "thrice.launch"
_LEASES = "/tmp/thrice-leases"
# Not Docker's --ulimit, with which a container does not start on a host that allows fewer.
_MORE_FILES = "ulimit -Sn 65536 2>/dev/null || ulimit -Sn hard"


@dataclass(frozen=True, kw_only=True)
class Workers:
    count: int
    cores: int
    memory_bytes: int
    """All that a machine has."""

    @property
    def job_memory_bytes(self) -> int:
        """The rest is for the system, Docker and Ray: 6 of 32 GiB."""
        return self.memory_bytes * 13 // 16 // MIB * MIB


@dataclass(frozen=True, kw_only=True)
class Settings:
    """What a user chooses, wherever the cluster is."""

    idle_minutes: float
    environment: Mapping[str, str]


def parse_environment(rules: Iterable[str]) -> dict[str, str]:
    found = {}
    for rule in rules:
        if not (match := re.fullmatch(r"([A-Za-z_]\w*)=(.*)", rule, re.ASCII)):
            raise ThriceError(f"--env {rule!r} should be NAME=VALUE, on one line.")
        found[match[1]] = match[2]
    return found


def common_part(
    *,
    name: str,
    image: str,
    store: str,
    workers: Workers,
    settings: Settings,
    prepare_host: Sequence[str],
    head_options: Sequence[str] = (),
    ray_options: Sequence[str] = (),
) -> ClusterFile:
    """The options are for `docker run` and `ray start`, and are already quoted for a shell."""
    everywhere = [
        "--init",
        "--volume /var/run/docker.sock:/var/run/docker.sock",
        f"--volume {_LEASES}:{_LEASES}",
        # Sources, and results that wait for the store, outlive the container.
        "--volume thrice-cache:/root/.cache/thrice",
        *(_variable(*item) for item in settings.environment.items()),
    ]
    on_head = [_variable("THRICE_STORE", store), *head_options]
    launch = sha256_of(repr([image, everywhere, on_head]).encode())[:12]
    start = " ".join([f"{_MORE_FILES}; ray start --disable-usage-stats", *ray_options])
    return {
        "cluster_name": name,
        "max_workers": workers.count,
        "upscaling_speed": workers.count,
        "idle_timeout_minutes": settings.idle_minutes,
        "docker": {
            "image": image,
            "container_name": _CONTAINER,
            # A digest never changes, so a host that has the image needs no registry.
            "pull_before_run": False,
            "disable_automatic_runtime_detection": True,
            "run_options": [*everywhere, f"--label {_LABEL}={launch}"],
            "head_run_options": on_head,
        },
        "initialization_commands": [
            *prepare_host,
            # Ray keeps a running container, whatever its image and options.
            f"mkdir -p -m 1777 {_LEASES} && "
            f'{{ [ -n "$(docker ps -q --filter label={_LABEL}={launch})" ] || '
            f"docker rm -f {_CONTAINER} 2>/dev/null || true; }}",
        ],
        # The image has everything, and Ray's defaults here would install another Ray.
        "setup_commands": [],
        "head_setup_commands": [],
        # Ray prepares a worker again only if these commands have changed.
        "worker_setup_commands": [f"echo {_LABEL}={launch}"],
        "head_start_ray_commands": [
            "ray stop",
            f"{start} --head --port=6379 --num-cpus=0 --dashboard-host=127.0.0.1 "
            f"--dashboard-port={DASHBOARD_PORT} --object-store-memory=100000000 "
            "--autoscaling-config=~/ray_bootstrap_config.yaml",
        ],
        "worker_start_ray_commands": [
            "ray stop",
            f"{start} --address=$RAY_HEAD_IP:6379 --num-cpus={workers.cores} "
            f"--memory={workers.job_memory_bytes} --object-store-memory=500000000",
        ],
    }


def node_types(
    head_name: str, workers: Workers, head: Mapping[str, object], worker: Mapping[str, object]
) -> ClusterFile:
    """The head has no CPUs, so it gets no jobs: it builds the image, schedules and uploads."""
    return {
        "head_node_type": head_name,
        "available_node_types": {
            head_name: {
                "min_workers": 0,
                "max_workers": 0,
                "resources": {"CPU": 0},
                "node_config": head,
            },
            "worker": {
                "min_workers": 0,
                "max_workers": workers.count,
                "resources": {"CPU": workers.cores, "memory": workers.job_memory_bytes},
                "node_config": worker,
            },
        },
    }


def _variable(name: str, value: str) -> str:
    return f"--env {shlex.quote(f'{name}={value}')}"


def text_of(content: ClusterFile) -> str:
    return HEADING + yaml.safe_dump(content, sort_keys=False, width=100)


def require_writable(path: Path) -> None:
    """Asked before the image is built, which takes minutes."""
    if path.suffix not in SUFFIXES:
        raise ThriceError(f"--out {path} should end in .yaml, so that --address recognises it.")
    for file in (path, variables_file(path)):
        if file.exists() and not file.read_bytes().startswith(HEADING.encode()):
            raise ThriceError(f"{file} exists, and thrice did not write it. Choose another --out.")


def variables_file(path: Path) -> Path:
    return path.with_suffix(".env")


def write_files(path: Path, content: ClusterFile, store: str) -> None:
    """The cluster file, and beside it the shell variables that point thrice at that cluster."""
    variables = {"THRICE_ADDRESS": str(path.absolute()), "THRICE_STORE": store}
    exports = "".join(f"export {key}={shlex.quote(value)}\n" for key, value in variables.items())
    for file, text in ((path, text_of(content)), (variables_file(path), HEADING + exports)):
        with atomic_write(file) as stream:
            Path(stream.name).chmod(0o600)  # --env may hold the login of an index
            stream.write(text.encode())
