"""Machines for `ray up`: containers that each have sshd and a Docker engine of their own.

Their network has no route out. They pull from one registry, which this machine pushes to.
"""

import ipaddress
import json
import secrets
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import docker
import requests

from tests.support.machine import NOBODY_LISTENS, eventually, free_port
from thrice.images.base import BaseChoice, base_image
from thrice.jobs.leases import lease_folder

HOST_IMAGE = "thrice-test-host"
USER = "team"

_REGISTRY_FILE = "/etc/docker/registry/config.yml"


def build_host_image(engine):
    """Returns the name of its base."""
    base = base_image(engine, BaseChoice(registry=NOBODY_LISTENS), print)
    build = ("docker", "build", "--network=host", "--force-rm", f"--build-arg=BASE={base.tags[0]}")
    subprocess.run([*build, "-t", HOST_IMAGE, Path(__file__).with_name("host")], check=True)
    return base.tags[0]


@contextmanager
def registry(engine, folder, *, login=None, volumes=()):
    """A real one on loopback. Yields its address."""
    address, serve = f"127.0.0.1:{free_port()}", f"exec docker-registry serve {_REGISTRY_FILE}"
    settings = {
        "version": "0.1",
        "storage": {"filesystem": {"rootdirectory": "/images"}},
        "http": {"addr": address},
    }
    if login:
        settings["auth"] = {"htpasswd": {"realm": "test", "path": "/logins"}}
        serve = f"htpasswd -Bbc /logins {login.replace(':', ' ')} && {serve}"
    (folder / "registry.yml").write_text(json.dumps(settings))
    server = engine.containers.run(
        HOST_IMAGE,
        ["sh", "-c", serve],
        network_mode="host",
        volumes=[*volumes, f"{folder}/registry.yml:{_REGISTRY_FILE}:ro"],
        detach=True,
    )

    def status():
        with suppress(requests.ConnectionError):
            return requests.get(f"http://{address}/v2/", timeout=30).status_code

    try:
        assert eventually(status) == (401 if login else 200)
        yield address
    finally:
        server.remove(force=True, v=True)
        for image in engine.images.list(f"{address}/*"):
            for tag in [it for it in image.tags if it.startswith(address)]:
                engine.images.remove(tag, noprune=True)  # its layers serve the next run


class Hosts:
    def __init__(self, engine, folder, held):
        self._engine, self._held = engine, held
        self.name, self.containers, self.ips = f"thrice-test-{secrets.token_hex(3)}", {}, {}
        self.key = folder / "key"
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", self.key], check=True)
        self._make_network()
        held.callback(engine.volumes.create(self.name).remove)
        self._images = [f"{self.name}:/images", f"{folder}/registry.yml:{_REGISTRY_FILE}:ro"]
        self.registry = held.enter_context(registry(engine, folder, volumes=self._images[:1]))

    def _make_network(self):
        # A container keeps a fixed address only in a subnet that was named, so Docker picks first.
        trial = self._engine.networks.create(self.name, internal=True)
        trial.reload()
        subnet = trial.attrs["IPAM"]["Config"][0]["Subnet"]
        trial.remove()
        self._free = map(str, ipaddress.ip_network(subnet).hosts())
        self.gateway = next(self._free)
        pool = docker.types.IPAMPool(subnet=subnet, gateway=self.gateway)
        ipam = docker.types.IPAMConfig(pool_configs=[pool])
        self._network = self._engine.networks.create(self.name, internal=True, ipam=ipam)
        self._held.callback(self._network.remove)

    def add(self, name, engine_settings, aws_settings="", **more):
        self.ips[name] = next(self._free)
        address = self._engine.api.create_endpoint_config(ipv4_address=self.ips[name])
        self.containers[name] = host = self._engine.containers.create(
            HOST_IMAGE,
            name=f"{self.name}-{name}",
            hostname=name,
            network=self.name,
            networking_config={self.name: address},
            dns=["127.0.0.1"],
            # What an engine needs to make containers of its own.
            cap_add=["SYS_ADMIN", "NET_ADMIN", "SYS_PTRACE", "DAC_READ_SEARCH"],
            security_opt=["seccomp=unconfined", "apparmor=unconfined"],
            init=True,
            # Jobs here take turns at the real cores with those of other tests.
            volumes=[*self._images, f"{lease_folder()}:/tmp/thrice-leases"],
            mounts=[docker.types.Mount("/var/lib/docker", None)],
            tmpfs={"/run": "exec"},
            environment={
                "ENGINE_SETTINGS": json.dumps(engine_settings),
                "PUBLIC_KEY": self.key.with_suffix(".pub").read_text(),
                "AWS_SETTINGS": aws_settings,
            },
            **more,
        )
        self._held.callback(host.remove, force=True, v=True)
        host.start()

    def wait_for(self, name):
        def listens():
            host = self.containers[name]
            host.reload()
            assert host.status == "running", host.logs(tail=30).decode()
            return host.exec_run(["test", "-e", "/run/sshd.pid"]).exit_code == 0

        eventually(listens, 240)

    def run(self, name, *command):
        code, output = self.containers[name].exec_run(list(command))
        assert code == 0, output.decode()
        return output.decode()

    def load(self, name, images):
        """Copy images from this machine's engine."""
        with subprocess.Popen(["docker", "save", *images], stdout=subprocess.PIPE) as saving:
            load = ["docker", "exec", "-i", self.containers[name].id, "docker", "load", "--quiet"]
            subprocess.run(load, stdin=saving.stdout, check=True)

    @contextmanager
    def cut_off(self, name):
        # Not `docker network disconnect`, after which the host's interface has another name.
        self.run(name, "ip", "link", "set", "eth0", "down")
        try:
            yield
        finally:
            self.run(name, "ip", "link", "set", "eth0", "up")
