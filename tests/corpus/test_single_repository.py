"""`--repo` and `--ref`, as a corpus."""

import pytest

from tests.support.machine import commit, git, write
from thrice.corpus.files import Repo, load_corpus
from thrice.corpus.single import corpus_for, remote_commit
from thrice.results.errors import ThriceError

URL = "https://example.invalid/team/shop.git"


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    folder = tmp_path_factory.mktemp("single") / "my shop@2"
    first = commit(folder, {"src/a.py": "1"})
    git(folder, "tag", "--annotate", "--no-sign", "--message", "one", "v1")
    git(folder, "branch", "old")
    return folder, first, commit(folder, {"src/a.py": "2"})


def repos(location, ref=None, mirrors=None):
    return load_corpus(corpus_for(str(location), ref, mirrors or {})).repos


def test_a_folder_is_taken_as_it_is_and_a_revision_is_pinned(history, monkeypatch):
    folder, first, last = history
    monkeypatch.chdir(folder)
    assert repos(".") == (Repo(name="my-shop-2", path=str(folder)),)
    assert repos(folder, "v1") == (Repo(name="my-shop-2", git=str(folder), commit=first),)
    assert repos(URL, mirrors={URL: str(folder)}) == (Repo(name="shop", git=URL, commit=last),)


def test_a_remote_is_asked_for_the_commit_of_a_tag_or_a_branch(history):
    folder, first, last = history
    refs = ("v1", "old", "HEAD", first.upper())
    assert [remote_commit(folder.as_uri(), ref) for ref in refs] == [first, first, last, first]
    with pytest.raises(ThriceError, match="A commit needs all of its digits"):
        remote_commit(folder.as_uri(), first[:8])


def test_what_cannot_be_pinned_is_explained(history, tmp_path):
    folder = history[0]
    for location, ref, message in (
        (folder, "v2", 'has no revision "v2"'),
        (folder / "src", "v1", "is not the top of a git repository"),
        (write(tmp_path, {"a.py": ""}) / "a.py", None, "is not a folder"),
        (" ", None, "is empty"),
        ("https://me:word@127.0.0.1:9/shop", None, "@127.0.0.1:9/shop holds credentials"),
    ):
        with pytest.raises(ThriceError, match=message):
            repos(location, ref)
