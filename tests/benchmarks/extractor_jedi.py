"""Compare the extractor's Python references with jedi's, by symbol, file and line.

    python tests/benchmarks/extractor_jedi.py [--answers DIR] [--show N] REPO...

It needs jedi and `thrice-graph`'s package, and indexes each repository in place. Jedi is asked
where every name leads that is spelled like a function, class or method of the repository, or like
an alias of one. A reference that only the extractor finds counts against precision, also where
jedi has no answer at all. Jedi reads neither quoted annotations nor forward ones, so the target
applies to the second precision, which leaves out the annotations that jedi has no answer for.
"""

import argparse
import ast
import json
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

# A file, a line and a name.
Place = tuple[str, int, str]
# A use's file, line and name, and the places that jedi says it means.
Answer = tuple[str, int, str, list[Place]]
# The id of a symbol, and a file and line that use it.
Edge = tuple[str, str, int]

TARGETS = {"module-level": (0.98, 0.95), "methods": (0.98, 0.80)}


@dataclass(frozen=True, kw_only=True)
class Graph:
    files: list[str]
    ids: dict[Place, str]
    groups: dict[str, str]
    edges: set[Edge]
    in_annotations: set[Edge]


def load_graph(repo: Path) -> Graph:
    command = [sys.executable, "-m", "thrice.extractor", "index", str(repo)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    graph = Graph(files=[], ids={}, groups={}, edges=set(), in_annotations=set())
    for line in (repo / ".thrice/facts.jsonl").read_bytes().splitlines():
        fact = json.loads(line)
        if fact["language"] != "python":
            continue
        if fact["kind"] == "module":
            graph.files.append(fact["file"])
        elif "source" in fact:
            edge = (fact["target"], fact["file"], fact["line"])
            graph.edges.add(edge)
            if fact["kind"] == "type_use":
                graph.in_annotations.add(edge)
        elif fact.get("symbol_kind") in ("function", "class", "method"):
            graph.ids[fact["file"], fact["line"], fact["name"]] = fact["id"]
            if fact["symbol_kind"] == "method":
                graph.groups[fact["id"]] = "methods"
            elif fact["parent"] == fact["file"]:
                graph.groups[fact["id"]] = "module-level"
    return graph


def spellings(repo: Path, graph: Graph) -> set[str]:
    """Found with Python's own parser, so that a definition we miss is still asked about."""
    names = set()
    for file in graph.files:
        try:
            tree = ast.parse((repo / file).read_bytes())
        except SyntaxError:
            continue
        for node in ast.walk(tree):
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
                names.add(node.name)
            elif isinstance(node, ast.alias) and node.asname:
                names.add(node.asname)
    return names


def ask_jedi(repo: Path, graph: Graph) -> Iterator[Answer]:
    jedi = import_module("jedi")
    projects = [repo, *sorted(path.parent for path in repo.glob("*/**/pyproject.toml"))]
    roots = [str(root) for it in projects for root in (it / "src", it) if root.is_dir()]
    library = [path for path in sys.path if path and "site-packages" not in path][1:]
    project = jedi.Project(repo, sys_path=roots + library, smart_sys_path=False)
    wanted = spellings(repo, graph)
    for file in graph.files:
        script = jedi.Script(path=repo / file, project=project)
        for name in script.get_names(all_scopes=True, definitions=True, references=True):
            # From a definition, jedi leads to itself or to the method that it overrides.
            before = name.get_line_code()[: name.column].split()[-1:]
            if name.name not in wanted or before in (["def"], ["class"]):
                continue
            try:
                found = script.goto(name.line, name.column, follow_imports=True)
            except Exception:  # Jedi fails on some code in many ways. That is no answer.
                found = []
            places = [(_relative(repo, it.module_path), it.line or 0, it.name) for it in found]
            yield file, name.line, name.name, places


def _relative(repo: Path, path: Path | None) -> str:
    return path.relative_to(repo).as_posix() if path and path.is_relative_to(repo) else ""


def load_answers(repo: Path, graph: Graph, folder: Path | None) -> list[Answer]:
    if folder is None:
        return list(ask_jedi(repo, graph))
    kept = folder / f"{repo.name}.json"
    if not kept.exists():
        folder.mkdir(parents=True, exist_ok=True)
        kept.write_text(json.dumps(list(ask_jedi(repo, graph))))
    return [
        (file, line, name, [tuple(place) for place in places])
        for file, line, name, places in json.loads(kept.read_text())
    ]


def compare(repo: Path, graph: Graph, answers: list[Answer], show: int) -> bool:
    truth = {
        (graph.ids[place], file, line)
        for file, line, _, places in answers
        for place in places
        if place in graph.ids
    }
    answered = {(file, line, name) for file, line, name, places in answers if places}
    passed = True
    for group, (least_precision, least_recall) in TARGETS.items():
        ours = {edge for edge in graph.edges if graph.groups.get(edge[0]) == group}
        theirs = {edge for edge in truth if graph.groups.get(edge[0]) == group}
        both = len(ours & theirs)
        precision, recall = both / max(len(ours), 1), both / max(len(theirs), 1)
        contradicted = {
            (symbol, file, line)
            for symbol, file, line in ours - theirs
            if (file, line, symbol.replace(":", ".").rpartition(".")[2]) in answered
        }
        unread = (ours - theirs - contradicted) & graph.in_annotations
        judged = both / max(len(ours) - len(unread), 1)
        print(
            f"| {repo.name} | {group} | {len(theirs):,} | {precision:.3f} | {judged:.3f}"
            f" | {recall:.3f} |"
        )
        for label, edges in (
            ("contradicted", contradicted),
            ("only ours", ours - theirs - contradicted - unread),
            ("only jedi's", theirs - ours),
        ):
            for symbol, file, line in sorted(edges)[:: len(edges) // max(show, 1) + 1][:show]:
                text = (repo / file).read_bytes().splitlines()[line - 1].decode(errors="replace")
                print(f"    {label}: {symbol} at {file}:{line}: {text.strip()[:80]}")
        passed &= judged >= least_precision and recall >= least_recall
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repos", nargs="+", type=Path, metavar="REPO")
    parser.add_argument("--answers", type=Path, metavar="DIR", help="keep jedi's slow answers here")
    parser.add_argument("--show", type=int, default=0, metavar="N", help="sample disagreements")
    options = parser.parse_args()
    print("| repository | symbols | jedi's | precision | where jedi reads | recall |")
    print("|---|---|---|---|---|---|")
    verdicts = []
    for repo in map(Path.resolve, options.repos):
        graph = load_graph(repo)
        verdicts.append(
            compare(repo, graph, load_answers(repo, graph, options.answers), options.show)
        )
    return int(not all(verdicts))


if __name__ == "__main__":
    sys.exit(main())
