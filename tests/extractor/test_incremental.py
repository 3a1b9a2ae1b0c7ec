"""After any edits, the index is byte for byte that of a cold run, though less was linked."""

import re
import shutil
import tarfile
from collections import Counter
from pathlib import Path

import pytest

from tests.extractor.declared import LAYERS, config
from tests.extractor.editing import follow_edits, indexed, written
from tests.extractor.support import FIXTURES, Files, fixture_files, uses_of, write
from thrice.corpus.downloads import obtain_sdist
from thrice.corpus.files import load_corpus
from thrice.corpus.packages import unpack_packages
from thrice.extractor.indexing.options import Work
from thrice.extractor.model import limits
from thrice.extractor.model.language import all_languages

QUICK = {it.name: (it.pypi, it.sha256) for it in load_corpus("quick").repos}
JPYPE = ("JPype1==1.5.0", "425a6e1966afdd5848b60c2688bcaeb7e40ba504a686f1114589668e0631e878")
PYTHONNET = ("pythonnet==3.0.3", "8d4b2e97158a023875f8647458a58f38817f4fe39af60abdd6b0d8adf1d77e75")
HIREDIS = ("hiredis==2.3.2", "733e2456b68f3f126ddaf2cd500a33b25146c3676b97ea843665717bda0c5d43")
JITER = ("jiter==0.5.0", "1d916ba875bcab5c5f7d927df998c4cb694d27dceddf3392e58beaf10563368a")
# A source distribution, and the folder of it that is edited.
FROM_PYPI = {
    "python": (QUICK["flask"], "src"),
    "typescript": (QUICK["jupyterlab-git"], "src"),
    "java": (JPYPE, "native/java"),
    "cpp": (JPYPE, "native/common"),
    "csharp": (PYTHONNET, "src/runtime/Types"),
    "c": (HIREDIS, "vendor/hiredis"),
    "rust": (JITER, "crates/jiter"),
}
# Debian's packages of these languages hold their sources.
FROM_DEBIAN = {
    "go": ("golang-github-spf13-pflag-dev", "usr/share/gocode/src/github.com/spf13/pflag"),
    "ruby": ("ruby-sinatra", "usr/share/rubygems-integration/all/gems"),
    "php": ("php-symfony-routing", "usr/share/php/Symfony"),
}
LANGUAGES = sorted({it.name for it in all_languages()})


@pytest.fixture(scope="module")
def debian(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return unpack_packages([it for it, _ in FROM_DEBIAN.values()], tmp_path_factory.mktemp("deb"))


def followed(folder: Path, seed: int, steps: int) -> Counter[str]:
    ways, differences = follow_edits(folder / "repo", folder / "twin", seed, steps)
    assert differences == []
    return ways


@pytest.mark.parametrize("language", FROM_PYPI)
def test_random_edits_of_a_project_from_pypi(tmp_path: Path, language: str) -> None:
    pin, folder = FROM_PYPI[language]
    with tarfile.open(obtain_sdist(*pin, tmp_path)) as archive:
        archive.extractall(tmp_path / "sdist", filter="data")
    [top] = (tmp_path / "sdist").iterdir()
    (top / folder).rename(tmp_path / "repo")
    ways = followed(tmp_path, seed=1, steps=14)
    assert ways["alone"] + ways["with others"] >= 4, ways


@pytest.mark.parametrize("language", FROM_DEBIAN)
def test_random_edits_of_a_project_from_debian(tmp_path: Path, debian: Path, language: str) -> None:
    shutil.copytree(debian / FROM_DEBIAN[language][1], tmp_path / "repo", symlinks=True)
    ways = followed(tmp_path, seed=1, steps=14)
    assert ways["alone"] + ways["with others"] >= 4, ways


@pytest.mark.parametrize("language", LANGUAGES)
def test_random_edits_of_a_fixture(tmp_path: Path, language: str) -> None:
    write(tmp_path / "repo", fixture_files(language))
    ways = followed(tmp_path, seed=2, steps=16)
    assert ways["alone"] + ways["with others"] >= 1, ways


@pytest.mark.parametrize("cases", sorted((FIXTURES / "routes").iterdir()), ids=lambda it: it.stem)
def test_random_edits_of_routes_and_tables(tmp_path: Path, cases: Path) -> None:
    for number, case in enumerate(re.split("(?m)^=== .*\n", cases.read_text())[1:]):
        _, *parts = re.split("(?m)^--- (.*)\n", re.sub("(?m)^>>>.*\n", "", case))
        write(tmp_path / f"repo/case{number}", dict(zip(parts[::2], parts[1::2], strict=True)))
    ways = followed(tmp_path, seed=3, steps=12)
    assert ways["alone"] + ways["with others"] >= 2, ways


def edited(folder: Path, files: Files, edits: Files) -> Work:
    """What the edits took. The outputs must be those of a cold run, and other than before."""
    repo = write(folder / "repo", files)
    indexed(repo)
    before, work = written(repo), indexed(write(repo, edits))
    indexed(cold := write(folder / "cold", {**files, **edits}))
    assert written(repo) == written(cold)
    assert written(repo)["facts.jsonl"] != before["facts.jsonl"]
    return work


CHAIN = {
    "kinds.py": "class A:\n    def go(self): ...\nclass B:\n    def go(self): ...\n",
    "make.py": "from kinds import A, B\ndef make() -> A:\n    pass\n",
    "wrap.py": "from make import make\ndef wrapped():\n    return make()\n",
    "use.py": "from wrap import wrapped\nwrapped().go()\n",
    "hope.py": "import make\nmake.later()\n",
    "other.py": "def apart(): ...\n",
}


@pytest.mark.parametrize(
    ("old", "new", "linked"),
    [
        ("    pass", "    B().go()", 1),
        ("def make", "\n\ndef make", 1),
        ("from kinds", "import other\nfrom kinds", 1),
        # Others have this name, but none takes it from here.
        ("from kinds", "from wrap import wrapped\nfrom kinds", 1),
        ("    pass\n", "    pass\ndef fresh(): ...\n", 1),
        ("    pass\n", "    pass\ndef later(): ...\n", 2),
        # `use.py` never names what changed.
        ("-> A", "-> B", 4),
    ],
)
def test_only_the_files_that_can_change_are_linked(
    tmp_path: Path, old: str, new: str, linked: int
) -> None:
    edits = {"make.py": CHAIN["make.py"].replace(old, new)}
    assert edited(tmp_path, CHAIN, edits) == Work(read=1, linked=linked)


@pytest.mark.parametrize(
    "edits",
    [
        {"new.py": "def f(): ..."},
        {"make.py": "from kinds import *\n"},
        {"pyproject.toml": "[project]\nname = 'x'\n", "other.py": ""},
    ],
)
def test_what_has_no_names_to_follow_links_everything(tmp_path: Path, edits: Files) -> None:
    assert edited(tmp_path, CHAIN, edits).is_whole


GO = {
    "a.go": "package p\ntype T struct{}\n",
    "b.go": "package p\nfunc (T) Other() {}\n",
    "c.go": "package p\ntype Runner interface{ Run() }\n",
}


@pytest.mark.parametrize(("method", "is_whole"), [("Walk", False), ("Run", True)])
def test_a_go_method_can_make_another_files_type_satisfy_an_interface(
    tmp_path: Path, method: str, is_whole: bool
) -> None:
    edits = {"b.go": GO["b.go"] + f"func (T) {method}() {{}}\n"}
    assert edited(tmp_path, GO, edits).is_whole == is_whole


@pytest.mark.parametrize(
    ("user", "is_whole"),
    [("class U { Made made; }", False), ("using static N.Made;\nclass U { int n = Count; }", True)],
)
def test_a_new_csharp_type_is_followed_by_its_name(
    tmp_path: Path, user: str, is_whole: bool
) -> None:
    files = {
        "a.cs": "namespace N;\nclass A {}\n",
        "u.cs": f"using N;\n{user}\n",
        "z.cs": "class Z {}",
    }
    edits = {"a.cs": files["a.cs"] + "class Made { public const int Count = 1; }\n"}
    assert edited(tmp_path, files, edits) == Work(1, 3 if is_whole else 2, is_whole)


def test_a_prefix_moves_the_routes_of_another_file(tmp_path: Path) -> None:
    files = {
        "paths.py": "BASE = '/a'\n",
        "app.py": "from flask import Flask\nfrom paths import BASE\napp = Flask('a')\n"
        "@app.get(BASE + '/go')\ndef go(): ...\n",
    }
    assert edited(tmp_path, files, {"paths.py": "BASE = '/b'\n"}) == Work(read=1, linked=2)


@pytest.mark.parametrize("text", ["\n\nimport web.b\n", "import os\n"])
def test_findings_follow_an_edit(tmp_path: Path, text: str) -> None:
    files = {"domain/a.py": "import web.b\n", "web/b.py": "import domain.a\n"} | config(LAYERS)
    assert not edited(tmp_path, files, {"domain/a.py": text}).is_whole
    findings = b"".join(written(tmp_path / "repo")["findings.json"])
    assert (b"constraint_breach" in findings, b"file_cycle" in findings) == ("web" in text,) * 2


def test_which_file_enters_a_cycle_first_changes_no_other(tmp_path: Path) -> None:
    files = {
        "a.py": "import z\n",
        "b.py": "from z import g\ng().run()\n",
        "z.py": "class K:\n    def run(self): ...\n"
        "def f():\n    return g() or K()\ndef g():\n    return f()\n",
    }
    assert edited(tmp_path, files, {"a.py": "import z\nz.f().run()\n"}) == Work(1, 1)


def test_a_chain_that_another_file_has_followed_is_no_shorter(tmp_path: Path) -> None:
    last = limits.LINK_DEPTH * 2 // 3
    files = {f"y{n}.py": f"from y{n + 1} import v\n" for n in range(last * 2)}
    files[f"y{last * 2}.py"] = "class K:\n    def run(self): ...\nv = K()\n"
    files |= {"a.py": f"import y{last}\n", "b.py": "from y0 import v\nv.run()\n"}
    assert edited(tmp_path, files, {"a.py": f"import y{last}\ny{last}.v.run()\n"}) == Work(1, 1)


def test_a_use_that_failed_inside_a_cycle_is_tried_for_itself(tmp_path: Path) -> None:
    # `org` could be a member of `Site`, whose base is what the second import names.
    files = {
        "Site.scala": "package org.a\nimport org.a.Site._\nimport org.a.util.Shown\n"
        "sealed trait Site extends Shown\nobject Site {\n  case object Lax extends Site\n}\n",
        "Shown.scala": "package org.a.util\ntrait Shown\n",
    }
    uses = uses_of(tmp_path, files, "Shown.scala:Shown")
    assert uses == ["Site.scala:3 import_use", "Site.scala:4 inheritance"]
