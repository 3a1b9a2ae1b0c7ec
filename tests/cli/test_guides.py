"""The guides, followed in a shell on real repositories from PyPI. `make test-docs` runs this."""

import os
import re
import tarfile
from pathlib import Path

import pytest

from tests.support.guides import GUIDES, Step, follow, steps_of
from tests.support.machine import THRICE, commit, git, write
from thrice.corpus.files import load_corpus
from thrice.corpus.sources import open_source

# The tests' own environment stands in for this one.
INSTALLING = ("make install\n", ". .venv/bin/activate\n")
# `make test-cluster` has a cluster, and runs these there.
NEEDS_A_CLUSTER = re.compile(r"ray up|ray down|--detach")


@pytest.fixture(scope="module")
def forge(tmp_path_factory):
    """In place of GitHub: a git repository of the release of requests that is on PyPI."""
    folder = tmp_path_factory.mktemp("forge")
    (requests,) = load_corpus("quick").restricted_to(["requests"]).repos
    with open_source(requests, {}) as source, tarfile.open(source.tar) as tar:
        tar.extractall(folder / "requests", filter="data")
    commit(folder / "requests", {})
    git(folder / "requests", "tag", "--no-sign", f"v{requests.pypi.partition('==')[2]}")
    return folder


@pytest.mark.docs
@pytest.mark.parametrize("guide", GUIDES, ids=lambda it: it.stem)
def test_a_guide_gives_what_it_shows(guide, engine, s3, forge, store, tmp_path):
    for bucket in set(re.findall(r"^\$ .* s3://([\w-]+)", guide.read_text(), re.M)):
        s3.client.create_bucket(Bucket=bucket)
    environment = os.environ | {
        "PATH": f"{Path(THRICE).parent}:{os.environ['PATH']}",
        "GIT_CONFIG_COUNT": "1",
        "GIT_CONFIG_KEY_0": f"url.{forge}/.insteadOf",
        "GIT_CONFIG_VALUE_0": "https://github.com/psf/",
    }
    steps = [
        it
        for it in steps_of(guide)
        if it.command not in INSTALLING and not NEEDS_A_CLUSTER.search(it.block)
    ]
    assert any(it.shown for it in steps)
    problems = follow(steps, write(tmp_path / "clone", {}), environment)
    assert not problems, "\n".join(problems)


@pytest.mark.parametrize(
    ("command", "shown", "is_as_shown"),
    [
        ("printf 'a  12\\nb\\nc\\n'", "a 3.5\n...\nc\n", True),
        ("printf 'a\\nb\\n'", "b\na\n", False),
        ("echo 1 fail; false", "2 fail\n", True),
        ("echo 1 fail", "1 fail\n", False),
        ("false", "", False),
    ],
)
def test_another_output_or_exit_code_is_noticed(command, shown, is_as_shown, tmp_path):
    problems = follow([Step("", f"{command}\n", shown)], tmp_path, os.environ)
    assert (not problems) == is_as_shown


def test_a_guides_blocks_are_split_into_commands(tmp_path):
    text = "```sh\na \\\n  b\nc\n```\n```console\n$ d <<'EOF'\n\ne\nEOF\n$ f\ng\n\nh\n```\n"
    steps = steps_of(write(tmp_path, {"guide.md": text}) / "guide.md")
    assert [(it.command, it.shown) for it in steps] == [
        ("a \\\n  b\n", ""),
        ("c\n", ""),
        ("d <<'EOF'\n\ne\nEOF\n", ""),
        ("f\n", "g\n\nh\n"),
    ]
