import functools
import http.server
import io
import os
import shutil
import tarfile
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.machine import commit, git, write
from thrice.corpus.files import Repo
from thrice.corpus.sources import open_source, pinned, source_cache
from thrice.corpus.tree import SourceError, safe_path
from thrice.results.support.disk import sha256_of_file
from thrice.results.support.programs import run_program

URL = "https://example.invalid/owner/project"


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("THRICE_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def served(tmp_path):
    (tmp_path / "www").mkdir()
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path / "www")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def content(repo, mirrors=None):
    with open_source(repo, mirrors or {}) as source, tarfile.open(source.tar) as tar:
        return {
            member.name: member.linkname or tar.extractfile(member).read()
            for member in tar
            if not member.name.startswith(".git/")
        }


def tarball(path, *members):
    path.parent.mkdir(parents=True, exist_ok=True)
    with tarfile.open(path, "w:gz") as tar:
        for name, kind, value in members:
            member = tarfile.TarInfo(name)
            member.type = kind
            member.size, member.linkname = (len(value), "") if kind == FILE else (0, value)
            tar.addfile(member, io.BytesIO(value) if kind == FILE else None)
    return Repo(name="x", archive=str(path), sha256=sha256_of_file(path))


FILE, LINK, HARD = tarfile.REGTYPE, tarfile.SYMTYPE, tarfile.LNKTYPE


def test_a_commit_comes_whole_from_a_mirror_as_a_clean_checkout(tmp_path):
    odd = os.fsdecode(b"caf\xe9.py")
    files = {"a.py": b"old\r\n", odd: b"x", ".gitattributes": b"a.py export-ignore\n"}
    origin = write(tmp_path / "mirrors/owner/project", files)
    (origin / "link").symlink_to("a.py")
    repo = Repo(name="x", git=URL, commit=commit(origin, {}))
    commit(origin, {"a.py": "new"})
    assert content(repo, {"https://example.invalid/": str(tmp_path / "mirrors")}) == files | {
        "link": "a.py"
    }

    with open_source(repo, {}) as source, tarfile.open(source.tar) as tar:
        tar.extraction_filter = lambda member, _: member
        tar.extractall(tmp_path / "copy")
    asked = (("status", "--short"), ("rev-parse", "HEAD"), ("remote", "get-url", "origin"))
    assert [git(tmp_path / "copy", *words) for words in asked] == ["", repo.commit, URL]


def test_a_commit_is_fetched_from_a_server(tmp_path, served):
    pin = commit(tmp_path / "origin", {"a.py": "one"})
    git(tmp_path, "clone", "--quiet", "--bare", "origin", "www/project")
    git(tmp_path / "www/project", "update-server-info")
    assert content(Repo(name="x", git=f"{served}/project", commit=pin)) == {"a.py": b"one"}
    with pytest.raises(SourceError, match=f"commit 111111111111 is not in {served}/project"):
        content(Repo(name="x", git=f"{served}/project", commit="1" * 40))


def test_a_partial_mirror_is_swept_with_its_gaps_in_the_pin(tmp_path):
    origin = tmp_path / "origin"
    repo = Repo(name="x", git=str(origin), commit=commit(origin, {"a.py": "a", "big.bin": "b"}))
    blob = git(origin, "rev-parse", "HEAD:big.bin")
    (origin / ".git/objects" / blob[:2] / blob[2:]).rename(tmp_path / "blob")
    assert content(repo) == {"a.py": b"a"}
    with open_source(repo, {}) as source:
        assert source.summary.missing_files == ("big.bin",)
        assert source.pin(repo).startswith(f"git:{repo.commit}+missing:")

    (tmp_path / "blob").rename(origin / ".git/objects" / blob[:2] / blob[2:])
    assert content(repo) == {"a.py": b"a", "big.bin": b"b"}


def test_an_archive_loses_its_wrapping_folder(tmp_path):
    members = [("p-1/a", FILE, b"x"), ("p-1/b", HARD, "p-1/a"), ("./p-1/d/c", LINK, "../a")]
    assert content(tarball(tmp_path / "p.tgz", *members)) == {"a": b"x", "b": b"x", "d/c": "../a"}
    with zipfile.ZipFile(tmp_path / "p.zip", "w") as archive:
        archive.writestr("p-1/a", "x")
    zipped = Repo(
        name="x", archive=str(tmp_path / "p.zip"), sha256=sha256_of_file(tmp_path / "p.zip")
    )
    assert content(zipped) == {"a": b"x"}


@pytest.mark.parametrize(
    "members",
    [
        [("../evil", FILE, b"x")],
        [("/evil", FILE, b"x")],
        [("a", LINK, "/tmp"), ("b", FILE, b"x")],
        [("a", LINK, "../.."), ("b", FILE, b"x")],
        [("a", LINK, "."), ("A/evil", FILE, b"x")],
        [("a", HARD, "/evil")],
        [("a", tarfile.CHRTYPE, "")],
    ],
)
def test_an_archive_cannot_reach_outside(tmp_path, members):
    with pytest.raises(SourceError, match=r"outside|below the link"):
        content(tarball(tmp_path / "p.tgz", *members))
    assert [path for path in source_cache().root.iterdir() if path.is_dir()] == []


@given(st.lists(st.sampled_from(["a", ".", "..", "", "b c"]), min_size=1).map("/".join))
def test_a_safe_path_stays_inside(name):
    try:
        path = safe_path(name)
    except SourceError:
        assert ".." in name.split("/") or name.startswith("/") or not name.strip("./")
    else:
        assert os.path.normpath(f"/root/{path}") == f"/root/{path}"


def test_a_source_distribution_comes_from_pips_index_and_is_verified(tmp_path, served, monkeypatch):
    packed = tarball(tmp_path / "www/my_lib-1.0.tar.gz", ("my_lib-1.0/setup.py", FILE, b"boom"))
    write(
        tmp_path / "www",
        {"simple/my-lib/index.html": '<a href="/my_lib-1.0.tar.gz">my_lib-1.0.tar.gz</a>'},
    )
    write(tmp_path, {"pip.conf": f"[global]\nindex-url = {served}/simple\n"})
    for name in ("PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "PIP_FIND_LINKS", "PIP_NO_INDEX"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PIP_CONFIG_FILE", str(tmp_path / "pip.conf"))
    assert content(Repo(name="x", pypi="My.Lib==1.0", sha256=packed.sha256)) == {
        "setup.py": b"boom"
    }
    with pytest.raises(SourceError, match=f"has sha256 {packed.sha256}, not 0000"):
        content(Repo(name="x", pypi="my-lib==1.0", sha256="0" * 64))


@pytest.mark.parametrize(("host", "login"), [("127.0.0.1", "Basic bWU6dEBr"), ("localhost", None)])
def test_an_indexs_login_goes_to_files_on_its_own_host_only(
    tmp_path, served, monkeypatch, host, login
):
    packed = tarball(tmp_path / "www/my_lib-1.0.tar.gz", ("my_lib-1.0/a.py", FILE, b"a"))
    link = f"{served.replace('127.0.0.1', host)}/my_lib-1.0.tar.gz"
    write(tmp_path / "www", {"simple/my-lib/index.html": f'<a href="{link}">my_lib-1.0.tar.gz</a>'})
    for name in ("PIP_EXTRA_INDEX_URL", "PIP_FIND_LINKS", "PIP_NO_INDEX"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_INDEX_URL", f"{served.replace('//', '//me:t%40k@')}/simple")
    seen = []
    monkeypatch.setattr(
        http.server.SimpleHTTPRequestHandler,
        "log_request",
        lambda self, *_: seen.append((self.path, self.headers["Authorization"])),
    )
    assert content(Repo(name="x", pypi="my-lib==1.0", sha256=packed.sha256)) == {"a.py": b"a"}
    assert seen == [("/simple/my-lib/", "Basic bWU6dEBr"), ("/my_lib-1.0.tar.gz", login)]


def test_a_folder_is_pinned_by_content_without_what_git_ignores(tmp_path):
    files = {".gitignore": b"cache\n", "a.py": b"a"}
    commit(tmp_path / "mine", files)
    write(tmp_path / "mine", {"new.py": "n", "cache/warm": "w"})
    repo = pinned(Repo(name="x", path=str(tmp_path / "mine")))
    write(tmp_path / "mine", {"a.py": "changed"})
    assert pinned(Repo(name="x", path=repo.path)).pin != repo.pin
    assert content(repo) == files | {"new.py": b"n"}
    list(source_cache().evict(0))
    with pytest.raises(SourceError, match="now has sha256"):
        content(repo)


def test_the_cache_is_shared_mended_and_not_evicted_while_in_use(tmp_path):
    repo = tarball(tmp_path / "p.tgz", ("a", FILE, b"x" * 100_000))
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(content, [repo] * 8)) == [{"a": b"x" * 100_000}] * 8
    with open_source(repo, {}) as source:
        assert list(source_cache().evict(0)) == []
        source.tar.write_bytes(b"rot")
    assert content(repo) == {"a": b"x" * 100_000}
    assert (len(list(source_cache().evict(3600))), len(list(source_cache().evict(0)))) == (0, 1)


@pytest.fixture
def apt_offers(tmp_path, monkeypatch):
    """Puts a package in an apt repository of its own, and makes that the only one."""
    if not shutil.which("apt-get"):
        pytest.skip("apt is not installed")
    pool, state = tmp_path / "pool", tmp_path / "state"

    def offer(version, text):
        control = f"Package: demo-source\nVersion: {version}\nArchitecture: all\nDescription: x\n"
        write(tmp_path / "package", {"DEBIAN/control": control + "Maintainer: x\n"})
        tarball(tmp_path / "package/usr/src/demo.tar.gz", ("demo/a.c", FILE, text))
        file = pool / "demo.deb"
        pool.mkdir(exist_ok=True)
        run_program(["dpkg-deb", "--build", tmp_path / "package", file])
        size, digest = file.stat().st_size, sha256_of_file(file)
        write(
            pool, {"Packages": f"{control}Filename: ./demo.deb\nSize: {size}\nSHA256: {digest}\n"}
        )
        shutil.rmtree(state / "lists", ignore_errors=True)
        run_program(["apt-get", "update"])
        return digest

    settings = f'Dir::Etc "{state}"; Dir::State "{state}"; Dir::Cache "{state}";'
    sources = f"deb [trusted=yes] file:{pool} ./\n"
    write(state, {"apt.conf": settings, "sources.list": sources, "status": ""})
    monkeypatch.setenv("APT_CONFIG", str(state / "apt.conf"))
    return offer


def test_a_debian_package_is_pinned_to_what_apt_offers(apt_offers):
    digest = apt_offers("1.0-1", b"one")
    first = pinned(Repo(name="x", apt="demo-source"))
    assert (first.apt, first.pin) == ("demo-source=1.0-1", f"sha256:{digest}")
    assert content(first) == {"a.c": b"one"}
    apt_offers("1.0-2", b"two")
    assert content(first) == {"a.c": b"one"}
    assert content(pinned(Repo(name="x", apt="demo-source"))) == {"a.c": b"two"}
    with pytest.raises(SourceError, match="Check the pin"):
        content(Repo(name="x", apt="demo-source", sha256="0" * 64))
    with pytest.raises(SourceError, match="apt cannot fetch absent"):
        content(pinned(Repo(name="x", apt="absent")))


def test_a_debian_package_comes_to_a_system_that_has_no_lists(apt_offers):
    apt_offers("1.0-1", b"one")
    lists = Path(os.environ["APT_CONFIG"]).with_name("lists")
    shutil.rmtree(lists)
    assert content(pinned(Repo(name="x", apt="demo-source"))) == {"a.c": b"one"}
    assert not list(lists.glob("*Packages*"))
