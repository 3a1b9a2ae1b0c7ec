"""Small programs in which each occurrence of a name says what a plan must make of it.

A case starts with `=== SYMBOL | what it shows`, and each of its files with `--- PATH`. In them:

    §name        a site, at which the new name is put for the old
    «old|new»    a site that needs more, with what it becomes when the new name is `fresh`
    ¿name        a mention in code
    name         proven to be another symbol, or else in a string or a comment
"""

import re
from pathlib import Path

import pytest
from msgspec import to_builtins

from tests.extractor.renaming import apply_plan
from tests.extractor.support import view_of, write
from thrice.extractor.queries.references import symbol_in
from thrice.extractor.queries.rename import plan_rename

REWRITE = re.compile(r"«(.*?)\|(.*?)»")


def cases() -> list:
    found = []
    for path in sorted(Path(__file__).with_name("cases").glob("*.txt")):
        for case in re.split(r"(?m)^=== ", path.read_text(encoding="utf-8"))[1:]:
            heading, *parts = re.split(r"(?m)^--- (.*)\n", case)
            symbol, _, title = heading.strip().partition(" | ")
            files = dict(zip(parts[::2], parts[1::2], strict=True))
            found.append(pytest.param(symbol, files, id=f"{path.stem}: {title}"))
    return found


def before(text: str) -> str:
    return re.sub("[§¿]", "", REWRITE.sub(r"\1", text))


@pytest.mark.parametrize(("symbol", "files"), cases())
def test_a_plan_accounts_for_each_occurrence(
    tmp_path: Path, symbol: str, files: dict[str, str]
) -> None:
    view = view_of(write(tmp_path, {path: before(it) for path, it in files.items()}))
    plan = to_builtins(plan_rename(view.graph, view.texts, symbol_in(view.graph, symbol)))
    new = "getFresh" if plan["name"].startswith("get") else "fresh"
    apply_plan(tmp_path, plan | {"moves": []}, "$" * plan["name"].startswith("$") + new)
    renamed = {
        path: re.sub(r"§(\$?)\w+", rf"\1{new}", REWRITE.sub(r"\2", text)).replace("¿", "")
        for path, text in files.items()
    }
    assert {path: (tmp_path / path).read_text(encoding="utf-8") for path in files} == renamed
    doubts = [
        (path, number, len(before(line[: mark.start()])) + 1)
        for path, text in sorted(files.items())
        for number, line in enumerate(text.split("\n"), 1)
        for mark in re.finditer("¿", line)
    ]
    in_code = [it for it in plan["mentions"] if it["context"] == "code"]
    assert [(it["file"], it["line"], at) for it in in_code for at in it["columns"]] == doubts
