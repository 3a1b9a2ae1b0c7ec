"""Sweeps on three real nodes, and everything that can die while they run."""

import re
import time

import pytest

from tests.support.corpora import MOODY, corpus_of, hashes, statuses
from tests.support.machine import (
    document,
    eventually,
    finish,
    read_until,
    start,
    thrice,
    thrice_json,
)
from tests.support.rig import WORKERS, Rig

pytestmark = pytest.mark.cluster

NAMES = [f"slow-{number}" for number in range(4)]


@pytest.fixture(scope="module")
def rig(engine, weed, tmp_path_factory):
    folder = tmp_path_factory.mktemp("rig")
    # The head has no route to a compiler or to packages, so it needs these layers in its engine.
    thrice_json("sweep", "--corpus", corpus_of(folder, ["fine"]), "--subject", MOODY)
    with Rig(engine, weed, folder) as started:
        yield started


class Sweeper:
    def __init__(self, rig, folder):
        self.rig, self.env = rig, rig.env | {"THRICE_STORE": rig.s3.new_store()}
        self.options = ("--corpus", corpus_of(folder, NAMES), "--subject", MOODY)

    def run(self, *arguments, code=0):
        return thrice_json(*arguments, env=self.env, code=code)

    def refused(self, *more, env=None):
        done = thrice("sweep", *self.options, *more, env=self.env | (env or {}))
        assert done.returncode == 2, done.stderr
        return done.stderr

    def start_until(self, text):
        self.process = start("sweep", *self.options, "--json", env=self.env)
        self.id = re.search(r"Submitted sweep (\S+)", "".join(read_until(self.process, text)))[1]

    def assert_whole(self, sweep=None):
        sweep = sweep or document(finish(self.process))
        stored = self.run("show", self.id)
        assert statuses(sweep) == statuses(stored) == dict.fromkeys(NAMES, "ok")
        verified = self.run("verify", self.id)
        assert (verified["complete"], verified["records"], verified["problems"]) == (True, 4, [])
        eventually(lambda: not self.rig.job_containers(self.id), 30)
        return sorted(repo["attempts"] for repo in stored["repos"])


@pytest.fixture
def sweeper(rig, tmp_path):
    rig.wait_for(WORKERS)
    return Sweeper(rig, tmp_path)


def test_the_quick_corpus_gives_a_laptops_hashes(rig, sweeper):
    laptop = thrice_json("sweep")
    cluster = sweeper.run("sweep")
    assert set(statuses(cluster).values()) == {"ok"}
    assert hashes(cluster) == hashes(laptop)
    assert {repo["node"]["name"] for repo in cluster["repos"]} == set(WORKERS)
    assert {repo["build"] for repo in cluster["repos"]} == {cluster["subject"]["image"]}
    assert sweeper.run("verify", "latest")["problems"] == []
    for name in WORKERS:
        assert not [line for line in rig.nodes[name].attrs["Config"]["Env"] if "_KEY" in line]
        assert len(rig.nodes[name].exec_run("cat /proc/net/route").output.splitlines()) == 2


def test_a_worker_process_is_killed(rig, sweeper):
    sweeper.start_until("cold [worker-2")
    rig.kill("worker-2", "ray::thrice")
    assert sweeper.assert_whole() == [1, 1, 1, 2]


def test_a_jobs_container_is_removed(rig, sweeper):
    sweeper.start_until("cold [worker-1")
    rig.job_containers(sweeper.id)[0].remove(force=True, v=True)
    assert sweeper.assert_whole() == [1, 1, 1, 2]


def test_a_worker_node_is_killed(rig, sweeper):
    sweeper.start_until("cold [worker-2")
    rig.nodes["worker-2"].kill()
    try:
        assert sweeper.assert_whole()[-1] > 1
    finally:
        rig.nodes["worker-2"].start()


def test_a_node_is_cut_off_and_comes_back(rig, sweeper):
    sweeper.start_until("cold [worker-1")
    with rig.cut_off("worker-1"):
        time.sleep(20)
    sweeper.assert_whole()


def test_the_driver_is_killed(rig, sweeper):
    sweeper.start_until(": ok (1/4")
    eventually(lambda: sweeper.run("show", sweeper.id)["repos"])
    rig.kill("head", "python -m thrice.cluster.head")
    died = finish(sweeper.process)
    assert (died.returncode, f"--resume {sweeper.id}" in died.stderr) == (2, True)
    assert [row["complete"] for row in sweeper.run("list")] == [False]
    before = sweeper.run("show", sweeper.id)["repos"]
    resumed = sweeper.run("sweep", "--resume", sweeper.id)
    sweeper.assert_whole(resumed)
    assert all(record in resumed["repos"] for record in before)


def test_the_submitter_is_gone(sweeper):
    sweeper.start_until("cold [")
    sweeper.process.kill()
    sweeper.process.communicate()
    eventually(lambda: sweeper.run("list")[0]["complete"])
    sweeper.assert_whole(sweeper.run("attach", sweeper.id))


def test_s3_is_down_for_thirty_seconds(rig, sweeper):
    sweeper.start_until("cold [")
    rig.s3.stop()
    try:
        time.sleep(30)
    finally:
        rig.s3.start()
    read_until(sweeper.process, "Keeping results on disk")
    assert sweeper.assert_whole() == [1, 1, 1, 1]


def test_a_detached_sweep_can_be_cancelled_and_resumed(rig, sweeper):
    sweeper.id = sweeper.run("sweep", *sweeper.options, "--detach")["id"]
    assert sweeper.run("cancel", "latest") == {"id": sweeper.id, "cancelled": True}
    assert "was cancelled" in sweeper.run("attach", sweeper.id, code=2)["error"]
    sweeper.assert_whole(sweeper.run("sweep", "--resume", "latest"))


def test_a_wrong_token_is_refused(sweeper):
    assert "refused Ray's token" in sweeper.refused(env={"RAY_AUTH_TOKEN": "wrong"})


def test_a_slot_that_fits_no_node_is_refused(sweeper):
    assert "No node can ever fit slow-0" in sweeper.refused("--memory", "64GiB")


def test_a_full_disk_is_named(sweeper, tmp_path):
    corpus = corpus_of(tmp_path, ["noisy"])
    assert "disk is full" in sweeper.refused("--corpus", corpus, "--store", "/small/store")


def test_another_version_is_refused(rig, sweeper):
    file = "$(python -c 'import thrice.jobs as j; print(j.__path__[0])')/other.py"
    for name, complaint in (
        ("head", "The cluster has thrice"),
        ("worker-1", "Node worker-1: It has"),
    ):
        rig.nodes[name].exec_run(["sh", "-c", f"echo pass > {file}"])
        try:
            assert complaint in sweeper.refused()
        finally:
            rig.nodes[name].exec_run(["sh", "-c", f"rm {file}"])


def test_a_node_without_docker_is_refused(rig, sweeper):
    rig.add_worker("no-docker", socket=None)
    try:
        rig.wait_for((*WORKERS, "no-docker"))
        assert "Node no-docker: The Docker engine" in sweeper.refused()
    finally:
        rig.remove_node("no-docker")
