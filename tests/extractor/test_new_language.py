"""A language is one folder, with a grammar or without. No shared code has to change."""

import json
import shutil
from pathlib import Path

from tests.extractor.support import FIXTURES, copy_of_the_extractor, outputs, run_copy, write

FILES = {
    "app/main.toy": 'package app\nimport "shop"\nfunc Run() {\n c := shop.New()\n c.Add()\n}\n',
    "shop/add.toy": 'package shop\nimport "app"\nfunc (b *Box) Add() { b.size = 1 }\n',
    "shop/box.toy": "package shop\ntype Box struct { size int }\ntype Cart struct { Box }\n",
    "shop/new.toy": "package shop\nfunc New() *Cart {\n return &Cart{}\n}\n",
}


def test_a_new_folder_is_a_new_language(tmp_path: Path) -> None:
    package, repo = copy_of_the_extractor(tmp_path / "copy"), write(tmp_path / "repo", FILES)
    shutil.copytree(FIXTURES / "new_language/toy_go", package / "languages/toy_go")
    run_copy(package, repo)
    facts, findings, _ = outputs(repo)
    uses = [fact for fact in map(json.loads, facts.splitlines()) if "source" in fact]
    assert [(fact["source"], fact["kind"], fact["target"]) for fact in uses] == [
        ("app/main.toy:Run", "call", "shop/new.toy:New"),
        ("app/main.toy:Run", "call", "shop/add.toy:Box.Add"),
        ("shop/add.toy:Box.Add", "type_use", "shop/box.toy:Box"),
        ("shop/add.toy:Box.Add", "value_use", "shop/box.toy:Box.size"),
        ("shop/box.toy:Cart", "inheritance", "shop/box.toy:Box"),
        ("shop/new.toy:New", "type_use", "shop/box.toy:Cart"),
        ("shop/new.toy:New", "construction", "shop/box.toy:Cart"),
    ]
    cycles = [(it["kind"], it["members"]) for it in json.loads(findings)["findings"]]
    assert cycles == [("package_cycle", ["app", "shop"])]
    answer = json.loads(run_copy(package, repo, "references", "Box.Add"))
    assert [(it["file"], it["line"]) for it in answer["references"]] == [("app/main.toy", 5)]


def test_a_format_brings_its_own_reader_and_comments(tmp_path: Path) -> None:
    files = {"all.tasks": "use more.tasks\nship: pack ; pack it first\n", "more.tasks": "pack:\n"}
    package, repo = copy_of_the_extractor(tmp_path / "copy"), write(tmp_path / "repo", files)
    shutil.copytree(FIXTURES / "new_language/toy_tasks", package / "languages/toy_tasks")
    plan = json.loads(run_copy(package, repo, "rename-plan", "pack"))
    assert [(it["source"], it["kinds"], it["columns"]) for it in plan["sites"]] == [
        ("all.tasks:ship", ["call"], [7]),
        ("more.tasks:pack", ["definition"], [1]),
    ]
    assert [(it["context"], it["columns"]) for it in plan["mentions"]] == [("comment", [14])]
