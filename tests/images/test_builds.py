"""A build is what the subject's files and the package index say now."""

import os
import secrets
import shutil
import subprocess
import zipfile

import pytest

from tests.support.corpora import corpus_of
from tests.support.machine import NOBODY_LISTENS, document, thrice, write
from tests.support.subjects import recipe_of
from thrice.images.base import BaseChoice
from thrice.images.engine import output_of
from thrice.images.in_docker import build_in_docker
from thrice.images.on_host import build_on_host
from thrice.images.recipe import BuildError
from thrice.results.support.programs import pip

INDEX = '[index]\ncommand = ["python3", "-m", "analyzer"]\noutputs = ["{stdout}"]\n'
PROJECT = (
    '[project]\nname = "analyzer"\nversion = "1"\n[tool.setuptools]\npy-modules = ["analyzer"]\n'
)


def publish(folder, name, version, code="", tag="py3-none-any"):
    path = folder / f"{name}-{version}-{tag}.whl"
    with zipfile.ZipFile(path, "w") as wheel:
        about = f"{name}-{version}.dist-info"
        wheel.writestr("analyzer.py", code or f"print({version})")
        wheel.writestr(
            f"{about}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
        )
        wheel.writestr(f"{about}/WHEEL", f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n")
        wheel.writestr(f"{about}/RECORD", "")
    return path


@pytest.fixture(scope="module")
def tools(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tools")
    pip("download", "--quiet", "--dest", folder, "pip", "setuptools")
    return folder


@pytest.fixture
def index(tools, tmp_path, monkeypatch):
    """A folder that stands in for the package index."""
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path / "index"))
    return shutil.copytree(tools, tmp_path / "index")


def cut_off(monkeypatch):
    monkeypatch.delenv("PIP_NO_INDEX")
    monkeypatch.delenv("PIP_FIND_LINKS")
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_EXTRA_INDEX_URL", "")
    monkeypatch.setenv("PIP_INDEX_URL", f"http://{NOBODY_LISTENS}/simple")
    monkeypatch.setenv("PIP_RETRIES", "0")


@pytest.fixture(params=["docker", "process"])
def built(request, tmp_path):
    """Builds the subject, and gives its summary, what the tool prints, and what was said."""
    engine = request.getfixturevalue("engine") if request.param == "docker" else None

    def build(like=None):
        said, recipe = [], recipe_of(str(tmp_path / "subject.toml"), tmp_path).like(like)
        base = BaseChoice(registry=NOBODY_LISTENS)
        with (
            build_in_docker(engine, recipe, base, said.append)
            if engine
            else build_on_host(recipe, said.append)
        ) as done:
            command = [f"{done.programs_folder}/python", "-m", "analyzer"]
            if engine:
                printed = output_of(engine, done.image, "none", *command)
            else:
                printed = subprocess.run(command, capture_output=True, cwd="/", text=True).stdout
            return done.summary(), printed.strip(), "\n".join(said)

    return build


def test_an_unpinned_requirement_follows_the_index_and_outlasts_it(
    built, index, tmp_path, monkeypatch
):
    name = f"tool{secrets.token_hex(4)}"  # the engine keeps images from one run to the next
    write(tmp_path, {"subject.toml": f'name = "a"\npip = ["{name}"]\n{INDEX}'})
    publish(index, name, 1)
    first, printed, _ = built()
    assert (first.packages, printed) == ((f"{name}==1",), "1")

    publish(index, name, 2)
    second, printed, _ = built()
    assert (second.packages, printed, second.is_same_build(first)) == ((f"{name}==2",), "2", False)
    assert built(like=first)[:2] == (first, "1")

    cut_off(monkeypatch)
    last, printed, said = built()
    assert (last, printed, f"the last build is used: {name}==2" in said) == (second, "2", True)


@pytest.mark.parametrize("built", ["process"], indirect=True)
def test_pinned_requirements_need_no_index_and_new_ones_do(built, index, tmp_path, monkeypatch):
    write(tmp_path, {"subject.toml": f'name = "a"\npip = ["pinned==1"]\n{INDEX}'})
    publish(index, "pinned", 1)
    first = built()[0]
    cut_off(monkeypatch)
    assert built() == (first, "1", "")
    write(tmp_path, {"subject.toml": f'name = "a"\npip = ["pinned"]\n{INDEX}'})
    with pytest.raises(BuildError, match="cannot get pinned"):
        built()


@pytest.mark.parametrize("built", ["process"], indirect=True)
def test_a_url_is_read_again(built, index, tmp_path):
    url = publish(tmp_path, "nightly", 1).as_uri()
    write(tmp_path, {"subject.toml": f'name = "a"\npip = ["nightly @ {url}"]\n{INDEX}'})
    first = built()[0]
    publish(tmp_path, "nightly", 1, "print('newer')")
    second, printed, _ = built()
    assert (printed, second.is_same_build(first)) == ("newer", False)


def test_the_version_of_a_debian_package_is_recorded(engine, tmp_path):
    recipe = recipe_of("ctags", tmp_path)
    with build_in_docker(engine, recipe, BaseChoice(registry=NOBODY_LISTENS), print) as build:
        query = ["dpkg-query", "--show", "--showformat=${Package}=${Version}", "universal-ctags"]
        installed = output_of(engine, build.image, "none", *query)
    assert build.summary().system_packages == (installed,)


def printed_by(tmp_path):
    options = ("--corpus", corpus_of(tmp_path, ["a"]), "--sandbox", "process", "--json")
    sweep = document(thrice("sweep", "--subject", tmp_path / "subject.toml", *options))
    log = document(thrice("logs", sweep["id"], "a", "--json"))["runs"][0]
    return log["stdout"] + log["stderr"], sweep


def test_a_project_is_built_from_its_sources_and_from_nothing_older(index, tmp_path, store):
    source = "import importlib.util, sys; print(1)\n"
    source += "print('{}', importlib.util.find_spec('gone'), file=sys.stderr)"
    files = {
        "proj/pyproject.toml": PROJECT,
        "proj/build/lib/analyzer.py": source.format("old"),
        "proj/build/lib/gone.py": "",
        "proj/analyzer.py": source.format("edited"),
        "subject.toml": f'name = "a"\npip = ["./proj"]\n{INDEX}',
    }
    write(tmp_path, files)
    publish(index, "analyzer", 1, source.format("released"), tag="py311.py312.py313.py314-none-any")
    assert printed_by(tmp_path)[0].endswith("edited None\n")
    assert "Built with analyzer==1" in thrice("show").stdout


def test_a_build_command_sees_which_file_is_newer(tmp_path, store):
    subject = 'name = "a"\nfiles = ["src"]\nbuild = ["cp --update src/a.in src/a.out"]\n[index]\n'
    subject += (
        'command = ["sh", "-c", "tee /dev/stderr <{subject}/src/a.out"]\noutputs = ["{stdout}"]'
    )
    write(tmp_path, {"subject.toml": subject, "src/a.out": "stale", "src/a.in": "edited"})
    os.utime(tmp_path / "src/a.out", (1e9, 1e9))
    assert printed_by(tmp_path)[0].endswith("edited")
