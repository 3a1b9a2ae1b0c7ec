"""`.gitignore` files leave out what git leaves out."""

import os
import random
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.extractor.support import census_of, write
from thrice.extractor.sources.walk import walk

RULES = (
    *("a", "/a", "a/", "b/a", "*.py", "/*.py", "a/*", "a/**", "**/b", "a/**/c.py", "*", "*/"),
    *("?.py", "[ab]", "[!a]", "[^b].py", "c.py  ", "\\#x", "#x", "\\!y", "b/*/", "**/a/**"),
    *("c*y", "/", "x\\ "),
)
PATHS = ("c.py", "#x", "!y", "x ", "a/c.py", "a/b/c.py", "a/b/a", "b/a/d.txt", "b/c.py", "b/b/b")


@pytest.mark.skipif(shutil.which("git") is None, reason="needs git")
def test_random_rules_agree_with_git(tmp_path: Path) -> None:
    environment = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "GIT_CONFIG_NOSYSTEM": "1"}
    write(tmp_path, dict.fromkeys(PATHS, ""))
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, env=environment, check=True)
    chance = random.Random(0)
    for _ in range(150):
        rules = {
            name: "\n".join(chance.choice(("", "", "!")) + it for it in chance.sample(RULES, 3))
            for name in (".gitignore", "a/.gitignore")
        }
        write(tmp_path, rules)
        command = ["git", "ls-files", "-z", "--others", "--exclude-standard"]
        listed = subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)
        assert walk(bytes(tmp_path)).files == sorted(listed.split("\0")[:-1]), rules


def test_an_ignored_folder_is_one_line_of_the_census(tmp_path: Path) -> None:
    write(tmp_path, {".gitignore": "\ufeffbuild/\r\n", "build/a.py": "", "build/b/c.py": ""})
    assert census_of(tmp_path) == {".gitignore": "no_language", "build/": "ignored"}


def test_a_rule_that_ignores_all_source_is_dropped(tmp_path: Path) -> None:
    files = {".gitignore": "*.gen.c\n/*\n!/debian/\n", "a.c": "", "b.gen.c": "", "debian/rules": ""}
    assert census_of(write(tmp_path, files)) == {
        ".gitignore": "no_language",
        "a.c": "parsed",
        "b.gen.c": "ignored",
        "debian/rules": "no_language",
    }
    assert census_of(write(tmp_path, {"debian/b.c": ""}))["a.c"] == "ignored"


def test_a_rule_with_many_stars_takes_no_time(tmp_path: Path) -> None:
    name = "a" * 200 + "b.py"
    files = {".gitignore": "*a" * 30 + "*c*.py\n" + "*a" * 30 + "*b.py\n!*a*z*\n", name: ""}
    kept = name.replace("b", "d")
    census = census_of(write(tmp_path, files | {kept: ""}))
    assert census == {".gitignore": "no_language", name: "ignored", kept: "parsed"}


def test_classes_work_and_a_malformed_or_huge_rule_matches_nothing(tmp_path: Path) -> None:
    rules = "[a\n[/]\n[[:digit:]].py\né*\n" + "a" * 5_000_000
    files = {".gitignore": rules, "1.py": "", "[a": "", "a.py": "", "été.py": ""}
    assert walk(bytes(write(tmp_path, files))).files == [".gitignore", "[a", "a.py"]


def test_the_last_of_many_rules_decides(tmp_path: Path) -> None:
    rules = ["*.py", *(f"*{number}*.c" for number in range(5000)), "!a.py"]
    files = {".gitignore": "\n".join(rules), "a.py": "", "b.py": "", "a.c": "", "x77y.c": ""}
    assert walk(bytes(write(tmp_path, files))).files == [".gitignore", "a.c", "a.py"]
