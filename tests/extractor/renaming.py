"""Carry out rename plans, and tell whether the graph is still the same but for the names."""

import json
from pathlib import Path

from thrice.extractor.indexing.index import current_facts


def apply_plan(repo: Path, plan: dict, new_name: str) -> None:
    name, by_file = plan["name"], {}
    for site in plan["sites"]:
        by_file.setdefault(site["file"], []).extend((site["line"], it) for it in site["columns"])
    for file, places in by_file.items():
        lines = (repo / file).read_text(encoding="utf-8-sig").split("\n")
        for number, column in sorted(places, reverse=True):
            before, rest = lines[number - 1][: column - 1], lines[number - 1][column - 1 :]
            assert rest.startswith(name)
            lines[number - 1] = before + new_name + rest.removeprefix(name)
        (repo / file).write_text("\n".join(lines), encoding="utf-8")


def nameless_graph(repo: Path) -> set[tuple]:
    """Each use by its line and that of its target, and each name that is not resolved."""
    facts = list(map(json.loads, current_facts(str(repo)).splitlines()))
    places = {it["id"]: (it["file"], it["line"]) for it in reversed(facts) if "id" in it}
    uses = {(it["file"], it["line"], places.get(it["target"])) for it in facts if "source" in it}
    unresolved = [it for it in facts if it["kind"] == "unresolved"]
    return uses | {(it["file"], *name) for it in unresolved for name in it["names"].items()}
