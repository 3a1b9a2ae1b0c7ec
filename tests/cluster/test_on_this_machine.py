"""Local sweeps that are interrupted, resumed, run side by side, or sent to a bucket."""

import ipaddress
import os
import signal
import time

import psutil
import pytest

from tests.support.corpora import MOODY, by_name, corpus_of, statuses
from tests.support.machine import (
    NOBODY_LISTENS,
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
from thrice.images.base import BaseChoice, base_image

pytestmark = pytest.mark.usefixtures("engine", "store")


def containers(engine, sweep_id):
    wanted = {"label": f"thrice.sweep={sweep_id}"}
    return engine.containers.list(all=True, filters=wanted, ignore_removed=True)


def is_loopback(address):
    parsed = ipaddress.ip_address(address.ip)
    return (getattr(parsed, "ipv4_mapped", None) or parsed).is_loopback


def test_ctrl_c_leaves_nothing_running_and_resume_does_the_rest(engine, tmp_path):
    corpus = corpus_of(tmp_path, ["fine", "hang"])
    options = ("--corpus", corpus, "--subject", MOODY, "--slots", 1, "--memory", "100MiB")
    process = start("sweep", *options, start_new_session=True)
    read_until(process, "hang: cold")
    family = psutil.Process(process.pid).children(recursive=True)
    pids = {process.pid, *(member.pid for member in family)}
    sockets = [found for found in psutil.net_connections() if found.pid in pids]
    assert sockets
    assert all(is_loopback(end) for found in sockets for end in (found.laddr, found.raddr) if end)

    os.killpg(process.pid, signal.SIGINT)
    stopped = finish(process)
    (row,) = thrice_json("list")
    assert (stopped.returncode, row["complete"]) == (130, False)
    assert f"--resume {row['id']}" in stopped.stderr
    assert containers(engine, row["id"]) == []
    assert [p for p in family if p.is_running() and p.status() != psutil.STATUS_ZOMBIE] == []

    refused = thrice("sweep", "--resume", "latest", "--memory", "200MiB")
    assert (refused.returncode, "memory_bytes: 209715200" in refused.stderr) == (2, True)
    before = by_name(thrice_json("show", "latest"))
    resumed = thrice_json("sweep", "--resume", "latest", "--timeout", 0.5, code=1)
    assert (resumed["id"], statuses(resumed)) == (row["id"], {"fine": "ok", "hang": "timeout"})
    assert by_name(resumed)["fine"] == before["fine"]


def test_sigterm_stops_a_sweep_as_ctrl_c_does(engine, tmp_path):
    process = start("sweep", "--corpus", corpus_of(tmp_path, ["hang"]), "--subject", MOODY)
    read_until(process, "hang: cold")
    process.terminate()
    stopped = finish(process)
    (row,) = thrice_json("list")
    assert (stopped.returncode, f"--resume {row['id']}" in stopped.stderr) == (130, True)
    assert containers(engine, row["id"]) == []


def test_a_killed_sweep_takes_its_containers_with_it(engine, tmp_path):
    process = start("sweep", "--corpus", corpus_of(tmp_path, ["hang"]), "--subject", MOODY)
    read_until(process, "hang: cold")
    sweep_id = thrice_json("list")[0]["id"]
    assert len(containers(engine, sweep_id)) == 1
    cleaned = thrice_json("clean", "--unused-for", 0, "--dry-run")
    assert [reason.partition(":")[0] for reason in cleaned["skipped"]] == ["Sources", "Blobs"]
    image = thrice_json("show", sweep_id)["subject"]["image"]
    assert set(engine.images.get(image).tags) - {found["name"] for found in cleaned["removed"]}

    process.kill()
    process.communicate()
    eventually(lambda: not containers(engine, sweep_id))
    assert thrice_json("clean")["skipped"] == []


def test_two_sweeps_share_a_bucket_but_never_a_core(engine, s3, tmp_path):
    corpus, bucket = corpus_of(tmp_path, ["slow-1", "slow-2"]), s3.new_store()
    command = ("sweep", "--corpus", corpus, "--subject", MOODY, "--store", bucket, "--json")
    processes, seen = [start(*command) for _ in range(2)], []
    while all(process.poll() is None for process in processes):
        running = engine.containers.list(filters={"label": "thrice.sweep"}, ignore_removed=True)
        seen.append([it for it in running if it.attrs["State"]["Running"]])
        time.sleep(0.2)
    sweeps = [document(finish(process)) for process in processes]
    for sweep in sweeps:
        assert set(statuses(sweep).values()) == {"ok"}
        assert thrice_json("verify", sweep["id"], "--store", bucket)["problems"] == []
    ids = {sweep["id"] for sweep in sweeps}
    cores = [
        [it.attrs["HostConfig"]["CpusetCpus"] for it in at_once if it.labels["thrice.sweep"] in ids]
        for at_once in seen
    ]
    assert any(cores)
    assert all(len(set(at_once)) == len(at_once) for at_once in cores)


def test_wrong_credentials_are_refused_before_any_job(s3, tmp_path):
    options = ("--corpus", corpus_of(tmp_path, ["fine"]), "--subject", MOODY)
    done = thrice("sweep", *options, "--store", s3.new_store(), env={"AWS_SECRET_ACCESS_KEY": "no"})
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "refused the credentials" in done.stderr


def test_stdout_is_an_output_and_a_tool_can_report_its_own_heap(tmp_path):
    subject = """\
        name = "shell"
        [index]
        command = ["sh", "-c", "case {name} in flood) yes;; fine) echo {}; echo heap=7 >&2; esac"]
        outputs = ["{stdout}"]
        max_output = "1MiB"
        [facts]
        file = "{stdout}"
        [heap]
        probe = "reported"
        peak = 'heap=(\\d+)'
        unit = "MiB"
    """
    write(
        tmp_path,
        {"shell.toml": subject, "thrice.toml": 'subject = "shell.toml"\ncorpus = "corpus.toml"'},
    )
    corpus_of(tmp_path, ["fine", "flood", "quiet", "unwanted"])
    write(
        tmp_path / "content", {"docker.py": "raise SystemExit('a module of the user was imported')"}
    )
    sweep = thrice_json(
        "sweep", cwd=tmp_path / "content", env={"THRICE_REPOS": "fine, flood,quiet"}, code=1
    )
    assert statuses(sweep) == {"fine": "ok", "flood": "no_output", "quiet": "no_output"}
    fine = by_name(sweep)["fine"]
    assert (fine["facts"], fine["runs"][0]["peak_heap_bytes"], fine["runs"][0]["allocations"]) == (
        1,
        7 << 20,
        None,
    )


def test_a_project_from_git_is_installed_into_an_image_of_its_choice(engine, tmp_path):
    project = '[project]\nname = "own-tool"\nversion = "1"\nscripts.own = "own:main"\n'
    commit(tmp_path / "own", {"pyproject.toml": project, "own.py": "def main(): print('{}')"})
    image = base_image(engine, BaseChoice(registry=NOBODY_LISTENS), print).tags[0]
    subject = f'name = "own"\ngit = "own"\npip = ["{{subject}}"]\nimage = "{image}"\n'
    subject += '[index]\ncommand = ["own"]\noutputs = ["{stdout}"]\n'
    options = ("--subject", f"{write(tmp_path, {'s.toml': subject})}/s.toml@HEAD", "--no-probe")
    sweep = thrice_json("sweep", "--corpus", corpus_of(tmp_path, ["fine"]), *options)
    assert (sweep["subject"]["packages"], sweep["shape"]["heap_probe"]) == (["own-tool==1"], "none")
    assert [run["peak_heap_bytes"] for run in sweep["repos"][0]["runs"]] == [None] * 3


def test_doctor_passes_here_and_says_how_to_mend_a_bad_store(tmp_path):
    report = thrice_json("doctor", "--store", write(tmp_path, {"file": ""}) / "file", code=1)
    failed = {
        check["name"]: check["fix"] for check in report["checks"] if check["status"] == "failed"
    }
    assert failed == {"store": "Fix that, or choose another with --store."}
    assert {"docker", "cgroups", "ray", "disk"} <= {check["name"] for check in report["checks"]}
