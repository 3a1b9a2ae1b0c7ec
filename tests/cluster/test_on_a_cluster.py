"""A cluster from Ray's own launcher: its autoscaler, each command, and everything that can die.

The tests follow one cluster from its launch to its end, so their order matters.
"""

import json
import random
import re
import shutil
import time

import psutil
import pytest

from tests.support.corpora import FILES, MOODY, by_name, corpus_of, hashes, statuses
from tests.support.expectations import cluster, row, service
from tests.support.machine import (
    ROOT,
    commit,
    document,
    eventually,
    finish,
    read_until,
    start,
    thrice,
    thrice_json,
    write,
)
from tests.support.rig import ENGINES, NODE, WORKERS, Rig
from thrice.results.support.text import MIB

pytestmark = pytest.mark.cluster

NAMES = [f"slow-{number}" for number in range(4)]


@pytest.fixture(scope="module")
def rig(engine, weed, tmp_path_factory):
    with Rig(engine, weed, tmp_path_factory.mktemp("rig")) as started:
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
        eventually(lambda: not any(self.rig.job_containers(it, self.id) for it in WORKERS))
        return sorted(repo["attempts"] for repo in stored["repos"])

    def checkups(self, code):
        return {it["name"]: it for it in self.run("doctor", code=code)["checks"]}


@pytest.fixture
def sweeper(rig, tmp_path):
    rig.keep_both_workers()
    return Sweeper(rig, tmp_path)


def test_the_autoscaler_carries_a_sweep_from_no_workers_to_none(rig, tmp_path):
    laptop = thrice_json("sweep")
    assert rig.workers() == ()
    # With no --store, the head uses that of the cluster file.
    process = start("sweep", "--json", env=rig.env | {"THRICE_STORE": ""})
    for line in process.stderr:
        assert "last error" not in line, line
        if running := re.search(r"cold \[(\S+)", line):
            break
    assert running, line
    rig.hosts.containers[running[1]].kill()
    try:
        sweep = document(finish(process))
    finally:
        rig.hosts.containers[running[1]].start()
    assert (set(statuses(sweep).values()), hashes(sweep)) == ({"ok"}, hashes(laptop))
    retried = {repo["node"]["name"] for repo in sweep["repos"] if repo["attempts"] > 1}
    assert retried == set(WORKERS) - {running[1]}

    stored = rig.s3.environment | {"THRICE_STORE": rig.store}
    verified = thrice_json("verify", sweep["id"], env=stored)
    assert (verified["complete"], verified["records"], verified["problems"]) == (True, 6, [])
    thrice_json("archive", sweep["id"], tmp_path / "kept", env=stored)
    assert hashes(thrice_json("show", sweep["id"], "--store", tmp_path / "kept")) == hashes(laptop)

    rig.set_idle_minutes(0.05)
    eventually(lambda: rig.workers() == (), 300, pause=1)
    rig.set_idle_minutes(60)
    rig.hosts.wait_for(running[1])


def test_a_waiting_sweep_and_doctor_say_why_no_worker_joins(rig, tmp_path):
    sweeper, refusal = Sweeper(rig, tmp_path), "Permission denied (publickey"
    for name in WORKERS:
        rig.hosts.run(name, "mv", "/home/team/.ssh", "/home/team/away")
    try:
        sweeper.start_until(refusal)
        rig.on_node("head", "mv", "/usr/bin/ssh", "/usr/bin/away")
        try:
            read_until(sweeper.process, "No such file or directory: 'ssh'")
            found = sweeper.checkups(code=1)
        finally:
            rig.on_node("head", "mv", "/usr/bin/away", "/usr/bin/ssh")
    finally:
        for name in WORKERS:
            rig.hosts.run(name, "mv", "/home/team/away", "/home/team/.ssh")
    failed = {name: it["detail"] for name, it in found.items() if it["status"] == "failed"}
    # A worker whose start was under way when its key went can still have joined.
    failed["workers"] = re.sub("^(0 workers|1 worker) ", "Too few ", failed["workers"])
    assert failed == {
        "head": "Its image has no ssh, so it can set up no worker.",
        "workers": "Too few joined, of up to 2. The autoscaler's last error: "
        "SSH to a worker failed: [Errno 2] No such file or directory: 'ssh'",
    }
    sweeper.assert_whole()


def test_doctor_passes_a_sound_cluster(sweeper):
    found = sweeper.checkups(code=0)
    assert [found[name]["status"] for name in ("cluster", "head", "head's store")] == ["ok"] * 3
    assert found["workers"]["detail"].startswith("2 workers joined;")


def test_only_the_head_has_credentials_and_no_node_has_a_route_out(rig, sweeper):
    secret = rig.s3.environment["AWS_SECRET_ACCESS_KEY"]
    look = "env; cat /root/.aws/* /root/ray_bootstrap_* 2>/dev/null; true"
    assert [secret in rig.on_node(it, "sh", "-c", look) for it in ENGINES] == [True, False, False]
    for name in ENGINES:
        assert len(rig.on_node(name, "cat", "/proc/net/route").splitlines()) == 2


@pytest.mark.thorough
def test_one_image_runs_in_both_kinds_of_image_store(sweeper):
    sweep = sweeper.run("sweep", *sweeper.options)
    assert set(statuses(sweep).values()) == {"ok"}
    same_id = {
        (it["node"]["name"], it["build"] == sweep["subject"]["image"]) for it in sweep["repos"]
    }
    assert same_id == {("worker-1", True), ("worker-2", False)}


@pytest.mark.thorough
def test_sources_larger_than_a_request_arrive(sweeper, tmp_path):
    corpus = corpus_of(tmp_path / "large", ["fine-1", "fine-2"])
    write(tmp_path / "large/content", {"noise": random.Random(0).randbytes(105 * MIB)})
    sweep = sweeper.run("sweep", "--corpus", corpus, "--subject", MOODY)
    assert [(it["status"], it["facts"]) for it in sweep["repos"]] == [("ok", 2 * len(FILES))] * 2


TOOL = """\
name = "tool"
files = ["facts"]
[index]
command = ["cat", "{subject}/facts"]
outputs = ["{stdout}"]
[facts]
file = "{stdout}"
"""
QUESTIONS = """
[architecture]
command = ["cat", "{repo}/answer.json"]
named = { key = "found", label = "name", order = "tiers" }

[coverage]
command = ["python3", "-S", "{subject}/caller.py", "{cluster}"]
services = { classes = { linked = "connected" } }
unresolved = { service = "name", within = "unresolved" }

[coverage.cluster]
file = "cluster.json"
header = "["
service = '{"name": {name}, "path": {path}, "hosts": {hosts}}'
separator = ","
footer = "]"

[offer]
mcp = ["true"]
used_when = ["moody"]
agents.claude.mcp = ".mcp.json"
"""
AGENT = """
name = "sure"
reads = "claude"
command = ["sh", "-c", '''echo '{"said": "FILES: a.py", "turns": 1, "usd": 0.25}' ''', "{prompt}"]
estimate = 0.5
transcript = { said.value = "said", turns.value = "turns", cost.value = "usd" }
"""
PROJECT = {
    "corpus.toml": "".join(f'[[repo]]\nname = "{it}"\npath = "web"\n' for it in ("web", "api")),
    "web/a.py": "import b\nb.often()\n",
    "web/b.py": "def often(): ...\n",
    "web/calls.txt": "",
    "web/answer.json": json.dumps(
        {"found": [{"name": "mvc", "tiers": ["controller", "view", "service", "model"]}]}
    ),
    "rows.toml": row("web"),
    "clusters.toml": cluster("pair", service("web", "isolated"), service("api", "isolated")),
    "contracts.toml": '[[case]]\nname = "runs"\nstep = [{ run = ["true"] }]\n',
    "questions.toml": '[[question]]\nname = "callers"\nrepo = "web"\nask = "Who calls often?"\n'
    'key = ["a.py"]\nmethod = "by construction"\n',
    "agent.toml": AGENT,
    "asked.toml": MOODY.read_text().replace('"moody.py"]', '"moody.py", "caller.py"]', 1)
    + QUESTIONS,
    **{name: MOODY.with_name(name).read_text() for name in ("moody.py", "caller.py")},
}
OWN_FILES = {
    "ratchet": (),
    "arch": ("--expectations", "rows.toml"),
    "coverage": ("--clusters", "clusters.toml"),
    "contracts": ("--contracts", "contracts.toml"),
}


@pytest.fixture
def project(sweeper, tmp_path, monkeypatch):
    """Runs a command in a folder that has all of its files, and requires that it was submitted."""
    monkeypatch.chdir(write(tmp_path / "project", PROJECT))

    def run(*arguments, code=0):
        done = thrice(*arguments, "--json", env=sweeper.env | {"THRICE_CORPUS": "corpus.toml"})
        found = document(done, code)
        assert re.search(r"Submitted sweep .*\[worker-\d", done.stderr, re.S), done.stderr
        return found

    return run


@pytest.mark.thorough
def test_diff_ab_and_bisect_find_a_lost_fact(project, tmp_path):
    history = (["route", "symbol"], ["symbol"], ["symbol", "symbol"])
    facts = ("".join(json.dumps({"kind": it}) + "\n" for it in kinds) for kinds in history)
    commits = [commit(tmp_path / "tool", {"tool.toml": TOOL, "facts": it}) for it in facts]
    subject = tmp_path / "tool/tool.toml"
    report = project("ab", f"{subject}@{commits[0]}", subject, "--rounds", 2, code=1)
    assert [group["kind"] for group in report["comparison"]["groups"]] == ["route", "symbol"]
    compared = project("diff", f"{subject}@{commits[0]}", subject, code=1)
    assert [(it["removed"], it["added"]) for it in compared["repos"]] == [(1, 1)] * 2
    found = project("bisect", "--subject", subject, "--good", commits[0], "--loses", "route")
    assert found["first_bad"] == commits[1]


@pytest.mark.thorough
def test_shrink_brings_back_the_files_that_matter(project, tmp_path):
    options = ("--corpus", corpus_of(tmp_path / "drifts", ["needs-two"]), "--subject", MOODY)
    project("shrink", *options, "--out", tmp_path / "out")
    written = {path.name: path.read_text() for path in (tmp_path / "out").iterdir()}
    assert written == {name: FILES[name] for name in ("c.txt", "k.txt")}


@pytest.mark.parametrize("check", OWN_FILES)
@pytest.mark.thorough
def test_a_check_passes(project, check):
    assert set(project(check, "--subject", "asked.toml", *OWN_FILES[check])["verdicts"]) == {"pass"}


@pytest.mark.thorough
def test_tokens_builds_its_image_on_a_head_that_keeps_no_logs(project):
    sweep = project(
        "tokens", "--subject", MOODY.with_name("capped.toml"), "--no-probe", "--repos=web"
    )
    scores = by_name(sweep)["web"]["scores"]
    assert [(it["symbol"], it["completeness"]) for it in scores] == [("often", "complete")]


def test_variance_runs_a_trial(project):
    study = ("--agent", "agent.toml", "--questions", "questions.toml", "--arms", "none")
    allowed = ("--trials", 1, "--network", "none", "--budget", 1)
    sweep = project("variance", "--subject", "asked.toml", *study, *allowed)
    assert [(arm["arm"], arm["f1"]) for arm in sweep["variance"]["arms"]] == [("none", 1)]


def test_a_release_goes_into_s3(project, sweeper):
    files = [word for flags in OWN_FILES.values() for word in flags]
    release = project("release", "--subject", "asked.toml", *files, "--gap", 0, code=2)
    assert {it["name"]: it["verdict"] for it in release["steps"]} == {
        **dict.fromkeys(("first_sweep", "second_sweep", "drift", *OWN_FILES), "pass"),
        "ceilings": "not_graded",  # a first release has none, hence its exit code
        "comparison": "not_applicable",
    }
    bucket, _, key = release["report"].removeprefix("s3://").partition("/")
    page = sweeper.rig.s3.client.get_object(Bucket=bucket, Key=key)["Body"].read().decode()
    assert (release["complete"], release["id"] in page) == (True, True)


@pytest.mark.thorough
def test_a_worker_process_is_killed(rig, sweeper):
    sweeper.start_until("cold [worker-2")
    rig.kill("worker-2", "ray::thrice")
    assert sweeper.assert_whole() == [1, 1, 1, 2]


@pytest.mark.thorough
def test_a_jobs_container_is_removed(rig, sweeper):
    sweeper.start_until("cold [worker-1")
    rig.remove_job_container("worker-1")
    assert sweeper.assert_whole() == [1, 1, 1, 2]


@pytest.mark.thorough
def test_a_node_is_cut_off_and_comes_back(rig, sweeper):
    sweeper.start_until("cold [worker-1")
    with rig.hosts.cut_off("worker-1"):
        time.sleep(20)
    sweeper.assert_whole()


@pytest.mark.thorough
def test_the_driver_is_killed(rig, sweeper):
    sweeper.start_until(": ok (1/4")
    eventually(lambda: sweeper.run("show", sweeper.id)["repos"])
    rig.kill("head", "python -m thrice.cluster.ray.head")
    died = finish(sweeper.process)
    assert (died.returncode, f"--resume {sweeper.id}" in died.stderr) == (2, True)
    assert [row["complete"] for row in sweeper.run("list")] == [False]
    before = sweeper.run("show", sweeper.id)["repos"]
    resumed = sweeper.run("sweep", "--resume", sweeper.id)
    sweeper.assert_whole(resumed)
    assert all(record in resumed["repos"] for record in before)


@pytest.mark.thorough
def test_the_submitter_is_gone_and_its_tunnel_with_it(sweeper):
    sweeper.start_until("cold [")
    (tunnel,) = psutil.Process(sweeper.process.pid).children()
    sweeper.process.kill()
    sweeper.process.communicate()
    eventually(lambda: sweeper.run("list")[0]["complete"])
    sweeper.assert_whole(sweeper.run("attach", sweeper.id))
    assert not tunnel.is_running() or tunnel.status() == psutil.STATUS_ZOMBIE


def test_the_tunnel_breaks_and_s3_is_down_for_thirty_seconds(rig, sweeper):
    sweeper.start_until("cold [")
    rig.s3.stop()
    try:
        (tunnel,) = psutil.Process(sweeper.process.pid).children()
        tunnel.kill()
        time.sleep(30)
    finally:
        rig.s3.start()
    read_until(sweeper.process, "Keeping results on disk")
    assert sweeper.assert_whole() == [1, 1, 1, 1]


@pytest.mark.thorough
def test_a_detached_sweep_can_be_cancelled_and_resumed(rig, sweeper):
    sweeper.id = sweeper.run("sweep", *sweeper.options, "--detach")["id"]
    assert sweeper.run("cancel", "latest") == {"id": sweeper.id, "cancelled": True}
    assert "was cancelled" in sweeper.run("attach", sweeper.id, code=2)["error"]
    sweeper.assert_whole(sweeper.run("sweep", "--resume", "latest"))


def test_a_wrong_token_is_refused_at_the_dashboards_own_address(rig, sweeper):
    wrong = {"THRICE_ADDRESS": rig.dashboard(), "RAY_AUTH_TOKEN": "wrong"}
    assert "refused Ray's token" in sweeper.refused(env=wrong)


def test_a_slot_that_fits_no_node_is_refused(sweeper):
    assert "No node can ever fit slow-0" in sweeper.refused("--cpus", 2)


def test_a_full_disk_is_named(rig, sweeper, tmp_path):
    rig.mount_small_disk("/small")
    corpus = corpus_of(tmp_path, ["noisy"])
    assert "disk is full" in sweeper.refused("--corpus", corpus, "--store", "/small/store")


@pytest.mark.thorough
def test_another_version_is_refused(rig, sweeper):
    file = "$(python -c 'import thrice.jobs as j; print(j.__path__[0])')/other.py"
    for name, complaint in (
        ("head", "The cluster has thrice"),
        ("worker-1", "Node worker-1: It has"),
    ):
        rig.on_node(name, "sh", "-c", f"echo pass > {file}")
        try:
            assert complaint in sweeper.refused()
        finally:
            rig.on_node(name, "sh", "-c", f"rm {file}")


@pytest.mark.thorough
def test_a_node_without_docker_is_refused(rig, sweeper):
    with rig.node_without_docker("no-docker"):
        assert "Node no-docker: The Docker engine" in sweeper.refused()


def test_machines_that_cannot_serve_are_named_before_anything_is_built(rig, tmp_path):
    def refusal(*more):
        arguments = ("cluster", "ssh", *rig.machines, "--out", tmp_path / "c.yaml", *more)
        return thrice_json(*arguments, code=2)["error"]

    assert "Permission denied" in refusal("--user", "nobody")
    assert "are one machine" in refusal("--workers", rig.hosts.ips["head"])
    assert not list(tmp_path.iterdir())


@pytest.mark.thorough
def test_a_second_launch_puts_every_node_on_the_new_image_and_down_ends_them(rig, tmp_path):
    source = write(tmp_path / "source", {})
    allowed = re.findall(r"(?m)^!(.*)", (ROOT / ".dockerignore").read_text())
    for name in (*allowed, ".dockerignore", "Dockerfile"):
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, source / name)
    write(source, {"Dockerfile": (ROOT / "Dockerfile").read_text() + "ENV SECOND=yes\n"})
    text = "it's $(text) `only`: {a} ~/b #c"
    rig.launch("--source", source, "--env", f"OWN={text}")
    rig.keep_both_workers()
    seen = [rig.on_node(name, "printenv", "SECOND", "OWN") for name in ENGINES]
    assert seen == [f"yes\n{text}\n"] * 3
    rig.ray("down", "--yes", rig.file)
    running = ("docker", "ps", "--quiet", f"--filter=name={NODE}")
    assert [rig.hosts.run(name, *running) for name in ENGINES] == [""] * 3
