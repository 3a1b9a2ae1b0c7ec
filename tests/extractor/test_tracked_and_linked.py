"""Source is read though an ignore rule matches it, if git tracks it, and through any link to it."""

import json
import random
from pathlib import Path

import pytest

from tests.extractor.support import (
    FIXTURES,
    Files,
    census_of,
    facts_of,
    fixture_files,
    imports_of,
    uses_of,
    write,
)
from tests.extractor.test_ignore import PATHS, RULES
from tests.extractor.test_leaks import git, home, work_tree  # noqa: F401 - `home` is a fixture
from thrice.extractor.commands.cli import main
from thrice.extractor.model import limits
from thrice.extractor.sources.inventory import take_inventory
from thrice.extractor.sources.walk import walk

CACHE = {".gitignore": "cache/\n*.gen.py\n", "cache/a/warm.py": "", "x.gen.py": ""}


def test_only_the_tracked_files_of_an_ignored_folder_are_read(tmp_path: Path) -> None:
    top = work_tree(tmp_path / "top", CACHE)
    git(top, "add", "-f", ".")
    write(top, {"cache/a/junk.py": "", "cache/b/junk.py": "", "y.gen.py": ""})
    assert census_of(top) == {
        ".gitignore": "no_language",
        "cache/a/junk.py": "ignored",
        "cache/a/warm.py": "parsed",
        "cache/b/": "ignored",
        "x.gen.py": "parsed",
        "y.gen.py": "ignored",
    }


def test_random_rules_and_tracked_files_agree_with_git(tmp_path: Path) -> None:
    top, chance = work_tree(tmp_path / "top", dict.fromkeys(PATHS, "")), random.Random(1)
    for _ in range(40):
        rules = {name: chance.sample(RULES, 3) for name in (".gitignore", "a/.gitignore")}
        write(top, {name: "\n".join(lines) for name, lines in rules.items()})
        git(top, "read-tree", "--empty")
        git(top, "add", "-f", *chance.sample(PATHS, 3))
        listed = git(top, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
        assert walk(bytes(top)).files == sorted(listed.split("\0")[:-1]), rules


@pytest.mark.parametrize("rules", ["", "inner/", "inner/\ncache/"])
def test_a_submodule_tracks_its_own_files(tmp_path: Path, rules: str) -> None:
    top = work_tree(tmp_path / "top", {".gitignore": rules})
    inner = work_tree(top / "inner", CACHE)
    git(inner, "add", "-f", ".")
    git(inner, "-c", "user.name=a", "-c", "user.email=a@a.example", "commit", "-m", "a")
    git(top, "add", "-f", "inner")
    write(inner, {"cache/junk.py": "", "new.py": ""})
    assert {it: why for it, why in census_of(top).items() if it.endswith(".py")} == {
        "inner/cache/a/warm.py": "parsed",
        "inner/cache/junk.py": "ignored",
        "inner/new.py": "parsed",
        "inner/x.gen.py": "parsed",
    }


def test_a_server_watches_what_git_tracks(tmp_path: Path) -> None:
    top = work_tree(tmp_path / "top", CACHE)
    git(top, "add", ".")
    assert str(top.resolve() / ".git/index") in take_inventory(bytes(top)).consulted


def test_a_diff_is_tried_with_tracked_and_linked_files(
    tmp_path: Path, capsys: pytest.CaptureFixture[str]
) -> None:
    files = {".gitignore": "cache/", "cache/a.py": "import b\n", "b.py": "\n"}
    top = work_tree(tmp_path / "top", files)
    (top / "hot").symlink_to(top / "cache")
    git(top, "add", "-f", ".")
    write(tmp_path, {"diff": "--- a/b.py\n+++ b/b.py\n@@ -1 +1 @@\n-\n+import hot.a\n"})
    assert main(["plan", "--repo", str(top), "--patch", str(tmp_path / "diff"), "--json"]) == 1
    assert '["b.py", "cache/a.py"]' in json.dumps(json.loads(capsys.readouterr().out))


SWIFT = 'let package = Package(name: "A", targets: [.target(name: "App")])'
# The link, the definition, and the files. The last file calls it on its last line.
LINKED: dict[str, tuple[str, str, Files]] = {
    "typescript": (
        "web/lib -> ../common",
        "common/u.ts:knots",
        {
            "common/u.ts": "export function knots() {}",
            "web/g.ts": "import { knots } from './lib/u'\nknots()",
        },
    ),
    "a file": (
        "web/v.js -> ../common/u.js",
        "common/u.js:knots",
        {
            "common/u.js": "export function knots() {}",
            "web/g.js": "import { knots } from './v'\nknots()",
        },
    ),
    "python": (
        "app/lib -> ../common",
        "common/u.py:knots",
        {
            "app/__init__.py": "",
            "common/__init__.py": "from .u import knots",
            "common/u.py": "def knots(): ...",
            "app/g.py": "from app.lib import knots\nknots()",
        },
    ),
    "go": (
        "app/lib -> ../common",
        "common/u.go:Knots",
        {
            "app/go.mod": "module m",
            "common/u.go": "package lib\nfunc Knots() {}",
            "app/g.go": 'package main\nimport "m/lib"\nfunc main() { lib.Knots() }',
        },
    ),
    "rust": (
        "src/units -> ../common",
        "common/mod.rs:knots",
        {
            "Cargo.toml": '[package]\nname = "a"',
            "common/mod.rs": "pub fn knots() {}",
            "src/main.rs": "mod units;\nfn main() { units::knots(); }",
        },
    ),
    "c": (
        "app/lib -> ../common",
        "common/u.h:knots",
        {
            "common/u.h": "static void knots(void) {}",
            "app/g.c": '#include "lib/u.h"\nvoid g(void) { knots(); }',
        },
    ),
    "dart": (
        "lib/src -> ../common",
        "common/u.dart:knots",
        {
            "pubspec.yaml": "name: a",
            "common/u.dart": "void knots() {}",
            "lib/g.dart": "import 'package:a/src/u.dart';\nvoid g() { knots(); }",
        },
    ),
    "swift": (
        "Sources/App/Lib -> ../../Common",
        "Common/U.swift:knots",
        {
            "Package.swift": SWIFT,
            "Common/U.swift": "func knots() {}",
            "Sources/App/G.swift": "func g() { knots() }",
        },
    ),
    "java": (
        "app/src/main/java/lib -> ../../../../common",
        "common/U.java:U.knots",
        {
            "app/pom.xml": "<project><artifactId>a</artifactId></project>",
            "common/U.java": "package lib; public class U { public static void knots() {} }",
            "app/src/main/java/G.java": "import lib.U;\nclass G { void g() { U.knots(); } }",
        },
    ),
    "csharp": (
        "App/Lib -> ../Common",
        "Common/U.cs:U.Knots",
        {
            "App/App.csproj": '<Project Sdk="Microsoft.NET.Sdk"></Project>',
            "Common/U.cs": "class U { public static void Knots() {} }",
            "App/G.cs": "class G { void M() { U.Knots(); } }",
        },
    ),
}


@pytest.mark.parametrize("name", LINKED)
def test_a_use_through_a_link_is_of_the_real_definition(tmp_path: Path, name: str) -> None:
    link, target, files = LINKED[name]
    place, _, leads_to = link.partition(" -> ")
    (write(tmp_path, files) / place).symlink_to(leads_to)
    user, text = list(files.items())[-1]
    assert f"{user}:{len(text.splitlines())} call" in uses_of(tmp_path, {}, target)
    paths = [it.get(key, "") for it in facts_of(tmp_path, {}) for key in ("file", "target")]
    assert [it for it in paths if it.startswith(place)] == []


@pytest.mark.parametrize(
    "language",
    [it.parent.name for it in sorted(FIXTURES.glob("*/repo")) if it.parent.name != "new_language"],
)
def test_a_link_that_nothing_uses_changes_no_fact(tmp_path: Path, language: str) -> None:
    files = fixture_files(language)
    before = facts_of(tmp_path, files)
    for number, top in enumerate(sorted({it.partition("/")[0] for it in files})):
        place = write(tmp_path / f"{'az'[number % 2]}{number}", {}) / top
        place.symlink_to(f"../{top}")
    assert facts_of(tmp_path, {}) == before


def test_links_that_leave_or_loop_lead_nowhere(tmp_path: Path) -> None:
    text = "import './out/c'\nimport './b/a/b/a/y'\nimport './b/x'"
    repo = write(tmp_path / "repo", {"a/y.js": text, "b/x.js": "", "../outside/c.js": ""})
    for link, target in {"a/out": "../../outside", "a/b": "../b", "b/a": "../a"}.items():
        (repo / link).symlink_to(target)
    expected = {"./out/c": "unresolved", "./b/a/b/a/y": "unresolved", "./b/x": "b/x.js"}
    assert imports_of(repo, {}, "a/y.js") == expected


def test_links_cannot_multiply_paths_without_bound(tmp_path: Path) -> None:
    write(tmp_path, {f"{level}/a.py": "" for level in range(30)})
    for level in range(29):
        for name in "xyz":
            (tmp_path / str(level) / name).symlink_to(f"../{level + 1}")
    assert len(take_inventory(bytes(tmp_path)).aliases) < 2 * limits.SPARE_ALIASES
