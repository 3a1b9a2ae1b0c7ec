"""Routes, calls and tables of a small repository, a line each."""

from pathlib import Path
from textwrap import dedent
from typing import Any

from tests.extractor.support import Files, facts_of


def facts_in(repo: Path, files: Files, kind: str) -> list[dict[str, Any]]:
    flush = {name: dedent(text) if isinstance(text, str) else text for name, text in files.items()}
    return [fact for fact in facts_of(repo, flush) if fact["kind"] == kind]


def routes_of(repo: Path, files: Files) -> list[str]:
    """Sorted, as `METHOD path handler flags`, with the handler's name inside its file."""
    return sorted(
        " ".join(
            [
                fact["method"],
                fact["path"],
                fact.get("handler", ":-").partition(":")[2],
                *(
                    flag
                    for flag in ("catch_all", "partial", "possible", "schema", "test")
                    if flag in fact
                ),
            ]
        )
        for fact in facts_in(repo, files, "route")
    )


def calls_of(repo: Path, files: Files) -> list[str]:
    """In source order, as `METHOD url -> ` and the route, the reason or `external`."""
    return [
        f"{fact['method']} {fact['url']} -> {fact.get('route') or fact.get('reason', 'external')}"
        for fact in facts_in(repo, files, "service_call")
    ]


def tables_of(repo: Path, files: Files) -> dict[str, str]:
    """Each model's table, by the model's name inside its file."""
    return {it["model"].partition(":")[2]: it["name"] for it in facts_in(repo, files, "table")}
