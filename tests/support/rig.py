"""A cluster that is launched as a team would do it: `thrice cluster ssh`, and then `ray up`.

The hosts' engines differ: the head's keeps no logs, and one worker's has containerd's image store.
"""

import functools
import http.server
import os
import shutil
import subprocess
import threading
from contextlib import ExitStack, contextmanager
from pathlib import Path

import requests

from tests.support.hosts import USER, Hosts, build_host_image
from tests.support.images import build_subjects
from tests.support.machine import (
    NOBODY_LISTENS,
    ROOT,
    THRICE,
    eventually,
    lacking,
    thrice_json,
    write,
)
from tests.support.s3 import SeaweedFS
from thrice.checks.tokens.scripts import JEDI
from thrice.cluster.launch.tunnel import tunnel_to
from thrice.corpus.downloads import obtain_sdist
from thrice.corpus.files import load_corpus
from thrice.images.in_docker import system_of
from thrice.images.wheels import download_wheels
from thrice.jobs.container import SWEEP_LABEL

NODE = "thrice-node"
WORKERS = ("worker-1", "worker-2")
ENGINES = {
    "head": {"log-driver": "none", "features": {"containerd-snapshotter": False}},
    "worker-1": {"features": {"containerd-snapshotter": False}},
    "worker-2": {"features": {"containerd-snapshotter": True}},
}

_IDLE_MINUTES = """
import json, pathlib, sys
file = pathlib.Path.home() / "ray_bootstrap_config.yaml"
changed = json.loads(file.read_text()) | {"idle_timeout_minutes": float(sys.argv[1])}
file.with_suffix(".new").write_text(json.dumps(changed))
file.with_suffix(".new").replace(file)
"""
# The node image has no `mount` program.
_MOUNT = """
import ctypes, os, sys
os.mkdir(path := os.fsencode(sys.argv[1]))
sys.exit(ctypes.CDLL(None).mount(b"small", path, b"tmpfs", ctypes.c_ulong(0), b"size=1m"))
"""
_ASK_FOR_WORKERS = """
import ray, ray.autoscaler.sdk
ray.init(address="auto")
ray.autoscaler.sdk.request_resources(num_cpus=2)
"""


def private_ray_settings(home):
    """For Ray's own commands, so that they keep their state in this folder and contact nobody."""
    write(home, {"ray_bootstrap_config.yaml": "{}\n"})
    return {
        **dict.fromkeys(("HOME", "TMPDIR", "RAY_TMPDIR"), str(home)),
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_USAGE_STATS_REPORT_URL": f"http://{NOBODY_LISTENS}",
        "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
    }


class _Quiet(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


class Rig:
    def __init__(self, engine, weed, folder):
        self._engine, self._weed, self.folder = engine, weed, folder
        self.file = folder / "thrice-cluster.yaml"
        self._token = folder / "home/.ray/auth_token"

    def __enter__(self):
        for program in ("ssh", "rsync"):
            if not shutil.which(program):
                lacking(f"{program} is not installed.")
        with ExitStack() as self._held:
            self._start()
            self._held = self._held.pop_all()
        return self

    def __exit__(self, *_):
        self._held.close()

    @property
    def env(self):
        cluster = {"THRICE_ADDRESS": str(self.file), "RAY_AUTH_TOKEN_PATH": str(self._token)}
        return cluster | self.s3.environment

    def _start(self):
        self._base = build_host_image(self._engine)
        self._system = system_of(self._engine, self._engine.images.get(self._base))
        # With these, the node image builds with no index.
        wanted = [*(ROOT / "requirements.txt").read_text().splitlines(), "setuptools"]
        download_wheels(wanted, self._system, write(ROOT / "build/wheels", {}))
        self.hosts = Hosts(self._engine, self.folder, self._held)
        (self.folder / "s3").mkdir()
        self.s3 = SeaweedFS(self._weed, self.folder / "s3", self.hosts.gateway)
        self._held.enter_context(self.s3)
        self.store, self._mirror = self.s3.new_store(), self._serve_mirror()
        cpus = sorted(os.sched_getaffinity(0))
        self.hosts.add("head", ENGINES["head"], self._aws_settings())
        for name, cpu in zip(WORKERS, (cpus[0], cpus[-1]), strict=True):
            self.hosts.add(name, ENGINES[name], cpuset_cpus=str(cpu))
        for name in ENGINES:
            self.hosts.wait_for(name)
        # The head has no route to a compiler or to packages, so it needs these layers.
        self.hosts.load("head", [self._base, *build_subjects(self._engine)])
        self.launch()

    def _aws_settings(self):
        names = ("AWS_ENDPOINT_URL", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")
        keys = ("endpoint_url", "aws_access_key_id", "aws_secret_access_key")
        lines = (f"{k} = {self.s3.environment[n]}" for k, n in zip(keys, names, strict=True))
        return "\n".join(["[default]", "region = us-east-1", *lines])

    def _serve_mirror(self):
        """The quick corpus, and the packages that `thrice tokens` adds to a subject."""
        (folder := self.folder / "mirror").mkdir()
        download_wheels([JEDI, "pip"], self._system, folder)
        for repo in load_corpus("quick").repos:
            name = repo.pypi.replace("-", "_").replace("==", "-")
            found = obtain_sdist(repo.pypi, repo.sha256, self.folder)
            (folder / f"{name}.tar.gz").write_bytes(found.read_bytes())
        handler = functools.partial(_Quiet, directory=folder)
        server = http.server.ThreadingHTTPServer((self.hosts.gateway, 0), handler)
        self._held.enter_context(server)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        self._held.callback(server.shutdown)
        return f"http://{self.hosts.gateway}:{server.server_port}/"

    @property
    def machines(self):
        """The flags of `thrice cluster ssh` that name the hosts."""
        workers = ",".join(self.hosts.ips[name] for name in WORKERS)
        login = ("--user", USER, "--key", self.hosts.key)
        where = ("--repository", f"{self.hosts.registry}/thrice-node", "--store", self.store)
        return ("--head", self.hosts.ips["head"], "--workers", workers, *login, *where)

    def launch(self, *more):
        variables = {
            "AWS_EC2_METADATA_DISABLED": "true",
            "THRICE_REGISTRY": NOBODY_LISTENS,
            "PIP_NO_INDEX": "1",
            "PIP_FIND_LINKS": self._mirror,
            "PIP_TRUSTED_HOST": self.hosts.gateway,
            "AUTOSCALER_UPDATE_INTERVAL_S": "1",
        }
        self.written = thrice_json(
            *("cluster", "ssh", *self.machines, "--name", self.hosts.name, "--out", self.file),
            *("--node-base", self._base, "--idle-minutes", 60, *more),
            *(f"--env={name}={value}" for name, value in variables.items()),
            env={"PIP_NO_INDEX": "1"},
        )
        self.ray("up", "--yes", self.file)

    def ray(self, *arguments):
        # To a file: ssh's shared connection would hold a pipe open.
        with (self.folder / "ray.log").open("w+") as log:
            done = subprocess.run(
                [Path(THRICE).with_name("ray"), *arguments],
                env=os.environ | private_ray_settings(self.folder / "home"),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
            log.seek(0)
            assert done.returncode == 0, log.read()[-4000:]

    def on_node(self, name, *command):
        """In the container that Ray started on this host."""
        return self.hosts.run(name, "docker", "exec", NODE, *command)

    def kill(self, name, command):
        """Kill the processes on one of our own hosts whose command line starts this way."""
        self._once_found(name, f"pgrep -f '^{command}'", "kill -9")

    def remove_job_container(self, name):
        self._once_found(name, f"docker ps --quiet --filter=label={SWEEP_LABEL}", "docker rm -f")

    def _once_found(self, name, find, act):
        """In one shell on the host, so that a short job cannot end in between."""
        script = f'until found=$({find}); [ -n "$found" ]; do sleep 0.1; done; {act} $found'
        self.hosts.run(name, "timeout", "300", "sh", "-c", script)

    def set_idle_minutes(self, minutes):
        """The autoscaler reads its file again in every round."""
        self.on_node("head", "python", "-c", _IDLE_MINUTES, str(minutes))

    def workers(self):
        """Those that Ray holds to be alive."""
        alive = self._alive()
        return tuple(name for name in WORKERS if self.hosts.ips[name] in alive)

    def dashboard(self):
        tunnel = tunnel_to(self.file)
        tunnel.keep_open()
        return tunnel.url

    def _alive(self):
        login = {"Authorization": f"Bearer {self._token.read_text().strip()}"}
        answer = requests.get(f"{self.dashboard()}/api/v0/nodes", headers=login, timeout=120)
        rows = answer.json()["data"]["result"]["result"]
        return [row["node_ip"] for row in rows if row["state"] == "ALIVE"]

    def keep_both_workers(self):
        """Whether or not jobs are pending."""
        if self.workers() != WORKERS:
            self.on_node("head", "python", "-c", _ASK_FOR_WORKERS)
            eventually(lambda: self.workers() == WORKERS, 300, pause=1)

    @contextmanager
    def node_without_docker(self, name):
        """Started by hand, beside the first worker's node."""
        ip, head = self.hosts.ips[WORKERS[0]], self.hosts.ips["head"]
        self.hosts.run(
            WORKERS[0],
            *("docker", "run", "--detach", "--rm", "--init", "--network=host", f"--name={name}"),
            *(f"--hostname={name}", f"--env=RAY_AUTH_TOKEN={self._token.read_text().strip()}"),
            *("--shm-size=200m", self.written["image"], "ray", "start", "--block", "--num-cpus=1"),
            *(f"--address={head}:6379", f"--node-ip-address={ip}", "--disable-usage-stats"),
            *("--object-store-memory=100000000", "--dashboard-agent-listen-port=0"),
        )
        try:
            eventually(lambda: self._alive().count(ip) == 2, 300, pause=1)
            yield
        finally:
            self.hosts.run(WORKERS[0], "docker", "stop", name)

    def mount_small_disk(self, path):
        """In the head's node, which cannot mount anything itself."""
        pid = self.hosts.run("head", "docker", "inspect", "-f", "{{.State.Pid}}", NODE).strip()
        inside = ("nsenter", "--target", pid, "--mount", "/opt/venv/bin/python")
        self.hosts.run("head", *inside, "-c", _MOUNT, path)

    def job_containers(self, name, sweep_id):
        wanted = f"--filter=label={SWEEP_LABEL}={sweep_id}"
        return self.hosts.run(name, "docker", "ps", "--all", "--quiet", wanted).split()
