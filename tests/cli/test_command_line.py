import os
import re
import shlex
import subprocess
import sys
import zipfile
from itertools import takewhile

import click
import pytest

from tests.support.inside import thrice_inside
from tests.support.machine import NOBODY_LISTENS, ROOT, THRICE, thrice, thrice_json, write
from tests.support.manual import PAGES
from tests.support.sweeps import job, stored
from thrice.cli.main import thrice as group
from thrice.cli.progress import Tracker
from thrice.cli.settings import resolve
from thrice.cluster.sweep.events import Planned
from thrice.corpus.files import load_corpus
from thrice.results.records.ceilings import read_ceilings
from thrice.results.records.job import Status


def test_a_flag_comes_before_the_nearest_settings_file(tmp_path, monkeypatch):
    settings = 'memory = "1GiB"\ncpus = 2\nstore = "results"\n[mirrors]\n"https://a/" = "m"\n'
    monkeypatch.chdir(write(tmp_path, {"thrice.toml": settings, "deep/x": ""}) / "deep")
    options = resolve({"cpus": "3", "repos": "a, b,a", "mirror": ("https://b/=/n",), "slots": None})
    assert (options.memory, options.cpus, options.repos) == (1 << 30, 3, ("a", "b"))
    assert options.store == str(tmp_path / "results")
    assert options.mirrors == {"https://a/": str(tmp_path / "m"), "https://b/": "/n"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("sweep --memory lots", '--memory: "lots" is not a size'),
        ("sweep --cpus 0", "--cpus: should be greater than 0"),
        ("sweep --repos reqests", 'Did you mean "requests"?'),
        ("sweep --subject enloa", 'Did you mean "enola"?'),
        ("sweep --sandbox process --cpus 4096", "No node can ever fit"),
        ("ratchet --language pyton", 'Did you mean "python"?'),
        ("arch --repos lobster", 'There is no row "lobster". Did you mean "lobsters"?'),
        ("arch --corpus quick --repos elk", 'needs a repository "elk", which the corpus quick'),
        ("coverage --repos petclinik", 'Did you mean "petclinic"?'),
        ("coverage --pin", "--pin needs --clusters FILE"),
        ("sweep --detach", "--detach needs --address"),
        (f"attach --address {NOBODY_LISTENS}", "No Ray dashboard answers"),
        ("show latest", "holds no sweep"),
        ("list --store gs://bucket", "neither a folder nor s3://"),
    ],
)
def test_bad_usage_exits_2_and_names_the_cause(store, arguments, message):
    assert message in thrice_json(*arguments.split(), code=2)["error"]


def test_docker_is_not_given_up_when_it_was_asked_for(store, tmp_path):
    done = thrice("sweep", "--sandbox", "docker", env={"DOCKER_HOST": f"unix://{tmp_path}/none"})
    assert (done.returncode, "did not answer" in done.stderr) == (2, True)


def test_a_terminal_that_is_not_utf8_still_gets_its_report(store):
    stored(store, job(store, "café", status=Status.CRASHED))
    done = thrice("show", env={"PYTHONIOENCODING": "ascii"})
    assert (done.returncode, "caf\\xe9: on purpose" in done.stdout) == (0, True)


@pytest.mark.parametrize("form", [(), ("--json",), ("--markdown",)])
def test_a_reader_that_has_left_does_not_turn_a_pass_into_a_failure(store, form):
    stored(store, job(store, "a"))
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        command = [THRICE, "compare", "latest", "latest", *form]
        done = subprocess.run(command, stdout=pipe, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_a_heap_that_the_probe_cannot_see_is_not_pinned(store, tmp_path):
    stored(store, job(store, "seen"), job(store, "unseen", heaps=(33_000,) * 3))
    assert thrice_inside("ceilings", "pin", "latest", "--file", tmp_path / "c.toml").returncode == 0
    (section,) = read_ceilings(tmp_path / "c.toml").shape
    assert list(section.repos["unseen"].limits) == ["peak_rss_bytes"]
    assert "peak_heap_bytes" in section.repos["seen"].limits


def test_the_time_left_follows_the_pace_so_far():
    weights = {"a": 10, "b": 10, "c": 10, "d": 30}
    tracker = Tracker(
        Planned(plans=(), store="", weights=weights, weights_are_seconds=False, slots=2)
    )
    assert tracker.seconds_left(0) is None
    tracker.done["d"] = 60
    assert tracker.seconds_left(0) == 30


def test_every_documented_command_line_parses():
    sources = [*PAGES, *(ROOT / "cli").rglob("*.py")]
    lines = [
        line
        for path in sources
        for line in re.findall(
            r"^[ $]*thrice (\w.*)$", re.sub(r"\\+\n", "", path.read_text()), re.M
        )
    ]
    commands = [shlex.split(it, comments=True) for it in lines if it.split()[0] in group.commands]
    assert {words[0] for words in commands} == set(group.commands)
    for words in commands:
        command = group
        while isinstance(command, click.Group):
            command = command.commands[words.pop(0)]
        command.make_context("thrice", list(takewhile(lambda it: it[0] not in ">|", words)))


def test_the_manual_has_every_status():
    page = (ROOT / "docs/reference/sweeps.md").read_text()
    assert [status for status in Status if f"`{status}`" not in page] == []


def test_the_manuals_corpus_files_load(tmp_path):
    examples = re.findall(
        r"```toml\n(.*?)```", (ROOT / "docs/reference/corpus.md").read_text(), re.S
    )
    loaded = (load_corpus(write(tmp_path, {"c.toml": it}) / "c.toml") for it in examples)
    assert [len(corpus.repos) for corpus in loaded] == [3, 1]


def test_the_wheel_has_every_source_file_and_only_under_thrice(tmp_path):
    packages = ("checks", "cli", "cluster", "corpus", "extractor", "images", "jobs", "results")
    listed = subprocess.check_output(["git", "ls-files", *packages], cwd=ROOT, text=True).split()
    others = ("pyproject.toml", "setup.py", "README.md", "LICENSE")
    source = write(
        tmp_path / "source", {name: (ROOT / name).read_bytes() for name in (*listed, *others)}
    )
    subprocess.run(
        [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", tmp_path, source],
        check=True,
    )
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        packed = {name for name in wheel.namelist() if ".dist-info/" not in name}
    listed.append("extractor/native/core.abi3.so")
    assert packed == {f"thrice/{name}" for name in listed if "/published/" not in name}
