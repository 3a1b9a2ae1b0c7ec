"""What `thrice cluster` and a cluster file as an address do before any machine is involved."""

import shlex
import subprocess

import pytest
import yaml

from tests.support.corpora import corpus_of
from tests.support.inside import thrice_inside
from tests.support.machine import ROOT, write
from tests.support.requests import request_for
from thrice.checks.three_runs import ThreeRuns
from thrice.cluster.launch import aws
from thrice.cluster.launch.file import Settings, Workers
from thrice.cluster.options import Options
from thrice.cluster.ray import upload
from thrice.cluster.ray.autoscaler import last_error
from thrice.cluster.sweep.events import ignore
from thrice.cluster.sweep.session import open_session
from thrice.results.support.text import GIB

STACK = aws.Stack(
    name="thrice",
    region="us-east-1",
    bucket="thrice-bucket-example",
    repository="registry.example/thrice-node",
    head_profile="arn:aws:iam::123456789012:instance-profile/thrice-head",
    worker_profile="arn:aws:iam::123456789012:instance-profile/thrice-worker",
    security_group="sg-00000000000000000",
    first_subnet="subnet-00000000000000001",
    second_subnet="subnet-00000000000000002",
    machine_image="ami-00000000000000000",
)


def on_aws(digest="0", **environment):
    return aws.cluster_file(
        STACK,
        f"{STACK.repository}@sha256:{digest * 64}",
        aws.Instances(head_type="m7a.large", worker_type="m7a.2xlarge", spot=False, disk_gib=100),
        Workers(count=4, cores=8, memory_bytes=32 * GIB),
        Settings(idle_minutes=5, environment=environment),
    )


def test_the_example_file_is_what_the_command_writes():
    assert yaml.safe_load((ROOT / "ray-cluster.yaml").read_text()) == on_aws()


def test_a_new_image_or_variable_has_ray_set_every_node_up_again():
    files = (on_aws(), on_aws(digest="1"), on_aws(A="b"))
    for key in ("initialization_commands", "worker_setup_commands"):
        assert len({repr(it[key]) for it in files}) == len(files)


def test_the_commands_that_prepare_an_instance_are_valid_and_text_stays_text():
    text = "it's $(text); `only`"
    file = on_aws(OWN=text)
    subprocess.run(["bash", "-n", "-c", "\n".join(file["initialization_commands"])], check=True)
    assert f"OWN={text}" in shlex.split(" ".join(file["docker"]["run_options"]))


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        (("--store", "sweeps"), "or an absolute path on the head"),
        (("--name", "a; b"), "--name 'a; b' should be a letter"),
        (("--workers", ","), "--workers names no machine"),
        (("--env", "A B=c"), "should be NAME=VALUE"),
        (("--env", "A=b\nc"), "should be NAME=VALUE, on one line"),
        (("--out", "cluster.json"), "should end in .yaml"),
        (("--out", "mine.yaml"), "mine.yaml exists, and thrice did not"),
        (("--out", "secrets.yaml"), "secrets.env exists, and thrice did not"),
        (("--key", "absent"), "absent is not a file"),
    ],
)
def test_bad_input_is_refused_before_any_login(tmp_path, monkeypatch, flags, complaint):
    monkeypatch.chdir(write(tmp_path, {"key": "", "mine.yaml": "a: b", "secrets.env": "A=b"}))
    monkeypatch.setenv("PATH", "")
    hosts = ("--head", "a.invalid", "--workers", "b.invalid", "--key", "key")
    done = thrice_inside("cluster", "ssh", *hosts, "--repository=r", "--store=/s", *flags)
    assert (done.returncode, complaint in done.stderr) == (2, True), done.stderr


@pytest.mark.parametrize(
    ("name", "complaint"),
    [
        ("absent.yaml", "absent.yaml cannot be read"),
        ("empty.yaml", "empty.yaml is not a cluster file"),
        ("broken.yaml", "broken.yaml is not a cluster file"),
    ],
)
def test_an_address_that_is_no_cluster_file_is_refused(tmp_path, name, complaint):
    write(tmp_path, {"empty.yaml": "", "broken.yaml": "a: ["})
    done = thrice_inside("attach", "--address", tmp_path / name)
    assert (done.returncode, complaint in done.stderr) == (2, True), done.stderr


def log(*entries):
    return "".join(
        f"2026-01-05 10:00:{second:02},000\t{level} updater.py:1 -- {text}\n"
        for second, level, text in entries
    )


BOOTING = (1, "INFO", "SSH still not available \x1b[2m(SSH command failed.)\x1b[22m, retrying in 5")
PULL = (3, "VVINFO", "Full command is `ssh docker pull`\npull access denied\r")
FAILED = (4, "ERR", "New status: \x1b[1mupdate-failed\x1b[22m")
TRACEBACK = (4, "ERR", "Full traceback: Traceback\nClickException: SSH command failed.")
NOT_PULLED = "A worker could not be set up: pull access denied"


@pytest.mark.parametrize(
    ("entries", "expected"),
    [
        ([], None),
        ([BOOTING], "SSH to a worker failed: ssh: Connection refused"),
        ([BOOTING, (2, "INFO", "NodeUpdater: i-1: Got remote shell")], None),
        ([BOOTING, PULL, FAILED, TRACEBACK], NOT_PULLED),
        ([PULL, FAILED, TRACEBACK, (5, "INFO", "NodeUpdater: i-1: Got remote shell")], NOT_PULLED),
        ([PULL, FAILED, (5, "INFO", "New status: up-to-date")], None),
        ([(1, "ERROR", "no\nTraceback\n  File\nClientError: denied")], "ClientError: denied"),
    ],
)
def test_the_autoscalers_last_error_is_the_one_that_still_stands(tmp_path, entries, expected):
    said = "ssh: Connection refused\nShared connection to 10.0.0.1 closed.\n"
    write(tmp_path, {"monitor.out": log(*entries), "monitor.err": said})
    assert last_error(tmp_path) == expected


def test_the_pieces_of_sources_are_the_same_in_the_next_sweep(tmp_path, monkeypatch):
    monkeypatch.setattr(upload, "PIECE", 300)
    options = Options(corpus=str(corpus_of(tmp_path, ["one"])))
    with open_session(options, ignore) as session:
        groups = session.groups(ThreeRuns())

    def pieces(sweep_id):
        request = request_for(options, ThreeRuns(), groups, sweep_id)
        sent = upload.runtime_env(upload.pack(request, write(tmp_path / sweep_id, {})))
        return [folder.rpartition("/")[2] for folder in sent["py_modules"]]

    first, second = pieces("first"), pieces("second")
    assert (first[0] == second[0], first[-1] == second[-1]) == (True, False)
