"""Run in the sandbox: where jedi says that some Python symbols are used.

    python3 oracle.py REQUEST ANSWER

It is told a file, a line and a name for each symbol, and nothing else of the subject's graph.
Jedi's own search for references gives up after a few files, so it is asked where each spelling
of a name, or of an alias, leads. This file imports nothing of thrice.
"""

from __future__ import annotations

import ast
import json
import re
import sys
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_IMPORTS = ("import_from", "import_name")


@dataclass
class Target:
    name: str
    file: str
    definitions: list[int]
    spellings: set[str]
    uses: set[tuple[str, int]] = field(default_factory=set)
    spelled: set[tuple[str, int]] = field(default_factory=set)
    """The uses that hold the name itself, and not an alias."""
    undecided: set[tuple[str, int]] = field(default_factory=set)


def parsed(path: Path) -> ast.AST:
    try:
        return ast.parse(path.read_bytes())
    except (SyntaxError, ValueError, RecursionError):
        return ast.Pass()


def definitions(node: ast.AST, name: str, scope: int = 0) -> Iterator[tuple[int, int]]:
    """The line of each definition of a name, after that of the definition around it."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, _DEFINITIONS):
            if child.name == name:
                yield scope, child.lineno
            yield from definitions(child, name, child.lineno)
        elif not isinstance(child, ast.expr):
            yield from definitions(child, name, scope)


def target_at(repo: Path, file: str, line: int, name: str) -> Target:
    """Overloads, and the branches of an `if`, are one symbol."""
    found = list(definitions(parsed(repo / file), name))
    nearest = min(found, key=lambda it: abs(it[1] - line), default=(0, 0))
    return Target(name, file, [at for scope, at in found if scope == nearest[0]], {name})


def add_aliases(repo: Path, texts: dict[str, str], targets: list[Target]) -> None:
    asked: set[str] = set()
    while names := {name for it in targets for name in it.spellings} - asked:
        asked |= names
        renaming = re.compile(rf"\b(?:{'|'.join(map(re.escape, names))})[\s\\]+as\b")
        for file in (file for file, text in texts.items() if renaming.search(text)):
            for node in ast.walk(parsed(repo / file)):
                if isinstance(node, ast.alias) and node.asname:
                    for target in (it for it in targets if node.name in it.spellings):
                        target.spellings.add(node.asname)


def chain_of(leaf: Any, is_imported: Callable[[str], bool]) -> str | None:
    """`a.b.c`, if the file binds `a` once, by an import: it then means one thing throughout."""
    words = [leaf.value]
    while leaf.parent.type == "trailer":
        leaf = leaf.get_previous_leaf().get_previous_leaf()
        if leaf.type != "name":
            return None
        words.append(leaf.value)
    if leaf.search_ancestor(*_IMPORTS) or leaf.get_next_leaf() == "=":
        return None
    return ".".join(words) if is_imported(leaf.value) else None


def only_imported(leaves: list[Any]) -> bool:
    bindings = [it.get_definition() for it in leaves if it.is_definition()]
    return (
        len(bindings) == 1
        and bindings[0].type in _IMPORTS
        and not bindings[0].search_ancestor("funcdef", "classdef")
    )


def meanings(script: Any, leaf: Any) -> set[tuple[Path, int, str]]:
    try:
        found = script.goto(*leaf.start_pos, follow_imports=True)
    except Exception:  # Jedi fails on some code in many ways. That is no answer.
        return set()
    return {(it.module_path, it.line, it.name) for it in found}


def search(repo: Path, file: str, script: Any, targets: list[Target]) -> None:
    # The tree is the one that jedi has just made. Its public list would wrap every name.
    names = script._module_node.get_used_names()
    is_imported = cache(lambda name: only_imported(names[name]))
    known: dict[str | None, set[tuple[Path, int, str]]] = {}
    for target in targets:
        places = {(repo / target.file, line, target.name) for line in target.definitions}
        for leaf in (it for word in sorted(target.spellings) for it in names.get(word, ())):
            # From a definition, jedi leads to itself or to the method that it overrides.
            if leaf.parent.type in ("funcdef", "classdef") and leaf.parent.name is leaf:
                continue
            chain = chain_of(leaf, is_imported)
            if chain is None or chain not in known:
                known[chain] = meanings(script, leaf)
            if known[chain] & places:
                target.uses.add((file, leaf.line))
                if leaf.value == target.name:
                    target.spelled.add((file, leaf.line))
            elif not known[chain] and leaf.value == target.name:
                target.undecided.add((file, leaf.line))


def main(request: Path, answer: Path) -> None:
    warnings.simplefilter("ignore")
    asked = json.loads(request.read_bytes())
    repo = Path(asked["repo"]).resolve()
    jedi = import_module("jedi")
    trees = import_module("parso.cache").parser_cache
    projects = [repo, *sorted(path.parent for path in repo.glob("*/**/pyproject.toml"))]
    roots = [str(root) for it in projects for root in (it / "src", it) if root.is_dir()]
    # The subject's own packages are no part of the repository.
    library = [path for path in sys.path if path and "-packages" not in path]
    project = jedi.Project(repo, sys_path=roots + library, smart_sys_path=False)
    environment = jedi.InterpreterEnvironment()
    texts = {it: (repo / it).read_text("utf-8-sig", "replace") for it in asked["files"]}
    targets = [target_at(repo, *symbol) for symbol in asked["symbols"]]
    judged = [it for it in targets if it.definitions]
    add_aliases(repo, texts, judged)
    spellings = {word for it in judged for word in it.spellings}
    for file, text in texts.items():
        if not spellings.isdisjoint(re.findall(r"\w+", text)):
            script = jedi.Script(text, path=repo / file, project=project, environment=environment)
            search(repo, file, script, judged)
            for kept in trees.values():  # or a large repository is soon whole in memory
                kept.pop(repo / file, None)
    found = [
        {
            "uses": sorted(it.uses),
            "edits": sorted(it.spelled | {(it.file, line) for line in it.definitions}),
            "undecided": len(it.undecided - it.uses),
        }
        if it.definitions
        else None
        for it in targets
    ]
    answer.write_text(json.dumps(found))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
