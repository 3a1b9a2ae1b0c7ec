"""Carry out rename plans, and tell whether the graph is still the same but for the names."""

import json
import re
from pathlib import Path

from thrice.extractor.indexing.index import current_facts


def filled(template: str, name: str) -> str:
    """A rewrite's new text, by the table of docs/graph/queries.md."""
    bare = re.sub(r"^(?:get|set|is)(?=[A-Z])", "", name)
    return template.format(
        name=name,
        bare=name.removeprefix("$"),
        Name=name[:1].upper() + name[1:],
        property=bare[:1].lower() + bare[1:],
        Property=bare[:1].upper() + bare[1:],
        kebab=re.sub(r"(?<=[a-z\d])(?=[A-Z])", "-", name).lower(),
    )


def moved_files(renames: list[tuple[dict, str]]) -> dict[str, str]:
    return {it["file"]: filled(it["new"], name) for plan, name in renames for it in plan["moves"]}


def apply_plan(repo: Path, plan: dict, new_name: str) -> None:
    apply_plans(repo, [(plan, new_name)])


def apply_plans(repo: Path, renames: list[tuple[dict, str]]) -> None:
    by_file = {}
    for plan, name in renames:
        for site in plan["sites"]:
            edits = [(it, plan["name"], name) for it in site["columns"]]
            edits += [(it["column"], it["old"], filled(it["new"], name)) for it in site["rewrites"]]
            by_file.setdefault(site["file"], []).extend((site["line"], *it) for it in edits)
    for file, places in by_file.items():
        lines = (repo / file).read_text(encoding="utf-8-sig").split("\n")
        for number, column, old, new in sorted(places, reverse=True):
            before, rest = lines[number - 1][: column - 1], lines[number - 1][column - 1 :]
            assert rest.lower().startswith(old.lower()), (file, number, column, old)
            lines[number - 1] = before + new + rest[len(old) :]
        (repo / file).write_text("\n".join(lines), encoding="utf-8")
    for old, new in moved_files(renames).items():
        (repo / old).rename(repo / new)


def nameless_graph(repo: Path) -> set[tuple]:
    """Each use by its line and that of its target, and each name that is not resolved."""
    facts = list(map(json.loads, current_facts(str(repo)).splitlines()))
    places = {it["id"]: (it["file"], it["line"]) for it in reversed(facts) if "id" in it}
    uses = {(it["file"], it["line"], places.get(it["target"])) for it in facts if "source" in it}
    unresolved = [it for it in facts if it["kind"] == "unresolved"]
    return uses | {(it["file"], *name) for it in unresolved for name in it["names"].items()}
