"""`thrice corpus add` and `thrice corpus update`, against an index that asks for a login."""

import tomllib

import pytest

from tests.support.index import private_index
from tests.support.inside import thrice_inside
from tests.support.machine import commit, write
from thrice.corpus.files import load_corpus
from thrice.results.errors import ThriceError

NEEDS = ["left>=1", 'fast; extra == "speed"', 'app[speed]; extra == "all"', 'no; extra == "docs"']


@pytest.fixture
def index(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with private_index(tmp_path, monkeypatch) as index:
        index.wheel("left", "1.0", ["leaf"])
        index.wheel("left", "2.0", ["leaf"], day="2025-01-01")
        index.wheel("leaf", "1.0")
        index.wheel("fast", "1.0")
        yield index


def entries(folder):
    return tomllib.loads((folder / "corpus.toml").read_text())["repo"]


def test_a_release_is_pinned_as_of_a_day_and_moved_with_its_comments(index, tmp_path):
    files = {"src/app/__init__.py": "", "setup.py": f"open({str(tmp_path / 'ran')!r}, 'w')"}
    old = index.sdist("app", "1.0", files, NEEDS)
    new = index.sdist("app", "2.0", files, NEEDS, day="2025-01-01")
    assert thrice_inside("corpus", "add", "app[all]", "--as-of", "2024-06-01").returncode == 0
    assert entries(tmp_path) == [
        {
            "name": "app",
            "pypi": "app==1.0",
            "sha256": old,
            "files": 3,
            "paths": ["src/app"],
            "requires": [".[all]"],
            "dependencies": ["fast==1.0", "leaf==1.0", "left==1.0"],
        }
    ]
    typed = (
        '# Ours.\n[[repo]]\nname = "app"\npypi = "app=={0}"  # the flagship\nsha256 = "{1}"\n'
        'browse = "https://example.invalid/v{0}/{{path}}"\nrequires = ["."]\n'
        'dependencies = [\n    "leaf==1.0",\n    "left=={0}",  # slow to check\n]\n# The end.\n'
    ).replace("\n", "\r\n")
    file = write(tmp_path, {"corpus.toml": typed.format("1.0", old)}) / "corpus.toml"
    assert thrice_inside("corpus", "update").returncode == 0
    assert file.read_bytes().decode() == typed.format("2.0", new)
    assert not (tmp_path / "ran").exists()


def test_loose_dependencies_are_refused_until_the_mend_pins_them(index, tmp_path):
    text = '[[repo]]\nname = "mine"\npath = "mine"\ndependencies = ["left<2"]\n'
    write(tmp_path, {"corpus.toml": text, "mine/a.py": ""})
    with pytest.raises(ThriceError, match=r'"left<2" is not pinned.*update --dependencies-only'):
        load_corpus("corpus.toml")
    assert thrice_inside("corpus", "update", "--dependencies-only").returncode == 0
    (repo,) = load_corpus("corpus.toml").repos
    assert (repo.requires, repo.dependencies) == (("left<2",), ("leaf==1.0", "left==1.0"))


def test_what_cannot_be_pinned_is_named_and_the_rest_is_written(index, tmp_path):
    index.sdist("unbuilt", "1.0", {"setup.py": f"open({str(tmp_path / 'ran')!r}, 'w')"})
    index.wheel("narrow", "1.0", tag="cp311-cp311-manylinux2014_x86_64")
    for name in ("unbuilt", "narrow"):
        project = f'[project]\nname = "x"\ndependencies = ["{name}"]\n'
        write(tmp_path / f"needs-{name}", {"pyproject.toml": project})
    head = commit(tmp_path / "tool", {"tool.py": ""})
    (tmp_path / "tool/.git").rename(tmp_path / "tool.git")
    done = thrice_inside("corpus", "add", "./needs-unbuilt", "./needs-narrow", "./tool.git", "gone")
    failed = [
        line.split(": ")[0] for line in done.stderr.splitlines() if "cannot be pinned" in line
    ]
    assert (done.returncode, failed) == (2, ["./needs-unbuilt", "./needs-narrow"])
    assert "gone: no source distribution of gone was found" in done.stderr
    assert entries(tmp_path) == [
        {"name": "tool", "git": "tool.git", "commit": head, "files": 1, "paths": ["tool.py"]}
    ]
    assert index.password not in done.stderr and not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('paths = ["../up"]', "stays inside the repository"),
        ("paths = []", "should not be empty"),
        ('args = "--strict"', "should be a list of strings"),
        ('args = { mypy = "--strict" }', "should be a list of strings"),
        ('dependencies = ["a==1.*"]', "not pinned to one version"),
        ('dependencies = ["a @ https://example.invalid/a.whl"]', "comes from a URL"),
        ('requires = ["."]', "no dependencies that pin them"),
        ('requires = ["a>1"]\ndependencies = ["a==1"]', "none of its dependencies meets"),
    ],
)
def test_a_faulty_key_is_named(tmp_path, line, cause):
    write(tmp_path, {"corpus.toml": f'[[repo]]\nname = "a"\npath = "."\n{line}\n'})
    with pytest.raises(ThriceError, match=f'repo "a".*{cause}'):
        load_corpus(tmp_path / "corpus.toml")


def test_the_python_corpus_needs_only_a_package_index():
    repos = load_corpus("python").repos
    assert len(repos) >= 150
    assert [it.name for it in repos if not (it.pypi and it.paths) or it.setup] == []
