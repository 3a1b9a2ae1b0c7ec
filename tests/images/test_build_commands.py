"""`build` commands get the machine's index settings, and cargo's earlier work."""

import json
import secrets
import shutil
import subprocess
import tomllib

import pytest

from tests.support.index import private_index
from tests.support.machine import NOBODY_LISTENS, commit, git, lacking, write
from tests.support.subjects import recipe_of
from thrice.images.base import BaseChoice
from thrice.images.engine import output_of
from thrice.images.in_docker import build_in_docker
from thrice.images.on_host import build_on_host
from thrice.images.recipe import BuildError
from thrice.results.support.indexes import CARGO_CONFIG, IndexSettings

INDEX = '[index]\ncommand = ["true"]\noutputs = ["{stdout}"]\n[heap]\nprobe = "none"\n'


@pytest.fixture
def index(tmp_path, monkeypatch):
    with private_index(tmp_path, monkeypatch) as index:
        index.wheel("inhouse", "4.2")
        yield index


def built(engine, folder, command):
    commands = json.dumps([f"{command} # {secrets.token_hex(4)}"])
    write(folder, {"subject.toml": f'name = "tool"\nbuild = {commands}\n{INDEX}'})
    recipe = recipe_of(folder / "subject.toml", folder)
    return build_in_docker(engine, recipe, BaseChoice(registry=NOBODY_LISTENS), print)


def test_pip_reaches_a_private_index_and_the_image_knows_nothing_of_it(engine, index, tmp_path):
    with built(engine, tmp_path, "pip install inhouse") as build:
        try:
            look = f"inhouse; env; find /run/thrice /.cargo -type f; grep -rl {index.password} $0"
            command = ["sh", "-c", look + "; true", "/root /tmp /opt /usr/local /etc /var"]
            seen = output_of(engine, build.image, "none", *command).encode()
            about = json.dumps(
                [engine.api.inspect_image(build.image), engine.api.history(build.image)]
            )
        finally:
            engine.images.remove(build.image, force=True)
    first, *variables = seen.decode().splitlines()
    assert first == "4.2"
    assert {it.partition("=")[0] for it in variables} <= {"HOME", "HOSTNAME", "PATH", "PWD"}
    assert index.password not in about and "PIP_" not in about


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("echo ${PIP_INDEX_URL#*team:}; false", "***@127.0.0.1"),
        ("env > /etc/kept", "build wrote a login for a package index into /etc/kept"),
    ],
)
def test_a_login_reaches_neither_a_message_nor_a_layer(engine, index, tmp_path, command, said):
    with pytest.raises(BuildError) as raised, built(engine, tmp_path, command):
        pass
    assert said in str(raised.value) and index.password not in str(raised.value)


def test_only_what_leads_to_packages_is_lent(index, tmp_path, monkeypatch):
    files = {
        "config.toml": '[source.crates-io]\nreplace-with = "ours"\n[build]\njobs = 1\n'
        '[registries.ours]\nindex = "sparse+https://crates.invalid/"\n',
        "credentials.toml": '[registry]\ntoken = "publish-1"\n'
        '[registries.ours]\ntoken = "read-123"',
        "netrc": "machine crates.invalid login a password for-crates\n"
        "machine bank.invalid login a password for-money\n",
    }
    monkeypatch.setenv("CARGO_HOME", str(write(tmp_path, files)))
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    monkeypatch.setenv("CARGO_REGISTRY_TOKEN", "publish-2")
    monkeypatch.setenv("UV_PUBLISH_TOKEN", "publish-3")
    monkeypatch.setenv("https_proxy", f"me:for-proxy@{NOBODY_LISTENS}")
    settings = IndexSettings.read("/lent")
    assert tomllib.loads(settings.files[CARGO_CONFIG].decode()) == {
        "source": {"crates-io": {"replace-with": "ours"}},
        "registries": {"ours": {"index": "sparse+https://crates.invalid/"}},
    }
    assert settings.files["netrc"] == b"machine crates.invalid login a password for-crates\n"
    assert settings.variables["CARGO_REGISTRIES_OURS_TOKEN"] == "read-123"
    assert settings.variables["UV_DEFAULT_INDEX"] == index.url
    assert not [it for it in settings.variables.values() if "publish-" in it]
    assert settings.hidden("read-123 for-crates for-proxy") == "*** *** ***"


def test_cargo_builds_dependencies_once_and_the_tool_each_time(tmp_path, monkeypatch):
    """The second revision's files are older than the first build, so look unchanged to cargo."""
    if not shutil.which("cargo"):
        lacking("cargo is not installed.")
    monkeypatch.setenv("CARGO_HOME", str(tmp_path / "cargo"))
    package = '[package]\nname = "{}"\nversion = "1.0.0"\nedition = "2021"\n'.format
    commit(tmp_path / "far", {"Cargo.toml": package("far"), "src/lib.rs": "pub const N: u8 = 7;"})
    needs = f'near = {{ path = "near" }}\nfar = {{ git = "{(tmp_path / "far").as_uri()}" }}\n'
    files = {
        "Cargo.toml": f"{package('tool')}[dependencies]\n{needs}",
        "src/main.rs": 'fn main() { print!("{} {}", far::N, near::N); }',
        "near/Cargo.toml": package("near"),
    }
    for number in (1, 2):
        commit(tmp_path / "tool", files | {"near/src/lib.rs": f"pub const N: u8 = {number};"})
        git(tmp_path / "tool", "tag", "--no-sign", f"v{number}")
    subject = f'name = "tool"\ngit = "tool"\nbuild = ["cargo build 2> log"]\n{INDEX}'
    write(tmp_path, {"subject.toml": subject})
    seen = []
    for recipe in [recipe_of(f"{tmp_path}/subject.toml@{it}", tmp_path) for it in ("v1", "v2")]:
        with build_on_host(recipe, print) as build, open(f"{build.subject_folder}/log") as log:
            compiled = sorted(line.split()[1] for line in log if "Compiling" in line)
            seen.append(
                (compiled, subprocess.check_output(f"{build.subject_folder}/target/debug/tool"))
            )
    assert seen == [(["far", "near", "tool"], b"7 1"), (["near", "tool"], b"7 2")]
