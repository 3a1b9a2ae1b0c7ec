"""A head and two workers, each a container of the Dockerfile's image, on a network of their own.

The network has no route out. Each node has its own folder of source distributions for a mirror.
Where the machine allows it, the second worker also has its own Docker engine, which starts empty.
"""

import io
import os
import secrets
import shutil
import subprocess
import tarfile
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import docker
import requests

from tests.support.machine import NOBODY_LISTENS, ROOT, eventually
from tests.support.s3 import SeaweedFS
from thrice.corpus.downloads import obtain_sdist
from thrice.corpus.files import load_corpus
from thrice.images.base import BaseChoice, base_image
from thrice.images.in_docker import system_of
from thrice.images.wheels import download_wheels
from thrice.jobs.container import SWEEP_LABEL
from thrice.jobs.leases import lease_folder

IMAGE = "thrice-test-node"
WORKERS = ("worker-1", "worker-2")
SOCKET = "/var/run/docker.sock"

_RAY = "ray start --block --object-store-memory=200000000 --node-ip-address=$(hostname -i)"
# Older engines give even an internal network a default route, and rely on a firewall rule.
_DROP_ROUTE = """
import socket, struct
netlink = socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, socket.NETLINK_ROUTE)
delete_route, main_table, any_scope = 25, 254, 255
header = struct.pack("=LHHLL", 28, delete_route, 1, 0, 0)
netlink.send(header + struct.pack("8BI", socket.AF_INET, 0, 0, 0, main_table, 0, any_scope, 0, 0))
"""
_KILL = """
import psutil, sys
everything = psutil.process_iter(["cmdline"])
found = [p for p in everything if " ".join(p.info["cmdline"]).startswith(sys.argv[1])]
for process in found: process.kill()
sys.exit(not found)
"""


class Rig:
    def __init__(self, engine, weed, folder):
        self.engine, self._weed, self._folder = engine, weed, folder
        self._name, self._held = f"thrice-test-{secrets.token_hex(3)}", ExitStack()
        self.token, self.nodes, self.engines = secrets.token_hex(16), {}, [engine]

    def __enter__(self):
        with ExitStack() as self._held:
            self._start()
            self._held = self._held.pop_all()
        return self

    def __exit__(self, *_):
        self._held.close()

    @property
    def env(self):
        return {"THRICE_ADDRESS": self.address, "RAY_AUTH_TOKEN": self.token, **self.s3.environment}

    def _start(self):
        self._build_image()
        self._mirror = self._quick_mirror()
        self.network = self.engine.networks.create(self._name, internal=True)
        self._held.callback(self.network.remove)
        self.network.reload()
        gateway = self.network.attrs["IPAM"]["Config"][0]["Gateway"]
        (self._folder / "s3").mkdir()
        self.s3 = self._held.enter_context(SeaweedFS(self._weed, self._folder / "s3", gateway))
        head = self.add_node(
            "head",
            f"exec {_RAY} --head --num-cpus=0 --dashboard-host=0.0.0.0",
            environment=self.s3.environment,
            tmpfs={"/small": "size=1m"},
        )
        self.head_ip = self.ip_of(head)
        self.address = f"http://{self.head_ip}:8265"
        cpus = sorted(os.sched_getaffinity(0))
        self.add_worker(WORKERS[0], cpuset_cpus=str(cpus[0]))
        self.add_worker(WORKERS[1], socket=self._second_engine(), cpuset_cpus=str(cpus[-1]))
        self.wait_for(WORKERS)

    def _build_image(self):
        base = base_image(self.engine, BaseChoice(registry=NOBODY_LISTENS), print)
        wanted = [*(ROOT / "requirements.txt").read_text().splitlines(), "setuptools"]
        (ROOT / "build/wheels").mkdir(parents=True, exist_ok=True)
        download_wheels(wanted, system_of(self.engine, base), ROOT / "build/wheels")
        arguments = (f"--build-arg=BASE={base.tags[0]}", "--build-arg=PIP_NO_INDEX=1")
        subprocess.run(
            ["docker", "build", "--network=host", "--force-rm", *arguments, "-t", IMAGE, ROOT],
            check=True,
        )

    def _quick_mirror(self):
        packed = io.BytesIO()
        with tarfile.open(fileobj=packed, mode="w") as tar:
            for repo in load_corpus("quick").repos:
                name = repo.pypi.replace("-", "_").replace("==", "-")
                tar.add(obtain_sdist(repo.pypi, repo.sha256, self._folder), f"mirror/{name}.tar.gz")
        return packed.getvalue()

    def _second_engine(self):
        if os.getuid() or not shutil.which("dockerd"):
            return SOCKET
        root = Path(f"/tmp/{self._name}")
        root.mkdir()
        self._held.callback(shutil.rmtree, root, ignore_errors=True)
        (root / "daemon.json").write_text("{}")
        options = {
            "host": f"unix://{root}/docker.sock",
            "config-file": root / "daemon.json",
            "data-root": root / "data",
            "exec-root": root / "run",
            "pidfile": root / "pid",
            "containerd-namespace": self._name,
            "bridge": "none",
            "iptables": "false",
            "storage-driver": self.engine.info()["Driver"],
        }
        # In namespaces of its own, where it cannot touch the first engine's bridge or mounts.
        command = ["unshare", "--net", "--mount", "dockerd"]
        with (self._folder / "dockerd.log").open("wb") as log:
            daemon = subprocess.Popen(
                [*command, *(f"--{key}={value}" for key, value in options.items())], stderr=log
            )
        self._held.callback(daemon.wait)
        self._held.callback(daemon.terminate)

        def connected():
            assert daemon.poll() is None, (self._folder / "dockerd.log").read_text()[-2000:]
            with suppress(docker.errors.DockerException):
                return docker.DockerClient(options["host"])

        self.engines.append(eventually(connected))
        return f"{root}/docker.sock"

    def add_node(self, name, script, socket=SOCKET, environment=None, **more):
        volumes = [
            f"{lease_folder()}:/tmp/thrice-leases",
            *([f"{socket}:{SOCKET}"] if socket else []),
        ]
        node = self.engine.containers.create(
            IMAGE,
            ["sh", "-c", f'python -c "$0" && {script}', _DROP_ROUTE],
            cap_add=["NET_ADMIN"],
            name=f"{self._name}-{name}",
            hostname=name,
            network=self._name,
            init=True,
            shm_size="512m",
            volumes=volumes,
            environment={
                "RAY_AUTH_TOKEN": self.token,
                "RAY_USAGE_STATS_ENABLED": "0",
                "RAY_USAGE_STATS_REPORT_URL": f"http://{NOBODY_LISTENS}",
                "AWS_EC2_METADATA_DISABLED": "true",
                "THRICE_REGISTRY": NOBODY_LISTENS,
                "PIP_NO_INDEX": "1",
                "PIP_FIND_LINKS": "/mirror",
                **(environment or {}),
            },
            **more,
        )
        self._held.callback(self.remove_node, name)
        self.nodes[name] = node
        node.put_archive("/", self._mirror)
        node.start()
        return node

    def add_worker(self, name, **more):
        # A node that the head has given up on exits, and is started again as systemd would.
        join = f"{_RAY} --address={self.head_ip}:6379 --num-cpus=1 --memory=4294967296"
        return self.add_node(name, f"while true; do {join}; sleep 1; done", **more)

    def remove_node(self, name):
        if node := self.nodes.pop(name, None):
            node.remove(force=True, v=True)

    def ip_of(self, node):
        node.reload()
        return node.attrs["NetworkSettings"]["Networks"][self._name]["IPAddress"]

    def wait_for(self, workers):
        def alive():
            with suppress(requests.RequestException, KeyError):
                answer = requests.get(
                    f"{self.address}/api/v0/nodes?detail=1",
                    headers={"Authorization": f"Bearer {self.token}"},
                    timeout=10,
                )
                rows = answer.json()["data"]["result"]["result"]
                return sorted(row["node_ip"] for row in rows if row["state"] == "ALIVE")

        wanted = sorted(self.ip_of(self.nodes[name]) for name in ("head", *workers))
        eventually(lambda: alive() == wanted, 240)

    @contextmanager
    def cut_off(self, name):
        self.network.disconnect(self.nodes[name])
        try:
            yield
        finally:
            self.network.connect(self.nodes[name])
            self.nodes[name].exec_run(["python", "-c", _DROP_ROUTE])

    def kill(self, name, command):
        """Kill the processes of one of our own nodes whose command line starts this way."""
        code, output = self.nodes[name].exec_run(["python", "-c", _KILL, command])
        assert code == 0, output

    def job_containers(self, sweep_id):
        wanted = {"label": f"{SWEEP_LABEL}={sweep_id}"}
        return [
            found
            for engine in self.engines
            for found in engine.containers.list(all=True, filters=wanted, ignore_removed=True)
        ]
