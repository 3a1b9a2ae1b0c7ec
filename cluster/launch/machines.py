"""The cluster file for a team's own machines, which Ray's `local` provider reaches over SSH."""

import re
import shlex
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from thrice.cluster.launch.file import ClusterFile, Settings, Workers, common_part, node_types
from thrice.cluster.launch.ssh import Login
from thrice.jobs.cpus import parse_cpu_list
from thrice.results.errors import ThriceError
from thrice.results.support.programs import ProgramError, run_program

# Ray's own name for it. A file that has this type is taken as it is, and so can have a second
# type with resources, without which the autoscaler never starts a worker for a pending job.
_HEAD_TYPE = "local.cluster.node"
# A machine that the autoscaler ends and starts in one round keeps its id, so the autoscaler sees
# neither happen. It tries again after these times, which are otherwise five and ten minutes.
_SHORT_PATIENCE = (
    "--env RAY_AUTOSCALER_RECONCILE_TERMINATING_STATUS_TIMEOUT_S=10",
    "--env RAY_AUTOSCALER_RECONCILE_REQUEST_STATUS_TIMEOUT_S=20",
)

_DESCRIBE = """\
set -e
rsync --version >/dev/null
echo "address $SSH_CONNECTION"
grep Cpus_allowed_list /proc/self/status
lscpu --parse=cpu,core | sed 's/^/cpu /'
docker version --format 'platform {{.Server.Os}}/{{.Server.Arch}}'
docker info --format 'memory {{.MemTotal}}'
"""


@dataclass(frozen=True, kw_only=True)
class Machine:
    host: str
    ip: str
    cores: int
    memory_bytes: int
    platform: str


def survey(hosts: Sequence[str], login: Login) -> list[Machine]:
    """Log in to each, which shows now what the autoscaler would otherwise meet later."""
    with ThreadPoolExecutor(16) as pool:
        machines = list(pool.map(lambda host: _describe(host, login), hosts))
    for machine in machines:
        if len(same := [it.host for it in machines if it.ip == machine.ip]) > 1:
            raise ThriceError(f"{' and '.join(same)} are one machine. Each node needs its own.")
        if machine.platform != machines[0].platform:
            raise ThriceError(
                f"{machine.host} is {machine.platform} and {machines[0].host} is "
                f"{machines[0].platform}. All nodes run one image."
            )
    return machines


def _describe(host: str, login: Login) -> Machine:
    try:
        said = run_program(login.command(host, "sh"), stdin=_DESCRIBE.encode())
    except ProgramError as error:
        raise ThriceError(
            f"{login.user}@{host}: {error}\nEach machine needs rsync, Docker for this user, and "
            f"a login with {login.key}, which must have no passphrase."
        ) from error

    def fields(pattern: str) -> list[str]:
        if not (found := re.findall(pattern, said.decode(errors="replace"), re.M)):
            raise ThriceError(f"{host} does not seem to be a Linux machine.")
        return found

    allowed = parse_cpu_list(fields(r"^Cpus_allowed_list:\s*(\S+)")[0])
    threads = (line.split(",") for line in fields(r"^cpu (\d+,\d+)"))
    return Machine(
        host=host,
        ip=fields(r"^address \S+ \d+ ([\d.]+) ")[0],
        cores=len({core for cpu, core in threads if int(cpu) in allowed}),
        memory_bytes=int(fields(r"^memory (\d+)")[0]),
        platform=fields(r"^platform (\S+)")[0],
    )


def workers_of(machines: Sequence[Machine]) -> Workers:
    """Ray takes any free machine for a worker, so each counts as the smallest."""
    return Workers(
        count=len(machines),
        cores=min(it.cores for it in machines),
        memory_bytes=min(it.memory_bytes for it in machines),
    )


def require_usable(name: str, store: str, login: Login) -> None:
    if not login.key.is_file():
        raise ThriceError(f"--key {login.key} is not a file.")
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9-]*", name):
        raise ThriceError(f"--name {name!r} should be a letter, then letters, digits and hyphens.")
    if not re.fullmatch(r"s3://[^/\s].*|/[^:\n]+", store):
        raise ThriceError(
            f"--store {store!r} should be s3://BUCKET/PREFIX, or an absolute path on the head "
            "that has no colon."
        )


def cluster_file(
    name: str, machines: Sequence[Machine], login: Login, image: str, store: str, settings: Settings
) -> ClusterFile:
    """The first machine is the head."""
    head, workers = machines[0], workers_of(machines[1:])
    if store.startswith("s3://"):
        reach_store = '--volume "$HOME/.aws:/root/.aws:ro"'
    else:
        reach_store = f"--volume {shlex.quote(f'{store}:{store}')}"
    return {
        **common_part(
            name=name,
            image=image,
            store=store,
            workers=workers,
            settings=settings,
            # Docker would make a missing folder as root.
            prepare_host=["mkdir -p -m 700 ~/.aws"] if store.startswith("s3://") else [],
            head_options=[reach_store, *_SHORT_PATIENCE],
            # A node's id is its address. Ray's own guess needs a default route.
            ray_options=["--node-ip-address=$RAY_CLOUD_INSTANCE_ID"],
        ),
        "head_setup_commands": ["python -m thrice.cluster.launch.enrol"],
        "provider": {
            "type": "local",
            "head_ip": head.ip,
            "external_head_ip": head.host,
            "worker_ips": [it.ip for it in machines[1:]],
        },
        "auth": {"ssh_user": login.user, "ssh_private_key": str(login.key)},
        **node_types(_HEAD_TYPE, workers, {}, {}),
        # Ray fills no defaults into a file that has its node type.
        "file_mounts": {},
        "cluster_synced_files": [],
        "file_mounts_sync_continuously": False,
        "rsync_exclude": [],
        "rsync_filter": [],
    }
