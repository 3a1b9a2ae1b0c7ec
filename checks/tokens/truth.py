"""How much of an answer about Python is right, by jedi's account."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import msgspec

from thrice.checks.tokens.asking import Asked, Row
from thrice.checks.tokens.probes import Symbol
from thrice.checks.tokens.records import Overlap, Workflow
from thrice.checks.tokens.scripts import ScriptError, run_script
from thrice.jobs.workspace import Workspace

ORACLE = Path(__file__).with_name("oracle.py")

_PYTHON = (".py", ".pyi")


class Truth(msgspec.Struct, frozen=True):
    uses: frozenset[tuple[str, int]]
    edits: frozenset[tuple[str, int]]
    undecided: int


def ask_jedi(
    workspace: Workspace, symbols: Sequence[Symbol], sources: Iterable[str]
) -> dict[Symbol, Truth]:
    asked = [it for it in symbols if it.file.endswith(_PYTHON)]
    if not asked:
        return {}
    workspace.announce("asking jedi")
    request = {
        "repo": workspace.repo,
        "files": [path for path in sources if path.endswith(_PYTHON)],
        "symbols": [(it.file, it.line, it.name) for it in asked],
    }
    try:
        truths = run_script(workspace, ORACLE.read_bytes(), request, list[Truth | None])
    except ScriptError as error:
        workspace.notes.append(f"No precision or recall, since jedi failed: {error}.")
        return {}
    return {symbol: truth for symbol, truth in zip(asked, truths, strict=True) if truth}


def overlap_of(workflow: Workflow, asked: Asked, truth: Truth) -> Overlap | None:
    """None if the rows do not say what is compared.

    Tools differ in what they call a dependent, and jedi walks no graph. So an impact is judged
    by the files of its direct dependents.
    """
    by_file = workflow is Workflow.IMPACT
    if asked.rows and all((it.distance if by_file else it.line) is None for it in asked.rows):
        return None

    def places(rows: Iterable[Row]) -> set[tuple[str, int | None]]:
        if by_file:
            return {(it.file, None) for it in rows if it.distance == 1}
        return {(it.file, it.line) for it in rows}

    lines = truth.edits if workflow is Workflow.RENAME_PLAN else truth.uses
    true = places(Row(file=file, line=line, distance=1) for file, line in lines)
    listed, shown = places(asked.rows), places(asked.shown)
    return Overlap(
        true=len(true), listed=len(listed), found=len(listed & true), found_shown=len(shown & true)
    )
