"""With no Docker to be had, nothing runs on the host unless the user says so."""

import os

import pytest

from tests.support.corpora import MOODY, corpus_of
from tests.support.machine import document, thrice, write
from thrice.checks.contracts import ContractsCheck
from thrice.cluster import commands
from thrice.cluster.options import Options
from thrice.cluster.ray import executors
from thrice.cluster.sweep import isolation
from thrice.images.engine import NoEngineError
from thrice.results.errors import ThriceError


@pytest.mark.parametrize("subject", [MOODY, "graph"])
def test_an_engine_that_is_configured_and_down_stops_the_run(tmp_path, store, subject):
    options = ("--subject", subject, "--corpus", corpus_of(tmp_path, ["fine"]))
    done = thrice("sweep", *options, env={"DOCKER_HOST": f"unix://{tmp_path}/dead.sock"})
    assert (done.returncode, "--sandbox process" in done.stderr, store.sweep_ids()) == (2, True, [])


class AdmittedError(Exception):
    pass


@pytest.fixture
def without_docker(tmp_path, monkeypatch, store):
    """Runs a sweep as far as its start, on a machine that has never had an engine."""

    def connect():
        raise NoEngineError("The Docker engine did not answer.")

    def drive(_, machine, __):
        raise AdmittedError(machine.engine)

    monkeypatch.setattr(executors, "connect", connect)
    monkeypatch.setattr("thrice.cluster.sweep.session.drive", drive)
    monkeypatch.setattr(isolation, "DEFAULT_UNIX_SOCKET", f"http+unix://{tmp_path}/none.sock")
    monkeypatch.setenv("DOCKER_CONFIG", str(write(tmp_path / "docker", {"config.json": "{}"})))
    for name in ("DOCKER_HOST", "DOCKER_CONTEXT"):
        monkeypatch.delenv(name, raising=False)
    corpus = str(corpus_of(tmp_path, ["fine"]))
    return lambda subject, check=None: commands.sweep(
        Options(subject=str(subject), corpus=corpus), check=check
    )


def test_with_no_docker_only_the_shipped_graph_goes_on(without_docker, tmp_path):
    with pytest.raises(AdmittedError, match="None"):
        without_docker("graph")
    namesake = MOODY.read_text().replace('"moody"', '"graph"')
    folder = write(tmp_path / "own", {"graph.toml": namesake, "moody.py": ""})
    for arguments in (
        ["ctags"],
        [folder / "graph.toml"],
        ["graph", ContractsCheck()],
    ):
        with pytest.raises(ThriceError, match="--sandbox process"):
            without_docker(*arguments)


def test_a_context_is_a_configured_docker(without_docker):
    with open(f"{os.environ['DOCKER_CONFIG']}/config.json", "w") as config:
        config.write('{"currentContext": "colima"}')
    with pytest.raises(ThriceError, match="--sandbox process"):
        without_docker("graph")


def test_the_doctor_fails_an_engine_that_is_configured_and_down(tmp_path, store):
    done = thrice("doctor", "--json", env={"DOCKER_HOST": f"unix://{tmp_path}/dead.sock"})
    found = {it["name"]: it["status"] for it in document(done, 1)["checks"]}
    assert found["docker"] == "failed"
