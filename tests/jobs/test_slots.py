import subprocess
import sys
import threading

import pytest

from tests.support.corpora import MOODY
from tests.support.machine import eventually, write
from tests.support.subjects import recipe_of
from thrice.images.base import BaseChoice
from thrice.images.in_docker import build_in_docker
from thrice.jobs import container
from thrice.jobs.agent.machine import Cgroup
from thrice.jobs.cpus import Core, capacity, physical_cores
from thrice.jobs.errors import SandboxLostError, UnfitNodeError
from thrice.jobs.leases import lease
from thrice.jobs.slot import Slot

MIB = 1 << 20


def test_hyperthreads_of_one_core_make_one_slot(tmp_path):
    siblings = {0: "0,2", 1: "1,3", 2: "0,2", 3: "1,3", 4: "4-5", 5: "4-5"}
    write(
        tmp_path, {f"cpu{n}/topology/thread_siblings_list": f"{s}\n" for n, s in siblings.items()}
    )
    assert physical_cores(range(6), tmp_path) == (Core(0, 0), Core(1, 1), Core(4, 4))
    # A process that is allowed only the second threads must still ask for the same leases.
    assert physical_cores([2, 5], tmp_path) == (Core(0, 2), Core(4, 5))


@pytest.mark.parametrize(("own", "folder"), [("/", ""), ("/docker/abc", "docker/abc/")])
def test_cgroup_v2_is_read_with_and_without_a_namespace(tmp_path, own, folder):
    group = {
        "memory.max": "268435456\n",
        "memory.swap.max": "0\n",
        "pids.max": "1024\n",
        "memory.events": "low 0\nhigh 0\nmax 9\noom 1\noom_kill 2\noom_group_kill 0\n",
        "cpu.stat": "usage_usec 5\nnr_throttled 3\n",
    }
    files = {f"sys/fs/cgroup/{folder}{name}": text for name, text in group.items()}
    machine = {"proc/self/cgroup": f"0::{own}\n", "proc/meminfo": "SwapTotal:   1024 kB\n"}
    cgroup = Cgroup(
        str(write(tmp_path, files | machine | {"sys/fs/cgroup/cgroup.controllers": ""}))
    )
    found = (cgroup.memory(), cgroup.processes(), cgroup.oom_kills(), cgroup.throttlings())
    assert (cgroup.version, cgroup.can_swap(), found) == (2, False, (256 * MIB, 1024, 2, 3))

    write(tmp_path / "sys/fs/cgroup" / folder, {"memory.max": "max\n", "memory.swap.max": "max\n"})
    assert (cgroup.memory(), cgroup.can_swap()) == (None, True)


def test_cgroup_v1_can_swap_unless_memory_and_swap_share_the_limit(tmp_path):
    memory = "sys/fs/cgroup/memory/memory."
    files = {
        "proc/meminfo": "SwapTotal:   1024 kB\n",
        f"{memory}limit_in_bytes": "100\n",
        f"{memory}memsw.limit_in_bytes": "200\n",
        f"{memory}swappiness": "60\n",
    }
    cgroup = Cgroup(str(write(tmp_path, files)))
    assert (cgroup.version, cgroup.memory(), cgroup.can_swap()) == (1, 100, True)
    write(tmp_path, {f"{memory}memsw.limit_in_bytes": "100\n"})
    assert not cgroup.can_swap()


def test_a_lease_holds_across_processes_and_ends_with_its_holder(tmp_path, monkeypatch):
    monkeypatch.setenv("THRICE_LEASES", str(tmp_path))
    holder = (
        "from thrice.jobs.leases import *\n"
        "with lease([Core(0, 0), Core(1, 1)], 1) as cpus: print(cpus, flush=True); input()"
    )
    cores, waiting, got = [Core(0, 0), Core(1, 1)], threading.Event(), []

    def take_both():
        with lease(cores, 2, waiting.set) as cpus:
            got.append(cpus)

    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", holder], **pipes) as other:
        assert other.stdout.readline() == b"(0,)\n"
        with lease(cores, 1) as cpus:
            assert cpus == (1,)
        threading.Thread(target=take_both, daemon=True).start()
        assert (waiting.wait(30), got) == (True, [])
        other.kill()
    assert eventually(lambda: got) == [(0, 1)]


@pytest.fixture
def open_one(engine, tmp_path):
    recipe = recipe_of(str(MOODY), tmp_path)
    slot = Slot(cpus=(capacity(engine).cores[-1].cpu,), memory_bytes=64 * MIB)
    with build_in_docker(engine, recipe, BaseChoice(registry="127.0.0.1:9"), print) as build:
        yield lambda: container.open_container(engine, build.image, slot, sweep_id="t", repo="t")
    assert engine.containers.list(all=True, filters={"label": "thrice.sweep=t"}) == []


def test_a_container_is_confined(open_one):
    script = "touch /x /opt/thrice/x; ls /sys/class/net | grep -c eth; nproc; id -u"
    with open_one() as sandbox:
        done = sandbox.run(["sh", "-c", script], env=sandbox.environment, cwd="/", timeout_s=30)
    assert done.stdout.split() == [b"0", b"1", b"10001"]
    assert done.stderr.count(b"Read-only file system") == 2


@pytest.mark.parametrize(
    ("ignored", "complaint"),
    [
        (("mem_limit", "memswap_limit"), "memory is not limited to 64.0 MiB"),
        (("pids_limit",), "its processes are not limited"),
        (("cap_drop", "read_only"), "it has capabilities; its root is writable"),
    ],
)
def test_limits_that_did_not_take_are_refused(open_one, engine, monkeypatch, ignored, complaint):
    real = engine.api.create_host_config
    monkeypatch.setattr(
        engine.api,
        "create_host_config",
        lambda **limits: real(**{key: v for key, v in limits.items() if key not in ignored}),
    )
    with pytest.raises(UnfitNodeError, match=complaint), open_one():
        pass


@pytest.mark.parametrize(("version", "asked"), [("1", 0), ("2", None)])
def test_swappiness_is_set_only_on_cgroup_v1(open_one, engine, monkeypatch, version, asked):
    said, real, sent = engine.info() | {"CgroupVersion": version}, engine.api.create_container, []

    def create(*arguments, **settings):
        sent.append(settings["host_config"].get("MemorySwappiness"))
        return real(*arguments, **settings)

    monkeypatch.setattr(engine, "info", lambda: said)
    monkeypatch.setattr(engine.api, "create_container", create)
    with open_one():
        assert sent == [asked]


def test_a_removed_container_is_our_loss_and_not_the_subjects_crash(open_one, engine):
    with open_one() as sandbox:
        threading.Timer(0.3, container.remove_containers_of, (engine, "t")).start()
        with pytest.raises(SandboxLostError):
            sandbox.run(["sleep", "60"], env=sandbox.environment, cwd="/", timeout_s=90)
