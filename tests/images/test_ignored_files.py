"""What git ignores reaches no image, no source cache and so no cluster."""

import pytest

from tests.support.machine import commit, thrice, write
from tests.support.subjects import recipe_of
from thrice.corpus.files import Repo
from thrice.corpus.sources import open_source, pinned
from thrice.corpus.tree import list_tree
from thrice.results.support.folders import files_in

INDEX = '[index]\ncommand = ["true"]\noutputs = ["{stdout}"]\n'


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "project"
    tracked = {"src/tool.py": "", "src/deep/.gitignore": "local\n", "src/old.log": "tracked"}
    commit(folder, tracked)
    commit(folder, {".gitignore": ".env\n*.log\n*.so\n/dist\n"})
    secret = dict.fromkeys(
        ["src/.env", "src/deep/.env", "src/deep/local", "src/a.log", "dist/.env"], "SECRET"
    )
    return write(folder, secret | {"src/new.py": "", "dist/tool.so": ""})


def copied(project, files, version="", room=None):
    write(project, {"subject.toml": f'name = "a"\nfiles = {files}\n{INDEX}'})
    folder = recipe_of(f"{project}/subject.toml{version}", room or project.parent).folder
    return {
        name: (folder / name).is_file() and (folder / name).read_text() for name in files_in(folder)
    }


def test_a_folder_below_the_top_is_copied_without_them(project):
    (project / "src/settings").symlink_to(".env")
    assert copied(project, ["src"]) == {
        "src/deep/.gitignore": "local\n",
        "src/new.py": "",
        "src/old.log": "tracked",
        "src/settings": False,
        "src/tool.py": "",
    }


def test_what_is_ignored_and_named_is_copied_without_its_hidden_files(project):
    assert list(copied(project, ["dist", "src/a.log"])) == ["dist/tool.so", "src/a.log"]


def test_a_revision_is_whole_wherever_it_is_checked_out(project):
    found = copied(project, ["src"], "@HEAD", room=project / "dist")
    assert list(found) == ["src/deep/.gitignore", "src/old.log", "src/tool.py"]


def test_a_repository_below_the_top_is_cached_without_them(project):
    with open_source(pinned(Repo(name="a", path=str(project / "src"))), {}) as source:
        names = [file.path for file in list_tree(source.tar)]
    assert names == ["deep/.gitignore", "new.py", "old.log", "tool.py"]


def test_no_job_and_no_cache_has_them(project, tmp_path, store):
    subject = 'name = "a"\nfiles = ["src"]\n[index]\noutputs = ["{stdout}"]\nexit_codes = [1]\n'
    subject += 'command = ["sh", "-c", "echo looking; grep -r SECRET {subject} {repo}"]\n'
    write(project, {"subject.toml": subject})
    options = (
        "--subject",
        "subject.toml",
        "--corpus",
        f"repo:{project}/src",
        "--sandbox",
        "process",
    )
    done = thrice("sweep", *options, cwd=project, env={"THRICE_CACHE": str(tmp_path / "cache")})
    cached = [it for it in (tmp_path / "cache").rglob("*") if it.is_file() and not it.is_symlink()]
    assert (done.returncode, [it for it in cached if b"SECRET" in it.read_bytes()]) == (0, [])
